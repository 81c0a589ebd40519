package yamlsrc

import "sigs.k8s.io/kustomize/kyaml/yaml"

// place is a Layout in half the memory, since every node has one.
type place struct{ indicator, outer, opening, start, end, comma, indent int32 }

// Layout locates the punctuation around a node. An absent part is -1.
type Layout struct {
	Span
	// Indicator is the '-' before a list item, the ':' before a value, the '?'
	// before an explicit key or the "---" before a root.
	Indicator int
	// Outer is where the node starts with its anchor and tag.
	Outer int
	// Opening is just past the indicator, anchor and tag, whichever is last.
	Opening int
	// Comma follows an item or value in a flow collection.
	Comma int
	// Indent is the column, from 0, of a block collection's keys or dashes.
	Indent int
}

// Layout returns the layout of n, which must be a node of f.
func (f *File) Layout(n *yaml.Node) Layout {
	p := f.places[n]
	return Layout{
		Span:      Span{int(p.start), int(p.end)},
		Indicator: int(p.indicator), Outer: int(p.outer), Opening: int(p.opening),
		Comma: int(p.comma), Indent: int(p.indent),
	}
}

// Block describes a literal or folded scalar.
type Block struct {
	Header   Span // '|' or '>' with its indicators
	Body     Span // whole lines, up to the last one with text
	BlankEnd int  // the end of the empty lines after Body
	Indent   int  // of the text; 0 when nothing sets it
	Chomp    byte // '+', '-' or 0
	Explicit bool // the header gives the indentation
}

// Block returns the parts of n when it is a block scalar.
func (f *File) Block(n *yaml.Node) (Block, bool) {
	block, ok := f.blocks[n]
	return block, ok
}
