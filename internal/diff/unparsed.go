package diff

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/model"
)

// compareText does what it can for a file of which one version or both do not parse.
// It reads both by the same rough rules, so that their mistakes cancel out.
func (c *comparison) compareText(f *filePair) {
	c.cautionUnparsed(f)
	if f.status() != StatusModified {
		return
	}
	line := 1
	for _, p := range f.rows {
		if f.rowChanged(p) {
			break
		}
		line++
	}
	c.change(Change{File: f.path, Resource: fileResource(f.path), Kind: Changed, Line: min(line, len(f.newer.lines)),
		Old: lineCount(len(f.older.lines)), New: lineCount(len(f.newer.lines)) + ", compared as text"})

	older, newer := scanText(f.older), scanText(f.newer)
	older, newer = link(older, newer, func(t textItem) (textKey, bool) {
		return textKey{t.kind, t.identity, t.in.rowOf[t.line-1]}, true
	}, func(_, _ textItem) {})
	older, _ = link(older, newer, func(t textItem) (textKey, bool) {
		return textKey{t.kind, t.identity, 0}, true
	}, func(_, _ textItem) {})

	keys := map[int]map[string]bool{} // a row has several where lines end in a lone CR
	rowHasKey := func(row int, key string) bool {
		if keys[row] == nil {
			keys[row] = map[string]bool{}
			for line := range splitAtCR(f.newer.lines[row]) {
				keys[row][textualKey(trim(line))] = true
			}
		}
		return keys[row][key]
	}
	for _, t := range older {
		loss := Loss{Kind: t.kind, File: f.path, Line: t.line, Text: t.text}
		if t.kind == LossAnnotation || t.kind == LossLabel {
			// A key that only looked like an annotation, through the bad indentation, is still there.
			if p := f.rows[f.older.rowOf[t.line-1]]; p.both() && rowHasKey(p.newer, t.identity) {
				continue
			}
			loss.Key, loss.Text = t.identity, trim(f.older.shown[t.line-1])
			if strings.Contains(loss.Text, "\r") {
				loss.Text = t.text // the row contains many lines
			}
		}
		if shown := f.older.shown[t.line-1]; !strings.Contains(shown, t.text) {
			loss.Key, loss.Text = "", Placeholder
		}
		c.lose(loss)
	}
}

func (c *comparison) cautionUnparsed(f *filePair) {
	which, fault, line := "old", f.older.fault, 0
	if f.newer.fault != nil {
		which, fault, line = "new", f.newer.fault, f.newer.fault.Line
	}
	c.caution(model.Caution{Kind: CautionUnparsed, File: f.path, Line: line, Text: fmt.Sprintf(
		"The %s version cannot be read as YAML (line %d: %s), so the comparison was by text only and may miss a loss.",
		which, fault.Line, fault.Message)})
}

// textItem is a comment, marker, annotation or label, as far as the text tells.
type textItem struct {
	in       *version
	kind     LossKind
	line     int
	text     string
	identity string
}

type textKey struct {
	kind     LossKind
	identity string
	row      int
}

var blockHeader = regexp.MustCompile(`(?:^|\s)[|>][-+0-9]*$`)

func scanText(v *version) []textItem {
	var (
		items       []textItem
		section     LossKind // of the open annotations or labels mapping
		sectionAt   int
		entryAt     int
		blockParent = absent
	)
	row := 1
	for _, line := range yamlLines(v.lines) {
		text, indent, number := trim(line), indentOf(line), row
		if strings.HasSuffix(line, "\n") {
			row++
		}
		if text == "" || blockParent != absent && indent > blockParent {
			continue
		}
		blockParent = absent
		code, remark := cutComment(text)
		if remark != "" {
			item := textItem{in: v, kind: LossComment, line: number, text: remark, identity: commentIdentity(remark)}
			if code != "" && markerPolicy(remark) != "" {
				item.kind = LossMarker
			}
			items = append(items, item)
		}
		if code == "" {
			continue
		}
		if blockHeader.MatchString(code) {
			blockParent = indent
		}
		key := textualKey(code)
		if section != "" && indent > sectionAt {
			if key != "" && (entryAt == absent || indent <= entryAt || strings.Contains(key, "/")) {
				items = append(items, textItem{in: v, kind: section, line: number, text: key, identity: key})
				entryAt = indent
			}
			continue
		}
		section, sectionAt, entryAt = MetadataKind("metadata", key), indent, absent
	}
	return items
}

var roughKey = regexp.MustCompile(`^["']?([\w./-]+)["']?(?:\s*:|\s*$)`)

// textualKey forgives the missing space or colon that may be why the file is broken.
func textualKey(code string) string {
	if m := roughKey.FindStringSubmatch(code); m != nil {
		return m[1]
	}
	return ""
}

// cutComment splits a line at the first "#" that follows a space and is outside quotes.
// A quote that is never closed does not count.
func cutComment(text string) (code, remark string) {
	for i := 0; i < len(text); i++ {
		if i > 0 && !strings.ContainsRune(" \t[{,:", rune(text[i-1])) {
			continue
		}
		switch text[i] {
		case '"', '\'':
			i += 1 + strings.IndexByte(text[i+1:], text[i])
		case '#':
			if i == 0 || isSpace(text[i-1]) {
				return trim(text[:i]), text[i:]
			}
		}
	}
	return text, ""
}
