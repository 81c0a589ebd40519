package diff

import (
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// A comment that goes with the entry or item that it is about is not lost. It is lost if the
// entry contained an annotation or a label, or is still there under another name.

// removal is an entry or an item that only the old version has.
type removal struct {
	span
	value *yaml.Node
}

// noteRemovals records the children of an old collection whose comments may go with them.
func (w *walker) noteRemovals(collection *yaml.Node, how reach, removed accounted) {
	if how != written || len(removed) == 0 {
		return
	}
	children := w.older.children(collection, removed)
	width := len(collection.Content) / max(1, len(children))
	for i, c := range children {
		if c.gone {
			w.older.removals = append(w.older.removals, removal{c.span, collection.Content[(i+1)*width-1]})
		}
	}
}

// noteEmptied is noteRemovals for a collection that lost every child.
func (w *walker) noteEmptied(collection *yaml.Node, how reach) {
	all := accounted{}
	for _, n := range collection.Content {
		all[n] = true
	}
	w.noteRemovals(collection, how, all)
}

// addedScalar is a scalar that a file has gained.
type addedScalar struct {
	file  *filePair
	value string
}

func eachScalar(n *yaml.Node, visit func(value string)) {
	walkValues("", n, func(_ string, n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			visit(n.Value)
		}
	})
}

// wasReadded reports whether half of the values under an old node were added to its file elsewhere.
func (c *comparison) wasReadded(f *filePair, n *yaml.Node) bool {
	all, back := 0, 0
	eachScalar(n, func(value string) {
		all++
		if c.arrivals[addedScalar{f, value}] {
			back++
		}
	})
	return back > 0 && 2*back >= all
}

// releaseComments marks the comments of a file's removed entries.
func (c *comparison) releaseComments(f *filePair) {
	v := f.older
	for _, r := range v.removals {
		if !c.wasReadded(f, r.value) {
			for _, x := range v.commentsOf(r.span) {
				x.released = true
			}
		}
	}
}

// commentsOf returns the comments inside a child, those on the lines right above it that are
// indented no further, and those right below it that are.
func (v *version) commentsOf(child span) []*comment {
	from := func(offset int) int {
		return sort.Search(len(v.comments), func(i int) bool { return v.comments[i].Span.Start >= offset })
	}
	column := func(offset int) int { return offset - v.yaml.LineStart(offset) }
	first, end := from(child.start), from(child.end)
	top, bottom := v.yaml.Line(child.start), v.yaml.Line(max(child.start, child.end-1))
	if end < len(v.comments) && v.comments[end].Line == bottom && v.comments[end].Trailing {
		// In a flow collection, the comment may be about more than this child.
		if rest := trim(string(v.src[child.end:v.comments[end].Span.Start])); rest == "" || rest == "," {
			end++
		}
	}
	if yamlsrc.SkipBlanks(v.src, v.yaml.LineStart(child.start)) < child.start {
		return v.comments[first:end]
	}
	for ; first > 0; first, top = first-1, top-1 {
		if x := v.comments[first-1]; x.Trailing || x.Line != top-1 || column(x.Span.Start) > column(child.start) {
			break
		}
	}
	for ; end < len(v.comments); end, bottom = end+1, bottom+1 {
		if x := v.comments[end]; x.Trailing || x.Line != bottom+1 || column(x.Span.Start) <= column(child.start) {
			break
		}
	}
	return v.comments[first:end]
}

// releaseRepeatedHeader marks the opening comments of a file that was merged into one which
// says the same, as when each of them began with a licence.
func releaseRepeatedHeader(f *filePair, said map[*version]map[string]bool) {
	if f.status() != StatusDeleted || !f.renamed() || len(f.older.documents) == 0 {
		return
	}
	first := f.older.documents[0]
	target := first.partner.in
	if !slices.ContainsFunc(target.documents, func(d *document) bool { return d.partner == nil || d.partner.in != f.older }) {
		return
	}
	if said[target] == nil {
		said[target] = map[string]bool{}
		for _, x := range target.comments {
			said[target][x.identity] = true
		}
	}
	for _, x := range f.older.comments {
		if x.Span.Start < f.older.yaml.Layout(first.root).Outer && said[target][x.identity] {
			x.released = true
		}
	}
}
