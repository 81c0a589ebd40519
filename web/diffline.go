package web

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/intact/intact/internal/diff"
)

// lineSpans cuts a line of a diff where its marks begin and end, and gives a
// shape to what has none: tabs, trailing spaces, and characters that are
// invisible or could pass for a space. A changed line also shows its indent
// and its line end.
func lineSpans(line *diff.Line, changed bool) []span {
	indentEnd := len(line.Text) - len(strings.TrimLeft(line.Text, " \t"))
	trailingStart := len(strings.TrimRight(line.Text, " \t"))
	marks := line.Marks

	var pieces []span
	runStart, runClass := 0, ""
	endRun := func(end int) {
		if end > runStart {
			pieces = append(pieces, span{Text: line.Text[runStart:end], Class: runClass})
		}
		runStart = end
	}
	for i, r := range line.Text {
		for len(marks) > 0 && marks[0].End <= i {
			marks = marks[1:]
		}
		marked := len(marks) > 0 && marks[0].Start <= i
		class := ""
		switch {
		case r == '\t':
			class = "tab"
		case r == ' ' && (i >= trailingStart || changed && i < indentEnd):
			class = "space"
		case r != ' ' && !unicode.IsPrint(r):
			class = "hidden-character"
		}
		own := class == "tab" || class == "hidden-character"
		if marked {
			class = strings.TrimSpace(class + " marked")
		}
		if own || class != runClass {
			endRun(i)
			runClass = class
		}
		if own {
			// The character itself is left out: a direction override would reorder the line.
			piece := span{Class: class, Title: characterName(r)}
			if r == '\t' {
				piece = span{Text: "\t", Class: class}
			}
			pieces = append(pieces, piece)
			runStart = i + len(string(r))
		}
	}
	endRun(len(line.Text))

	switch {
	case line.End == diff.EndNone:
		pieces = append(pieces, span{Class: "line-end", Title: "no newline at end"})
	case line.End == diff.EndCRLF && changed:
		pieces = append(pieces, span{Class: "line-end", Title: "CRLF"})
	}
	return pieces
}

func characterName(r rune) string {
	switch r {
	case '\uFEFF':
		return "BOM"
	case '\r':
		return "CR"
	}
	return fmt.Sprintf("U+%04X", r)
}
