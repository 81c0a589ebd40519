package editor

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// draft is what the file should mean once the edits are made. Edits change
// only the draft; render then works out the bytes, and verify compares those
// bytes with the draft. It grows from the source tree only where edits go.
type draft struct {
	text     text
	roots    []*node
	anchored map[*yaml.Node]*node // so that an alias reads its anchor's edits
	// dropped has, by index, the digest of each document of a large file that no edit names.
	dropped map[int]digest
	// embeddedAliases are those inside strings that follow an edit, as verify found them in the result.
	embeddedAliases []Alias
}

// node is a value in the draft.
type node struct {
	src      *yaml.Node // what the source has in this place; nil in a new entry
	kind     Kind
	text     string
	quoted   bool
	literal  bool
	replaced bool // nothing of src's content is left
	blank    bool // a null that is written as nothing
	embedded *embedded

	// The rest is set by open.
	opened   bool
	reshaped bool // entries were added or removed
	entries  entryList
	byKey    map[string][]*entry
	matches  map[string]*matchIndex // by the key that is matched
}

func newDraft(file *yamlsrc.File) *draft {
	d := &draft{text: newText(file), anchored: map[*yaml.Node]*node{}}
	for _, root := range file.Documents {
		d.roots = append(d.roots, d.node(root))
	}
	if len(d.roots) == 0 {
		d.roots = []*node{{blank: true}}
	}
	return d
}

func (d *draft) node(src *yaml.Node) *node {
	if n := d.anchored[src]; n != nil {
		return n
	}
	n := &node{src: src, kind: kindOf(src), text: src.Value}
	if src.Anchor != "" {
		d.anchored[src] = n
	}
	return n
}

func newNode(v Value) *node {
	n := &node{}
	n.setValue(v)
	return n
}

func (n *node) setValue(v Value) {
	*n = node{src: n.src, kind: v.kind, text: v.text, quoted: v.quoted, literal: v.literal, replaced: true, opened: true}
	for _, field := range v.fields {
		n.insert(nil, field.Key, field.Value)
	}
}

func (n *node) isAlias() bool { return n.src != nil && n.src.Kind == yaml.AliasNode }

func (d *draft) resolve(n *node) *node {
	if n.isAlias() {
		return d.node(n.src.Alias)
	}
	return n
}

// open returns the entries of n, reading them from the source the first time.
func (d *draft) open(n *node) *entryList {
	if n.opened || !n.kind.isCollection() {
		return &n.entries
	}
	n.opened = true
	for slot := range slotCount(n.src) {
		key, value := slotNodes(n.src, slot)
		e := &entry{key: key, slot: slot, value: d.node(value)}
		n.entries.insert(e, nil)
		if name := yamlsrc.Resolve(key); name != nil && name.Kind == yaml.ScalarNode {
			e.name = name.Value
			n.index(e)
		}
	}
	return &n.entries
}

func (n *node) index(e *entry) {
	if n.byKey == nil {
		n.byKey = map[string][]*entry{}
	}
	n.byKey[e.name] = append(n.byKey[e.name], e)
}

// insert adds an entry before next, or last when next is nil.
func (n *node) insert(next *entry, name string, v Value) {
	e := &entry{name: name, slot: added, value: newNode(v)}
	n.entries.insert(e, next)
	n.reshaped = true
	n.touched(e)
	if n.kind == KindMapping {
		n.index(e)
	}
}

func (n *node) remove(e *entry) {
	n.entries.remove(e)
	n.reshaped = true
	if n.kind == KindMapping {
		n.byKey[e.name] = slices.DeleteFunc(n.byKey[e.name], func(own *entry) bool { return own == e })
	}
}

// survivors says which of the source's entries are still in n.
func (n *node) survivors() []bool {
	kept := make([]bool, slotCount(n.src))
	for _, e := range n.entries.all() {
		if e.slot != added {
			kept[e.slot] = true
		}
	}
	return kept
}

func slotCount(collection *yaml.Node) int {
	if collection.Kind == yaml.MappingNode {
		return len(collection.Content) / 2
	}
	return len(collection.Content)
}

// slotNodes returns a collection's entry. A list's has no key.
func slotNodes(collection *yaml.Node, slot int) (key, value *yaml.Node) {
	if collection.Kind == yaml.MappingNode {
		return collection.Content[2*slot], collection.Content[2*slot+1]
	}
	return nil, collection.Content[slot]
}

func isFlow(n *yaml.Node) bool { return n != nil && n.Style&yaml.FlowStyle != 0 }

func isTagged(n *yaml.Node) bool { return n != nil && n.Style&yaml.TaggedStyle != 0 }

func isBlockCollection(n *yaml.Node) bool { return len(n.Content) > 0 && !isFlow(n) }
