package yamlsrc

import (
	"fmt"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// scanner walks the parser's tree and the source together. The tree says which
// token comes next, so the scanner only has to find where each one ends, and
// whatever lies between two tokens is whitespace or a comment.
type scanner struct {
	*File
	at        int // the next byte to read
	tokenEnd  int // just past the last token
	lineStart int // of the last line entered between tokens
	depth     int
	err       *Error

	// The position of the last node, from which the next is counted.
	marked, line, column int
}

// scope is what surrounds a node.
type scope struct {
	indent int // of the nearest block collection; -1 at the root
	flow   bool
}

func newScanner(f *File) *scanner {
	s := &scanner{File: f, line: 1, column: 1}
	if hasPrefix(f.Source, BOM) {
		s.at, s.tokenEnd, s.lineStart, s.marked = len(BOM), len(BOM), len(BOM), len(BOM)
	}
	return s
}

// documents locates the next documents, in place of any earlier ones, and the comments that follow them.
func (s *scanner) documents(roots ...*yaml.Node) {
	nodes := 0
	for _, root := range roots {
		nodes += CountNodes(root)
	}
	s.places, s.blocks = make(map[*yaml.Node]place, nodes), map[*yaml.Node]Block{}
	for _, root := range roots {
		s.betweenDocuments()
		marker := -1
		if s.atMarker("---") {
			marker = s.at
			s.advance(s.at + 3)
		}
		s.places[root] = s.node(root, marker, scope{indent: -1})
	}
	s.betweenDocuments()
}

func (s *scanner) finish() error {
	if s.betweenDocuments(); s.at < len(s.Source) {
		s.markOutOfSync()
	}
	if s.err != nil {
		return s.err
	}
	return nil
}

// CountNodes counts n and all that is written inside it.
func CountNodes(n *yaml.Node) int {
	count := 1
	for _, child := range n.Content {
		count += CountNodes(child)
	}
	return count
}

// markOutOfSync records that the source does not contain what the tree promised.
func (s *scanner) markOutOfSync() {
	if s.err == nil {
		s.err = s.errorAt(s.at, ReasonSyntax, "YAML parsers disagree on how to read this line; write it more plainly")
	}
}

func (s *scanner) advance(to int) { s.at, s.tokenEnd = to, to }

// peek passes whitespace and comments, and returns the next byte or 0.
func (s *scanner) peek() byte {
	for {
		s.at = SkipBlanks(s.Source, s.at)
		if s.at == len(s.Source) {
			return 0
		}
		switch size := BreakLen(s.Source, s.at); {
		case size > 0:
			s.at += size
			s.lineStart = s.at
		case s.Source[s.at] == '#':
			s.comment()
		default:
			return s.Source[s.at]
		}
	}
}

func (s *scanner) comment() {
	end := LineEnd(s.Source, s.at)
	s.comments = append(s.comments, Comment{
		Span: Span{s.at, end}, Line: s.Line(s.at), Text: string(s.Source[s.at:end]),
		Trailing: s.tokenEnd > s.lineStart,
	})
	s.at = end
}

// indentation is the column of the next token, as the parser counts it.
func (s *scanner) indentation() int { return utf8.RuneCount(s.Source[s.lineStart:s.at]) }

// take consumes c if it is the next token and returns its offset, or -1.
func (s *scanner) take(c byte) int {
	if s.peek() != c {
		return -1
	}
	s.advance(s.at + 1)
	return s.at - 1
}

// takeIndicator is take for the '?' and ':' of a block mapping, which are
// indicators only before whitespace and inside that mapping.
func (s *scanner) takeIndicator(c byte, in scope) int {
	if s.peek() != c || !in.flow && (!separates(s.Source, s.at+1) || s.tokenEnd <= s.lineStart && s.indentation() < in.indent) {
		return -1
	}
	return s.take(c)
}

func (s *scanner) expect(c byte) int {
	at := s.take(c)
	if at < 0 {
		s.markOutOfSync()
	}
	return at
}

func (s *scanner) atMarker(marker string) bool {
	s.peek()
	return s.at == s.lineStart && hasPrefix(s.Source[s.at:], marker) && separates(s.Source, s.at+3)
}

// betweenDocuments passes end markers and directives.
func (s *scanner) betweenDocuments() {
	for {
		switch {
		case s.atMarker("..."):
			s.advance(s.at + 3)
		case s.peek() == '%':
			end := s.at
			for limit := LineEnd(s.Source, s.at); end < limit && s.Source[end] != '#'; {
				end++
			}
			s.advance(end)
		default:
			return
		}
	}
}

// mark gives n the position that an editor shows for offset. The parser's own
// differs after a Unicode line separator, and when it read a stand-in.
func (s *scanner) mark(n *yaml.Node, offset int) {
	offset = max(offset, s.marked)
	for s.line < len(s.lines) && int(s.lines[s.line]) <= offset {
		s.marked, s.column = int(s.lines[s.line]), 1
		s.line++
	}
	s.column += utf8.RuneCount(s.Source[s.marked:offset])
	s.marked = offset
	n.Line, n.Column = s.line, s.column
}

func (s *scanner) node(n *yaml.Node, indicator int, in scope) place {
	p := place{indicator: int32(indicator), opening: -1, comma: -1, indent: -1}
	if s.err != nil {
		return p
	}
	// In [a: 1] the mapping has no braces, and starts where its key does.
	pair := in.flow && n.Kind == yaml.MappingNode && len(n.Content) == 2 &&
		(s.peek() == '?' || n.Line == n.Content[0].Line && n.Column == n.Content[0].Column)
	outer := -1
	if !pair {
		outer = s.properties(n, in)
	}
	if indicator >= 0 || outer >= 0 {
		p.opening = int32(s.tokenEnd)
	}
	start := s.tokenEnd
	if !IsEmpty(n) {
		s.peek()
		start = s.at
	}
	if outer < 0 {
		outer = start
	}
	s.mark(n, outer)

	switch {
	case n.Kind == yaml.AliasNode:
		s.aliased = true
		s.expect('*')
		s.plain(n.Value)
	case n.Kind == yaml.ScalarNode:
		s.scalar(n, in)
	case s.depth == MaxDepth:
		s.err = s.errorAt(start, ReasonLimit, fmt.Sprintf("nesting is deeper than the limit of %d levels; flatten it", MaxDepth))
	default:
		s.depth++
		if n.Style&yaml.FlowStyle == 0 {
			p.indent = int32(s.indentation())
			s.blockCollection(n, scope{indent: int(p.indent)})
		} else {
			s.flowCollection(n, pair, scope{indent: in.indent, flow: true})
		}
		s.depth--
	}
	p.outer, p.start, p.end = int32(outer), int32(start), int32(s.tokenEnd)
	return p
}

// properties passes the anchor and tag of n, and returns where they start, or -1.
func (s *scanner) properties(n *yaml.Node, in scope) int {
	start := -1
	for anchor, tag := n.Anchor != "", true; ; {
		end := 0
		switch c := s.peek(); {
		case c == '&' && anchor:
			anchor, end = false, min(s.at+1+len(n.Anchor), len(s.Source))
		case c == '!' && tag && (anchor || n.Style&yaml.TaggedStyle != 0 || s.ownsBareTag(n, in)):
			tag, end = false, s.wordEnd(s.at)
		default:
			return start
		}
		if start < 0 {
			start = s.at
		}
		s.advance(end)
	}
}

func (s *scanner) wordEnd(at int) int {
	for !separates(s.Source, at) {
		at++
	}
	return at
}

// ownsBareTag decides whether a lone '!', of which the tree keeps no trace,
// belongs to n or to the key that comes next.
func (s *scanner) ownsBareTag(n *yaml.Node, in scope) bool {
	switch {
	case n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0:
		next := SkipBlanks(s.Source, s.wordEnd(s.at))
		return separates(s.Source, next) || s.Source[next] == '#'
	case IsEmpty(n) && !in.flow:
		return s.tokenEnd > s.lineStart || s.indentation() > in.indent || s.emptyKeyFollows()
	}
	return true
}

func (s *scanner) emptyKeyFollows() bool {
	return hasPrefix(s.Source[SkipBlanks(s.Source, s.wordEnd(s.at)):], ":")
}

func (s *scanner) blockCollection(n *yaml.Node, in scope) {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			s.places[item] = s.node(item, s.expect('-'), in)
		}
		return
	}
	for i := 0; i < len(n.Content); i += 2 {
		s.places[n.Content[i+1]] = s.entry(n.Content[i], n.Content[i+1], in)
	}
}

// entry scans a key and its value, and returns the place of the value.
func (s *scanner) entry(key, value *yaml.Node, in scope) place {
	s.places[key] = s.node(key, s.takeIndicator('?', in), in)
	return s.node(value, s.takeIndicator(':', in), in)
}

func (s *scanner) flowCollection(n *yaml.Node, pair bool, in scope) {
	if pair {
		s.places[n.Content[1]] = s.entry(n.Content[0], n.Content[1], in)
		return
	}
	brackets := "[]"
	if n.Kind == yaml.MappingNode {
		brackets = "{}"
	}
	s.expect(brackets[0])
	for i := 0; i < len(n.Content); i++ {
		var p place
		if n.Kind == yaml.MappingNode {
			i++
			p = s.entry(n.Content[i-1], n.Content[i], in)
		} else {
			p = s.node(n.Content[i], -1, in)
		}
		p.comma = int32(s.take(','))
		s.places[n.Content[i]] = p
	}
	s.expect(brackets[1])
}
