package diff

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/intact/intact/internal/yamlsrc"
)

const bom = yamlsrc.BOM

// splitLines returns the lines of src with their ends. As in git, only LF ends a line.
func splitLines(src []byte) []string {
	lines := make([]string, 0, bytes.Count(src, []byte("\n"))+1)
	return slices.AppendSeq(lines, strings.Lines(textOf(src)))
}

// textOf spares a large file the copy. Nothing changes a version's bytes once it has been compared.
func textOf(src []byte) string {
	if isLarge(src) {
		return unsafe.String(&src[0], len(src))
	}
	return string(src)
}

// endCR ends a line for YAML, but not for git, and so never ends a row.
const endCR LineEnd = "cr"

// splitAtCR cuts text after each CR that no LF follows.
func splitAtCR(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := range len(text) - 1 {
			if text[i] == '\r' && text[i+1] != '\n' {
				if !yield(text[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
		yield(text[start:])
	}
}

// yamlLines returns the lines as YAML sees them.
func yamlLines(lines []string) []string {
	split := make([]string, 0, len(lines))
	for _, line := range lines {
		split = slices.AppendSeq(split, splitAtCR(line))
	}
	return split
}

// cutYAMLEnd is cutEnd for one of yamlLines.
func cutYAMLEnd(line string) (string, LineEnd) {
	if text, ok := strings.CutSuffix(line, "\r"); ok {
		return text, endCR
	}
	return cutEnd(line)
}

// cutEnd separates a line's text from its end.
func cutEnd(line string) (string, LineEnd) {
	if text, ok := strings.CutSuffix(line, "\r\n"); ok {
		return text, EndCRLF
	}
	if text, ok := strings.CutSuffix(line, "\n"); ok {
		return text, EndLF
	}
	return line, EndNone
}

func (e LineEnd) bytes() string {
	switch e {
	case EndCRLF:
		return "\r\n"
	case EndNone:
		return ""
	default:
		return "\n"
	}
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

// trim returns a line without its indentation, its end or a BOM.
func trim(line string) string {
	return strings.Trim(strings.TrimPrefix(line, bom), " \t\r\n")
}

func indentOf(line string) int {
	line = strings.TrimPrefix(line, bom)
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// startsWithMarker reports whether a line opens with the given "---" or "...".
func startsWithMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(line, bom), marker)
	return ok && (rest == "" || isSpace(rest[0]))
}

func isDocumentMarker(line string) bool {
	return startsWithMarker(line, "---") || startsWithMarker(line, "...")
}

// storable returns s as text that Postgres and JSON both keep as it is.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// maxQuoted bounds a value or comment quoted in a report. The rows contain the whole of it.
const maxQuoted = 400

func lineCount(n int) string {
	if n == 1 {
		return "1 line"
	}
	return fmt.Sprintf("%d lines", n)
}
