package diff

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// Placeholder stands for a secret value. It is a valid scalar in every style and context.
const Placeholder = "(hidden)"

// Mask returns src with each secret value replaced by Placeholder, line for line, and
// reports whether there was any. All other bytes stay, and so does the structure.
// Text that is not valid YAML and mentions a Secret is masked generously.
func Mask(src []byte) (masked []byte, changed bool) {
	v := newVersion(nil, src)
	for _, d := range v.documents {
		v.findSecrets(d.root)
	}
	v.mask(v.fault != nil && mentionsSecret(string(src)))
	if !v.masked {
		return src, false
	}
	return []byte(strings.Join(v.shown, "")), true
}

// secret says how much of a scalar is hidden.
type secret int

const (
	public        secret = iota
	secretInside         // a manifest in a string, such as a kustomize patch, holds a Secret
	secretLiteral        // all after NAME=
	secretValue          // all of it
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var literalName = regexp.MustCompile(`^[\w.-]+=`)

// findSecrets notes the secret values under root, and returns the names of its Secrets.
func (v *version) findSecrets(root *yaml.Node) (names []string) {
	walk(root, func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && mentionsSecret(n.Value) && dataKey.MatchString(n.Value) {
			v.hide(n, secretInside)
		}
		if n.Kind != yaml.MappingNode {
			return
		}
		entries := yamlsrc.Entries(n)
		for _, kind := range valuesOf(entries, "kind") {
			switch kind.Value {
			case "Secret":
				v.hideData(entries)
				if len(valuesOf(entries, "metadata", "data", "stringData")) > 0 {
					names = append(names, textAt(n, "metadata", "name"))
				}
			case "SecretList":
				for _, item := range itemsOf(entries, "items") {
					v.hideData(yamlsrc.Entries(item))
					names = append(names, textAt(item, "metadata", "name"))
				}
			}
		}
		for _, generator := range itemsOf(entries, "secretGenerator") {
			for _, literals := range valuesOf(yamlsrc.Entries(generator), "literals") {
				v.hide(literals, secretLiteral)
			}
		}
	})
	return names
}

// valuesOf returns the values of all the given keys, duplicates included.
func valuesOf(entries []yamlsrc.Entry, keys ...string) []*yaml.Node {
	var values []*yaml.Node
	for _, e := range entries {
		if slices.Contains(keys, yamlsrc.Resolve(e.Key).Value) {
			values = append(values, yamlsrc.Resolve(e.Value))
		}
	}
	return values
}

func itemsOf(entries []yamlsrc.Entry, key string) []*yaml.Node {
	var items []*yaml.Node
	for _, list := range valuesOf(entries, key) {
		items = append(items, list.Content...)
	}
	return items
}

// hideData hides the values of the object that has these entries.
func (v *version) hideData(object []yamlsrc.Entry) {
	for _, data := range valuesOf(object, "data", "stringData") {
		v.hideValues(data)
	}
	for _, metadata := range valuesOf(object, "metadata") {
		for _, annotations := range valuesOf(yamlsrc.Entries(metadata), "annotations") {
			for _, copied := range valuesOf(yamlsrc.Entries(annotations), lastApplied) {
				v.hide(copied, secretValue)
			}
		}
	}
}

// hideValues hides all of data but its keys, merged values that it overrides included.
func (v *version) hideValues(data *yaml.Node) {
	if !isBranch(data) {
		v.hide(data, secretValue)
		return
	}
	for entry := range slices.Chunk(data.Content, 2) {
		key, value := entry[0], entry[1]
		switch {
		case yamlsrc.IsMergeKey(key) && len(yamlsrc.MergeSources(value)) > 0:
			for _, source := range yamlsrc.MergeSources(value) {
				v.hideValues(source)
			}
		case key.Kind != yaml.ScalarNode || strings.ContainsAny(key.Value, ":= "):
			// No valid key looks so: a missing space has put the value into it.
			v.hide(key, secretValue)
			v.hide(value, secretValue)
		default:
			v.hide(value, secretValue)
		}
	}
}

func (v *version) hide(n *yaml.Node, how secret) {
	n = yamlsrc.Resolve(n)
	if n.Kind == yaml.ScalarNode && !yamlsrc.IsEmpty(n) {
		v.secrets[n] = max(v.secrets[n], how)
	}
	for _, child := range n.Content {
		v.hide(child, how)
	}
}

// hideAllData treats every object under root as a Secret.
func (v *version) hideAllData(root *yaml.Node) {
	walk(root, func(n *yaml.Node) {
		if n.Kind == yaml.MappingNode {
			v.hideData(yamlsrc.Entries(n))
		}
	})
}

// hideSecrets masks every version. What is secret on one side is secret on the other.
func (c *comparison) hideSecrets() {
	names := map[*document][]string{}
	for _, f := range c.files {
		for _, d := range slices.Concat(f.old.documents, f.new.documents) {
			names[d] = d.in.findSecrets(d.root)
		}
	}
	suspect := map[*version]bool{} // it has a Secret that is not known to be anywhere on the other side
	for _, f := range c.files {
		for _, v := range []*version{f.old, f.new} {
			suspect[v] = v.fault != nil && mentionsSecret(string(v.src)) ||
				slices.ContainsFunc(v.documents, func(d *document) bool { return d.unmatched() && len(names[d]) > 0 })
		}
		for v, other := range map[*version]*version{f.old: f.new, f.new: f.old} {
			for _, d := range v.documents {
				if d.unmatched() && suspect[other] || !d.unmatched() && !slices.Equal(names[d], names[d.partner]) {
					v.hideAllData(d.root)
				}
			}
		}
		oldValues, newValues := f.old.secretValues(), f.new.secretValues()
		f.new.hideStrays(oldValues, newValues)
		f.old.hideStrays(newValues, oldValues)
		byText := suspect[f.old] || suspect[f.new] || len(oldValues)+len(newValues) > 0
		f.old.mask(byText)
		f.new.mask(byText)
	}
}

type keyedValue struct{ key, value string }

func (v *version) eachScalar(visit func(keyedValue, *yaml.Node)) {
	for _, d := range v.documents {
		walkValues("", d.root, func(key string, n *yaml.Node) {
			if n.Kind == yaml.ScalarNode {
				visit(keyedValue{key, n.Value}, n)
			}
		})
	}
}

func (v *version) secretValues() map[keyedValue]secret {
	values := map[keyedValue]secret{}
	if len(v.secrets) > 0 {
		v.eachScalar(func(kv keyedValue, n *yaml.Node) {
			if how := v.secrets[n]; how != public {
				values[kv] = how
			}
		})
	}
	return values
}

// hideStrays hides the other side's secrets where a slip, such as a misspelt "data" or a
// wrong indent, has left them outside any Secret.
func (v *version) hideStrays(theirs, ours map[keyedValue]secret) {
	if len(theirs) == 0 {
		return
	}
	v.eachScalar(func(kv keyedValue, n *yaml.Node) {
		if theirs[kv] != public && ours[kv] == public {
			v.hide(n, theirs[kv])
		}
	})
}

// maskUnchangedAlike hides on both sides a line that is the same on both and hidden on one.
func (f *filePair) maskUnchangedAlike() {
	if !f.old.masked && !f.new.masked {
		return
	}
	for _, p := range f.rows {
		if f.rowChanged(p) {
			continue
		}
		if line := f.old.lines[p.old]; f.old.shown[p.old] == line {
			f.old.shown[p.old] = f.new.shown[p.new]
		} else {
			f.new.shown[p.new] = f.old.shown[p.old]
		}
	}
}

// mask sets the shown lines. byText matters only if the version does not parse.
func (v *version) mask(byText bool) {
	switch {
	case v.fault != nil && byText:
		v.shown = maskText(v.lines)
	case len(v.secrets) > 0:
		v.shown = splitLines(v.maskSecrets())
	default:
		v.shown = slices.Clone(v.lines)
	}
	v.masked = !slices.Equal(v.shown, v.lines)
}

func (v *version) maskSecrets() []byte {
	var out bytes.Buffer
	done := 0
	for _, n := range slices.SortedFunc(maps.Keys(v.secrets), func(a, b *yaml.Node) int {
		return cmp.Compare(v.yaml.Span(a).Start, v.yaml.Span(b).Start)
	}) {
		text := v.yaml.Span(n)
		block, isBlock := v.yaml.Block(n)
		switch {
		case isBlock:
			text = block.Body
		case !yamlsrc.IsPlain(n):
			text = yamlsrc.Span{Start: text.Start + 1, End: text.End - 1}
		}
		out.Write(v.src[done:text.Start])
		done = text.End
		raw := string(v.src[text.Start:text.End])
		switch how := v.secrets[n]; {
		case isBlock && how == secretInside:
			out.WriteString(strings.Join(maskLines(splitLines([]byte(raw))), ""))
		case isBlock:
			out.WriteString(maskEachLine(raw, block.Indent))
		default:
			if how == secretLiteral {
				out.WriteString(literalName.FindString(raw))
			}
			first, rest := raw, ""
			if i := strings.IndexAny(raw, "\r\n"); i >= 0 {
				first, rest = raw[:i], raw[i:]
			}
			if first != "" || rest == "" {
				out.WriteString(Placeholder)
			}
			out.WriteString(maskEachLine(rest, len(rest)))
		}
	}
	out.Write(v.src[done:])
	return out.Bytes()
}

var lineText = regexp.MustCompile(`[^\r\n]+`)

// maskEachLine keeps blank lines, and at most maxIndent of each other line's indentation.
func maskEachLine(text string, maxIndent int) string {
	return lineText.ReplaceAllStringFunc(text, func(line string) string {
		if trim(line) == "" {
			return line
		}
		return line[:min(maxIndent, len(line)-len(strings.TrimLeft(line, " \t")))] + Placeholder
	})
}
