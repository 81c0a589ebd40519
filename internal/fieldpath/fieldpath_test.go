package fieldpath

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	t.Parallel()
	key := func(name string) Segment { return Segment{Key: name} }
	every := Segment{Kind: Wildcard}
	for _, test := range []struct {
		text    string
		want    Path
		printed string
	}{
		{"spec.replicas", Path{key("spec"), key("replicas")}, "spec.replicas"},
		{`a["b.c/d"].e`, Path{key("a"), key("b.c/d"), key("e")}, `a["b.c/d"].e`},
		{`["a b"]["c"]`, Path{key("a b"), key("c")}, `["a b"].c`},
		{`a.["b"]`, Path{key("a"), key("b")}, "a.b"},
		{"a.b-c/d e", Path{key("a"), key("b-c/d e")}, `a["b-c/d e"]`},
		{`a["say \"hi\""]`, Path{key("a"), key(`say "hi"`)}, `a["say \"hi\""]`},
		{`a["b\n]="]`, Path{key("a"), key(`b\n]=`)}, `a["b\n]="]`},
		{`a[""]`, Path{key("a"), key("")}, `a[""]`},
		{`a["0"]`, Path{key("a"), key("0")}, "a.0"},
		{"a[0][12]", Path{key("a"), {Kind: Index}, {Kind: Index, Index: 12}}, "a[0][12]"},
		{`*.*[*]["*"]`, Path{every, every, every, every}, "[*][*][*][*]"},
		{"a.run*", Path{key("a"), key("run*")}, `a["run*"]`},
		{"a[name=app].b", Path{key("a"), {Kind: Match, Key: "name", Value: "app"}, key("b")}, "a[name=app].b"},
		{`a[name="x]=y"]`, Path{key("a"), {Kind: Match, Key: "name", Value: "x]=y"}}, `a[name="x]=y"]`},
		{"/a/b.c~1d/~01", Path{key("a"), key("b.c/d"), key("~1")}, `a["b.c/d"]["~1"]`},
		{"/a/3", Path{key("a"), {Kind: Token, Key: "3", Index: 3}}, "a.3"},
		{"/a/*", Path{key("a"), key("*")}, "/a/*"},
		{`/a/b\`, Path{key("a"), key(`b\`)}, `/a/b\`},
	} {
		got, err := Parse(test.text)
		if err != nil || !slices.Equal(got, test.want) || got.String() != test.printed {
			t.Errorf("%s: got %#v printed as %s, %v; want %#v printed as %s", test.text, got, got, err, test.want, test.printed)
		}
	}
}

func TestMalformedPathNamesItsColumn(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		text   string
		column int
		phrase string
	}{
		{"", 1, "empty"},
		{"  ", 1, "empty"},
		{".a", 1, "start with a dot"},
		{"a.", 2, "must follow"},
		{"a..b", 2, "must follow"},
		{"a[", 2, "[ is never closed"},
		{"a[0", 2, "[ is never closed"},
		{`a["b"`, 2, "[ is never closed"},
		{"a[name=b", 2, "[ is never closed"},
		{`a["b]`, 3, "quote is never closed"},
		{`a["b\"]`, 3, "quote is never closed"},
		{`a[name="b]`, 8, "quote is never closed"},
		{`a["b"c]`, 6, "expected ]"},
		{"a['b']", 3, "double quotes"},
		{"a[b]", 3, "double quotes"},
		{"a[]", 3, "expected an index"},
		{"a[-1]", 3, "expected an index"},
		{"a[99999999999]", 3, "expected an index"},
		{"a[0]b", 5, "expected . or ["},
		{"a]", 2, "closes nothing"},
		{"größe]", 6, "closes nothing"},
		{"/a~2", 3, "~1 for a slash"},
		{"/a~", 3, "~0 for a tilde"},
		{strings.Repeat("a", MaxLength+1), MaxLength + 1, "limit"},
	} {
		_, err := Parse(test.text)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Column != test.column || !strings.Contains(fault.Message, test.phrase) {
			t.Errorf("%.20s: got %v, want %q at column %d", test.text, err, test.phrase, test.column)
		}
	}
}

func TestEveryKeyIsPrintedSoThatItReadsBack(t *testing.T) {
	t.Parallel()
	pieces := []string{"", "a", ".", "/", "*", `"`, `\`, "[", "]", "=", "~", " ", "é"}
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				want := Path{{Key: a + b + c}, {Key: c + a}}
				if got, err := Parse(want.String()); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%#v is printed as %s, which reads as %#v, %v", want, want, got, err)
				}
			}
		}
	}
}
