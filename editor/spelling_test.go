package editor_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/intact/intact/editor"
)

// scalarStyles has each style's opening and closing, and pieces that are valid between words.
var scalarStyles = []struct {
	open, close string
	pieces      []string
}{
	{"", "", []string{" ", "  ", "\n  ", " \n    ", "\n\n  ", "-", "é"}},
	{"'", "'", []string{" ", "\t", "\n  ", "\n\n  ", "''", " #", `\`}},
	{`"`, `"`, []string{" ", "\n  ", "\n\n  ", "\\\n  ", "\\\n  \\ ", `\n`, `\t`, `\\`, `\"`, `\x41`, `\x20`, ` \x20`, `\u00e9`, `\U0001F600`, `\L`}},
	{">-\n  ", "", []string{" ", "\n  ", " \n  ", "\t\n  ", "\n\n  ", "\n    ", "\n  \t", " #"}},
	{">+\n\n  ", "\n", []string{" ", "\n  ", "\n\n\n  ", "\n   "}},
}

func drawScalar(t *rapid.T) (src, value string) {
	style := rapid.SampledFrom(scalarStyles).Draw(t, "style")
	src = "a: " + style.open + "first"
	for range rapid.IntRange(1, 8).Draw(t, "words") {
		src += rapid.SampledFrom(style.pieces).Draw(t, "piece") + rapid.SampledFrom([]string{"w", "x", "word"}).Draw(t, "word")
	}
	src = strings.ReplaceAll(src+style.close+"\nz: 1\n", "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
	node, err := editor.Get([]byte(src), at("a"))
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	return src, node.Text()
}

func TestChangingOneWordKeepsTheOthersAsWritten(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		src, value := drawScalar(t)
		// Whitespace written by its code is respelled, and an escape may be inside the word.
		if strings.Contains(src, `\x20`) || strings.Contains(src, `first\`) || !strings.ContainsAny(value[1:], " \n") {
			return
		}
		result, err := editor.Apply([]byte(src), set("a", str(strings.Replace(value, "first", "second", 1))))
		if want := strings.Replace(src, "first", "second", 1); err != nil || string(result.Bytes) != want {
			t.Fatalf("got %q, %v\nwant %q", result.Bytes, err, want)
		}
	})
}

func TestAnyChangeToASpelledScalarReadsBack(t *testing.T) {
	t.Parallel()
	additions := []string{"", " ", "\n", "\t", "\r", "w", "x y", "\n ", "#", ": ", "- ", "'", `"`, `\`, "---", "\u2028", "é"}
	rapid.Check(t, func(t *rapid.T) {
		src, value := drawScalar(t)
		text := []rune(value)
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			end := min(len(text), start+rapid.IntRange(0, 6).Draw(t, "length"))
			text = slices.Replace(text, start, end, []rune(rapid.SampledFrom(additions).Draw(t, "addition"))...)
		}
		result, err := editor.Apply([]byte(src), set("a", str(string(text))))
		if err != nil {
			t.Fatalf("setting %q in %q: %v", string(text), src, err)
		}
		if got, err := editor.Get(result.Bytes, at("a")); err != nil || got.Text() != string(text) {
			t.Fatalf("%q does not read %q: %v", result.Bytes, string(text), err)
		}
	})
}

func TestJSONEscapesStay(t *testing.T) {
	t.Parallel()
	const src = `{"a":"r\/\ud83d\ude00:1"}`
	result, err := editor.Apply([]byte(src), set("a", str("r/😀:2")))
	if want := strings.Replace(src, ":1", ":2", 1); err != nil || string(result.Bytes) != want {
		t.Errorf("got %s, %v", result.Bytes, err)
	}
}
