package editor

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Path leads from a document's root to a value. The empty path is the root.
type Path []Step

// Step is one move down a [Path]. Steps can be compared with ==.
type Step struct {
	kind       stepKind
	key, value string
	index      int
}

type stepKind uint8

const (
	keyStep stepKind = iota
	indexStep
	matchStep
	occurrenceStep
	insideStep
)

// Key selects the entry of a mapping whose key reads name, however it is quoted.
func Key(name string) Step { return Step{key: name} }

// Index selects item i of a list, counting from 0. An edit with a negative
// index is refused with [ErrInvalid].
func Index(i int) Step { return Step{kind: indexStep, index: i} }

// Match selects the one item of a list that is a mapping in which key has a
// scalar, other than a null, that reads value.
func Match(key, value string) Step { return Step{kind: matchStep, key: key, value: value} }

// Occurrence selects use i, counting from 0, of a key that its mapping may
// repeat. It is the way to repair a duplicate, which an edit through [Key]
// refuses. It never creates the key, and does not look into merge keys.
func Occurrence(name string, i int) Step { return Step{kind: occurrenceStep, key: name, index: i} }

// Keys returns the path made of these keys.
func Keys(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Key(name)
	}
	return path
}

// Join returns a new path: p followed by steps. Unlike append, it never shares
// memory with p.
func (p Path) Join(steps ...Step) Path { return slices.Concat(p, steps) }

// String returns the form that [ParsePath] reads.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		text := step.String()
		if i > 0 && text[0] != '[' {
			b.WriteByte('.')
		}
		b.WriteString(text)
	}
	return b.String()
}

// String returns the step as it is written at the start of a path.
func (s Step) String() string {
	switch {
	case s.kind == indexStep:
		return "[" + strconv.Itoa(s.index) + "]"
	case s == Inside(0):
		return "[yaml]"
	case s.kind == insideStep:
		return "[yaml#" + strconv.Itoa(s.index) + "]"
	case s.kind == matchStep:
		return "[" + word(s.key, endsInnerWord) + "=" + word(s.value, endsInnerWord) + "]"
	case s.kind == occurrenceStep:
		return "[" + strconv.Quote(s.key) + "#" + strconv.Itoa(s.index) + "]"
	case word(s.key, endsKey) == s.key:
		return s.key
	}
	return "[" + strconv.Quote(s.key) + "]"
}

// word quotes s unless it can be read back bare.
func word(s string, ends func(rune) bool) string {
	if s == "" || strings.ContainsFunc(s, ends) {
		return strconv.Quote(s)
	}
	return s
}

func endsInnerWord(r rune) bool {
	return strings.ContainsRune(`[]"= `, r) || r == utf8.RuneError || !unicode.IsPrint(r)
}

func endsKey(r rune) bool { return r == '.' || endsInnerWord(r) }

// ParsePath reads a path such as
//
//	spec.containers[name=app].ports[0].port
//	metadata.annotations["example.com/owner"]
//
// A key that contains a dot, bracket, quote, space or '=' goes in brackets and
// double quotes, with Go's escapes. Either side of a match may be quoted too.
// ["key"#1] is an [Occurrence], and [yaml] or [yaml#1] an [Inside]. The empty
// string is the root. Errors are [ErrInvalid].
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := text; rest != ""; {
		step, after, ok := cutStep(rest, len(path) == 0)
		if !ok {
			return nil, refuse(nil, ErrInvalid, `path %q cannot be read from %q on; write steps as a.b, [0], [name=app] or ["a.b"]`, text, rest)
		}
		path, rest = append(path, step), after
	}
	return path, nil
}

// MustParsePath is [ParsePath] for a constant: it panics on an error.
func MustParsePath(text string) Path {
	path, err := ParsePath(text)
	if err != nil {
		panic(err)
	}
	return path
}

func cutStep(text string, first bool) (step Step, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		text, dotted := strings.CutPrefix(text, ".")
		name, rest, ok := cutBare(text, endsKey)
		return Key(name), rest, ok && dotted != first
	}
	name, rest, ok := cutWord(inner)
	if after, isMatch := strings.CutPrefix(rest, "="); ok && isMatch {
		var value string
		value, rest, ok = cutWord(after)
		step = Match(name, value)
	} else if after, isOccurrence := strings.CutPrefix(rest, "#"); ok && isOccurrence {
		var digits string
		digits, rest, _ = cutBare(after, endsInnerWord)
		i, err := strconv.Atoi(digits)
		step, ok = Occurrence(name, i), err == nil
	} else if strings.HasPrefix(inner, `"`) {
		step = Key(name)
	} else if name == "yaml" {
		step = Inside(0)
	} else if digits, isInside := strings.CutPrefix(name, "yaml#"); isInside {
		i, err := strconv.Atoi(digits)
		step, ok = Inside(i), err == nil
	} else {
		i, err := strconv.Atoi(name)
		step, ok = Index(i), err == nil
	}
	rest, closed := strings.CutPrefix(rest, "]")
	return step, rest, ok && closed
}

func cutWord(text string) (word, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return cutBare(text, endsInnerWord)
	}
	quoted, _ := strconv.QuotedPrefix(text)
	word, err := strconv.Unquote(quoted)
	return word, text[len(quoted):], err == nil
}

func cutBare(text string, ends func(rune) bool) (word, rest string, ok bool) {
	end := strings.IndexFunc(text, ends)
	if end < 0 {
		end = len(text)
	}
	return text[:end], text[end:], end > 0
}

// describe names the value at p in a message.
func (p Path) describe() string {
	if len(p) == 0 {
		return "the document"
	}
	return p.String()
}
