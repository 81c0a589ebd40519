package diff

import (
	"hash/maphash"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/internal/yamlsrc"
)

// Meaning is a scalar's value, free of its spelling.
type Meaning struct{ Tag, Value string }

// oldBooleans are strings in YAML 1.2, but booleans to Kubernetes.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": true, "N": true, "no": true, "No": true, "NO": true, "off": true, "Off": true, "OFF": true,
}

// MeaningOf reads a scalar.
func MeaningOf(n *yaml.Node) Meaning {
	m := Meaning{n.ShortTag(), n.Value}
	switch m.Tag {
	case yaml.NodeTagString:
		if n.Style == 0 && len(n.Value) <= 3 && oldBooleans[n.Value] {
			m = Meaning{yaml.NodeTagBool, strings.ToLower(n.Value)}
		}
	case "!!timestamp":
		m.Tag = yaml.NodeTagString // as it is once the manifest has become JSON
	case yaml.NodeTagNull:
		m.Value = ""
	case yaml.NodeTagBool:
		m.Value = strings.ToLower(n.Value)
	case yaml.NodeTagInt:
		if i, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
			m.Value = strconv.FormatInt(i, 10)
		}
	case yaml.NodeTagFloat:
		// Longer numbers can differ in digits that a float64 does not keep.
		if f, err := strconv.ParseFloat(n.Value, 64); err == nil && len(n.Value) <= 15 {
			m.Value = strconv.FormatFloat(f, 'g', -1, 64)
		}
	}
	return m
}

func isNull(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull
}

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isLeaf reports whether n is compared whole: a scalar, or a {{ template }}.
func isLeaf(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode || yamlsrc.IsTemplate(n) }

// hasher gives equal sums to nodes of equal meaning. Sums never leave the package.
type hasher struct {
	seed maphash.Seed
	sums map[*yaml.Node]uint64
}

func newHasher() hasher { return hasher{maphash.MakeSeed(), map[*yaml.Node]uint64{}} }

func (h hasher) same(a, b *yaml.Node) bool {
	if a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode {
		return MeaningOf(a) == MeaningOf(b)
	}
	return h.sum(a) == h.sum(b)
}

func (h hasher) mix(a, b uint64) uint64 { return maphash.Comparable(h.seed, [2]uint64{a, b}) }

func (h hasher) sum(n *yaml.Node) uint64 {
	n = yamlsrc.Resolve(n)
	if n.Kind == yaml.ScalarNode && n.Anchor == "" {
		return maphash.Comparable(h.seed, MeaningOf(n))
	}
	sum, known := h.sums[n]
	if known {
		return sum
	}
	switch n.Kind {
	case yaml.ScalarNode:
		sum = maphash.Comparable(h.seed, MeaningOf(n))
	case yaml.MappingNode:
		for _, e := range yamlsrc.Entries(n) {
			sum += h.mix(h.keySum(e.Key), h.sum(e.Value))
		}
	default:
		for _, item := range n.Content {
			sum = h.mix(sum, h.sum(item))
		}
		sum++
	}
	h.sums[n] = sum
	return sum
}

// keySum ignores a key's type, as Kubernetes does: 80 and "80" are one key.
func (h hasher) keySum(key *yaml.Node) uint64 {
	if key = yamlsrc.Resolve(key); key.Kind == yaml.ScalarNode {
		return maphash.String(h.seed, key.Value)
	}
	return h.sum(key)
}

// show renders a value for a person, on one line unless it is a text of several.
func (v *version) show(n *yaml.Node) string {
	var out strings.Builder
	v.render(&out, n)
	return shorten.Bytes(out.String(), maxQuoted)
}

func (v *version) render(out *strings.Builder, n *yaml.Node) {
	n = yamlsrc.Resolve(n)
	separate := func(i int) bool {
		if i > 0 {
			out.WriteString(", ")
		}
		return out.Len() <= maxQuoted
	}
	switch {
	case n.Kind == yaml.ScalarNode:
		out.WriteString(v.showScalar(n))
	case yamlsrc.IsTemplate(n):
		out.WriteString("{")
		v.render(out, n.Content[0])
		out.WriteString("}")
	case n.Kind == yaml.MappingNode:
		out.WriteString("{")
		for i, e := range yamlsrc.Entries(n) {
			if !separate(i) {
				break
			}
			v.render(out, e.Key)
			if !yamlsrc.IsEmpty(e.Value) {
				out.WriteString(": ")
				v.render(out, e.Value)
			}
		}
		out.WriteString("}")
	default:
		out.WriteString("[")
		for i, item := range n.Content {
			if !separate(i) {
				break
			}
			v.render(out, item)
		}
		out.WriteString("]")
	}
}

func (v *version) showScalar(n *yaml.Node) string {
	switch how := v.secrets[n]; {
	case how == secretLiteral:
		return literalName.FindString(n.Value) + Placeholder
	case how != public:
		return Placeholder
	case yamlsrc.IsEmpty(n):
		return "null"
	case n.Value == "":
		return `""`
	default:
		return shorten.Bytes(n.Value, maxQuoted)
	}
}

// showTyped tells a string from the number or boolean that reads the same.
func (v *version) showTyped(n *yaml.Node) string {
	switch {
	case v.secrets[n] != public:
		return v.show(n)
	case n.Kind == yaml.ScalarNode && MeaningOf(n).Tag == yaml.NodeTagString:
		return strconv.Quote(shorten.Bytes(n.Value, maxQuoted))
	case n.Style&yaml.TaggedStyle != 0:
		return n.Tag + " " + v.show(n)
	default:
		return v.show(n)
	}
}

// path is the way to a value, last step first. The nil path is a document's root.
type path struct {
	parent *path
	key    string // a mapping's key
	item   string // or else a list's "3" or "name=app"
}

func (p *path) withKey(key string) *path   { return &path{parent: p, key: key} }
func (p *path) withItem(item string) *path { return &path{parent: p, item: item} }

func (p *path) lastKey() string {
	if p == nil {
		return ""
	}
	return p.key
}

// isBareKey reports whether a path can contain key without quotes.
func isBareKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' && r != '-'
	})
}

func (p *path) String() string {
	var out strings.Builder
	p.write(&out)
	return out.String()
}

func (p *path) write(out *strings.Builder) {
	if p == nil {
		return
	}
	p.parent.write(out)
	switch {
	case p.item != "":
		out.WriteString("[" + p.item + "]")
	case !isBareKey(p.key):
		out.WriteString("[" + strconv.Quote(p.key) + "]")
	case p.parent != nil:
		out.WriteString("." + p.key)
	default:
		out.WriteString(p.key)
	}
}
