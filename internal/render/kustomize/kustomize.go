// Package kustomize renders a folder with kustomize's own code, from just the files that it gathered for it.
package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// Renderer builds folders that have a kustomization. It is safe for concurrent use.
type Renderer struct {
	parsed *lru.Cache[*types.Kustomization]
}

// New returns a renderer with an empty cache.
func New() *Renderer { return &Renderer{parsed: lru.New[*types.Kustomization](32 << 20)} }

// Accepts implements [render.Renderer].
func (*Renderer) Accepts(files *filetree.Listing, root render.Root) bool {
	return files.KustomizationsIn(root.Path) != nil
}

// Gather implements [render.Renderer].
func (r *Renderer) Gather(files *filetree.Listing, root render.Root, _ render.Fetch) (*render.Inputs, error) {
	g := r.newGatherer(files, render.NewInputs(files, root))
	g.Own = files.KustomizationsIn(root.Path)[0]
	if k := g.load(cmp.Or(root.File, root.Path), root.Path, ""); k != nil && root.Declared == nil {
		g.follow(g.Own, root.Path, k, "")
	} else if k != nil {
		g.followGenerated(g.Own, g.Own, k)
	}
	return g.Inputs, g.err
}

// GatherFor gathers a root that has no kustomization, given the resources that one would list.
func (r *Renderer) GatherFor(files *filetree.Listing, in *render.Inputs, resources []string) error {
	g := r.newGatherer(files, in)
	g.followGenerated(in.Where(), path.Join(in.Root.Path, model.KustomizationNames[0]), &types.Kustomization{Resources: resources})
	return g.err
}

// followGenerated follows the root's kustomization as its controller rewrites it, and hands the build that as a file.
func (g *gatherer) followGenerated(from, file string, written *types.Kustomization) {
	k := *apply(g.Root.Declared, written)
	g.follow(from, g.Root.Path, &k, "")
	// An empty list of resources is lost in encoding, and kustomize refuses a kustomization with no field.
	k.MetaData = &types.ObjectMeta{Name: "rendered"}
	g.Generated[file], _ = json.Marshal(k) // it has nothing that JSON cannot express
}

// apply writes the declaration into a copy of its root's kustomization, as Flux and Argo CD do. d may be nil.
func apply(d *render.Declaration, written *types.Kustomization) *types.Kustomization {
	if d == nil {
		return written
	}
	k := *written
	k.Namespace, k.NamePrefix, k.NameSuffix = cmp.Or(d.Namespace, k.Namespace), cmp.Or(d.NamePrefix, k.NamePrefix), cmp.Or(d.NameSuffix, k.NameSuffix)
	k.Patches, k.Components = slices.Concat(k.Patches, d.Patches), slices.Concat(k.Components, d.Components)
	k.Images = slices.Clone(k.Images)
	for _, image := range d.Images {
		if i := slices.IndexFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name }); i >= 0 {
			k.Images[i] = image
		} else {
			k.Images = append(k.Images, image)
		}
	}
	if len(d.Labels.Pairs) > 0 {
		k.Labels = append(slices.Clip(k.Labels), d.Labels)
	}
	k.CommonAnnotations = map[string]string{}
	maps.Copy(k.CommonAnnotations, written.CommonAnnotations)
	maps.Copy(k.CommonAnnotations, d.Annotations)
	return &k
}

func parse(file string, src []byte) (*types.Kustomization, error) {
	if _, problem := yamlnav.Parse(file, src); problem != nil {
		return nil, problem
	}
	k := &types.Kustomization{}
	if err := k.Unmarshal(src); err != nil {
		return nil, &model.Problem{File: file, Message: causeOf(err.Error())}
	}
	k.FixKustomization()
	if err := k.CheckEmpty(); err != nil && k.Resources == nil {
		return nil, &model.Problem{File: file, Message: "the kustomization is empty"}
	}
	return k, nil
}
