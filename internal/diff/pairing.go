package diff

// filler lays out a stretch that has no matches, appending to out.
type filler func(out []pair, gap rangePair) []pair

// fillGaps appends every position of s to out: the matches, which count from the start
// of s, and between them whatever fill makes of each gap.
func fillGaps(out []pair, s rangePair, matches []pair, fill filler) []pair {
	i, j := s.oldStart, s.newStart
	for _, m := range matches {
		m = pair{s.oldStart + m.older, s.newStart + m.newer}
		if m.older > i || m.newer > j {
			out = fill(out, rangePair{i, m.older, j, m.newer})
		}
		out = append(out, m)
		i, j = m.older+1, m.newer+1
	}
	if s.oldEnd > i || s.newEnd > j {
		out = fill(out, rangePair{i, s.oldEnd, j, s.newEnd})
	}
	return out
}

// leaveUnpaired is the filler that pairs nothing.
func leaveUnpaired(out []pair, gap rangePair) []pair {
	for i := gap.oldStart; i < gap.oldEnd; i++ {
		out = append(out, pair{i, absent})
	}
	for j := gap.newStart; j < gap.newEnd; j++ {
		out = append(out, pair{absent, j})
	}
	return out
}

// pairByPosition is the filler that pairs by position.
func pairByPosition(out []pair, gap rangePair) []pair {
	for gap.oldLen() > 0 && gap.newLen() > 0 {
		out = append(out, pair{gap.oldStart, gap.newStart})
		gap.oldStart++
		gap.newStart++
	}
	return leaveUnpaired(out, gap)
}

// maxScored bounds the pairs that are scored against each other in one gap.
const maxScored = 2500

// mostSimilar returns the ordered matches, counted from the start of s, with the highest
// total score. It matches nothing that scores zero, and nothing in a gap past maxScored.
func mostSimilar(s rangePair, score func(i, j int) float64) []pair {
	n, m := s.oldLen(), s.newLen()
	if n == 0 || m == 0 || n*m > maxScored {
		return nil
	}
	best := make([]float64, (n+1)*(m+1))
	at := func(i, j int) *float64 { return &best[i*(m+1)+j] }
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			*at(i, j) = max(*at(i+1, j), *at(i, j+1), *at(i+1, j+1)+score(s.oldStart+i, s.newStart+j))
		}
	}
	var matches []pair
	for i, j := 0, 0; i < n && j < m; {
		gain := score(s.oldStart+i, s.newStart+j)
		switch {
		case gain > 0 && *at(i, j) == *at(i+1, j+1)+gain:
			matches = append(matches, pair{i, j})
			i++
			j++
		case *at(i, j) == *at(i+1, j):
			i++
		default:
			j++
		}
	}
	return matches
}

// link joins old and new items that have the same key, first with first, and returns the
// items left over. An item for which key reports false takes no part.
func link[T any, K comparable](olds, news []T, key func(T) (K, bool), join func(older, newer T)) (oldRest, newRest []T) {
	if len(olds) == 0 || len(news) == 0 {
		return olds, news
	}
	waiting := make(map[K][]int, len(news))
	for j, item := range news {
		if k, ok := key(item); ok {
			waiting[k] = append(waiting[k], j)
		}
	}
	taken := make([]bool, len(news))
	for _, item := range olds {
		k, ok := key(item)
		queue := waiting[k]
		if !ok || len(queue) == 0 {
			oldRest = append(oldRest, item)
			continue
		}
		waiting[k], taken[queue[0]] = queue[1:], true
		join(item, news[queue[0]])
	}
	for j, item := range news {
		if !taken[j] {
			newRest = append(newRest, item)
		}
	}
	return oldRest, newRest
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
