package editor

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value. A date, and a scalar with a tag of the application's
// own, is a string.
const (
	KindNull Kind = iota
	KindString
	KindInt
	KindFloat
	KindBool
	KindMapping
	KindList
)

var kindNames = [...]string{"null", "string", "integer", "float", "boolean", "mapping", "list"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

func (k Kind) isCollection() bool { return k == KindMapping || k == KindList }

// hasText leaves out null, whose several spellings an edit does not tell apart.
func (k Kind) hasText() bool { return k != KindNull && !k.isCollection() }

func kindOf(n *yaml.Node) Kind {
	switch {
	case n.Kind == yaml.MappingNode:
		return KindMapping
	case n.Kind == yaml.SequenceNode:
		return KindList
	case n.Tag == yaml.NodeTagNull:
		return KindNull
	case n.Tag == yaml.NodeTagInt:
		return KindInt
	case n.Tag == yaml.NodeTagFloat:
		return KindFloat
	case n.Tag == yaml.NodeTagBool:
		return KindBool
	}
	return KindString
}

// Value is something to write. The zero Value is [Null].
type Value struct {
	kind    Kind
	text    string
	quoted  bool
	literal bool
	fields  []Field // a list's have no keys
}

// Field is one entry of a [Mapping].
type Field struct {
	Key   string
	Value Value
}

// String is text, written plain unless it needs quotes to stay that text. A
// scalar that it replaces keeps its style.
func String(s string) Value { return Value{kind: KindString, text: s} }

// Quoted is [String], except that a new scalar always gets quotes: double, or
// single when all its quoted siblings have those.
func Quoted(s string) Value { return Value{kind: KindString, text: s, quoted: true} }

// Literal is [String], except that in a new entry of a block mapping it is a
// literal block scalar, if it is whole lines that need no escape.
func Literal(s string) Value { return Value{kind: KindString, text: s, literal: true} }

// Int is a whole number.
func Int(i int64) Value { return Value{kind: KindInt, text: strconv.FormatInt(i, 10)} }

// Float is a number that is always written with a decimal point. JSON files
// refuse NaN and the infinities.
func Float(f float64) Value {
	var text string
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		text = ".nan"
	case math.IsInf(f, 1):
		text = ".inf"
	case math.IsInf(f, -1):
		text = "-.inf"
	case size != 0 && size < 1e-6 || size >= 1e21:
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		text = withPoint(digits) + "e" + exponent
	default:
		text = withPoint(strconv.FormatFloat(f, 'f', -1, 64))
	}
	return Value{kind: KindFloat, text: text}
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

// Bool is true or false.
func Bool(b bool) Value { return Value{kind: KindBool, text: strconv.FormatBool(b)} }

// Null is the value null.
func Null() Value { return Value{} }

// Mapping is a mapping with these entries, whose keys must differ.
func Mapping(fields ...Field) Value { return Value{kind: KindMapping, fields: slices.Clone(fields)} }

// List is a list of these items.
func List(items ...Value) Value {
	fields := make([]Field, len(items))
	for i, item := range items {
		fields[i].Value = item
	}
	return Value{kind: KindList, fields: fields}
}

// check refuses a value that no file could contain at this depth.
func (v Value) check(depth int) *Error {
	if depth > yamlsrc.MaxDepth {
		return refuse(nil, ErrLimit, "the new value would nest deeper than the limit of %d levels", yamlsrc.MaxDepth)
	}
	if !utf8.ValidString(v.text) {
		return refuse(nil, ErrInvalid, "the new value is not valid UTF-8; encode it as text first")
	}
	seen := map[string]bool{}
	for _, field := range v.fields {
		if v.kind == KindMapping && (seen[field.Key] || !utf8.ValidString(field.Key)) {
			return refuse(nil, ErrInvalid, "key %q of the new mapping is repeated, or is not valid UTF-8", field.Key)
		}
		seen[field.Key] = true
		if err := field.Value.check(depth + 1); err != nil {
			return err
		}
	}
	return nil
}
