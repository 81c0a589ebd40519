package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
)

func describeSpans(pieces []span) string {
	var text strings.Builder
	for _, piece := range pieces {
		if piece.Class == "" {
			text.WriteString(piece.Text)
		} else {
			fmt.Fprintf(&text, "<%s:%s%s>", piece.Class, piece.Text, piece.Title)
		}
	}
	return text.String()
}

func TestHighlightFollowsTheParser(t *testing.T) {
	t.Parallel()
	const source = "name: wëb # why\nport: 80\nscript: |\n  # text\n\nlist: [\"a\", b]\n"
	const want = `1 <key:name>: wëb <comment:# why>
2 <key:port>: <constant:80>
3 <key:script>: <string:|>
4 <string:  # text>
5 
6 <key:list>: [<string:"a">, b]
`
	for name, saved := range map[string]string{
		"clean":            source,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"),
		"no final newline": strings.TrimSuffix(source, "\n"),
	} {
		var got strings.Builder
		for _, line := range highlight(saved, 1, 99) {
			fmt.Fprintf(&got, "%d %s\n", line.Number, describeSpans(line.Spans))
		}
		if got.String() != want {
			t.Errorf("%s:\n%s", name, got.String())
		}
	}
	if lines := highlight("a: [\nb\nc\n", 2, 2); len(lines) != 1 || describeSpans(lines[0].Spans) != "b" {
		t.Errorf("line 2 of a broken file is %v", lines)
	}
}

func TestDiffLinesShowWhatHasNoShape(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		line diff.Line
		want string
	}{
		{diff.Line{Text: "  a: b ", End: diff.EndCRLF}, "<space:  >a: b<space: ><line-end:CRLF>"},
		{diff.Line{Text: "a:\tb", End: diff.EndNone}, "a:<tab:\t>b<line-end:no newline at end>"},
		{diff.Line{Text: "a: \u202eb"}, "a: <hidden-character:U+202E>b"},
		{diff.Line{Text: "a: 1.2", Marks: []diff.Mark{{Start: 3, End: 6}}}, "a: <marked:1.2>"},
	} {
		if got := describeSpans(lineSpans(&test.line, true)); got != test.want {
			t.Errorf("%q is drawn as %q, want %q", test.line.Text, got, test.want)
		}
	}
}
