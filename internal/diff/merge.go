package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Conflict is the error for two changes that cannot both be made.
type Conflict struct {
	// Line is in the base. For two insertions it is the line that they would come before.
	Line int `json:"line,omitempty"`
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("line %d was changed in two different ways; make the change again on the newer version", c.Line)
}

// Merge returns base with the changes of both ours and theirs, line by line and byte for
// byte. Changes to adjacent lines merge, and a change made on both sides is made once.
// Different changes to one line, or different insertions at one place, give a *Conflict. So does
// YAML in which a change would land in another list item, key or document than it was made in.
func Merge(base, ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Equal(base, ours):
		return bytes.Clone(theirs), nil
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return bytes.Clone(ours), nil
	}

	// The final newline is merged on its own, so that appending to a file without one
	// does not count as changing its last line.
	end := lastLineEnd(base, ours, theirs)
	baseLines, baseOpen := closedLines(base, end)
	ourLines, ourOpen := closedLines(ours, end)
	theirLines, theirOpen := closedLines(theirs, end)

	ourEdits, theirEdits := lineEdits(baseLines, ourLines), lineEdits(baseLines, theirLines)
	var merged []string
	for i := range len(baseLines) + 1 {
		our, their := ourEdits[i], theirEdits[i]
		inserted, ok := pick("", our.inserted, their.inserted)
		if !ok || insertsIntoDeletion(ourEdits, theirEdits, i) || insertsIntoDeletion(theirEdits, ourEdits, i) {
			return nil, &Conflict{Line: min(i+1, max(1, len(baseLines)))}
		}
		merged = append(merged, inserted)
		if i < len(baseLines) {
			line, ok := pick(baseLines[i], our.line, their.line)
			if !ok {
				return nil, &Conflict{Line: i + 1}
			}
			merged = append(merged, line)
		}
	}
	text := strings.Join(merged, "")
	if open, _ := pick(baseOpen, ourOpen, theirOpen); open {
		text, _ = cutEnd(text)
	}
	if line := misplaced(textOf(base), textOf(ours), textOf(theirs), text); line > 0 {
		return nil, &Conflict{Line: line}
	}
	return []byte(text), nil
}

// pick returns whichever side differs from base, and false if they differ in two ways.
func pick[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// lineEdit is what one side did at one line of the base.
type lineEdit struct {
	inserted string // the lines put before it
	line     string // what it became; empty if it was deleted
}

// lineEdits has an edit for each line of base, and one for the end of the file.
func lineEdits(base, side []string) []lineEdit {
	similar := bySimilarity(base, side)
	rows := fillGaps(nil, rangePair{0, len(base), 0, len(side)}, align(base, side), func(out []pair, gap rangePair) []pair {
		if gap.oldLen() == gap.newLen() {
			return pairByPosition(out, gap)
		}
		return similar(out, gap)
	})
	edits := make([]lineEdit, len(base)+1)
	var inserted []string
	for _, p := range rows {
		if p.older == absent {
			inserted = append(inserted, side[p.newer])
			continue
		}
		edits[p.older].inserted, inserted = strings.Join(inserted, ""), inserted[:0]
		if p.newer != absent {
			edits[p.older].line = side[p.newer]
		}
	}
	edits[len(base)].inserted = strings.Join(inserted, "")
	return edits
}

// insertsIntoDeletion reports whether a puts lines before line i, in a block that b deletes.
func insertsIntoDeletion(a, b []lineEdit, i int) bool {
	return a[i].inserted != b[i].inserted && a[i].inserted != "" &&
		i > 0 && i < len(b)-1 && b[i-1].line == "" && b[i].line == ""
}

// closedLines ends the last line too, and reports whether it had to.
func closedLines(src []byte, end LineEnd) (lines []string, wasOpen bool) {
	if wasOpen = len(src) > 0 && src[len(src)-1] != '\n'; wasOpen {
		src = slices.Concat(src, []byte(end.bytes()))
	}
	return splitLines(src), wasOpen
}

// lastLineEnd returns the last line end of the first version that has any.
func lastLineEnd(versions ...[]byte) LineEnd {
	for _, src := range versions {
		if i := bytes.LastIndexByte(src, '\n'); i >= 0 {
			_, end := cutEnd(string(src[max(0, i-1) : i+1]))
			return end
		}
	}
	return EndLF
}
