package editor

import "slices"

// maxAlignPasses bounds the work on any line, which keeps align near linear.
const maxAlignPasses = 8

// align returns, for each line of now, the line of was that it is, or -1. The
// lines returned only ever increase.
func align(was, now []string) []int {
	origins := slices.Repeat([]int{-1}, len(now))
	alignRange(was, now, origins, 0, maxAlignPasses)
	return origins
}

// pair is a line that is in both versions.
type pair struct{ was, now int }

// alignRange is a patience diff. base is the number of the first line of was.
func alignRange(was, now []string, origins []int, base, passes int) {
	for len(was) > 0 && len(now) > 0 && was[0] == now[0] {
		origins[0] = base
		was, now, origins, base = was[1:], now[1:], origins[1:], base+1
	}
	for len(was) > 0 && len(now) > 0 && was[len(was)-1] == now[len(now)-1] {
		origins[len(now)-1] = base + len(was) - 1
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	if len(was) == 0 || len(now) == 0 {
		return
	}
	var anchors []pair
	if passes > 0 {
		anchors = longestChain(commonLines(was, now))
	}
	if len(anchors) == 0 {
		// As many lines as before are those lines, edited.
		for i := 0; len(was) == len(now) && i < len(now); i++ {
			origins[i] = base + i
		}
		return
	}
	var from pair
	for _, to := range anchors {
		alignRange(was[from.was:to.was], now[from.now:to.now], origins[from.now:to.now], base+from.was, passes-1)
		origins[to.now] = base + to.was
		from = pair{to.was + 1, to.now + 1}
	}
	alignRange(was[from.was:], now[from.now:], origins[from.now:], base+from.was, passes-1)
}

// commonLines pairs the nth use of a line in one version with its nth in the
// other. It prefers lines that both use equally often, which are surer.
func commonLines(was, now []string) []pair {
	uses, surplus := map[string][]int{}, map[string]int{}
	for i, line := range was {
		uses[line] = append(uses[line], i)
		surplus[line]++
	}
	for _, line := range now {
		surplus[line]--
	}
	var sure, possible []pair
	for i, line := range now {
		left := uses[line]
		if len(left) == 0 {
			continue
		}
		if uses[line] = left[1:]; surplus[line] == 0 {
			sure = append(sure, pair{left[0], i})
		} else {
			possible = append(possible, pair{left[0], i})
		}
	}
	if len(sure) > 0 {
		return sure
	}
	return possible
}

// longestChain returns the most pairs that are in the same order in both
// versions. They come in the order of now.
func longestChain(pairs []pair) []pair {
	var ends []int // ends[n] is the pair that best ends a chain of n+1
	before := make([]int, len(pairs))
	for i, p := range pairs {
		n, _ := slices.BinarySearchFunc(ends, p.was, func(end, was int) int { return pairs[end].was - was })
		if n > 0 {
			before[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	chain := make([]pair, len(ends))
	for n := range slices.Backward(ends) {
		if n < len(ends)-1 {
			ends[n] = before[ends[n+1]]
		}
		chain[n] = pairs[ends[n]]
	}
	return chain
}
