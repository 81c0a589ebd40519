package shorten_test

import (
	"testing"

	"github.com/intact/intact/internal/shorten"
)

func TestCutFallsBetweenCharacters(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text         string
		limit        int
		bytes, runes string
	}{
		{"", 0, "", ""},
		{"abc", 0, "…", "…"},
		{"abc", 2, "ab…", "ab…"},
		{"abc", 3, "abc", "abc"},
		{"äöü", 3, "ä…", "äöü"},
		{"äöü", 4, "äö…", "äöü"},
		{"😀😀😀", 2, "…", "😀😀…"},
	} {
		if got := shorten.Bytes(c.text, c.limit); got != c.bytes {
			t.Errorf("Bytes(%q, %d) = %q, want %q", c.text, c.limit, got, c.bytes)
		}
		if got := shorten.Runes(c.text, c.limit); got != c.runes {
			t.Errorf("Runes(%q, %d) = %q, want %q", c.text, c.limit, got, c.runes)
		}
	}
}
