package editor

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// Node is a value read from a file. Reading follows aliases and merge keys,
// and of duplicate keys takes the last. The zero Node is a null with no position.
type Node struct {
	src    *yaml.Node
	file   *yamlsrc.File
	origin origin // of file, when that is the text of a string
}

// at returns another node of the same file.
func (n Node) at(src *yaml.Node) Node {
	n.src = yamlsrc.Resolve(src)
	return n
}

// placed moves an error at a node of n's file to its position in the outermost one.
func (n Node) placed(err *Error) *Error {
	err.Line, err.Column = n.origin.position(err.Line, err.Column)
	return err
}

// Get returns the value at path in the first document of src. To read several
// values, or another document, use [Documents].
func Get(src []byte, path Path) (Node, error) {
	roots, err := Documents(src)
	if err != nil {
		return Node{}, err
	}
	if len(roots) == 0 {
		return Node{}.Get(path)
	}
	return roots[0].Get(path)
}

// Documents returns the root of each document, numbered as for
// [Edit.InDocument]. An empty document is a null.
func Documents(src []byte) ([]Node, error) {
	file, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, unreadable(err)
	}
	return Node{file: file}.all(file.Documents), nil
}

func (n Node) all(sources []*yaml.Node) []Node {
	all := make([]Node, len(sources))
	for i, src := range sources {
		all[i] = n.at(src)
	}
	return all
}

// Get returns the value at path below n. The error is [ErrNotFound], or
// [ErrDuplicate] when a [Match] selects two items. An [Inside] may also give
// [ErrType], or the reason why the string is not YAML.
func (n Node) Get(path Path) (Node, error) {
	for i := range path {
		var err *Error
		if n, err = n.step(path[:i+1]); err != nil {
			err.Path = slices.Clone(path)
			return Node{}, err
		}
	}
	return n, nil
}

// step takes the last step of path.
func (n Node) step(path Path) (Node, *Error) {
	step := path[len(path)-1]
	if step.kind == insideStep {
		return n.inside(path)
	}
	switch found := n.children(step); len(found) {
	case 1:
		return n.at(found[0]), nil
	case 0:
		return Node{}, n.placed(notFound(n.src, path))
	default:
		return Node{}, n.placed(ambiguous(found[1], path))
	}
}

func (n Node) children(step Step) []*yaml.Node {
	var found []*yaml.Node
	switch {
	case step.kind == keyStep:
		if value := yamlsrc.Lookup(n.src, step.key); value != nil {
			found = append(found, value)
		}
	case step.kind == occurrenceStep:
		seen := 0
		for _, e := range yamlsrc.Entries(n.src) {
			if key := yamlsrc.Resolve(e.Key); !e.Merged && key.Kind == yaml.ScalarNode && key.Value == step.key {
				if seen++; seen-1 == step.index {
					found = append(found, e.Value)
				}
			}
		}
	case n.Kind() != KindList:
	case step.kind == matchStep:
		for _, item := range n.src.Content {
			if v := yamlsrc.Lookup(item, step.key); v != nil && kindOf(v).hasText() && v.Value == step.value {
				found = append(found, item)
			}
		}
	case 0 <= step.index && step.index < len(n.src.Content):
		found = append(found, n.src.Content[step.index])
	}
	return found
}

// Kind returns the type of n under YAML 1.2, in which a bare yes is a string.
func (n Node) Kind() Kind {
	if n.src == nil {
		return KindNull
	}
	return kindOf(n.src)
}

// Text returns a scalar's text, with quotes, escapes and folding undone. A
// number is spelled as in the file. A mapping or list has no text.
func (n Node) Text() string {
	if n.src == nil {
		return ""
	}
	return n.src.Value
}

// Position returns where n starts, counting lines and characters from 1.
func (n Node) Position() (line, column int) {
	if n.src == nil {
		return 0, 0
	}
	return n.origin.position(n.src.Line, n.src.Column)
}

// Entries yields a mapping's scalar keys with their values: its own in order,
// duplicates included, then those that it merges in. Any other kind has none.
func (n Node) Entries() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for _, e := range yamlsrc.Entries(n.src) {
			if key := yamlsrc.Resolve(e.Key); key.Kind == yaml.ScalarNode && !yield(key.Value, n.at(e.Value)) {
				return
			}
		}
	}
}

// Items returns a list's items, and nil for any other kind.
func (n Node) Items() []Node {
	if n.Kind() != KindList {
		return nil
	}
	return n.all(n.src.Content)
}
