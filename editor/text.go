package editor

import (
	"bytes"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// text answers questions about the lines of a source.
type text struct {
	*yamlsrc.File
	// bytes is the source with a final line end even if it has none, so that
	// the last line is no special case until fitEnding.
	bytes []byte
	eol   string
}

func newText(file *yamlsrc.File) text {
	t := text{File: file, bytes: file.Source, eol: usualLineEnd(file.Source)}
	if body := bytes.TrimPrefix(t.bytes, []byte(yamlsrc.BOM)); len(body) > 0 && breakBefore(body, len(body)) == 0 {
		t.bytes = slices.Concat(t.bytes, []byte(t.eol))
	}
	return t
}

// usualLineEnd returns the line end that most lines of src have.
func usualLineEnd(src []byte) string {
	crlf := bytes.Count(src, []byte("\r\n"))
	lf, cr := bytes.Count(src, []byte("\n"))-crlf, bytes.Count(src, []byte("\r"))-crlf
	switch {
	case lf >= max(crlf, cr):
		return "\n"
	case crlf >= cr:
		return "\r\n"
	}
	return "\r"
}

// breakBefore returns the length of the line end just before offset, or 0.
func breakBefore(src []byte, offset int) int {
	switch before := src[:offset]; {
	case bytes.HasSuffix(before, []byte("\r\n")):
		return 2
	case bytes.HasSuffix(before, []byte("\n")), bytes.HasSuffix(before, []byte("\r")):
		return 1
	}
	return 0
}

// slot is where an entry is in the source, from its dash or key to the end of
// its value.
type slot struct {
	yamlsrc.Span
	value *yaml.Node
	comma int // -1 when none follows
}

func (t text) slot(collection *yaml.Node, i int) slot {
	key, value := slotNodes(collection, i)
	layout := t.Layout(value)
	first := layout
	if key != nil {
		first = t.Layout(key)
	}
	s := slot{Span: yamlsrc.Span{Start: first.Outer, End: layout.End}, value: value, comma: layout.Comma}
	if first.Indicator >= 0 {
		s.Start = first.Indicator
	}
	return s
}

func (t text) slots(collection *yaml.Node) []slot {
	slots := make([]slot, slotCount(collection))
	for i := range slots {
		slots[i] = t.slot(collection, i)
	}
	return slots
}

func (t text) nextLine(offset int) int { return yamlsrc.NextLine(t.bytes, offset) }

// blanksBefore returns where the spaces and tabs that end at offset start.
func (t text) blanksBefore(offset int) int { return len(bytes.TrimRight(t.bytes[:offset], " \t")) }

func (t text) startsLine(offset int) bool { return t.blanksBefore(offset) == t.LineStart(offset) }

// endsLine reports whether at most a comment follows offset on its line.
func (t text) endsLine(offset int) bool {
	offset = yamlsrc.SkipBlanks(t.bytes, offset)
	return offset == len(t.bytes) || t.bytes[offset] == '#' || yamlsrc.BreakLen(t.bytes, offset) > 0
}

// indentation returns the blanks that start the line containing offset.
func (t text) indentation(offset int) string {
	start := t.LineStart(offset)
	return string(t.bytes[start:yamlsrc.SkipBlanks(t.bytes, start)])
}

// closesLine reports whether at most a comma and a comment follow a flow entry.
func (t text) closesLine(s slot) bool {
	if yamlsrc.SkipBlanks(t.bytes, s.End) == s.comma {
		return t.endsLine(s.comma + 1)
	}
	return t.endsLine(s.End)
}

// ownsLines reports whether a flow entry shares its lines with no other token.
func (t text) ownsLines(s slot) bool { return t.startsLine(s.Start) && t.closesLine(s) }

// lastScalar returns the block scalar with which n ends, if it ends with one.
func (t text) lastScalar(n *yaml.Node) (yamlsrc.Block, bool) {
	for isBlockCollection(n) {
		n = n.Content[len(n.Content)-1]
	}
	return t.Block(n)
}

// linesEnd returns the start of the line after n. The empty lines after a |+
// scalar are part of it.
func (t text) linesEnd(n *yaml.Node) int {
	end := t.nextLine(t.Span(n).End)
	if block, ok := t.lastScalar(n); ok && block.Chomp == '+' {
		return max(end, block.BlankEnd)
	}
	return end
}

// endsUnterminated reports whether n ends the file with a block scalar whose
// value a final line end would change.
func (t text) endsUnterminated(n *yaml.Node) bool {
	block, ok := t.lastScalar(n)
	return ok && block.Chomp != '-' && block.Body.Start < block.Body.End && t.Span(n).End == len(t.Source)
}

// pastComments moves from the start of a line past the comments that are
// indented more than indent, and so belong to the value above them.
func (t text) pastComments(line, indent int) int {
	end := line
	for ; line < len(t.bytes) && t.endsLine(line); line = t.nextLine(line) {
		if t.bytes[yamlsrc.SkipBlanks(t.bytes, line)] != '#' {
			continue
		}
		if yamlsrc.SkipSpaces(t.bytes, line)-line <= indent {
			break
		}
		end = t.nextLine(line)
	}
	return end
}

// aboveComments moves from the start of a line, up to limit, above the comment
// lines that introduce it.
func (t text) aboveComments(line, limit int) int {
	for _, comment := range slices.Backward(t.CommentsIn(yamlsrc.Span{Start: limit, End: line})) {
		if comment.Trailing || t.nextLine(comment.Span.End) != line {
			break
		}
		line = t.LineStart(comment.Span.Start)
	}
	return line
}
