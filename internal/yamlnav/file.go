package yamlnav

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// File is a parsed file of the repository.
type File struct {
	*yamlsrc.File
	name string
	// duplicates caches, for a mapping, the line of each key's second use.
	duplicates map[*yaml.Node]map[string]int
	// in is set when this is the text of a string.
	in *embedding
}

// Parse reads a file, or says where and why it cannot be read.
func Parse(name string, src []byte) (*File, *model.Problem) {
	source, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, problemIn(name, err)
	}
	return newFile(name, source), nil
}

// Stream reads a file one document at a time, and keeps none. As for [yamlsrc.Stream], start may be called again.
func Stream(name string, src []byte, start func(*File) (visit func(root *Cursor))) *model.Problem {
	_, err := yamlsrc.Stream(src, func(source *yamlsrc.File) yamlsrc.Visitor {
		f := newFile(name, source)
		visit := start(f)
		return func(index int, root *yaml.Node) {
			visit(Root(root, index))
			clear(f.duplicates)
		}
	})
	if err != nil {
		return problemIn(name, err)
	}
	return nil
}

func newFile(name string, source *yamlsrc.File) *File {
	return &File{File: source, name: name, duplicates: map[*yaml.Node]map[string]int{}}
}

func problemIn(name string, err error) *model.Problem {
	if fault, ok := errors.AsType[*yamlsrc.Error](err); ok {
		return &model.Problem{File: name, Line: fault.Line, Message: fault.Message}
	}
	return &model.Problem{File: name, Message: err.Error()}
}

// LineOf is the line on which a value starts.
func (f *File) LineOf(c *Cursor) int { return f.Line(f.Span(c.Written).Start) }

// Annotations reads a block of them. Anything but a mapping has none.
func (f *File) Annotations(block *Cursor) (list model.Annotations) {
	if !block.IsMapping() {
		return nil
	}
	for entry := range block.Children() {
		list = append(list, model.Annotation{Key: entry.Key, Value: entry.Text(), Line: f.LineOf(entry), Bare: entry.IsBare()})
	}
	return list
}

// Duplicate finds a key that is given twice on the way to c.
func (f *File) Duplicate(c *Cursor) *model.Problem {
	for ; c.Parent != nil; c = c.Parent {
		if _, inside := c.Step.Inside(); inside {
			return f.in.outer.Duplicate(c.Parent)
		}
		if c.IsItem() {
			continue
		}
		if line := f.duplicateKeys(c.Parent.Node)[c.Key]; line > 0 {
			return &model.Problem{File: f.name, Line: line, Message: fmt.Sprintf("duplicate key %q: tools disagree on which one counts; remove one", c.Key)}
		}
	}
	return nil
}

func (f *File) duplicateKeys(mapping *yaml.Node) map[string]int {
	lines, known := f.duplicates[mapping]
	if known {
		return lines
	}
	lines = map[string]int{}
	for _, entry := range yamlsrc.Entries(mapping) {
		key := yamlsrc.Resolve(entry.Key).Value
		if line, seen := lines[key]; !seen {
			lines[key] = 0
		} else if line == 0 {
			lines[key] = f.Line(f.Span(entry.Key).Start)
		}
	}
	f.duplicates[mapping] = lines
	return lines
}

// Document is the root of one of a file's documents.
type Document struct {
	File string
	*Cursor
}

// Documents parses a file. Its error is a [*model.Problem].
func Documents(name string, src []byte) ([]Document, error) {
	source, problem := Parse(name, src)
	if problem != nil {
		return nil, problem
	}
	documents := make([]Document, len(source.Documents))
	for i, root := range source.Documents {
		documents[i] = Document{name, Root(root, i)}
	}
	return documents, nil
}

// Group is the API group of the object, and empty for Kubernetes' core.
func (d Document) Group() string { return model.APIGroup(d.Text("apiVersion")) }
