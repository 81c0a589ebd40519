package repair

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/yamlsrc"
)

// splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

// spliced applies splices. Those at one place keep their order, insertions first.
func spliced(src []byte, splices []splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	out, done := make([]byte, 0, len(src)), 0
	for _, s := range splices {
		out = append(append(out, src[done:max(done, s.start)]...), s.text...)
		done = max(done, s.end)
	}
	return append(out, src[done:]...)
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }

func isJSON(src []byte) bool { return yamlsrc.IsJSON(bytes.TrimPrefix(src, []byte(yamlsrc.BOM))) }

// lineEnd returns the line end that most lines of src have.
func lineEnd(src []byte) string {
	crlf := bytes.Count(src, []byte("\r\n"))
	lf, cr := bytes.Count(src, []byte("\n"))-crlf, bytes.Count(src, []byte("\r"))-crlf
	switch {
	case crlf > lf && crlf >= cr:
		return "\r\n"
	case cr > lf:
		return "\r"
	}
	return "\n"
}

func withLineEnd(text []byte, eol string) []byte {
	return []byte(strings.NewReplacer("\r\n", eol, "\n", eol, "\r", eol).Replace(string(text)))
}

func endsLine(text []byte) bool {
	return bytes.HasSuffix(text, []byte("\n")) || bytes.HasSuffix(text, []byte("\r"))
}

// terminated appends a line end to text unless it has one.
func terminated(text []byte, eol string) []byte {
	if endsLine(text) {
		return text
	}
	return append(text, eol...)
}

// startsLine reports whether only blanks come before offset on its line.
func startsLine(f *yamlsrc.File, offset int) bool {
	return yamlsrc.SkipBlanks(f.Source, f.LineStart(offset)) == offset
}
