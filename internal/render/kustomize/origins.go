package kustomize

import (
	"cmp"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
)

// origins has, by kind and final name, the file for each final namespace. It is empty where there are several.
type origins map[[2]string]map[string]string

// filesOf has the file of each object that the project builds to, or nothing where none can be told. Kustomize's own annotation for
// that slows a build, and patches can see it. So names are followed through the kustomizations, and it is used only where that fails.
func (p *project) filesOf(objects []*resource.Resource) []string {
	known, found := origins{}, make([]string, len(objects))
	p.eachObject(known.note)
	for i, object := range objects {
		found[i] = known.fileOf(object)
	}
	if top := p.layerIn(p.root); top != nil && slices.Contains(found, "") {
		k := *top.Kustomization
		k.BuildMetadata = []string{types.OriginAnnotations}
		if annotated, err := p.build(filetree.Memory{top.file: encode(&k)}); err == nil && len(annotated) == len(objects) {
			for i, object := range annotated {
				if origin, _ := object.GetOrigin(); origin != nil {
					found[i] = path.Join(p.root, cmp.Or(origin.Path, origin.ConfiguredIn))
				}
			}
		}
	}
	for i, file := range found {
		if _, inflated := p.turns[file]; inflated {
			found[i] = p.layerIn(path.Dir(file)).file
		} else if !p.isFile(file) {
			found[i] = ""
		}
	}
	return found
}

func (o origins) note(d document, file string, c chain) {
	if d.merges {
		return
	}
	names := c.names(d.kind, d.name)
	key, namespace := [2]string{d.kind, names[len(names)-1]}, cmp.Or(c.namespace(), d.namespace)
	if o[key] == nil {
		o[key] = map[string]string{}
	}
	if other, taken := o[key][namespace]; taken && other != file {
		file = ""
	}
	o[key][namespace] = file
}

func (o origins) fileOf(object *resource.Resource) string {
	kind, name := object.GetKind(), object.GetName()
	candidates := o[[2]string{kind, name}]
	if candidates == nil && (kind == "ConfigMap" || kind == "Secret") {
		candidates = o[[2]string{kind, unhashed(name)}]
	}
	if len(candidates) == 1 {
		for _, file := range candidates {
			return file
		}
	}
	return candidates[object.GetNamespace()]
}
