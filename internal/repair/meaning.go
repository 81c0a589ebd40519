package repair

import (
	"hash/maphash"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/yamlsrc"
)

func isString(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagString && diff.MeaningOf(n).Tag == yaml.NodeTagString
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// sums gives equal numbers to nodes of equal meaning, under a seed that no input can know.
type sums struct {
	seed  maphash.Seed
	known map[*yaml.Node]uint64
}

func newSums() sums { return sums{maphash.MakeSeed(), map[*yaml.Node]uint64{}} }

func (s sums) same(a, b *yaml.Node) bool { return s.sum(a) == s.sum(b) }

func (s sums) sum(n *yaml.Node) uint64 {
	n = yamlsrc.Resolve(n)
	if n.Kind == yaml.ScalarNode && n.Anchor == "" {
		return maphash.Comparable(s.seed, diff.MeaningOf(n))
	}
	sum, ok := s.known[n]
	if ok {
		return sum
	}
	sum = maphash.Comparable(s.seed, struct {
		kind yaml.Kind
		tag  string
	}{n.Kind, n.ShortTag()})
	switch n.Kind {
	case yaml.ScalarNode:
		sum = maphash.Comparable(s.seed, diff.MeaningOf(n))
	case yaml.MappingNode:
		if inner := templateIn(n); inner != nil {
			sum = s.templateSum(inner)
			break
		}
		for _, f := range s.fields(n) {
			sum += maphash.Comparable(s.seed, struct {
				name  fieldName
				value uint64
			}{f.name, s.sum(f.Value)})
		}
	default:
		for _, item := range n.Content {
			sum = maphash.Comparable(s.seed, [2]uint64{sum, s.sum(item)})
		}
	}
	s.known[n] = sum
	return sum
}

// templateIn returns what is inside the outer braces of an unquoted {{ template }},
// or of the {? {template: ""} : ""} that encoders make of one. Anything else gives nil.
func templateIn(n *yaml.Node) *yaml.Node {
	if len(n.Content) != 2 || n.Content[0].Kind != yaml.MappingNode || !isEmptyScalar(n.Content[1]) {
		return nil
	}
	for entry := range slices.Chunk(n.Content[0].Content, 2) {
		if !isEmptyScalar(entry[1]) {
			return nil
		}
	}
	return n.Content[0]
}

func isEmptyScalar(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && diff.MeaningOf(n).Value == ""
}

// templateSum goes by the words alone: they are all that a template means.
func (s sums) templateSum(inner *yaml.Node) uint64 {
	var sum uint64
	for entry := range slices.Chunk(inner.Content, 2) {
		sum = maphash.Comparable(s.seed, [3]uint64{sum, s.sum(entry[0])})
	}
	return sum
}

// fieldName tells a mapping's entries apart. It ignores a key's type, as Kubernetes does.
type fieldName struct {
	key        string
	complex    uint64 // the sum of a key that is a collection
	occurrence int    // of a repeated key
}

type field struct {
	yamlsrc.Entry
	name fieldName
}

// fields returns a mapping's entries, merged ones included. Anything else has none.
func (s sums) fields(n *yaml.Node) []field {
	entries := yamlsrc.Entries(n)
	fields, seen := make([]field, len(entries)), map[fieldName]int{}
	for i, e := range entries {
		key := yamlsrc.Resolve(e.Key)
		name := fieldName{key: key.Value}
		if key.Kind != yaml.ScalarNode {
			name.complex = s.sum(key)
		}
		fields[i] = field{Entry: e, name: fieldName{name.key, name.complex, seen[name]}}
		seen[name]++
	}
	return fields
}

func byName(fields []field) map[fieldName]field {
	named := make(map[fieldName]field, len(fields))
	for _, f := range fields {
		named[f.name] = f
	}
	return named
}

func textAt(n *yaml.Node, keys ...string) string {
	if n = yamlsrc.Lookup(n, keys...); n == nil || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

// walk visits n and all that is written inside it, in order, without following aliases.
func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}
