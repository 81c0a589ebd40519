// Package kustomize renders a folder with kustomize's own code, from just the files that it gathered for it.
package kustomize

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// Renderer builds folders, with or without a kustomization. It is safe for concurrent use.
type Renderer struct {
	// Charts renders the entries of helmCharts.
	Charts render.Renderer

	parsed, parsedAsFlux *lru.Cache[*types.Kustomization]
}

// New returns a renderer with an empty cache.
func New() *Renderer {
	return &Renderer{parsed: lru.New[*types.Kustomization](32 << 20), parsedAsFlux: lru.New[*types.Kustomization](16 << 20)}
}

// Accepts implements [render.Renderer]. Any root that no other renderer takes is a folder of manifests.
func (*Renderer) Accepts(*filetree.Listing, render.Root) bool { return true }

// Gather implements [render.Renderer]. In the inputs, Path is the root's folder in the job.
func (r *Renderer) Gather(files *filetree.Listing, root render.Root, fetch render.Fetch) (*render.Inputs, error) {
	g := &gatherer{
		Inputs: render.NewInputs(files, root), renderer: r, fetch: fetch, top: ".", ignore: newIgnoreRules(root),
		addresses: map[string]string{}, open: map[string]bool{}, done: map[[2]string]bool{},
	}
	if !fs.ValidPath(root.Path) {
		g.failAt(g.Where(), "", "the path "+root.Path+" is outside the repository")
		return g.Inputs, nil
	}
	if root.Remote != nil {
		top, _, ok := g.Mount(fetch, *root.Remote, model.Location{File: root.File, Line: root.Line})
		if !ok {
			g.Incomplete = &model.Problem{File: root.File, Line: root.Line, Message: root.Remote.String() + " was not fetched"}
			return g.Inputs, nil
		}
		g.top, g.mounts, g.Path = top, []string{top}, path.Join(top, root.Path)
	}
	own := g.kustomizationsIn(g.Path)
	if len(own) == 0 {
		g.followFolder()
		return g.Inputs, g.err
	}
	if g.top == "." {
		g.Own = own[0]
	}
	if k := g.load(cmp.Or(root.File, root.Path), g.Path, ""); k != nil && root.Declared == nil {
		g.follow(own[0], g.Path, k, "")
	} else if k != nil {
		g.followGenerated(own[0], own[0], k)
	}
	return g.Inputs, g.err
}

// followGenerated follows the root's kustomization as its controller rewrites it, and hands the build that as a file.
func (g *gatherer) followGenerated(from, file string, written *types.Kustomization) {
	k := g.localized(from, g.Path, g.declared(written))
	g.follow(from, g.Path, k, "")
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
