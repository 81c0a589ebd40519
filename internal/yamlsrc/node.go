package yamlsrc

import "sigs.k8s.io/kustomize/kyaml/yaml"

// Resolve returns the node that an alias stands for, and any other n as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Entry is a key of a mapping with its value. Either may be an alias.
type Entry struct {
	Key, Value *yaml.Node
	Merged     bool // it comes from another mapping, through "<<"
}

// IsMergeKey reports whether key is an unquoted "<<".
func IsMergeKey(key *yaml.Node) bool {
	return key != nil && key.Kind == yaml.ScalarNode && key.Tag == yaml.MergeTag
}

// MergeSources returns the mappings that a merge key's value names, strongest first.
func MergeSources(value *yaml.Node) []*yaml.Node {
	candidates := []*yaml.Node{value}
	if list := Resolve(value); list.Kind == yaml.SequenceNode {
		candidates = list.Content
	}
	var sources []*yaml.Node
	for _, n := range candidates {
		if n = Resolve(n); n.Kind == yaml.MappingNode {
			sources = append(sources, n)
		}
	}
	return sources
}

// Entries returns a mapping's own entries in order, duplicates included, then
// those that its merge keys add. A mapping's own key hides a merged one, and an
// earlier merge hides a later. Anything but a mapping, or an alias of one, has
// no entries.
func Entries(mapping *yaml.Node) []Entry {
	mapping = Resolve(mapping)
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	entries, sources := appendOwn(make([]Entry, 0, len(mapping.Content)/2), mapping, nil)
	if len(sources) == 0 {
		return entries
	}
	hidden, known := map[string]bool{}, 0
	var merge func(sources []*yaml.Node)
	merge = func(sources []*yaml.Node) {
		for _, source := range sources {
			for ; known < len(entries); known++ {
				if key := Resolve(entries[known].Key); key.Kind == yaml.ScalarNode {
					hidden[key.Value] = true
				}
			}
			var deeper []*yaml.Node
			entries, deeper = appendOwn(entries, source, hidden)
			merge(deeper)
		}
	}
	merge(sources)
	return entries
}

// appendOwn adds the entries written in mapping, and returns what it merges.
// hidden is nil for the outermost mapping.
func appendOwn(entries []Entry, mapping *yaml.Node, hidden map[string]bool) ([]Entry, []*yaml.Node) {
	var sources []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if IsMergeKey(key) {
			if merged := MergeSources(value); len(merged) > 0 {
				sources = append(sources, merged...)
				continue
			}
		}
		if !hidden[Resolve(key).Value] {
			entries = append(entries, Entry{Key: key, Value: value, Merged: hidden != nil})
		}
	}
	return entries, sources
}

// Lookup follows keys down from n, through aliases and merge keys, and returns
// the value with any alias resolved, or nil. Of duplicate keys the last wins.
func Lookup(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		n = lookup(Resolve(n), key)
	}
	return Resolve(n)
}

func lookup(mapping *yaml.Node, name string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if key := Resolve(mapping.Content[i]); key.Kind == yaml.ScalarNode && key.Value == name {
			return mapping.Content[i+1]
		}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if !IsMergeKey(mapping.Content[i]) {
			continue
		}
		for _, source := range MergeSources(mapping.Content[i+1]) {
			if value := lookup(source, name); value != nil {
				return value
			}
		}
	}
	return nil
}

// IsTemplate reports whether n is an unquoted {{ ... }}, which YAML reads as a
// mapping whose only key is a mapping.
func IsTemplate(n *yaml.Node) bool {
	n = Resolve(n)
	return n != nil && n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) == 2 &&
		n.Content[0].Kind == yaml.MappingNode && IsEmpty(n.Content[1])
}

// IsPlain reports whether n is a scalar with neither quotes nor a block header.
func IsPlain(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.ScalarNode && n.Style&^yaml.TaggedStyle == 0
}

// IsEmpty reports whether n is a value left out, as after a bare "key:".
func IsEmpty(n *yaml.Node) bool { return IsPlain(n) && n.Value == "" }

// SopsLine returns the line of the metadata that sops adds to a file which it
// encrypts, or 0 when there is none.
func (f *File) SopsLine() int {
	for _, root := range f.Documents {
		if line := SopsLine(root); line > 0 {
			return line
		}
	}
	return 0
}

// SopsLine is [File.SopsLine] for one document.
func SopsLine(root *yaml.Node) int {
	if Lookup(root, "sops", "mac") == nil && Lookup(root, "sops", "lastmodified") == nil {
		return 0
	}
	for _, entry := range Entries(root) {
		if Resolve(entry.Key).Value == "sops" {
			return entry.Key.Line
		}
	}
	return 0
}
