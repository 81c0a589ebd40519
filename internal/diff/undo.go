package diff

import (
	"regexp"
	"slices"
	"strings"
)

// Undo returns the YAML now without the change from before to after. It is [Merge] for a change that others have built
// on: a key stays or comes back while lines are under it, and goes with the last of them, and lines that return
// go beside those that were added in their place. List items are followed
// to their new places. The texts end in a newline. A *Conflict has a line of now.
func Undo(before, after, now string) (string, error) {
	before, after = inOrderOf(before, after, now)
	base := splitLines([]byte(after))
	u := undoing{base: base, later: entryEdits(base, now), inverse: entryEdits(base, before)}
	u.merged = make([]lineEdit, len(base)+1)
	for i := range u.merged {
		if i < len(base) {
			u.inverse[i].inserted = indentedWith(u.inverse[i].inserted, base[i], u.later[i].line)
		}
		u.merged[i].inserted = joinInsertions(u.inverse[i].inserted, u.later[i].inserted)
		if i == len(base) {
			break
		}
		var ok bool
		if u.merged[i].line, ok = pick(base[i], u.later[i].line, u.inverse[i].line); !ok {
			return "", u.conflict(i)
		}
	}
	for i := range u.merged {
		if !u.keepParents(i, u.later, u.inverse) || !u.keepParents(i, u.inverse, u.later) {
			return "", u.conflict(i)
		}
	}
	for i := range slices.Backward(base) {
		if opensBlock(u.merged[i].line) && hasChild(u.later, i) && hasChild(u.inverse, i) && !hasChild(u.merged, i) {
			u.merged[i].line = ""
		}
	}
	var text strings.Builder
	for _, edit := range u.merged {
		text.WriteString(edit.inserted + edit.line)
	}
	return text.String(), nil
}

// entryEdits is [lineEdits] in which one key's line never becomes another's.
func entryEdits(base []string, side string) []lineEdit {
	edits := lineEdits(base, splitLines([]byte(side)))
	for i, line := range base {
		if was, now := entryKey.FindString(line), entryKey.FindString(edits[i].line); was != "" && now != "" && trim(was) != trim(now) {
			edits[i] = lineEdit{inserted: edits[i].inserted + edits[i].line}
		}
	}
	return edits
}

var entryKey = regexp.MustCompile(`^ *[\w"'][^\s:]*: `)

type undoing struct {
	base                   []string
	later, inverse, merged []lineEdit
}

func (u *undoing) conflict(i int) *Conflict {
	line := 1
	for _, edit := range u.later[:i] {
		line += strings.Count(edit.inserted+edit.line, "\n")
	}
	if u.later[i].line != "" && u.later[i].line != u.base[i] {
		line += strings.Count(u.later[i].inserted, "\n")
	}
	return &Conflict{Line: line}
}

// keepParents keeps the keys that one side's insertion before line i is under. It fails if the other deleted a parent that is more than a key.
func (u *undoing) keepParents(i int, side, other []lineEdit) bool {
	if side[i].inserted == other[i].inserted {
		return true
	}
	depth := depthOf(side[i].inserted, false)
	for i--; i >= 0 && depth > 0; i-- {
		parent := depthOf(side[i].line, false)
		if parent < 0 || parent >= depth {
			continue
		}
		if depth = parent; opensBlock(side[i].line) && !opensBlock(other[i].line) {
			u.merged[i].line = side[i].line
		} else if other[i].line == "" {
			return false
		}
	}
	return true
}

// indentedWith gives comments that return above a line the indentation which that line has been given since.
func indentedWith(returning, was, now string) string {
	if was == now || trim(now) == "" || trim(was) != trim(now) {
		return returning
	}
	var comments strings.Builder
	for line := range strings.Lines(returning) {
		comment, ok := strings.CutPrefix(line, was[:indentOf(was)]+"#")
		if !ok {
			return returning
		}
		comments.WriteString(now[:indentOf(now)] + "#" + comment)
	}
	return comments.String()
}

// joinInsertions puts lines that return beside those that were added at their place, under one copy of the keys that open both.
func joinInsertions(returning, added string) string {
	opening := ""
	for line := range strings.Lines(returning) {
		if !opensBlock(line) || !strings.HasPrefix(added, line) {
			break
		}
		opening, returning, added = opening+line, returning[len(line):], added[len(line):]
	}
	switch {
	case strings.Contains("\n"+added, "\n"+returning):
		return opening + added
	case depthOf(added, false) > depthOf(returning, false):
		return opening + added + returning
	}
	return opening + returning + added
}

// depthOf orders the first line of a text that is not blank by its nesting, and is -1 if there is none.
func depthOf(text string, commentsCount bool) int {
	for line := range strings.Lines(text) {
		code := strings.TrimLeft(line, " ")
		switch {
		case trim(code) == "" || code[0] == '#' && !commentsCount:
		case code[0] == '-': // a list may be indented no further than its key
			return len(line) - len(code) + 1
		default:
			return len(line) - len(code)
		}
	}
	return -1
}

// opensBlock reports whether a line is a key with no value beside it.
func opensBlock(line string) bool {
	code, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " #")
	code = trim(code)
	return strings.HasSuffix(code, ":") && code[0] != '-' && code[0] != '#'
}

func hasChild(edits []lineEdit, i int) bool {
	for _, next := range edits[i+1:] {
		if depth := depthOf(next.inserted+next.line, true); depth >= 0 {
			return edits[i].line != "" && depth > depthOf(edits[i].line, false)
		}
	}
	return false
}
