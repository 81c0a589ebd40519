package editor_test

import (
	"errors"
	"testing"

	"github.com/intact/intact/editor"
)

func TestRewrite(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, original, typed, want string }{
		{"untouched mixed ends", "\ufeffa: 1\r\nb: 2\nc: 3", "a: 1\r\nb: 2\r\nc: 3", "\ufeffa: 1\r\nb: 2\nc: 3"},
		{"edited line keeps its end", "a: 1\nb: 2\r\nc: 3\n", "a: 1\r\nb: 5\r\nc: 3\r\n", "a: 1\nb: 5\r\nc: 3\n"},
		{"new line gets the usual end", "a: 1\nb: 2\r\nc: 3\n", "z: 0\r\na: 1\r\nb: 2\r\nc: 3\r\n", "z: 0\na: 1\nb: 2\r\nc: 3\n"},
		{"untouched invalid YAML", "a: [\n", "a: [\r\n", "a: [\n"},
		{"repaired", "a: [\n", "a: []\r\n", "a: []\n"},
	} {
		if result, err := editor.Rewrite([]byte(c.original), c.typed); err != nil || string(result.Bytes) != c.want {
			t.Errorf("%s: got %q, %v", c.name, result.Bytes, err)
		}
	}
}

// Callers empty a file to learn whether it may be rewritten at all.
func TestRewriteToNothing(t *testing.T) {
	t.Parallel()
	for original, want := range map[string]error{
		"": nil, "\ufeff": nil, "a: 1": nil, "a: [\n": nil, "{{ if .x }}\n": nil, "a: &a [*a]\n": nil,
		"\ufeff\ufeffa: 1\n": nil, "a: 1\n---\n\ufeffb: 1\n": nil,
		"sops:\n  mac: ENC[x]\n": editor.ErrSops, "a: [\nsops:\n  mac: ENC[x]\n": editor.ErrSops, "\xff\xfea\x00": editor.ErrEncoding,
	} {
		if _, err := editor.Rewrite([]byte(original), ""); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", original, err, want)
		}
	}
}

func TestRewriteRefusesInvalidText(t *testing.T) {
	t.Parallel()
	_, err := editor.Rewrite([]byte("a: 1\n"), "a: 1\r\nb: c: d\r\n")
	if e, ok := errors.AsType[*editor.Error](err); !ok || e.Reason != editor.ErrSyntax || e.Line != 2 {
		t.Errorf("got %v", err)
	}
}
