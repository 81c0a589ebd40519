package terminal

import (
	"iter"
	"strings"

	"github.com/intact/intact/internal/diff"
)

// glyph is a piece of a line that is never split across rows.
type glyph struct {
	text  string
	width int
	style style
}

// glyphs spells a line so that every byte of it can be seen.
func glyphs(line *diff.Line, changed bool) iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		marks, trailing := line.Marks, len(strings.TrimRight(line.Text, " \t"))
		for offset, r := range line.Text {
			for len(marks) > 0 && marks[0].End <= offset {
				marks = marks[1:]
			}
			g := glyph{text: string(r)}
			if name := standIn(r, offset >= trailing); name != "" {
				g = glyph{text: name, style: faint}
			}
			if changed && len(marks) > 0 && marks[0].Start <= offset {
				g.style = invert
			}
			if g.width = columns(g.text); !yield(g) {
				return
			}
		}
		for _, r := range lineEnds[line.End] {
			if !yield(glyph{string(r), 1, faint}) {
				return
			}
		}
	}
}

var lineEnds = map[diff.LineEnd]string{diff.EndCRLF: "␍", diff.EndNone: " (no newline)"}

// standIn is what shows for a character that would not, or "" for any other.
func standIn(r rune, trailing bool) string {
	switch {
	case r == '\t':
		return "→   "
	case r == '\r':
		return "␍"
	case r == '\uFEFF':
		return "<BOM>"
	case r == '\u00A0':
		return "⍽"
	case r == ' ' && trailing:
		return "·"
	case isHidden(r):
		return Escape(string(r))
	}
	return ""
}
