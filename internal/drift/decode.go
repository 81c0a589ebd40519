package drift

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// decodeYAML reads each document. Any error is a [*yamlsrc.Error].
func decodeYAML(src []byte) ([]*value, error) {
	file, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, err
	}
	documents := make([]*value, len(file.Documents))
	for i, root := range file.Documents {
		documents[i] = fromYAML(file, root)
	}
	return documents, nil
}

func fromYAML(file *yamlsrc.File, written *yaml.Node) *value {
	var v *value
	switch n := yamlsrc.Resolve(written); n.Kind {
	case yaml.MappingNode:
		v = newMapping()
		for _, entry := range yamlsrc.Entries(n) {
			field := fromYAML(file, entry.Value)
			field.line = file.Line(file.Span(entry.Key).Start)
			v.fields[yamlsrc.Resolve(entry.Key).Value] = field
		}
	case yaml.SequenceNode:
		v = newList(nil)
		for _, item := range n.Content {
			v.items = append(v.items, fromYAML(file, item))
		}
	default:
		v = fromScalar(n)
	}
	v.line = file.Line(file.Span(written).Start)
	return v
}

// fromScalar follows YAML 1.1, as kubectl does: a bare yes is true, and 0644 is octal.
func fromScalar(n *yaml.Node) *value {
	v := newString(n.Value)
	switch {
	case n.Tag == yaml.NodeTagNull:
		v.kind, v.text = kindNull, "null"
	case n.Tag == yaml.NodeTagInt, n.Tag == yaml.NodeTagFloat:
		return newNumber(n.Value)
	case yamlsrc.IsPlain(n) && n.Style&yaml.TaggedStyle == 0, n.Tag == yaml.NodeTagBool:
		switch n.Value {
		case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y":
			v.kind, v.text = kindBool, "true"
		case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N":
			v.kind, v.text = kindBool, "false"
		}
	}
	return v
}

func newNumber(written string) *value {
	digits := strings.ReplaceAll(written, "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return &value{kind: kindNumber, text: strconv.FormatInt(whole, 10), written: written}
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
		return &value{kind: kindNumber, text: strconv.FormatFloat(f, 'f', -1, 64), written: written}
	}
	return newString(written)
}

// jsonReader reads a stream of values, which the YAML parser cannot, and needs
// far less memory for a large one.
type jsonReader struct {
	*json.Decoder
	src []byte
	// line is that of the offset counted.
	line, counted int
}

func decodeJSON(src []byte) ([]*value, error) {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(src)), src: src, line: 1}
	r.UseNumber()
	var documents []*value
	for len(bytes.TrimLeft(src[r.InputOffset():], " \t\r\n")) > 0 {
		v, err := r.value(0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, v)
	}
	return documents, nil
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.Token()
	offset := int(r.InputOffset())
	r.line, r.counted = r.line+bytes.Count(r.src[r.counted:offset], []byte("\n")), offset
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("line %d: the JSON ends too soon; export it again", r.line)
	case err != nil: // its text would quote the input
		return nil, fmt.Errorf("line %d: invalid JSON; export it again", r.line)
	}
	return token, nil
}

func (r *jsonReader) value(depth int) (*value, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		return r.collection(token, depth+1)
	case string:
		return newString(token), nil
	case json.Number:
		return newNumber(string(token)), nil
	case bool:
		return &value{kind: kindBool, text: strconv.FormatBool(token), written: strconv.FormatBool(token)}, nil
	default:
		return &value{text: "null"}, nil
	}
}

func (r *jsonReader) collection(opening json.Delim, depth int) (*value, error) {
	// Encode puts two levels around an object.
	if depth > yamlsrc.MaxDepth+2 {
		return nil, fmt.Errorf("line %d: nesting is deeper than the limit of %d levels", r.line, yamlsrc.MaxDepth)
	}
	v := newList(nil)
	if opening == '{' {
		v = newMapping()
	}
	for v.line = r.line; r.More(); {
		next, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		if v.kind == kindList {
			v.items = append(v.items, next)
		} else if v.fields[next.text], err = r.value(depth); err != nil {
			return nil, err
		}
	}
	_, err := r.token()
	return v, err
}
