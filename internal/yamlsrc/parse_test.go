package yamlsrc_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

func parse(t *testing.T, src string) *yamlsrc.File {
	t.Helper()
	f, err := yamlsrc.Parse([]byte(src))
	if err != nil {
		t.Fatalf("Parse(%q): %v", src, err)
	}
	return f
}

var valueCases = []struct {
	name, src, span, value, comment string
	line                            int
}{
	{"plain", "k: a b  # c\n", "a b", "a b", "# c", 1},
	{"hash in plain", "k: a#b\n", "a#b", "a#b", "", 1},
	{"folded plain", "k: a\n\n  é b # c\nz: 1", "a\n\n  é b", "a\né b", "# c", 1},
	{"properties", "k: !!str &x 'it''s #' #c\n", "'it''s #'", "it's #", "#c", 1},
	{"escaped quote", `k: "a\" # b\\"`, `"a\" # b\\"`, `a" # b\`, "", 1},
	{"empty", "k: # c\nz: 1\n", "", "", "# c", 1},
	{"literal", "k: | # c\n  # text\n\n # d\nz: 1\n", "| # c\n  # text", "# text\n", "# c", 1},
	{"explicit indent", "k: >1-\n  a\nz: 1\n", ">1-\n  a", " a", "", 1},
	{"flow", "{a: 1,\n k: b, # c\n}", "b", "b", "# c", 2},
	{"pair", "k: [a: 1, {b: 2}: 3, ? c]\n", "[a: 1, {b: 2}: 3, ? c]", "", "", 1},
	{"block mapping", "k:\n  a: 1\n  b: 2 # c\n# d\n", "a: 1\n  b: 2", "", "# c", 2},
	{"BOM and CRLF", "\ufeff# h\r\n名: 前\r\n\r\nk: v\t# c\r\n", "v", "v", "# c", 4},
	{"CRLF comments", "# a\r\n# b\r\n\r\n# c\r\na: 1 # d\r\n# e\r\nk: v\r\n", "v", "v", "", 7},
	{"line separator", "a: \"x\u2028y\"\nk: v\n", "v", "v", "", 2},
	{"tabs on comment and empty lines", "a: 1\n\t# c\n\t\nk: v\n", "v", "v", "", 4},
	{"tabs keep their meaning", "\t# c\nk: |\n  a\n  \t# text\n\t\t\t# d\n", "|\n  a\n  \t# text", "a\n\t# text\n", "", 2},
	{"tab after a dash", "a:\n-\t# c\n  b\nk: v\n", "v", "v", "", 4},
	{"tab after a second dash", "a:\n- - \tb\nk: v\n", "v", "v", "", 3},
	{"version directive", "%YAML 1.2\n---\nk: v\n", "v", "v", "", 3},
	{"JSON", "\t{\n\t\"k\"\n\t: \"a\\/\\ud83d\\ude00\u2028\"\n}\n\t", "\"a\\/\\ud83d\\ude00\u2028\"", "a/😀\u2028", "", 3},
}

func TestValuesAreLocated(t *testing.T) {
	t.Parallel()
	for _, c := range valueCases {
		t.Run(c.name, func(t *testing.T) {
			f := parse(t, c.src)
			n := yamlsrc.Lookup(f.Documents[0], "k")
			span := f.Span(n)
			comment, _ := f.TrailingComment(n)
			if got := c.src[span.Start:span.End]; got != c.span || n.Value != c.value || comment.Text != c.comment || n.Line != c.line {
				t.Errorf("got span %q, value %q, comment %q, line %d", got, n.Value, comment.Text, n.Line)
			}
		})
	}
}

func TestComments(t *testing.T) {
	t.Parallel()
	f := parse(t, "# 1\n--- # 2\na: '# no' # 3\nb: | # 4\n  # no\n # 5\nc: [ # 6\n  x#no ]\n...\n\t# 7")
	var got []string
	for _, c := range f.Comments() {
		got = append(got, fmt.Sprint(c.Line, " ", c.Text, " ", c.Trailing))
	}
	want := []string{"1 # 1 false", "2 # 2 true", "3 # 3 true", "4 # 4 true", "6 # 5 false", "7 # 6 true", "10 # 7 false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEmptyDocumentsCount(t *testing.T) {
	t.Parallel()
	for src, want := range map[string]int{"": 0, "# c\n": 0, "---\n": 1, "a: 1\n---\n# c\n---\nb: 2\n---\n": 4} {
		if got := len(parse(t, src).Documents); got != want {
			t.Errorf("%q has %d documents, want %d", src, got, want)
		}
	}
}

func TestMergePrecedence(t *testing.T) {
	t.Parallel()
	f := parse(t, "x: &x {a: x, b: x}\ny: &y {<<: *x, b: y, c: y}\nz: &z {a: z, d: z}\nm: &m\n  c: 1\n  <<: [*y, *z]\n  c: 2\nn: *m\n")
	var got []string
	for _, e := range yamlsrc.Entries(f.Documents[0].Content[9]) {
		got = append(got, fmt.Sprint(e.Key.Value, "=", e.Value.Value, " ", e.Merged))
	}
	if want := []string{"c=1 false", "c=2 false", "b=y true", "a=x true", "d=z true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for key, want := range map[string]string{"a": "x", "b": "y", "c": "2", "d": "z"} {
		if got := yamlsrc.Lookup(f.Documents[0], "n", key).Value; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if yamlsrc.Lookup(nil, "a") != nil || yamlsrc.Lookup(f.Documents[0], "n", "a", "b") != nil || yamlsrc.Entries(nil) != nil {
		t.Error("found something in nothing")
	}
}

func TestIsTemplate(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]bool{"{{ .a }}": true, `{{ f "x" . | g }}`: true, "'{{ .a }}'": false, "{a: {b: c}}": false, "{}": false} {
		if got := yamlsrc.IsTemplate(yamlsrc.Lookup(parse(t, "k: "+value).Documents[0], "k")); got != want {
			t.Errorf("%s: got %v", value, got)
		}
	}
}

func aliasBomb() string {
	var src strings.Builder
	src.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 30; i++ {
		fmt.Fprintf(&src, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return src.String()
}

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	const syntax, template, encoding, limit = yamlsrc.ReasonSyntax, yamlsrc.ReasonTemplate, yamlsrc.ReasonEncoding, yamlsrc.ReasonLimit
	for _, c := range []struct {
		name, src string
		reason    yamlsrc.Reason
		line      int
		hint      string
	}{
		{"no space, first key", "a:\n  - key:hunter2\n    b: c\n", syntax, 3, "line 2 has no space"},
		{"no space, later key", "a:\n  b: c\n  key:hunter2\n  d: e\n", syntax, 3, "space is missing"},
		{"tab", "a:\n  b: c\n\td: hunter2\n", syntax, 3, "tab"},
		{"tab first", "a:\n\td: hunter2\n", syntax, 2, "tab"},
		{"indented too little", "x: 1\na:\n    b: 1\n    c: 2\n  d: hunter2\n", syntax, 5, "indentation"},
		{"indented too much", "a:\n  b: 1\n    d: hunter2\n", syntax, 3, "indentation"},
		{"colon in a value", "a: 1\nb: hunter2: x\n", syntax, 2, "quotes"},
		{"open quote", "a: 1\nb: \"hunter2\nc: 3\nd: 4\n", syntax, 2, "never closed"},
		{"quote closed by the next", "a: 1\nb: \"hunter2\nc: \"x\"\n", syntax, 2, "not closed"},
		{"open bracket", "a: 1\nb: [hunter2\nc: 3\nd: 4\n", syntax, 2, "never closed"},
		{"JSON comma", "{\n  \"a\": \"hunter2\"\n  \"b\": 2\n}\n", syntax, 3, "comma"},
		{"escape", "a: 1\nb: \"hunter2\\q\"\n", syntax, 2, "backslash"},
		{"star", "a: 1\n\nb: *hunter2\n", syntax, 3, "no anchor"},
		{"at sign", "a: 1\nb: @hunter2\n", syntax, 2, "quotes"},
		{"control character", "a: 1\nb: hunter2\x1b\n", syntax, 2, "control"},
		{"conflict", "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", syntax, 2, "merge conflict"},
		{"later document, CRLF", "a: 1\r\n---\r\n# c\r\nb:\r\n  - x\r\n  y: 1\r\n", syntax, 6, "indentation"},
		{"fault after a tabbed comment", "a: 1\n\t# c\nb: c: d\n", syntax, 3, "quotes"},
		{"valid, with an omitted key", "a: 1\n: hunter2\n", syntax, 2, "kyaml parser cannot read"},
		{"valid, with a flow key over two lines", "{a\n  b: hunter2}\n", syntax, 2, "kyaml parser cannot read"},
		{"valid, with an escaped slash", "a: \"hunter2\\/\"\n", syntax, 1, "kyaml parser cannot read"},
		{"template value", "a:\n  - n: x\n    image: {{ .r }}:{{ .t }}\n", template, 3, "template"},
		{"template line", "a: 1\n{{- if .x }}\nb: 2\n{{- end }}\n", template, 2, "template"},
		{"template first", "{{ if .x }}\nb: 2\n", template, 1, "template"},
		{"template with quotes", "a: 1\nb: \"{{ f \"hunter2\" }}\"\n", template, 2, "template"},
		{"joined files", "\ufeffa: 1\r\n---\r\n\ufeffb: hunter2\r\n", encoding, 3, "byte order mark"},
		{"two marks", "\ufeff\ufeffa: 1\n", encoding, 1, "byte order mark"},
		{"UTF-16", "\xff\xfea\x00:\x00", encoding, 1, "UTF-16"},
		{"UTF-16 without a mark", "a\x00:\x00", encoding, 1, "UTF-16"},
		{"Latin-1", "a: 1\nb: caf\xe9\n", encoding, 2, "UTF-8"},
		{"size", strings.Repeat("#", yamlsrc.MaxFileSize+1), limit, 1, "16 MiB"},
		{"depth", "a: 1\nb: " + nested(yamlsrc.MaxDepth, ""), limit, 2, "200"},
		{"depth past the parser's", strings.Repeat("[", 100_000), limit, 1, "200"},
		{"depth through an alias", "a: &a " + nested(150, "") + "\nb: " + nested(150, "*a"), limit, 2, "200"},
		{"alias bomb", aliasBomb(), limit, 6, "1,000,000"},
		{"own anchor", "x: 1\na: &a [*a]\n", limit, 2, "own anchor"},
		{"own merge", "a: &a\n  <<: *a\n", limit, 2, "own anchor"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := yamlsrc.Parse([]byte(c.src))
			e, ok := errors.AsType[*yamlsrc.Error](err)
			if !ok || e.Reason != c.reason || e.Line != c.line || !strings.Contains(e.Message, c.hint) || strings.Contains(e.Message, "hunter2") {
				t.Errorf("got %#v", err)
			}
		})
	}
}

func TestNestingAtTheLimitIsRead(t *testing.T) {
	t.Parallel()
	if root := parse(t, nested(yamlsrc.MaxDepth, "x")).Documents[0]; root.Kind != yaml.SequenceNode {
		t.Errorf("got kind %v", root.Kind)
	}
}
