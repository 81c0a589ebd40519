package kustomize

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/filetree"
)

// origins tells which file each object comes from. Kustomize's own annotation for that slows a build, and patches and
// replacements can see it. So names are followed through the kustomizations, and it is used only where that fails.
type origins struct {
	files filetree.Memory
	// known has, by kind and final name, the file for each final namespace. It is empty where there are several.
	known map[[2]string]map[string]string
}

// renaming is what the kustomizations above an object do to its name.
type renaming struct{ prefix, suffix, namespace string }

// filesOf has a file for each object that folder builds to. It is empty where none can be told.
func filesOf(files filetree.Memory, folder string, objects []*resource.Resource) []string {
	o := origins{files: files, known: map[[2]string]map[string]string{}}
	o.follow(folder, renaming{})
	found := make([]string, len(objects))
	for i, object := range objects {
		found[i] = o.fileOf(object)
	}
	if !slices.Contains(found, "") {
		return found
	}
	file, k := kustomizationIn(files, folder)
	k.BuildMetadata, files = []string{types.OriginAnnotations}, maps.Clone(files)
	files[file] = encode(k)
	annotated, err := build(files, folder)
	if err != nil || len(annotated) != len(objects) {
		return found
	}
	for i, object := range annotated {
		if origin, _ := object.GetOrigin(); origin != nil {
			if file := path.Join(folder, cmp.Or(origin.Path, origin.ConfiguredIn)); files[file] != nil {
				found[i] = file
			}
		}
	}
	return found
}

func (o origins) follow(folder string, above renaming) {
	file, k := kustomizationIn(o.files, folder)
	above = renaming{above.prefix + k.NamePrefix, k.NameSuffix + above.suffix, cmp.Or(above.namespace, k.Namespace)}
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		name := path.Join(folder, reference)
		src, isFile := o.files[name]
		if !isFile {
			o.follow(name, above)
		}
		for decoder := yaml.NewDecoder(bytes.NewReader(src)); isFile; {
			var document yaml.Node
			if decoder.Decode(&document) != nil {
				break
			}
			if object := yaml.NewRNode(&document); object.YNode().Kind == yaml.MappingNode {
				o.note(object.GetKind(), object.GetName(), object.GetNamespace(), name, above)
			}
		}
	}
	generated := func(kind string, generator types.GeneratorArgs) {
		if generator.Behavior != "merge" && generator.Behavior != "replace" {
			o.note(kind, generator.Name, generator.Namespace, file, above)
		}
	}
	for _, generator := range k.ConfigMapGenerator {
		generated("ConfigMap", generator.GeneratorArgs)
	}
	for _, generator := range k.SecretGenerator {
		generated("Secret", generator.GeneratorArgs)
	}
}

func (o origins) note(kind, name, namespace, file string, above renaming) {
	switch kind {
	case "Namespace":
		name = cmp.Or(above.namespace, name)
	case "CustomResourceDefinition", "APIService":
	default:
		name = above.prefix + name + above.suffix
	}
	key, namespace := [2]string{kind, name}, cmp.Or(above.namespace, namespace)
	if o.known[key] == nil {
		o.known[key] = map[string]string{}
	}
	if other, taken := o.known[key][namespace]; taken && other != file {
		file = ""
	}
	o.known[key][namespace] = file
}

var hashSuffix = regexp.MustCompile(`-[a-z0-9]{10}$`)

func (o origins) fileOf(object *resource.Resource) string {
	kind, name := object.GetKind(), object.GetName()
	candidates := o.known[[2]string{kind, name}]
	if candidates == nil && (kind == "ConfigMap" || kind == "Secret") {
		candidates = o.known[[2]string{kind, strings.TrimSuffix(name, hashSuffix.FindString(name))}]
	}
	if len(candidates) == 1 {
		for _, file := range candidates {
			return file
		}
	}
	return candidates[object.GetNamespace()]
}
