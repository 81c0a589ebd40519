package editor

import "strings"

// This file writes the text of new values. Nothing here reads the source.

func (st style) word(s string, quoted bool) string {
	// In flow style, some parsers end a plain scalar at any colon.
	quoted = quoted || st.flow && strings.Contains(s, ":")
	if !quoted && !st.json && fitsPlain(s, st.flow) && !looksTyped(s) {
		return s
	}
	return quote(s, st.single)
}

func (st style) key(name string) string {
	st.single = false
	return st.word(name, false)
}

// inner is the style inside a new collection, which has no siblings to copy.
func (st style) inner() style {
	st.single = false
	return st
}

func brackets(kind Kind) (open, closing string) {
	if kind == KindMapping {
		return "{", "}"
	}
	return "[", "]"
}

// inline writes n on one line.
func (st style) inline(n *node) string {
	switch {
	case n.blank:
		return ""
	case n.kind == KindNull:
		return "null"
	case n.kind == KindString:
		return st.word(n.text, n.quoted)
	case !n.kind.isCollection():
		return n.text
	}
	open, closing := brackets(n.kind)
	if n.kind == KindMapping && n.entries.count > 0 {
		open, closing = open+st.pad, st.pad+closing
	}
	st.flow = true
	return open + st.inner().inlineEntries(n.kind, n.entries.all(), st.comma) + closing
}

func (st style) inlineEntries(kind Kind, entries []*entry, separator string) string {
	parts := make([]string, len(entries))
	for i, e := range entries {
		parts[i] = st.flowKey(kind, e) + st.inline(e.value)
	}
	return strings.Join(parts, separator)
}

func (st style) flowKey(kind Kind, e *entry) string {
	if kind == KindList {
		return ""
	}
	key := st.key(e.name)
	if st.colon == ":" && !st.json {
		return key + ": " // outside JSON, a:b is one word
	}
	return key + st.colon
}

// spread writes a flow value with one entry on each line.
func (st style) spread(n *node, indent string) string {
	if n.entries.count == 0 {
		return st.inline(n)
	}
	open, closing := brackets(n.kind)
	return open + st.eol + st.inner().flowLines(n.kind, n.entries.all(), indent+st.unit, false) + indent + closing
}

// flowLines writes flow entries as whole lines.
func (st style) flowLines(kind Kind, entries []*entry, indent string, lastComma bool) string {
	var b strings.Builder
	for i, e := range entries {
		b.WriteString(indent + st.flowKey(kind, e) + st.spread(e.value, indent))
		if lastComma || i < len(entries)-1 {
			b.WriteByte(',')
		}
		b.WriteString(st.eol)
	}
	return b.String()
}

// blockLines writes block entries as whole lines.
func (st style) blockLines(kind Kind, entries []*entry, indent int) string {
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(strings.Repeat(" ", indent))
		if kind == KindList {
			b.WriteByte('-')
		} else {
			b.WriteString(st.key(e.name) + ":")
		}
		switch v := e.value; {
		case v.literal && kind == KindMapping && fitsLiteral(v.text):
			b.WriteString(" |" + st.eol)
			for line := range strings.SplitSeq(strings.TrimSuffix(v.text, "\n"), "\n") {
				if line != "" {
					b.WriteString(strings.Repeat(" ", indent+st.step) + line)
				}
				b.WriteString(st.eol)
			}
		case v.entries.count == 0:
			b.WriteString(" " + st.inline(v) + st.eol)
		case kind == KindList:
			b.WriteString(st.inner().blockLines(v.kind, v.entries.all(), indent+2)[indent+1:])
		default:
			b.WriteString(st.eol + st.inner().blockLines(v.kind, v.entries.all(), indent+st.stepTo(v.kind)))
		}
	}
	return b.String()
}

// fitsLiteral reports whether text can follow a bare "|".
func fitsLiteral(text string) bool {
	return strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\n\n") && !strings.ContainsAny(text[:1], " \t\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && needsEscape(r) })
}

func (st style) stepTo(kind Kind) int {
	if kind == KindList {
		return st.listStep
	}
	return st.step
}
