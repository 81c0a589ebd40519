package editor

import (
	"cmp"
	"slices"
	"strings"
)

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	with       string
}

// merged puts splices in order and joins those that touch. Insertions at one place
// stay in the order in which they were made, before what is replaced there.
func merged(splices []splice) []splice {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var joined []splice
	for i := 0; i < len(splices); {
		s := splices[i]
		var with strings.Builder
		for ; i < len(splices) && splices[i].start <= s.end; i++ {
			s.end = max(s.end, splices[i].end)
			with.WriteString(splices[i].with)
		}
		s.with = with.String()
		joined = append(joined, s)
	}
	return joined
}

// fitEnding turns splices of t.bytes into splices of the source. Where they
// reach a last line with no line end there are two ways, best first: without a
// final line end, and with one, which a block scalar may need.
func (t text) fitEnding(splices []splice) [][]splice {
	size, last := len(t.Source), splices[len(splices)-1]
	if last.end <= size {
		return [][]splice{splices}
	}
	if last.start > size {
		last.start, last.with = size, t.eol+last.with
	}
	last.end = size
	ending := func(s splice) []splice { return merged(append(slices.Clone(splices[:len(splices)-1]), s)) }

	open := last
	if open.with != "" {
		open.with = open.with[:len(open.with)-breakBefore([]byte(open.with), len(open.with))]
	} else if before := open.start - breakBefore(t.Source, open.start); breakBefore(t.Source, before) == 0 {
		open.start = before
	}
	return [][]splice{ending(open), ending(last)}
}

// spliced makes the result from splices that are in order and apart.
func spliced(src []byte, splices []splice) Result {
	size := len(src)
	for _, s := range splices {
		size += len(s.with) - (s.end - s.start)
	}
	result, copied := Result{Bytes: make([]byte, 0, size)}, 0
	for _, s := range splices {
		if string(src[s.start:s.end]) == s.with {
			continue
		}
		result.Bytes = append(result.Bytes, src[copied:s.start]...)
		start := len(result.Bytes)
		result.Bytes, copied = append(result.Bytes, s.with...), s.end
		result.Spans = append(result.Spans, Span{Old: Range{s.start, s.end}, New: Range{start, len(result.Bytes)}})
	}
	result.Bytes = append(result.Bytes, src[copied:]...)
	return result
}
