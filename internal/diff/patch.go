package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
)

// Patch returns the differences as a unified diff in git's format. Applying it gives
// each After exactly, unless it touches or adjoins a secret value, which is masked.
func Patch(files []model.FileChange) []byte {
	type filePatch struct {
		path string
		text []byte
	}
	patches := slices.Concat(inBatches(files, analyse, func(c *comparison) []filePatch {
		return mapped(c.files, func(f *filePair) filePatch {
			var out bytes.Buffer
			f.writePatch(&out)
			return filePatch{f.path, out.Bytes()}
		})
	})...)
	sortByFile(patches, files, func(p filePatch) string { return p.path })
	return slices.Concat(mapped(patches, func(p filePatch) []byte { return p.text })...)
}

func (f *filePair) writePatch(out *bytes.Buffer) {
	oldName, newName := gitName("a/"+f.path), gitName("b/"+f.path)
	fmt.Fprintf(out, "diff --git %s %s\n", oldName, newName)
	if strings.Contains(f.path, " ") {
		// The tab tells patch(1) where a name with spaces ends.
		oldName, newName = oldName+"\t", newName+"\t"
	}
	switch f.status() {
	case StatusAdded:
		out.WriteString("new file mode 100644\n")
		oldName = "/dev/null"
	case StatusDeleted:
		out.WriteString("deleted file mode 100644\n")
		newName = "/dev/null"
	}
	if len(f.rows) == 0 {
		return
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", oldName, newName)
	var passed rangePair
	row := 0
	for _, run := range f.shownRuns(1) {
		passed = advance(passed, f.rows[row:run.start])
		passed = advance(passed, f.rows[run.start:run.end])
		fmt.Fprintf(out, "@@ -%s +%s @@\n", hunkRange(passed.oldStart, passed.oldLen()), hunkRange(passed.newStart, passed.newLen()))
		f.writeHunk(out, f.rows[run.start:run.end])
		row = run.end
	}
}

// advance returns the lines that rows cover, given that they follow s.
func advance(s rangePair, rows []pair) rangePair {
	s.oldStart, s.newStart = s.oldEnd, s.newEnd
	for _, p := range rows {
		s.oldEnd, s.newEnd = max(s.oldEnd, p.older+1), max(s.newEnd, p.newer+1)
	}
	return s
}

func hunkRange(start, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	default:
		return fmt.Sprintf("%d,%d", start+1, count)
	}
}

func (f *filePair) writeHunk(out *bytes.Buffer, rows []pair) {
	write := func(sign byte, line string) {
		out.WriteByte(sign)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	var added []string
	flush := func() {
		for _, line := range added {
			write('+', line)
		}
		added = added[:0]
	}
	for _, p := range rows {
		if !f.rowChanged(p) {
			flush()
			write(' ', f.older.shown[p.older])
			continue
		}
		if p.older != absent {
			write('-', f.older.shown[p.older])
		}
		if p.newer != absent {
			added = append(added, f.newer.shown[p.newer])
		}
	}
	flush()
}

// gitName quotes a path that git would quote. Git does not read Go's escapes.
func gitName(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(path) {
		switch {
		case b == '"' || b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(path) {
		return path
	}
	return `"` + quoted.String() + `"`
}
