package repair

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// commentWriter collects the splices that add and remove a draft's comments.
type commentWriter struct {
	*yamlsrc.File
	eol      string
	splices  []splice
	taken    map[int]bool        // lines that end in a comment
	inScalar map[int]int         // for a line that a scalar runs on to, where the scalar starts
	anchored map[*yaml.Node]bool // nodes inside an anchored one
	ends     map[*yaml.Node]int  // where each document ends
	open     bool                // the last line has no line end
}

func newCommentWriter(f *yamlsrc.File) *commentWriter {
	w := &commentWriter{
		File: f, eol: lineEnd(f.Source), open: len(f.Source) > 0 && !endsLine(f.Source),
		taken: map[int]bool{}, inScalar: map[int]int{}, anchored: map[*yaml.Node]bool{}, ends: map[*yaml.Node]int{},
	}
	for _, c := range f.Comments() {
		w.taken[c.Line] = true
	}
	for i, root := range f.Documents {
		w.ends[root] = len(f.Source)
		if i+1 < len(f.Documents) && f.Layout(f.Documents[i+1]).Indicator >= 0 {
			w.ends[root] = f.Layout(f.Documents[i+1]).Indicator
		}
		walk(root, func(n *yaml.Node) {
			if n.Anchor != "" || w.anchored[n] {
				w.anchored[n] = true
				for _, child := range n.Content {
					w.anchored[child] = true
				}
			}
			if span := f.Span(n); n.Kind == yaml.ScalarNode && !isBlockScalar(n) {
				for line := f.Line(span.Start) + 1; line <= f.Line(span.End); line++ {
					w.inScalar[line] = span.Start
				}
			}
		})
	}
	return w
}

func (w *commentWriter) isAnchored(n *yaml.Node) bool { return w.anchored[n] }

// remove takes out one of the draft's comments, if n is one.
func (w *commentWriter) remove(n *note) {
	if n == nil {
		return
	}
	start, end := n.Span.Start, n.Span.End
	if n.Trailing {
		for w.Source[start-1] == ' ' || w.Source[start-1] == '\t' {
			start--
		}
	} else {
		start, end = w.LineStart(start), yamlsrc.NextLine(w.Source, end)
	}
	w.splices = append(w.splices, splice{start, end, ""})
	delete(w.taken, n.Line)
}

// add writes a comment of another version at its position. One that finds its line
// full goes above it.
func (w *commentWriter) add(n *note) {
	if n.near.node == nil || n.near.side == below {
		w.addBelow(n)
		return
	}
	at := w.Span(n.near.node).Start
	line := w.Line(at)
	if _, runsOn := w.inScalar[line+1]; n.near.side == beside && !w.taken[line] && !runsOn {
		start := n.Span.Start
		for n.in.Source[start-1] == ' ' || n.in.Source[start-1] == '\t' {
			start--
		}
		end := yamlsrc.LineEnd(w.Source, at)
		w.splices, w.taken[line] = append(w.splices, splice{end, end, string(n.in.Source[start:n.Span.End])}), true
		return
	}
	if start, ok := w.inScalar[line]; ok {
		at = start
	}
	at = w.LineStart(at)
	text := strings.Repeat(" ", yamlsrc.SkipSpaces(w.Source, at)-at) + n.Text + w.eol
	// A blank line under a comment sets it off from the entry.
	next := yamlsrc.NextLine(n.in.Source, n.Span.End)
	if !n.Trailing && isBlank(n.in.Source[next:yamlsrc.LineEnd(n.in.Source, next)]) {
		text += w.eol
	}
	// A new comment that opened a run of old ones does so again.
	if n.leads != nil {
		at = w.LineStart(n.leads.Span.Start)
	}
	w.splices = append(w.splices, splice{at, at, text})
}

func (w *commentWriter) addBelow(n *note) {
	at, known := w.ends[n.near.node]
	if !known {
		at = len(w.Source)
	}
	text := n.Text + w.eol
	if n.leads != nil {
		at = w.LineStart(n.leads.Span.Start)
	} else if at == len(w.Source) && w.open {
		text = w.eol + n.Text
	}
	w.splices = append(w.splices, splice{at, at, text})
}
