package editor

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// style is the habits that new text copies from its surroundings.
type style struct {
	eol      string
	step     int  // from a key to the keys under it
	listStep int  // from a key to the dashes under it
	single   bool // the quoted siblings are all single-quoted

	flow, json   bool
	colon, comma string // with their spaces
	pad          string // inside braces
	unit         string // one level of a flow collection that is spread over lines
}

// scope is the collection that contains a node. A document's has no collection.
type scope struct {
	outer      *scope
	collection *yaml.Node
	style      *style // found when first needed
}

// styleIn returns the habits of a collection: its own where it shows any, or
// else those of the collections around it, or else the file's.
func (r *renderer) styleIn(in *scope) style {
	if in.style != nil {
		return *in.style
	}
	if in.collection == nil {
		st := r.fileStyle()
		in.style = &st
		return st
	}
	st := r.styleIn(in.outer)
	st.single = quotesAreSingle(in.collection)
	if isFlow(in.collection) {
		if span := r.Span(in.collection); in.outer.collection == nil {
			st.json = yamlsrc.IsJSON(r.bytes[span.Start:span.End])
		}
		st.flow = true
		r.observeFlow(&st, in.collection)
	} else {
		r.observeStep(&st, in.outer.collection, in.collection)
		for _, child := range in.collection.Content {
			r.observeStep(&st, in.collection, child)
		}
	}
	in.style = &st
	return st
}

// fileStyle takes each indent step from its first use in the file.
func (r *renderer) fileStyle() style {
	st := style{eol: r.eol, step: 2, colon: ": ", comma: ", ", unit: "  "}
	if parent, child := r.firstNested(r.Documents, yaml.MappingNode); child != nil {
		r.observeStep(&st, parent, child)
	}
	st.listStep = st.step
	if parent, child := r.firstNested(r.Documents, yaml.SequenceNode); child != nil {
		r.observeStep(&st, parent, child)
	}
	return st
}

// firstNested finds a block collection of the given kind under a key.
func (r *renderer) firstNested(nodes []*yaml.Node, kind yaml.Kind) (parent, child *yaml.Node) {
	for _, n := range nodes {
		for _, child := range n.Content {
			if child.Kind == kind && r.isNested(n, child) {
				return n, child
			}
		}
		if parent, child = r.firstNested(n.Content, kind); child != nil {
			break
		}
	}
	return parent, child
}

func (r *renderer) isNested(parent, child *yaml.Node) bool {
	return parent != nil && parent.Kind == yaml.MappingNode && isBlockCollection(child) && r.startsLine(r.Span(child).Start)
}

func (r *renderer) observeStep(st *style, parent, child *yaml.Node) {
	if !r.isNested(parent, child) {
		return
	}
	if step := r.Layout(child).Indent - r.Layout(parent).Indent; child.Kind == yaml.MappingNode {
		st.step = max(step, 1)
	} else {
		st.listStep = max(step, 0)
	}
}

func (r *renderer) observeFlow(st *style, collection *yaml.Node) {
	count := slotCount(collection)
	if count == 0 {
		return
	}
	open, first := r.Span(collection).Start, r.slot(collection, 0)
	if key, value := slotNodes(collection, count-1); key != nil {
		switch gap := string(r.bytes[r.Span(key).End:r.Layout(value).Outer]); {
		case gap == ": " || gap == " : ":
			st.colon = gap
		case gap == ":" && !yamlsrc.IsEmpty(value):
			st.colon, st.comma = gap, ","
		}
		st.pad = ""
		if first.Start == open+2 && r.bytes[open+1] == ' ' {
			st.pad = " "
		}
	}
	if count > 1 {
		if gap := string(r.bytes[first.End:r.slot(collection, 1).Start]); gap == "," || gap == ", " {
			st.comma = gap
		}
	}
	if r.startsLine(first.Start) {
		if unit, ok := strings.CutPrefix(r.indentation(first.Start), r.indentation(open)); ok {
			st.unit = unit
		}
	}
}

func quotesAreSingle(collection *yaml.Node) bool {
	single := false
	for i := range slotCount(collection) {
		_, value := slotNodes(collection, i)
		if value.Style&yaml.DoubleQuotedStyle != 0 {
			return false
		}
		single = single || value.Style&yaml.SingleQuotedStyle != 0
	}
	return single
}
