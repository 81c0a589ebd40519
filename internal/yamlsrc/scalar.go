package yamlsrc

import "sigs.k8s.io/kustomize/kyaml/yaml"

func (s *scanner) scalar(n *yaml.Node, in scope) {
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		s.quoted('"')
	case n.Style&yaml.SingleQuotedStyle != 0:
		s.quoted('\'')
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		s.blockScalar(n, in.indent)
	case n.Value != "":
		s.plain(n.Value)
	}
}

// plain passes an unquoted scalar, which differs from its value only in the
// whitespace where lines were folded.
func (s *scanner) plain(value string) {
	if hasPrefix(s.Source[s.at:], value) {
		s.advance(s.at + len(value))
		return
	}
	at, text := s.at, []byte(value)
	for i := skipWhitespace(text, 0); i < len(text); i = skipWhitespace(text, i+1) {
		at = skipWhitespace(s.Source, at)
		if at == len(s.Source) || s.Source[at] != text[i] {
			s.markOutOfSync()
			return
		}
		at++
	}
	s.advance(at)
}

func (s *scanner) quoted(quote byte) {
	if s.expect(quote) < 0 {
		return
	}
	end := closingQuote(s.Source, s.at, quote)
	if end < 0 {
		s.markOutOfSync()
		return
	}
	s.advance(end + 1)
}

// closingQuote returns the offset of the quote that ends a string, or -1.
func closingQuote(src []byte, at int, quote byte) int {
	for ; at < len(src); at++ {
		switch c := src[at]; {
		case quote == '"' && c == '\\', quote == '\'' && hasPrefix(src[at:], "''"):
			at++
		case c == quote:
			return at
		}
	}
	return -1
}

func (s *scanner) blockScalar(n *yaml.Node, parentIndent int) {
	if c := s.peek(); c != '|' && c != '>' {
		s.markOutOfSync()
		return
	}
	block := s.blockHeader(parentIndent)
	if s.at = SkipBlanks(s.Source, s.at); hasPrefix(s.Source[s.at:], "#") {
		s.comment()
	}
	line := NextLine(s.Source, s.at)
	block.Body = Span{line, line}
	if !block.Explicit {
		block.Indent = detectIndent(s.Source, line, parentIndent)
	}
	for line < len(s.Source) {
		text := SkipSpaces(s.Source, line)
		end := LineEnd(s.Source, text)
		next := end + BreakLen(s.Source, end)
		if block.Indent > 0 && text-line >= block.Indent && end-line > block.Indent {
			block.Body.End = next
			s.advance(end)
		} else if text < end || next == end {
			break
		}
		line = next
	}
	block.BlankEnd = line
	s.blocks[n] = block
}

func (s *scanner) blockHeader(parentIndent int) Block {
	var block Block
	end := s.at + 1
	for ; end < len(s.Source); end++ {
		if c := s.Source[end]; c == '+' || c == '-' {
			block.Chomp = c
		} else if '1' <= c && c <= '9' {
			block.Explicit, block.Indent = true, max(parentIndent, 0)+int(c-'0')
		} else {
			break
		}
	}
	block.Header = Span{s.at, end}
	s.advance(end)
	return block
}

// detectIndent returns the indentation of a block scalar whose body starts at
// line, or 0 when it has no text.
func detectIndent(src []byte, line, parentIndent int) int {
	least := max(parentIndent+1, 1)
	for {
		text := SkipSpaces(src, line)
		least = max(least, text-line)
		switch size := BreakLen(src, text); {
		case size > 0:
			line = text + size
		case text-line < least || text == len(src):
			return 0
		default:
			return least
		}
	}
}
