package editor_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/intact/intact/editor"
)

var (
	at  = editor.MustParsePath
	str = editor.String
)

func set(path string, v editor.Value) editor.Edit    { return editor.Set(at(path), v) }
func insert(path string, v editor.Value) editor.Edit { return editor.Insert(at(path), v) }
func push(path string, v editor.Value) editor.Edit   { return editor.Append(at(path), v) }
func del(path string) editor.Edit                    { return editor.Delete(at(path)) }
func edits(all ...editor.Edit) []editor.Edit         { return all }

func pair(key string, v editor.Value) editor.Field { return editor.Field{Key: key, Value: v} }

type editCase struct {
	name, src string
	edits     []editor.Edit
	want      string
}

var (
	v     = str("v")
	two   = editor.Mapping(pair("x", editor.Int(1)), pair("z", editor.List(v)))
	yes   = editor.Quoted("true")
	lock  = set("m.ann.k", yes)
	unset = del("m.ann.k").Prune()
)

var scalarCases = []editCase{
	{"plain", "a:   1.4  # c\n", edits(set("a", v)), "a:   v  # c\n"},
	{"plain stays plain", "a: b\n", edits(set("a", editor.Quoted("c"))), "a: c\n"},
	{"single", "a: 'b'\n", edits(set("a", str("it's"))), "a: 'it''s'\n"},
	{"single cannot represent a newline", "a: 'b'\n", edits(set("a", str("x\ny"))), "a: \"x\\ny\"\n"},
	{"double", "a: \"b\"\n", edits(set("a", str("名\"\\\x00\u2028😀"))), `a: "名\"\\\u0000\u2028😀"` + "\n"},
	{"anchor and tag", "a: &x !!str b # c\n", edits(set("a", str("12"))), "a: &x !!str 12 # c\n"},
	{"own tag", "a: !Ref b\n", edits(set("a", v)), "a: !Ref v\n"},
	{"bare boolean", "a: true\nb: on\nc: 1\n", edits(set("a", yes), set("b", str("on")), set("c", str("1"))), "a: \"true\"\nb: \"on\"\nc: \"1\"\n"},
	{"number over a string", "a: '1'\nb: |\n  x\n", edits(set("a", editor.Int(1)), set("b", editor.Float(2))), "a: 1\nb: 2.0\n"},
	{"empty", "a: # c\nb: &x\n", edits(set("a", v), set("b", yes)), "a: v # c\nb: &x \"true\"\n"},
	{"next line", "a:\n  # c\n  b\n  c\n", edits(set("a", v)), "a:\n  # c\n  v\n"},
	{"comma in flow", "a: [b, c]\n", edits(set("a[1]", str("x,y"))), "a: [b, \"x,y\"]\n"},
	{"flow key alone", "{a, b: }\n", edits(set("a", v), set("b", v)), "{a: v, b: v }\n"},
	{"JSON", `{"a":1}`, edits(set("a", v)), `{"a":"v"}`},
	{"literal", "a: | # c\n    x\n    \n    y\n\nb: 1\n", edits(set("a", str("x\n\nz\n"))), "a: | # c\n    x\n    \n    z\n\nb: 1\n"},
	{"literal loses its newline", "a: |\n  x\n", edits(set("a", v)), "a: |-\n  v\n"},
	{"literal gains newlines", "a: |-\n  x\n\nb: 1\n", edits(set("a", str("v\n\n\n"))), "a: |+\n  v\n\n\nb: 1\n"},
	{"literal starts with a space", "m:\n  a: |\n    x\n", edits(set("m.a", str(" v\n"))), "m:\n  a: |2\n     v\n"},
	{"literal cannot represent it", "a: | # c\n  x\nb: 1\n", edits(set("a", str("\x07"))), "a: \"\\u0007\" # c\nb: 1\n"},
	{"indicator at the root", "--- |1\n x\n", edits(set("", v)), "--- \"v\"\n"},
	{"folded", "a: >-\n  x\n  y\n", edits(set("a", str("p\nq\n r"))), "a: >-\n  p\n\n  q\n   r\n"},
	{"folded keeps its breaks", "a: >-\n  one two\n  three four \n  five\n\n  six\n  seven\n", edits(set("a", str("one two 3 four  five\nsix seven 8"))), "a: >-\n  one two\n  3 four \n  five\n\n  six\n  seven 8\n"},
	{"folded, with changes far apart", "a: >-\n  a b\n  c d\n  e f\n  g h\n", edits(set("a", str("new a b c e f g h i"))), "a: >-\n  new a b\n  c\n  e f\n  g h i\n"},
	{"an indented line cannot fold", "a: >-\n  x\n  y\n\n  p\n  q\n", edits(set("a", str("x y\n p q"))), "a: >-\n  x\n  y\n   p q\n"},
	{"unrelated text has no breaks to keep", "a: >-\n  x\n  y\n", edits(set("a", str("p q"))), "a: >-\n  p q\n"},
	{"plain keeps its breaks", "a: one two\n  three\n\n  four # c\n", edits(set("a", str("1st two three\nfour"))), "a: 1st two\n  three\n\n  four # c\n"},
	{"single keeps its breaks", "a: 'it''s\n  two'\n", edits(set("a", str("it's one's two"))), "a: 'it''s\n  one''s two'\n"},
	{"double keeps its breaks", "a: \"x\\ny\\\n  \\ z\n  w\"\n", edits(set("a", str("v\ny z w"))), "a: \"v\\ny\\\n  \\ z\n  w\"\n"},
	{"escapes stay", `{"a":"r\u002f\u00e9:1"}`, edits(set("a", str("r/é:2"))), `{"a":"r\u002f\u00e9:2"}`},
	{"a break makes no marker", "x\ny z\n", edits(set("", str("x --- y z"))), "x --- y z\n"},
	{"same value", "a: >-\n  x\n  y\nb: ~\n", edits(set("a", str("x y")), set("b", editor.Null())), "a: >-\n  x\n  y\nb: ~\n"},
	{"there and back", "a: \"\\x41\"\n", edits(set("a", v), set("a", str("A"))), "a: \"\\x41\"\n"},
	{"match", "- n: a\n  i: 1\n- n: b\n  i: 1\n", edits(set("[n=b].n", v), set("[n=v].i", v)), "- n: a\n  i: 1\n- n: v\n  i: v\n"},
	{"match follows its anchor", "x: &x {n: a}\nl:\n- {<<: *x}\n- {n: b}\n", edits(set("l[n=b].i", v), set("x.n", v), set("l[n=v].i", v)), "x: &x {n: v}\nl:\n- {<<: *x, i: v}\n- {n: b, i: v}\n"},
	{"match after an edit by index", "- n: a\n- n: b\n", edits(set("[n=a].i", v), set("[1].n", v), del("[n=b]"), set("[n=v].i", v)), "- n: a\n  i: v\n- n: v\n  i: v\n"},
	{"document", "a: 1\n---\n---\na: 1\n...\n", edits(set("a", v).InDocument(2)), "a: 1\n---\n---\na: v\n...\n"},
	{"anchor, then its alias", "a: &x 1\nb: *x\n", edits(set("a", v), set("b", v)), "a: &x v\nb: *x\n"},
}

var additionCases = []editCase{
	{"indent step", "m:\n    a: 1\nz: 1\n", edits(lock), "m:\n    a: 1\n    ann:\n        k: \"true\"\nz: 1\n"},
	{"local step", "o:\n  p: 1\nm:\n   a: 1\n", edits(lock), "o:\n  p: 1\nm:\n   a: 1\n   ann:\n      k: \"true\"\n"},
	{"literal", "a: x\n# end\n", edits(editor.Set(editor.Keys("c"), editor.Literal("d:\n\n  e: f\n"))), "a: x\nc: |\n  d:\n\n    e: f\n# end\n"},
	{"literal in flow", "{a: x}\n", edits(editor.Set(editor.Keys("c"), editor.Literal("d\n"))), "{a: x, c: \"d\\n\"}\n"},
	{"literal that starts with a space", "a: x\n", edits(editor.Set(editor.Keys("c"), editor.Literal(" d\n"))), "a: x\nc: \" d\\n\"\n"},
	{"single-quoted siblings", "a: 'x'\nb: z\n", edits(set("c", yes)), "a: 'x'\nb: z\nc: 'true'\n"},
	{"mixed siblings", "a: 'x'\nb: \"z\"\n", edits(set("c", yes)), "a: 'x'\nb: \"z\"\nc: \"true\"\n"},
	{"keys in quotes", "a: 1\n", edits(set("on", v), set(`["a: b"]`, v), set("<<", v)), "a: 1\n\"on\": v\n\"a: b\": v\n\"<<\": v\n"},
	{"comments that follow", "m:\n  a: 1 # one\n       # two\n\n  # three\nz: 1\n", edits(set("m.b", v)), "m:\n  a: 1 # one\n       # two\n  b: v\n\n  # three\nz: 1\n"},
	{"after a kept scalar", "a: |+\n  x\n\n# c\n", edits(set("b", v)), "a: |+\n  x\n\nb: v\n# c\n"},
	{"bare key", "m:\n  ann: # c\n  z: 1\n", edits(lock), "m:\n  ann: # c\n    k: \"true\"\n  z: 1\n"},
	{"null", "m:\n  ann: null # c\n", edits(lock), "m:\n  ann: # c\n    k: \"true\"\n"},
	{"empty flow", "m:\n  ann: {} # c\n", edits(lock), "m:\n  ann: {k: \"true\"} # c\n"},
	{"padded flow", "m: { a: 1 }\n", edits(lock), "m: { a: 1, ann: { k: \"true\" } }\n"},
	{"compact JSON", `{"m":{"a":1}}`, edits(lock), `{"m":{"a":1,"ann":{"k":"true"}}}`},
	{"spread JSON", "{\n\t\"m\": {\n\t\t\"a\": 1\n\t}\n}\n", edits(lock), "{\n\t\"m\": {\n\t\t\"a\": 1,\n\t\t\"ann\": {\n\t\t\t\"k\": \"true\"\n\t\t}\n\t}\n}\n"},
	{"flow comments", "{\n  a: 1 # c\n}\n", edits(set("b", v)), "{\n  a: 1, # c\n  b: v\n}\n"},
	{"last comma", "[\n  a,\n]\n", edits(push("", v), insert("[0]", v)), "[\n  v,\n  a,\n  v,\n]\n"},
	{"before a changed item", "[0]\n", edits(set("[0]", v), insert("[0]", yes)), "[\"true\", \"v\"]\n"},
	{"after a last comma", "{a: 1 , }\n", edits(set("b", str("x:y"))), "{a: 1 , b: \"x:y\", }\n"},
	{"pair in a list", "[a: 1]\n", edits(set("[0].b", v)), "[{a: 1, b: v}]\n"},
	{"beside a merge", "x: &x {a: 1}\nm:\n  <<: *x\n", edits(set("m.b", v)), "x: &x {a: 1}\nm:\n  <<: *x\n  b: v\n"},
	{"inner before outer", "m:\n  a: 1\n", edits(set("z", v), set("m.b", v)), "m:\n  a: 1\n  b: v\nz: v\n"},
	{"empty document", "---\n# c\n---\nb: 1\n", edits(set("a", v)), "---\n# c\na: v\n---\nb: 1\n"},
	{"only comments", "# c\n", edits(set("a.b", v)), "# c\na:\n  b: v\n"},
	{"list items", "l:\n# on a\n- a\n# on b\n- b\n", edits(insert("l[1]", v), insert("l[0]", v), push("l", two)), "l:\n- v\n# on a\n- a\n- v\n# on b\n- b\n- x: 1\n  z:\n  - v\n"},
	{"first of a nested list", "- - a\n", edits(insert("[0][0]", v)), "- - v\n  - a\n"},
	{"new list", "a: 1\n", edits(push("l", v), push("l", v)), "a: 1\nl:\n  - v\n  - v\n"},
	{"mapping over an item", "- a # c\n- b\n", edits(set("[0]", two)), "- x: 1 # c\n  z:\n    - v\n- b\n"},
	{"mapping over a mapping", "z: [v] # c\nq: 1\n", edits(set("", two)), "z: [v] # c\nx: 1\n"},
	{"mapping over a list", "a:\n- 1\nb: 1\n", edits(set("a", two)), "a:\n  x: 1\n  z:\n  - v\nb: 1\n"},
	{"list over a list", "- a # c\n- b\n- c # d\n", edits(set("", editor.List(str("a"), v, str("c")))), "- a # c\n- v\n- c # d\n"},
	{"scalar over a mapping", "a: # c\n  b: 1\nz: 1\n", edits(set("a", v)), "a: v # c\nz: 1\n"},
}

var removalCases = []editCase{
	{"own lines", "a: 1\n\n# on b\nb: # goes\n  c: 1\n\n# on d\nd: 1\n", edits(del("b")), "a: 1\n\n# on b\n\n# on d\nd: 1\n"},
	{"absent", "a: 1\n", edits(del("b.c"), del("a.b"), del("[3]").Prune()), "a: 1\n"},
	{"first on a dash", "- a: 1\n  b: 2\n  c: 3\n", edits(del("[0].a"), del("[0].b")), "- c: 3\n"},
	{"first on a dash, before a comment", "- a: 1\n  # on b\n  b: 2\n", edits(del("[0].a")), "-\n  # on b\n  b: 2\n"},
	{"swap on a dash", "- a: 1\n", edits(del("[0].a"), set("[0].b", v)), "- b: v\n"},
	{"only entries", "a: # c\n  b: 1\nl:\n- x: 1\nk:\n- 1\n", edits(del("a.b"), del("l[0].x"), del("k[0]")), "a: {} # c\nl:\n- {}\nk: []\n"},
	{"only key", "# c\na: 1\n", edits(del("a")), "# c\n{}\n"},
	{"prune", "m:\n  ann:\n    k: x # goes\n  z: 1\n", edits(unset), "m:\n  z: 1\n"},
	{"prune keeps a comment", "m:\n  ann: # c\n    k: x\n", edits(unset), "m:\n  ann: # c\n"},
	{"prune keeps an inner comment", "m:\n  ann:\n    k: x\n    # c\n", edits(unset), "m:\n  ann:\n    # c\n"},
	{"prune keeps flow", "m:\n  ann: {k: x}\n", edits(unset), "m:\n  ann: {}\n"},
	{"prune keeps an anchor", "m:\n  ann: &a\n    k: x\nz: *a\n", edits(unset), "m:\n  ann: &a {}\nz: *a\n"},
	{"prune needs a removal", "m:\n  ann:\n", edits(unset), "m:\n  ann:\n"},
	{"flow", "[a, b, c, d]\n", edits(del("[3]"), del("[0]")), "[b, c]\n"},
	{"spread flow", "{\n  a: 1, # on a\n  b: 2 # goes\n}\n", edits(del("b")), "{\n  a: 1 # on a\n}\n"},
	{"after an empty flow value", "- {a: , b: 1}\n- { a: , b: 1 }\n", edits(del("[0].b"), del("[1].b")), "- {a: }\n- { a: }\n"},
	{"one of two duplicates", "a: 1\na: 2\n", edits(del(`["a"#0]`), set("a", v)), "a: v\n"},
	{"anchor with its alias", "a: &x 1\nb: *x\nc: 1\n", edits(del("a"), del("b")), "c: 1\n"},
}

var editCases = slices.Concat(scalarCases, additionCases, removalCases)

// apply also checks that the spans account for every changed byte.
func apply(t rapid.TB, src string, all ...editor.Edit) string {
	t.Helper()
	result, err := editor.Apply([]byte(src), all...)
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	if got := fromSpans(src, result); got != string(result.Bytes) {
		t.Fatalf("the spans give %q, not %q", got, result.Bytes)
	}
	return string(result.Bytes)
}

func fromSpans(src string, result editor.Result) string {
	var b strings.Builder
	copied := 0
	for _, span := range result.Spans {
		b.WriteString(src[copied:span.Old.Start])
		b.Write(result.Bytes[span.New.Start:span.New.End])
		copied = span.Old.End
	}
	return b.String() + src[copied:]
}

// saveStyles are the ways in which people's editors save the same file.
var saveStyles = map[string]func(string) string{
	"as is":            func(s string) string { return s },
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":              func(s string) string { return "\ufeff" + s },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

func TestEdits(t *testing.T) {
	t.Parallel()
	for _, c := range editCases {
		for name, save := range saveStyles {
			if name == "no final newline" && strings.Contains(c.src, "|") {
				continue // that changes the value; see TestFileEndsInBlockScalar
			}
			t.Run(c.name+"/"+name, func(t *testing.T) {
				if got := apply(t, save(c.src), c.edits...); got != save(c.want) {
					t.Errorf("got  %q\nwant %q", got, save(c.want))
				}
			})
		}
	}
}

func TestFileEndsInBlockScalar(t *testing.T) {
	t.Parallel()
	for _, c := range []editCase{
		{"new key goes above", "a: 1\nb: |\n  x", edits(set("c", v)), "a: 1\nc: v\nb: |\n  x"},
		{"stripped", "b: |-\n  x", edits(set("c", v)), "b: |-\n  x\nc: v"},
		{"set", "b: |\n  x", edits(set("b", v)), "b: |\n  v"},
		{"set with a newline", "b: |\n  x", edits(set("b", str("x\n"))), "b: |\n  x\n"},
		{"becomes last", "b: |\n  x\nc: 1", edits(del("c")), "b: |\n  x\n"},
	} {
		if got := apply(t, c.src, c.edits...); got != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestSetThenDeleteRestores(t *testing.T) {
	t.Parallel()
	for _, src := range []string{
		"m:\n  a: 1\n", "m:\n  a: |\n    x\n", "m:\n  a: |+\n    x\n\n\n", "m:\n  a: >\n    x\n\nz: 1\n",
		"m:\n  a:\n  - 1\n    # deep\n  # level\n", "m:\n  ann: {}\n", "m:\n  ann: { }\n", "m:\n  ann: {\n  }\n", "m:\n  ann: # c\n",
		"m: {a: 1}\n", "m: {a: 1,}\n", "m: {a: 1,\n    b: 2}\n", "m: {a: 1, b: 2 # c\n  }\n", "m: {\n  a: 1, # c\n  }\n",
		`{"m":{"a":1}}`, "{\n  \"m\": {\n    \"a\": 1\n  }\n}\n", "{\n  \"m\": {\n    \"ann\": {}\n  }\n}\n",
	} {
		for name, save := range saveStyles {
			locked := apply(t, save(src), lock)
			if again := apply(t, locked, lock); locked == save(src) || again != locked {
				t.Errorf("%s: %q gave %q, then %q", name, src, locked, again)
			}
			if got := apply(t, locked, unset); got != save(src) {
				t.Errorf("%s: %q came back as %q from %q", name, src, got, locked)
			}
		}
	}
	if got := apply(t, apply(t, "", set("a", v)), del("a").Prune()); got != "" {
		t.Errorf("an empty file came back as %q", got)
	}
}

func TestTextThatNeedsQuotes(t *testing.T) {
	t.Parallel()
	for _, s := range []string{"1.10", "0123", "7041e52", "on", "N", "~", "", "0x1F", "0o7", "1_000", "12:30", "2024-01-02", ".inf", "=", "- a", "a: b", "a #b", "*a", "{{ a }}", "a "} {
		if got := apply(t, "a: b\n", set("a", str(s))); got != "a: \""+s+"\"\n" {
			t.Errorf("got %q", got)
		}
	}
	for _, s := range []string{"1.5.0", "v1.10", "--flag=x", "a:1", "a#b", "500m", "1.2-rc", "${X}", "名前", "2024-01-02-a", "it's"} {
		if got := apply(t, "a: b\n", set("a", str(s))); got != "a: "+s+"\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAliasesThatFollow(t *testing.T) {
	t.Parallel()
	src := "a: &a\n  k: &k 1\nb: &b {<<: *a}\nc: *b\nd: &d 1\ne: [*d, *k]\n"
	result, err := editor.Apply([]byte(src), set("a.new", v))
	if want := []editor.Alias{{Anchor: "a", Line: 4}, {Anchor: "b", Line: 5}}; err != nil || !slices.Equal(result.Aliases, want) {
		t.Errorf("got %v, %v", result.Aliases, err)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	const merging = "x: &x {a: 1, b: {c: 1}}\nm:\n  <<: *x\n  a: hunter2\n"
	deep := v
	for range 201 {
		deep = editor.List(deep)
	}
	for _, c := range []struct {
		name, src string
		edit      editor.Edit
		reason    editor.Reason
		line      int
	}{
		{"syntax", "a: 1\nb: hunter2: x\n", set("a", v), editor.ErrSyntax, 2},
		{"UTF-16", "\xff\xfea\x00", set("a", v), editor.ErrEncoding, 1},
		{"alias", "a: &x hunter2\nb: *x\n", set("b", v), editor.ErrAlias, 2},
		{"through an alias", "a: &x {k: 1}\nb: *x\n", set("b.n", v), editor.ErrAlias, 2},
		{"delete through an alias", "a: &x {k: 1}\nb: *x\n", del("b.k"), editor.ErrAlias, 2},
		{"anchor in use", "z: &x 0\na: {k: &x 1}\nb: *x\n", del("a"), editor.ErrAlias, 2},
		{"merged", merging, set("m.b.c", v), editor.ErrMerge, 3},
		{"delete merged", merging, del("m.b"), editor.ErrMerge, 3},
		{"delete an override", merging, del("m.a"), editor.ErrMerge, 3},
		{"duplicate", "a: {b: 1}\n'a': hunter2\n", set("a.b", v), editor.ErrDuplicate, 2},
		{"two matches", "- n: a\n- n: a\n", del("[n=a]"), editor.ErrDuplicate, 2},
		{"template", "z: 1\na: {{ .hunter2 }}\n", set("a", v), editor.ErrTemplate, 2},
		{"into a template", "a: {{ .x }}\n", set("a.b", v), editor.ErrTemplate, 1},
		{"template in text", "a: app:{{ .tag }}\n", set("a", v), editor.ErrTemplate, 1},
		{"sops", "a: 1\n---\nsops:\n  mac: x\n", set("a", v), editor.ErrSops, 3},
		{"exists", "z: 1\na: 1\n", insert("a", v), editor.ErrExists, 2},
		{"no item", "a: [1]\n", set("a[1]", v), editor.ErrNotFound, 1},
		{"past the end", "a: [1]\n", insert("a[2]", v), editor.ErrNotFound, 1},
		{"no match", "a: []\n", set("a[n=x].b", v), editor.ErrNotFound, 1},
		{"match of a null", "- n: null\n", set("[n=null].b", v), editor.ErrNotFound, 1},
		{"no document", "a: 1\n", set("a", v).InDocument(1), editor.ErrNotFound, 0},
		{"key of a scalar", "a: hunter2\n", set("a.b", v), editor.ErrType, 1},
		{"append to a mapping", "a: {}\n", push("a", v), editor.ErrType, 1},
		{"tag", "a: !!int 1\n", set("a", v), editor.ErrType, 1},
		{"zero edit", "a: 1\n", editor.Edit{}, editor.ErrInvalid, 0},
		{"delete the root", "a: 1\n", del(""), editor.ErrInvalid, 0},
		{"not text", "a: 1\n", set("a", str("\xff")), editor.ErrInvalid, 0},
		{"repeated key", "a: 1\n", set("a", editor.Mapping(pair("k", v), pair("k", v))), editor.ErrInvalid, 0},
		{"NaN in JSON", `{"a": 1}`, set("a", editor.Float(math.NaN())), editor.ErrLayout, 1},
		{"comment would become text", "a: |\n  x\nb: 1\n  # c\n", del("b"), editor.ErrLayout, 3},
		{"tab that only a plain value allows", "a: b\n \t# c\n", set("a", str("1")), editor.ErrLayout, 1},
		{"no such occurrence", "a: 1\n", set(`["a"#1]`, v), editor.ErrNotFound, 1},
		{"item after an open scalar", "- |\n  x", push("", v), editor.ErrLayout, 1},
		{"deep value", "a: 1\n", set("a", deep), editor.ErrLimit, 0},
		{"large result", "a: 1\n", set("a", str(strings.Repeat("x", 16<<20))), editor.ErrLimit, 1},
		{"large source", strings.Repeat("#", 16<<20+1), set("a", v), editor.ErrLimit, 1},
		{"own anchor", "a: &a [*a]\n", set("b", v), editor.ErrLimit, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := editor.Apply([]byte(c.src), c.edit)
			e, ok := errors.AsType[*editor.Error](err)
			if !ok || !errors.Is(err, c.reason) || e.Line != c.line || result.Bytes != nil || strings.Contains(e.Message, "hunter2") {
				t.Errorf("got %#v", err)
			}
		})
	}
}

func TestNegativeIndexIsRefused(t *testing.T) {
	t.Parallel()
	for _, edit := range edits(del("a[-1]"), set("a[-1]", v), insert("a[-1]", v), del(`["a"#-1]`)) {
		if _, err := editor.Apply([]byte("a: [1, 2]\n"), edit); !errors.Is(err, editor.ErrInvalid) {
			t.Errorf("%+v gave %v", edit, err)
		}
	}
}
