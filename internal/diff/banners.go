package diff

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/shorten"
)

var warning = regexp.MustCompile(`(?i)\b(?:do[ _-]+not|don['’]t)[ _-]+(?:edit|modify|change)|\b(?:auto)?generated\b|\bdanger`)

// maxBanners bounds the cautions of one file: more would only repeat the point.
const maxBanners = 5

// cautionBanners quotes the warnings that stand over a changed part of the file.
func (c *comparison) cautionBanners(f *filePair) {
	v := f.newer
	var changesBefore []int // for each row, how many changed rows precede it
	quoted := 0
	for _, block := range v.commentBlocks() {
		var warnings []*comment
		for _, x := range block {
			// A warning that comes with this change is not a warning against it.
			if x.partner != nil && warning.MatchString(x.Text) {
				warnings = append(warnings, x)
			}
		}
		if len(warnings) == 0 || quoted == maxBanners {
			continue
		}
		if changesBefore == nil {
			changesBefore = f.countChanges()
		}
		if rows := v.rowsUnder(block); changesBefore[rows.end] > changesBefore[rows.start] && f.status() == StatusModified {
			words := mapped(warnings, (*comment).words)
			line := warnings[0].line()
			c.caution(model.Caution{Kind: CautionBanner, File: f.path, Line: line, Text: fmt.Sprintf(
				"The comment on line %d says “%s”.", line, shorten.Bytes(strings.Join(words, " "), maxQuoted))})
			quoted++
		}
	}
}

func continues(above, below *comment) bool {
	return !above.Trailing && !below.Trailing && below.Line == above.Line+1
}

func (f *filePair) countChanges() []int {
	counts := make([]int, len(f.rows)+1)
	for i, p := range f.rows {
		counts[i+1] = counts[i]
		if f.rowChanged(p) {
			counts[i+1]++
		}
	}
	return counts
}

// rowsUnder returns the rows that a block of comments speaks for: the file or document
// that it heads, or else the entry that it heads or trails and the lines around it.
func (v *version) rowsUnder(block []*comment) span {
	first, last := block[0], block[len(block)-1]
	rows := len(v.file.rows)
	startOf := func(d *document) int { return v.yaml.Layout(d.root).Outer }
	rowAt := func(line int) int {
		if line >= len(v.rowOf) {
			return rows
		}
		return v.rowOf[line]
	}
	if len(v.documents) == 0 || first.Span.Start < startOf(v.documents[0]) {
		return span{0, rows}
	}
	start, end := first.line()-1, last.line()
	if d := first.document; d != nil && first.Span.Start < startOf(d) {
		return span{rowAt(start), rowAt(v.lineAt(d.region.end - 1))}
	}
	subject := end
	if first.Trailing {
		subject = start
	}
	// A banner just above a "---" heads the document below it.
	if subject < len(v.lines) && startsWithMarker(v.lines[subject], "---") {
		if d := v.documentAt(v.starts[subject]); d != nil {
			return span{rowAt(start), rowAt(v.lineAt(d.region.end - 1))}
		}
	}
	return span{rowAt(max(0, start-contextLines)), rowAt(max(end+contextLines, v.entryEnd(subject)))}
}

// entryEnd returns the line after the entry that starts at or below the given one.
func (v *version) entryEnd(line int) int {
	indent, isItem := absent, false
	for ; line < len(v.lines); line++ {
		text := trim(v.lines[line])
		here, dash := indentOf(v.lines[line]), startsWithMarker(text, "-")
		switch {
		case text == "" || text[0] == '#':
			// Another warning speaks for what follows it.
			if indent == absent && warning.MatchString(text) {
				return line
			}
		case indent == absent:
			indent, isItem = here, dash
		case here < indent || here == indent && (isItem || !dash):
			return line
		}
	}
	return line
}
