package yamlsrc

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Reason is the kind of an Error.
type Reason string

// The reasons for which Parse refuses a file.
const (
	ReasonSyntax   Reason = "syntax"
	ReasonTemplate Reason = "template" // invalid YAML, because of an unquoted {{ ... }}
	ReasonEncoding Reason = "encoding"
	ReasonLimit    Reason = "limit"
)

// Error says why a file cannot be read. Message never quotes the file, which
// may be a Secret.
type Error struct {
	Line, Column int // from 1; Column counts characters
	Reason       Reason
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func (f *File) errorAt(offset int, reason Reason, message string) *Error {
	column := utf8.RuneCount(f.Source[f.LineStart(offset):offset]) + 1
	return &Error{Line: f.Line(offset), Column: column, Reason: reason, Message: message}
}

// fault is a failure as the parser saw it.
type fault struct {
	problem string
	at      int // where it gave up
	context int // the start of what it was reading
}

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// faultOf recovers the position of err. The error's text contains only the line
// of the enclosing block, so the exact marks are read from the decoder's
// private state; the tests of error lines fail if an upgrade moves them.
func faultOf(decoder *yaml.Decoder, err error, input []byte) fault {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	state := field(reflect.ValueOf(decoder), "parser")
	offsetOf := func(path ...string) int {
		mark := field(state, path...)
		return parserOffset(input, number(field(mark, "line"), line-1), number(field(mark, "column"), 0))
	}
	found := fault{problem: parts[2], at: offsetOf("parser", "problem_mark"), context: offsetOf("parser", "context_mark")}
	switch {
	case hasPrefix([]byte(found.problem), unknownAnchor):
		found.problem, found.at = unknownAnchor, offsetOf("event", "start_mark")
	case found.problem == controlCharacter:
		found.at = min(number(field(state, "parser", "problem_offset"), 0), len(input))
	}
	return found
}

func field(v reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}

func number(v reflect.Value, otherwise int) int {
	if !v.CanInt() {
		return otherwise
	}
	return int(v.Int())
}

// parserOffset converts the parser's line and column, both counted from 0.
func parserOffset(input []byte, line, column int) int {
	at := 0
	if hasPrefix(input, BOM) {
		at = len(BOM)
	}
	for range line {
		at = NextLine(input, at)
	}
	for range column {
		_, size := utf8.DecodeRune(input[at:])
		at += size
	}
	return at
}
