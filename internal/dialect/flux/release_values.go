package flux

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/yamlnav"
	"github.com/intact/intact/internal/yamlsrc"
)

// The limits of one release. Its size counts the object and all its values, with aliases written out.
const (
	maxReleaseSize = 8 << 20
	maxValuesFrom  = 100
	// nodeSize is what a value counts for beside its text.
	nodeSize = 16
)

// valuesLayer is what one entry of valuesFrom gives: a mapping as JSON, or an assignment for Helm's --set or --set-string.
type valuesLayer struct {
	name             string
	mapping          []byte
	assignment       string
	asString, hidden bool
}

func (r *releaseReader) spend(size int) error {
	if r.spent += size; r.spent > maxReleaseSize {
		return r.problem("with its values the release is past the limit of %d MiB", maxReleaseSize>>20)
	}
	return nil
}

// spendOn counts a node, and what its aliases stand for.
func (r *releaseReader) spendOn(node *kyaml.Node) error {
	node = yamlsrc.Resolve(node)
	err := r.spend(nodeSize + len(node.Value))
	for i := 0; i < len(node.Content) && err == nil; i++ {
		err = r.spendOn(node.Content[i])
	}
	return err
}

// asJSON reads the root of a document as Kubernetes and Helm do.
func (r *releaseReader) asJSON(root *yamlnav.Cursor) ([]byte, error) {
	if err := r.spendOn(root.Node); err != nil {
		return nil, err
	}
	text, err := kyaml.Marshal(root.Node)
	if err == nil {
		text, err = yaml.YAMLToJSON(text)
	}
	if err != nil {
		return nil, r.problem("the release or its values have something that JSON cannot express")
	}
	return text, nil
}

// readValues merges the release's values. It returns them without those of Secrets, or nil if that leaves the inline ones.
func (r *releaseReader) readValues(inline []byte) (public map[string]any, _ error) {
	var layers, publicLayers []valuesLayer
	count := 0
	for ref := range r.object.At("spec", "valuesFrom").Children() {
		if count++; count > maxValuesFrom {
			return nil, r.problem("valuesFrom is past the limit of %d entries", maxValuesFrom)
		}
		layer, err := r.readLayer(ref)
		if err != nil {
			return nil, err
		}
		if layers = append(layers, layer); !layer.hidden {
			publicLayers = append(publicLayers, layer)
		}
	}
	all, err := r.merge(layers, inline)
	if err != nil {
		return nil, err
	}
	if len(all) > 0 {
		text, err := yaml.Marshal(all)
		if err != nil {
			return nil, r.problem("the values have something that YAML cannot express")
		}
		r.Release.Values = []render.Values{{Text: string(text)}}
	}
	if publicLayers == nil {
		return nil, nil
	}
	own, _ := r.merge(nil, inline) // they were merged above
	if public, err = r.merge(publicLayers, inline); err != nil || reflect.DeepEqual(public, own) {
		return nil, err
	}
	return public, nil
}

// merge follows helm-controller step by step. An assignment writes into whichever mappings
// the result then shares with the inline values, and so beats an inline value only there.
func (r *releaseReader) merge(layers []valuesLayer, inlineJSON []byte) (map[string]any, error) {
	var inline, result map[string]any
	if inlineJSON != nil && json.Unmarshal(inlineJSON, &inline) != nil {
		return nil, r.problem("the values of %s are not a mapping", r.object.Text("metadata", "name"))
	}
	for _, layer := range layers {
		switch {
		case layer.mapping != nil:
			var values map[string]any
			if json.Unmarshal(layer.mapping, &values) != nil {
				return nil, r.problem("the values in %s are not a mapping", layer.name)
			}
			result = loader.MergeMaps(result, values)
		case layer.assignment != "":
			assign := strvals.ParseInto
			if layer.asString {
				assign = strvals.ParseIntoString
			}
			if result = loader.MergeMaps(result, inline); assign(layer.assignment, result) != nil {
				return nil, r.problem("the value in %s cannot be set at its targetPath", layer.name)
			}
		}
	}
	return loader.MergeMaps(result, inline), nil
}

var (
	listIndex      = regexp.MustCompile(`\[\+?(\d+)\]`)
	literalEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)
)

func (r *releaseReader) readLayer(ref *yamlnav.Cursor) (valuesLayer, error) {
	kind, key, target, optional := ref.Text("kind"), cmp.Or(ref.Text("valuesKey"), "values.yaml"), ref.Text("targetPath"), isTrue(ref.At("optional"))
	layer := valuesLayer{name: "the " + kind + " " + path.Join(r.namespace(), ref.Text("name")), hidden: kind == "Secret"}
	if kind != "ConfigMap" && kind != "Secret" {
		return layer, r.problem("valuesFrom names a %s, and takes only a ConfigMap or a Secret", kind)
	}
	object, found := r.find("", kind, r.namespace(), ref.Text("name"))
	text, state := "", "is not in git"
	if found {
		var has bool
		if text, state, has = entryOf(object, key); !has && optional {
			return layer, nil
		} else if !has {
			return layer, r.problem("%s has no key %s", layer.name, key)
		}
	}
	if state != "" {
		r.Release.Unknown = append(r.Release.Unknown, fmt.Sprintf("Values come from %s, which %s.", layer.name, state))
		if target == "" || optional && !found {
			return layer, nil
		}
		// Whatever the value is, it is not the chart's default.
		text, layer.hidden = render.StandInUnknown, true
	}
	if err := r.spend(len(text)); err != nil {
		return layer, err
	}
	if target == "" {
		documents, err := yamlnav.Documents(key, []byte(text))
		if err != nil {
			return layer, r.problem("the key %s of %s is not valid YAML", key, layer.name)
		}
		if len(documents) > 0 && !documents[0].IsEmpty() {
			if kind == "Secret" {
				r.withhold(layer, documents[0].Node)
			}
			layer.mapping, err = r.asJSON(documents[0].Cursor)
		}
		return layer, err
	}
	if kind == "Secret" && state == "" {
		value := &kyaml.Node{Kind: kyaml.ScalarNode, Value: text}
		r.withhold(layer, value)
		text = value.Value
	}
	quotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	if isTrue(ref.At("literal")) {
		text, layer.asString = literalEscaper.Replace(text), true
	} else if quotedBy(`'`) || quotedBy(`"`) {
		text, layer.asString = strings.Trim(text, `'"`), true
	}
	layer.assignment = target + "=" + text
	// An index makes a list of that length.
	items := 0
	for _, index := range listIndex.FindAllStringSubmatch(layer.assignment, -1) {
		length, _ := strconv.Atoi(index[1]) // too large a number is the largest int
		items += min(length, strvals.MaxIndex)
	}
	return layer, r.spend(items * nodeSize)
}

// entryOf returns the text under a key of a ConfigMap or a Secret, or else a clause that says why git does not know it.
func entryOf(object yamlnav.Document, key string) (text, unknown string, has bool) {
	entry := object.At("data", key)
	encoded := object.Text("kind") == "Secret"
	if plain := object.At("stringData", key); encoded && plain != nil {
		entry, encoded = plain, false
	}
	if text = entry.Text(); yamlsrc.SopsLine(object.Node) > 0 || strings.HasPrefix(text, "ENC[") {
		return "", "is encrypted", true
	}
	if encoded {
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return "", "has a variable or is not base64", true
		}
		text = string(decoded)
	}
	// A generator may have read a file that sops encrypted.
	if strings.Contains(text, "ENC[AES256_GCM,") {
		return "", "is encrypted", true
	}
	return text, "", entry != nil
}

// withhold puts stand-ins in place of a Secret's values, since a template can spell them in ways that no masking finds.
// Switches and other short values stay, as they decide what is rendered.
func (r *releaseReader) withhold(layer valuesLayer, node *kyaml.Node) {
	const shortest = 6
	for i, child := range node.Content {
		if node.Kind != kyaml.MappingNode || i%2 == 1 {
			r.withhold(layer, child)
		}
	}
	if node.Kind != kyaml.ScalarNode || len(node.Value) < shortest {
		return
	}
	if node.Value, node.Style = render.StandInUnknown, 0; node.Tag == kyaml.NodeTagInt {
		node.Value = render.StandInDigits[:shortest]
	} else {
		node.Tag = kyaml.NodeTagString
	}
	r.Release.SkipSchema = true
	r.Release.Unknown = sets.Distinct(append(r.Release.Unknown, fmt.Sprintf("Values come from %s, and the chart gets stand-ins for them.", layer.name)))
}
