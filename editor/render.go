package editor

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// renderer finds the splices that turn the source into the draft. It works
// from the top of the file down, since texts for one place keep their order.
type renderer struct {
	text
	splices []splice
	err     *Error
}

func render(d *draft) ([]splice, *Error) {
	r := renderer{text: d.text}
	document := &scope{}
	for _, root := range d.roots {
		r.node(root, document)
	}
	return merged(r.splices), r.err
}

func (r *renderer) replace(start, end int, with string) {
	if start < end || with != "" {
		r.splices = append(r.splices, splice{start, end, with})
	}
}

func (r *renderer) insert(at int, text string) { r.replace(at, at, text) }
func (r *renderer) remove(start, end int)      { r.replace(start, end, "") }

func (r *renderer) node(n *node, in *scope) {
	switch {
	case n.src == nil:
		r.firstDocument(n, r.styleIn(in))
	case n.replaced && n.entries.count > 0 && !isFlow(n.src) && !isFlow(in.collection):
		r.newBlock(n, in)
	case n.embedded != nil:
		r.embeddedString(n, in)
	case n.replaced:
		r.newValue(n, in)
	case n.opened:
		inner := &scope{outer: in, collection: n.src}
		for _, e := range n.entries.all() {
			if e.slot != added {
				r.node(e.value, inner)
			}
		}
		if n.reshaped && isFlow(n.src) {
			r.flowEntries(n, inner)
		} else if n.reshaped {
			r.blockEntries(n, inner)
		}
	}
}

// firstDocument writes into a file that has at most comments.
func (r *renderer) firstDocument(n *node, st style) {
	if n.entries.count > 0 {
		r.insert(len(r.bytes), st.blockLines(n.kind, n.entries.all(), 0))
	} else if !n.blank {
		r.insert(len(r.bytes), st.inline(n)+r.eol)
	}
}

// newValue replaces a value with a scalar or a flow collection.
func (r *renderer) newValue(n *node, in *scope) {
	src := n.src
	if n.kind == KindString && src.Kind == yaml.ScalarNode && kindOf(src) != KindNull {
		r.newString(n, in)
		return
	}
	if n.kind == kindOf(src) && !n.kind.isCollection() && (n.kind == KindNull || n.text == src.Value) {
		return // changed and changed back
	}
	st := r.styleIn(in)
	if span := r.Span(src); in.collection == nil {
		st.json = yamlsrc.IsJSON(r.bytes[span.Start:span.End])
	}
	if n.entries.count > 0 && isFlow(in.collection) && r.ownsLines(r.slot(in.collection, 0)) {
		r.put(src, st.spread(n, r.indentation(r.Span(src).Start)), in)
		return
	}
	r.put(src, st.inline(n), in)
}

// newString changes a scalar's text, and keeps its style if that can represent it.
func (r *renderer) newString(n *node, in *scope) {
	src := n.src
	if n.text != src.Value && r.respell(src, n.text, in) {
		return
	}
	if yamlsrc.IsPlain(src) {
		isString := isTagged(src) || !looksTyped(n.text)
		switch {
		case isString && n.text == src.Value:
		case isString && fitsPlain(n.text, isFlow(in.collection)) && (!isFlow(in.collection) || !r.styleIn(in).json):
			r.put(src, n.text, in)
		default:
			r.put(src, quote(n.text, false), in)
		}
	} else if n.text != src.Value && !r.blockScalar(n, in) {
		r.put(src, quote(n.text, src.Style&yaml.SingleQuotedStyle != 0), in)
	}
}

// newBlock replaces a value with a block collection.
func (r *renderer) newBlock(n *node, in *scope) {
	st, layout := r.styleIn(in).inner(), r.Layout(n.src)
	outer, indent, first := -1, 0, ""
	if in.collection != nil {
		outer = r.Layout(in.collection).Indent
		indent = outer + st.stepTo(n.kind)
	}
	onDash := false
	if in.collection != nil && in.collection.Kind == yaml.SequenceNode {
		indent = outer + 2
		onDash = layout.Outer == layout.Start && layout.Opening == layout.Indicator+1 && r.Line(layout.Start) == r.Line(layout.Indicator)
		if onDash {
			indent = outer + max(2, layout.Start-layout.Indicator)
		}
	}
	lines := st.blockLines(n.kind, n.entries.all(), indent)
	if onDash {
		first, lines, _ = strings.Cut(lines[indent:], r.eol)
	}
	r.put(n.src, first, in)
	r.insert(r.pastComments(r.linesEnd(n.src), outer), lines)
}

// put writes with, which may be empty, in place of the content of src. The
// anchor, the tag and the comments outside that content stay.
func (r *renderer) put(src *yaml.Node, with string, in *scope) {
	layout := r.Layout(src)
	if isBlockCollection(src) {
		r.putOverBlock(src, with, in)
		return
	}
	if block, ok := r.Block(src); ok {
		layout.End = block.Header.End
		defer r.remove(r.nextLine(layout.End), r.linesEnd(src))
	}
	switch {
	case with == "" && r.startsLine(layout.Start) && yamlsrc.BreakLen(r.bytes, layout.End) > 0:
		r.remove(r.LineStart(layout.Start), r.nextLine(layout.End))
	case with == "":
		r.remove(r.blanksBefore(layout.Start), layout.End)
	case !yamlsrc.IsEmpty(src):
		r.replace(layout.Start, layout.End, with)
	case layout.Indicator >= 0 || in.collection == nil || in.collection.Kind == yaml.SequenceNode:
		r.insert(layout.End, " "+with)
	case isFlow(in.collection): // {key}
		r.insert(layout.End, ": "+with)
	default: // ? key
		r.insert(r.nextLine(layout.End), strings.Repeat(" ", r.Layout(in.collection).Indent)+": "+with+r.eol)
	}
}

func (r *renderer) putOverBlock(src *yaml.Node, with string, in *scope) {
	slots := r.slots(src)
	switch first := slots[0]; {
	case !r.startsLine(first.Start), in.collection == nil && with != "":
		r.replace(first.Start, r.linesEnd(first.value), with+r.eol)
		slots = slots[1:]
	case with != "":
		r.insert(r.Layout(src).Opening, " "+with)
	}
	for _, s := range slots {
		r.remove(r.LineStart(s.Start), r.linesEnd(s.value))
	}
}

// run is new entries that go together before the source's entry next, which is
// the number of entries when they come last.
type run struct {
	next    int
	entries []*entry
}

func (n *node) runs() []run {
	var runs []run
	entries, start := n.entries.all(), 0
	for i, e := range entries {
		if e.slot == added {
			continue
		}
		if start < i {
			runs = append(runs, run{e.slot, entries[start:i]})
		}
		start = i + 1
	}
	if start < len(entries) {
		runs = append(runs, run{slotCount(n.src), entries[start:]})
	}
	return runs
}
