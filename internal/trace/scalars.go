package trace

import (
	"regexp"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// Scalar is a value that a file has, and that may decide a rendered one.
type Scalar struct {
	Origin
	Type editor.Kind
}

// Scalars lists the values of a file that are wanted, also those of YAML inside a string. Of a file that is no YAML it lists what each line ends in.
func Scalars(file string, src []byte, role render.Role, wanted func(text string) bool) (found []Scalar) {
	if role&render.AsTemplate != 0 || role&^render.AsData == 0 && !isMapping(src) {
		return textScalars(file, src, wanted)
	}
	var walk func(node editor.Node, at Address)
	walk = func(node editor.Node, at Address) {
		switch text := node.Text(); node.Kind() {
		case editor.KindNull:
		case editor.KindMapping:
			for key, child := range node.Entries() {
				walk(child, at.Join(editor.Key(key)))
			}
		case editor.KindList:
			for i, item := range node.Items() {
				walk(item, at.Join(editor.Index(i)))
			}
		default:
			if strings.Contains(text, ": ") {
				if inner, err := node.Get(editor.Path{editor.Inside(0)}); err == nil && inner.Kind() >= editor.KindMapping {
					walk(inner, at.Join(editor.Inside(0)))
				}
			}
			if wanted(text) {
				line, _ := node.Position()
				found = append(found, Scalar{Origin{Location: model.Location{File: file, Line: line}, Address: at, Value: text}, node.Kind()})
			}
		}
	}
	documents, _ := editor.Documents(src) // what cannot be read decides nothing
	for i, document := range documents {
		walk(document, Address{Document: i})
	}
	return found
}

var lineValue = regexp.MustCompile(`^(?:[^=:{]*(?:=|: ))?\s*["']?(.*?)["']?\s*$`)

func textScalars(file string, src []byte, wanted func(string) bool) (found []Scalar) {
	for i, line := range strings.Split(strings.TrimPrefix(string(src), "\ufeff"), "\n") {
		if match := lineValue.FindStringSubmatch(line); match != nil && match[1] != "" && !strings.Contains(line, "{{") && wanted(match[1]) {
			found = append(found, Scalar{Origin{Location: model.Location{File: file, Line: i + 1}, Address: Address{Document: i}, Kind: FromText, Value: match[1]}, editor.KindString})
		}
	}
	return found
}
