package deployed

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// labelOwner adds the labels that Flux gives all that a Kustomization applies.
func labelOwner(object *yaml.Node, owner render.Root) {
	if owner.Kind != render.RootFlux {
		return
	}
	labels := field(field(object, "metadata"), "labels")
	for key, value := range map[string]string{"name": owner.Name, "namespace": cmp.Or(owner.Namespace, model.DefaultNamespace)} {
		label := field(labels, "kustomize.toolkit.fluxcd.io/"+key)
		if *label = *yaml.NewStringRNode(value).YNode(); yaml.IsValueNonString(value) {
			label.Style = yaml.DoubleQuotedStyle
		}
	}
}

// field finds a key's value, or adds it where sorted keys have it. What is not a mapping, such as a null, becomes one.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 {
		*mapping = yaml.Node{Kind: yaml.MappingNode}
	}
	at := 0
	for i := 0; i < len(mapping.Content); i += 2 {
		if name := mapping.Content[i].Value; name == key {
			return mapping.Content[i+1]
		} else if name < key {
			at = i + 2
		}
	}
	mapping.Content = slices.Insert(mapping.Content, at, yaml.NewStringRNode(key).YNode(), &yaml.Node{})
	return mapping.Content[at+1]
}
