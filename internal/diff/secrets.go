package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/secret"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// secrecy says how much of a scalar is hidden.
type secrecy int

const (
	public        secrecy = iota
	secretByName          // it is in no Secret, and its name calls it a credential
	secretInside          // a manifest in a string, such as a kustomize patch, contains a Secret
	secretLiteral         // all after NAME=
	secretValue           // all of it
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// secretCopies are the annotations in which tools repeat a Secret's values.
var secretCopies = []string{
	lastApplied, "kapp.k14s.io/original", "objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied", "openshift.io/token-secret.value",
}

var literalName = regexp.MustCompile(`^[\w.-]+=`)

// ContainsSecret reports whether text, such as a string in another object, may be a manifest
// with a Secret's values or a JSON patch to them.
func ContainsSecret(text string) bool { return containsSecretManifest(text) || patchesData(text) }

func containsSecretManifest(text string) bool {
	return mentionsSecret(text) && dataKey.MatchString(text)
}

// findSecrets notes the secret values under root, and returns the names of its Secrets.
func (v *version) findSecrets(root *yaml.Node) (names []string) {
	harmless := map[*yaml.Node]bool{}
	walk(root, func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && (containsSecretManifest(n.Value) || !harmless[n] && patchesData(n.Value)) {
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
			case "SecretGenerator":
				v.hideLiterals(entries)
			case "SecretList":
				for _, item := range itemsOf(entries, "items") {
					v.hideData(yamlsrc.Entries(item))
					names = append(names, textAt(item, "metadata", "name"))
				}
			}
		}
		v.hidePatch(n, entries, harmless)
		v.hideCredentials(entries)
		for _, generator := range itemsOf(entries, "secretGenerator") {
			v.hideLiterals(yamlsrc.Entries(generator))
		}
	})
	return names
}

func (v *version) hideLiterals(generator []yamlsrc.Entry) {
	for _, literals := range valuesOf(generator, "literals") {
		v.hide(literals, secretLiteral)
		v.hideCommentedData(literals)
	}
}

// hideCredentials hides the values that their key, or the name beside them, calls a credential.
func (v *version) hideCredentials(entries []yamlsrc.Entry) {
	for _, e := range entries {
		name, value := yamlsrc.Resolve(e.Key).Value, yamlsrc.Resolve(e.Value)
		if name == "value" {
			for _, beside := range valuesOf(entries, "name") {
				name = beside.Value
			}
		}
		// An application's own tag, as in "!env_var NAME", makes a reference of it.
		if value.Kind == yaml.ScalarNode && strings.HasPrefix(value.ShortTag(), "!!") && secret.Credential(name, value.Value) {
			v.hide(value, secretByName)
		}
	}
}

var (
	dataPath = regexp.MustCompile(`^/(?:data|stringData)(?:/|$)`)
	// A target's kind is a regular expression, which may match Secret unless it is one word.
	plainKind = regexp.MustCompile(`^\w+$`)
)

// hidePatch hides what a kustomization's patch, or a step of a JSON patch, may write to a
// Secret. A step in a file of its own does not say what it patches, so it counts. Those
// of a patch that targets another kind are noted in harmless.
func (v *version) hidePatch(n *yaml.Node, entries []yamlsrc.Entry, harmless map[*yaml.Node]bool) {
	for _, patch := range valuesOf(entries, "patch") {
		switch kind := textAt(n, "target", "kind"); {
		case kind == "Secret":
			v.hide(patch, secretInside)
		case plainKind.MatchString(kind):
			walk(patch, func(step *yaml.Node) { harmless[step] = true })
		}
	}
	pointer := textAt(n, "path")
	if !dataPath.MatchString(pointer) || strings.HasPrefix(pointer, "/data") && (harmless[n] || len(valuesOf(entries, "op")) == 0) {
		return
	}
	for _, value := range valuesOf(entries, "value") {
		// An image that a policy steers is no secret, and its release must show.
		if comment, _ := v.yaml.TrailingComment(value); value.Kind != yaml.ScalarNode || !strings.Contains(comment.Text, "$imagepolicy") {
			v.hideValues(value)
		}
	}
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
		v.hideCommentedData(data)
	}
	for _, metadata := range valuesOf(object, "metadata") {
		for _, annotations := range valuesOf(yamlsrc.Entries(metadata), "annotations") {
			for _, copied := range valuesOf(yamlsrc.Entries(annotations), secretCopies...) {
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

func (v *version) hide(n *yaml.Node, how secrecy) {
	n = yamlsrc.Resolve(n)
	if n.Kind == yaml.ScalarNode && !yamlsrc.IsEmpty(n) {
		v.secrets[n] = max(v.secrets[n], how)
		if beside, ok := v.yaml.TrailingComment(n); ok && how != secretInside {
			v.hideComment(beside)
		}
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
		for _, d := range slices.Concat(f.older.documents, f.newer.documents) {
			names[d] = d.in.findSecrets(d.root)
		}
	}
	suspect := map[*version]bool{} // it has a Secret that is not known to be anywhere on the other side
	for _, f := range c.files {
		for _, v := range []*version{f.older, f.newer} {
			suspect[v] = v.fault != nil && mentionsSecret(string(v.src)) ||
				slices.ContainsFunc(v.documents, func(d *document) bool { return d.unmatched() && len(names[d]) > 0 })
		}
		for v, other := range map[*version]*version{f.older: f.newer, f.newer: f.older} {
			for _, d := range v.documents {
				if d.unmatched() && suspect[other] || !d.unmatched() && !slices.Equal(names[d], names[d.partner]) {
					v.hideAllData(d.root)
				}
			}
		}
		f.newer.hideMisplacedSecrets(f.older)
		f.older.hideMisplacedSecrets(f.newer)
		byText := suspect[f.older] || suspect[f.newer] || len(f.older.secrets)+len(f.newer.secrets) > 0
		f.older.mask(byText)
		f.newer.mask(byText)
	}
}

// hideMisplacedSecrets hides the other side's secrets where a slip, such as a misspelt "data" or a
// wrong indent, has left them outside any Secret or joined them to another value.
func (v *version) hideMisplacedSecrets(other *version) {
	if len(other.secrets) == 0 {
		return
	}
	type field struct{ key, value string }
	hidden, open, hiddenLines := map[field]secrecy{}, map[field]bool{}, map[string]bool{}
	other.eachScalar(func(key string, n *yaml.Node) {
		if how := other.secrets[n]; how != public {
			hidden[field{key, n.Value}] = how
		} else {
			open[field{key, n.Value}] = true
		}
	})
	for i, shown := range splitLines(other.maskSecrets()) {
		if shown != other.lines[i] {
			hiddenLines[trim(other.lines[i])] = true
		}
	}
	wasHidden := mapped(v.lines, func(line string) bool { return hiddenLines[trim(line)] })
	v.eachScalar(func(key string, n *yaml.Node) {
		if v.secrets[n] != public || open[field{key, n.Value}] {
			return
		}
		if how := hidden[field{key, n.Value}]; how != public {
			v.hide(n, how)
		} else if slices.Contains(wasHidden[v.lineOf(n)-1:v.lineAt(v.yaml.Span(n).End)], true) {
			v.hide(n, secretValue)
		}
	})
}

func (v *version) eachScalar(visit func(key string, n *yaml.Node)) {
	for _, d := range v.documents {
		walkValues("", d.root, func(key string, n *yaml.Node) {
			if n.Kind == yaml.ScalarNode {
				visit(key, n)
			}
		})
	}
}
