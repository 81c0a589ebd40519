package editor

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// The words that YAML 1.1 or 1.2 gives a meaning.
	typedWord = regexp.MustCompile(`^(?:|~|=|<<|[yYnN]|(?i:null|true|false|yes|no|on|off|[-+]?\.inf|\.nan))$`)
	// Numbers in every base, once the underscores that some parsers allow are gone.
	typedNumber = regexp.MustCompile(`^[-+]?(?i:0x[0-9a-f]+|0o[-+]?[0-7]+|0b[-+]?[01]+|` +
		`(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:e[-+]?[0-9]+)?|[0-9]+(?::[0-5]?[0-9])+(?:\.[0-9]*)?)$`)
	typedDate = regexp.MustCompile(`^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:$|(?:[Tt]| +)[0-9]{1,2}:[0-9]{1,2}:[0-9]{1,2})`)
)

// looksTyped reports whether some parser reads the plain scalar s as anything
// but a string.
func looksTyped(s string) bool {
	if s != "" && strings.IndexByte("+-.0123456789", s[0]) >= 0 &&
		(typedNumber.MatchString(strings.ReplaceAll(s, "_", "")) || typedDate.MatchString(s)) {
		return true
	}
	return len(s) <= len("false") && typedWord.MatchString(s)
}

// needsEscape reports whether r can be written safely only in double quotes.
func needsEscape(r rune) bool {
	return r < ' ' || '\x7f' <= r && r <= '\u009f' ||
		r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
}

// fitsPlain reports whether s, without quotes, is one scalar with that text.
func fitsPlain(s string, inFlow bool) bool {
	switch {
	case s == "" || s == "-" || strings.ContainsFunc(s, needsEscape):
	case strings.IndexByte(" ?:,[]{}#&*!|>'\"%@`", s[0]) >= 0:
	case strings.HasPrefix(s, "- ") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "..."):
	case strings.HasSuffix(s, " ") || strings.HasSuffix(s, ":"):
	case strings.Contains(s, ": ") || strings.Contains(s, " #") || strings.Contains(s, "{{"):
	case inFlow && strings.ContainsAny(s, ",?[]{}"):
	default:
		return true
	}
	return false
}

// quote puts s in single quotes if asked and able, or else in double quotes
// with only the escapes that JSON shares.
func quote(s string, single bool) string {
	if single && !strings.ContainsFunc(s, func(r rune) bool { return r != '\t' && needsEscape(r) }) {
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			b.WriteByte('\\')
			b.WriteByte(`"\nrt`[i])
		} else if needsEscape(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
