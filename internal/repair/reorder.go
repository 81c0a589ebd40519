package repair

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// reorder swaps the lines of a block list's items, each with the comments right
// above it, into the order of oldOf. It returns nil if they have no lines of their own.
func reorder(f *yamlsrc.File, list *yaml.Node, oldOf []int) []splice {
	if isFlow(list) || !startsLine(f, f.Layout(list.Content[0]).Indicator) {
		return nil
	}
	spans, floor := make([]yamlsrc.Span, len(list.Content)), max(0, f.Layout(list).Opening)
	for i, item := range list.Content {
		layout := f.Layout(item)
		start := f.LineStart(layout.Indicator)
		for start > floor {
			above := f.LineStart(start - 1)
			if above < floor || f.Source[yamlsrc.SkipBlanks(f.Source, above)] != '#' {
				break
			}
			start = above
		}
		floor = yamlsrc.NextLine(f.Source, layout.End)
		if endsLine(f.Source[:layout.End]) {
			floor = layout.End
		}
		spans[i] = yamlsrc.Span{Start: start, End: floor}
	}
	order := slices.DeleteFunc(slices.Clone(oldOf), func(i int) bool { return i == none })
	var moves []splice
	for k, slot := range slices.Sorted(slices.Values(order)) {
		// Each slot keeps its own line end, since the file's last may have none.
		from, to := withoutLineEnd(f.Source, spans[order[k]]), withoutLineEnd(f.Source, spans[slot])
		moves = append(moves, splice{to.Start, to.End, string(f.Source[from.Start:from.End])})
	}
	return moves
}

func withoutLineEnd(src []byte, span yamlsrc.Span) yamlsrc.Span {
	for _, end := range []byte("\n\r") {
		if src[span.End-1] == end {
			span.End--
		}
	}
	return span
}
