// Package kustomize renders a folder with kustomize's own code, from just the files that it gathered for it.
package kustomize

import (
	"cmp"
	"encoding/json"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// Renderer builds folders that have a kustomization. It is safe for concurrent use.
type Renderer struct {
	parsed, parsedAsFlux *lru.Cache[*types.Kustomization]
}

// New returns a renderer with an empty cache.
func New() *Renderer {
	return &Renderer{parsed: lru.New[*types.Kustomization](32 << 20), parsedAsFlux: lru.New[*types.Kustomization](16 << 20)}
}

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
	k := g.declared(written)
	g.follow(from, g.Root.Path, k, "")
	g.Generated[file] = encode(k)
}

func encode(k *types.Kustomization) []byte {
	// An empty list of resources is lost in encoding, and kustomize refuses a kustomization with no field.
	named := *k
	named.MetaData = cmp.Or(k.MetaData, &types.ObjectMeta{Name: "rendered"})
	src, _ := json.Marshal(named) // it has nothing that JSON cannot express
	return src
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
