package diff

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// pair links a position in the old sequence to one in the new. Either may be absent.
type pair struct{ older, newer int }

const absent = -1

func (p pair) both() bool { return p.older != absent && p.newer != absent }

// rangePair is a range of the old sequence beside a range of the new.
type rangePair struct{ oldStart, oldEnd, newStart, newEnd int }

func (s rangePair) oldLen() int { return s.oldEnd - s.oldStart }
func (s rangePair) newLen() int { return s.newEnd - s.newStart }

const (
	// window is the most items a side that go-diff sees at once. Its time is quadratic and
	// its time-out would make results depend on load, so it only gets small pieces.
	window = 256
	// maxAnchorDepth bounds how often a stretch is split again at its unique items.
	maxAnchorDepth = 8
)

// align returns, in order, the pairs of equal items that a and b have in common.
// Items that occur once on each side are matched first, which keeps documents together.
func align[T comparable](a, b []T) []pair {
	al := aligner[T]{a: a, b: b, pairs: make([]pair, 0, min(len(a), len(b)))}
	al.match(rangePair{0, len(a), 0, len(b)}, 0)
	return al.pairs
}

type aligner[T comparable] struct {
	a, b  []T
	pairs []pair
}

func (al *aligner[T]) match(s rangePair, depth int) {
	for s.oldLen() > 0 && s.newLen() > 0 && al.a[s.oldStart] == al.b[s.newStart] {
		al.pairs = append(al.pairs, pair{s.oldStart, s.newStart})
		s.oldStart++
		s.newStart++
	}
	suffix := 0
	for s.oldLen() > 0 && s.newLen() > 0 && al.a[s.oldEnd-1] == al.b[s.newEnd-1] {
		s.oldEnd--
		s.newEnd--
		suffix++
	}
	if s.oldLen() > 0 && s.newLen() > 0 && s.oldLen()+s.newLen() > 2 {
		al.matchMiddle(s, depth)
	}
	for i := range suffix {
		al.pairs = append(al.pairs, pair{s.oldEnd + i, s.newEnd + i})
	}
}

func (al *aligner[T]) matchMiddle(s rangePair, depth int) {
	unique, shared := al.uniquePairs(s)
	if !shared {
		return
	}
	anchors := longestIncreasing(unique)
	// A few anchors among many repeated items are more likely moved lines than landmarks.
	if sparse := len(anchors)*8 < min(s.oldLen(), s.newLen()); len(anchors) == 0 || depth == maxAnchorDepth ||
		sparse && max(s.oldLen(), s.newLen()) <= window {
		al.matchByWindows(s)
		return
	}
	for _, anchor := range anchors {
		al.match(rangePair{s.oldStart, anchor.older, s.newStart, anchor.newer}, depth+1)
		al.pairs = append(al.pairs, anchor)
		s.oldStart, s.newStart = anchor.older+1, anchor.newer+1
	}
	al.match(s, depth+1)
}

// uniquePairs returns the items found exactly once on each side, in the old order,
// and whether the sides share any item at all.
func (al *aligner[T]) uniquePairs(s rangePair) (unique []pair, shared bool) {
	type tally struct{ inOld, inNew, newAt int }
	tallies := make(map[T]tally, s.oldLen())
	for _, item := range al.a[s.oldStart:s.oldEnd] {
		tallies[item] = tally{inOld: tallies[item].inOld + 1}
	}
	for j := s.newStart; j < s.newEnd; j++ {
		if t, ok := tallies[al.b[j]]; ok {
			tallies[al.b[j]] = tally{t.inOld, t.inNew + 1, j}
			shared = true
		}
	}
	for i := s.oldStart; shared && i < s.oldEnd; i++ {
		if t := tallies[al.a[i]]; t.inOld == 1 && t.inNew == 1 {
			unique = append(unique, pair{i, t.newAt})
		}
	}
	return unique, shared
}

// longestIncreasing returns the longest run of pairs whose new positions also ascend.
func longestIncreasing(pairs []pair) []pair {
	var tails []int
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(tails), func(k int) bool { return pairs[tails[k]].newer > p.newer })
		if length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	run := make([]pair, len(tails))
	if len(tails) == 0 {
		return run
	}
	at := tails[len(tails)-1]
	for k := range slices.Backward(run) {
		run[k], at = pairs[at], previous[at]
	}
	return run
}

// matchByWindows slides go-diff along the stretch. It trusts the first half of each
// window's matches only, since the rest were chosen without seeing what follows.
func (al *aligner[T]) matchByWindows(s rangePair) {
	for s.oldLen() > 0 && s.newLen() > 0 {
		w := rangePair{s.oldStart, min(s.oldEnd, s.oldStart+window), s.newStart, min(s.newEnd, s.newStart+window)}
		found := al.shortestEdit(w)
		if w == s {
			al.pairs = append(al.pairs, found...)
			return
		}
		if len(found) == 0 {
			if s.oldLen() >= s.newLen() {
				s.oldStart = w.oldEnd
			} else {
				s.newStart = w.newEnd
			}
			continue
		}
		late := slices.IndexFunc(found, func(p pair) bool {
			return p.older-w.oldStart >= window/2 || p.newer-w.newStart >= window/2
		})
		if late >= 0 {
			found = found[:late+1]
		}
		al.pairs = append(al.pairs, found...)
		last := found[len(found)-1]
		s.oldStart, s.newStart = last.older+1, last.newer+1
	}
}

// shortestEdit numbers the items afresh, so that each number is a valid rune.
func (al *aligner[T]) shortestEdit(s rangePair) []pair {
	numbers := map[T]rune{}
	encode := func(items []T) []rune {
		runes := make([]rune, len(items))
		for i, item := range items {
			if numbers[item] == 0 {
				numbers[item] = rune(len(numbers) + 1)
			}
			runes[i] = numbers[item]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	var found []pair
	i, j := s.oldStart, s.newStart
	for _, d := range differ.DiffMainRunes(encode(al.a[i:s.oldEnd]), encode(al.b[j:s.newEnd]), false) {
		for range utf8.RuneCountInString(d.Text) {
			if d.Type == diffmatchpatch.DiffEqual {
				found = append(found, pair{i, j})
			}
			if d.Type != diffmatchpatch.DiffInsert {
				i++
			}
			if d.Type != diffmatchpatch.DiffDelete {
				j++
			}
		}
	}
	return found
}
