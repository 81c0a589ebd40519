package diff

import (
	"strings"
	"unicode"
)

// marks returns the whole tokens that differ between two lines.
func marks(older, newer string) (oldMarks, newMarks []Mark) {
	if older == newer {
		return nil, nil
	}
	a, b := tokens(older), tokens(newer)
	oldAt, newAt := 0, 0
	for _, p := range fillGaps(nil, rangePair{0, len(a), 0, len(b)}, align(a, b), leaveUnpaired) {
		if p.newer == absent {
			oldMarks = addMark(oldMarks, oldAt, oldAt+len(a[p.older]))
		}
		if p.older == absent {
			newMarks = addMark(newMarks, newAt, newAt+len(b[p.newer]))
		}
		if p.older != absent {
			oldAt += len(a[p.older])
		}
		if p.newer != absent {
			newAt += len(b[p.newer])
		}
	}
	return oldMarks, newMarks
}

// addMark joins marks that only one byte parts, which reads better than confetti.
func addMark(marks []Mark, start, end int) []Mark {
	if last := len(marks) - 1; last >= 0 && start-marks[last].End <= 1 {
		marks[last].End = end
		return marks
	}
	return append(marks, Mark{start, end})
}

// placeholderMarks marks the hidden values of a line whose change is hidden too.
func placeholderMarks(text string) []Mark {
	start := strings.Index(text, Placeholder)
	if start < 0 {
		return nil
	}
	return []Mark{{start, strings.LastIndex(text, Placeholder) + len(Placeholder)}}
}

type tokenClass int

const (
	punctuation tokenClass = iota
	blank
	word // contains all the characters of an image tag
)

func classOf(r rune) tokenClass {
	switch {
	case r == ' ' || r == '\t':
		return blank
	case r == '.' || r == '-' || r == '_' || r == '+' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return word
	default:
		return punctuation
	}
}

func tokens(text string) []string {
	var out []string
	start, previous := 0, punctuation
	for i, r := range text {
		class := classOf(r)
		if i > 0 && (class != previous || class == punctuation) {
			out, start = append(out, text[start:i]), i
		}
		previous = class
	}
	if text != "" {
		out = append(out, text[start:])
	}
	return out
}
