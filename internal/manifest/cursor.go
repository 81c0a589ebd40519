package manifest

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// step is a mapping's key or, when item is set, a list's index.
type step struct {
	key   string
	index int
	item  bool
}

// location is the way from a document's root to a value.
type location []step

func (l location) with(keys ...string) location {
	longer := slices.Grow(slices.Clip(l), len(keys))
	for _, key := range keys {
		longer = append(longer, step{key: key})
	}
	return longer
}

func (l location) dotted() string {
	parts := make([]string, len(l))
	for i, s := range l {
		if parts[i] = s.key; s.item {
			parts[i] = strconv.Itoa(s.index)
		}
	}
	return strings.Join(parts, ".")
}

// cursor is a node together with the way to it. Its methods that only read
// accept nil, which stands for a missing key.
type cursor struct {
	node     *yaml.Node // with any alias resolved
	written  *yaml.Node // as it stands in its parent
	parent   *cursor
	step     step
	document int
	// borrowed is set below an alias or merge key.
	borrowed bool
}

func rootCursor(root *yaml.Node, document int) *cursor {
	node := yamlsrc.Resolve(root)
	return &cursor{node: node, written: root, document: document, borrowed: node != root}
}

func (c *cursor) enter(s step, written *yaml.Node, merged bool) *cursor {
	node := yamlsrc.Resolve(written)
	return &cursor{
		node: node, written: written, parent: c, step: s, document: c.document,
		borrowed: c.borrowed || merged || node != written,
	}
}

// children yields a mapping's values, merged and duplicate ones too, or a list's items.
func (c *cursor) children() iter.Seq[*cursor] {
	return func(yield func(*cursor) bool) {
		if c.isList() {
			for i, item := range c.node.Content {
				if !yield(c.enter(step{index: i, item: true}, item, false)) {
					return
				}
			}
		} else if c.isMapping() {
			for _, entry := range yamlsrc.Entries(c.node) {
				key := yamlsrc.Resolve(entry.Key)
				if key.Kind == yaml.ScalarNode && !yield(c.enter(step{key: key.Value}, entry.Value, entry.Merged)) {
					return
				}
			}
		}
	}
}

// at follows keys. Of duplicate keys the last wins, as it does in Kubernetes.
func (c *cursor) at(keys ...string) *cursor {
	for _, key := range keys {
		if !c.isMapping() || yamlsrc.Lookup(c.node, key) == nil {
			return nil
		}
		var found yamlsrc.Entry
		for _, entry := range yamlsrc.Entries(c.node) {
			if yamlsrc.Resolve(entry.Key).Value == key {
				found = entry
			}
		}
		if found.Value == nil {
			return nil
		}
		c = c.enter(step{key: key}, found.Value, found.Merged)
	}
	return c
}

func (c *cursor) path() location {
	var path location
	for ; c.parent != nil; c = c.parent {
		path = append(path, c.step)
	}
	slices.Reverse(path)
	return path
}

func (c *cursor) isList() bool     { return c != nil && c.node.Kind == yaml.SequenceNode }
func (c *cursor) isScalar() bool   { return c != nil && c.node.Kind == yaml.ScalarNode }
func (c *cursor) isTemplate() bool { return c != nil && yamlsrc.IsTemplate(c.node) }

// holdsTemplate reports whether a plain scalar has a template inside, as in "web:{{ .tag }}".
func (c *cursor) holdsTemplate() bool {
	_, rest, opens := strings.Cut(c.node.Value, "{{")
	return opens && strings.Contains(rest, "}}") && yamlsrc.IsPlain(c.node)
}

func (c *cursor) isMapping() bool {
	return c != nil && c.node.Kind == yaml.MappingNode && !c.isTemplate()
}

// text is the scalar under keys as it is written, so 1.10 stays "1.10". It is
// empty for null and for anything but a scalar.
func (c *cursor) text(keys ...string) string {
	if c == nil {
		return ""
	}
	node := yamlsrc.Lookup(c.node, keys...)
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == yaml.NodeTagNull {
		return ""
	}
	return node.Value
}

// isBare reports whether the value is an unquoted boolean or number, by the
// rules of YAML 1.1, which Kubernetes follows.
func (c *cursor) isBare() bool {
	if !yamlsrc.IsPlain(c.node) || c.node.Style&yaml.TaggedStyle != 0 {
		return false
	}
	switch c.node.Tag {
	case yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		return true
	}
	return slices.ContainsFunc([]string{"yes", "no", "on", "off", "y", "n"}, func(word string) bool {
		return strings.EqualFold(word, c.node.Value)
	})
}
