package secret

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	prefixSize = shortestDistinctive
	// A shorter text counts only as a word of its own, and a very short one not even between dots or dashes.
	shortestInsideWord = 12
	shortestInsideName = 4
	// cutMark ends a text that was shortened, maybe in the middle of a value.
	cutMark = "…"
)

// finder finds many texts in one pass.
type finder struct {
	// byPrefix has the texts under their first bytes, the longest first.
	byPrefix map[string][]string
	// sizes has the lengths of those prefixes, the longest first.
	sizes []int
	first [256]bool
}

func newFinder(texts []string) *finder {
	f := &finder{byPrefix: map[string][]string{}}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, text := range slices.Compact(texts) {
		prefix := text[:min(len(text), prefixSize)]
		f.byPrefix[prefix], f.first[text[0]] = append(f.byPrefix[prefix], text), true
		if !slices.Contains(f.sizes, len(prefix)) {
			f.sizes = append(f.sizes, len(prefix))
		}
	}
	return f
}

func (f *finder) hide(text string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text) && len(f.sizes) > 0; at++ {
		if !f.first[text[at]] {
			continue
		}
		// Values that overlap become one placeholder.
		if size := f.sizeAt(text, at); size > 0 {
			if at >= done {
				out.WriteString(text[done:at] + Placeholder)
			}
			done = max(done, at+size)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// sizeAt is the length of the longest value that starts at an offset, or 0.
func (f *finder) sizeAt(text string, at int) int {
	rest := text[at:]
	for _, size := range f.sizes {
		if size > len(rest) {
			continue
		}
		for _, value := range f.byPrefix[rest[:size]] {
			same := size
			for same < len(value) && same < len(rest) && value[same] == rest[same] {
				same++
			}
			if same == len(value) && standsAlone(text, at, at+same) || same >= shortestInsideWord && strings.HasPrefix(rest[same:], cutMark) {
				return same
			}
		}
	}
	return 0
}

func standsAlone(text string, start, end int) bool {
	joins := func(at int) bool {
		return at >= 0 && at < len(text) && (isWordRune(rune(text[at])) && text[at] < unicode.MaxASCII || end-start < shortestInsideName && strings.ContainsRune(".-_", rune(text[at])))
	}
	return end-start >= shortestInsideWord || !joins(start-1) && !joins(end)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
