// Package shorten cuts long text between characters, and marks the cut with an ellipsis.
// The ellipsis comes on top of the limit.
package shorten

import "unicode/utf8"

// Bytes keeps at most limit bytes of text.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Runes keeps at most limit characters of text.
func Runes(text string, limit int) string {
	for offset := range text {
		if limit == 0 {
			return text[:offset] + "…"
		}
		limit--
	}
	return text
}
