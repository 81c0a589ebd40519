// Package plain renders a folder that has no kustomization, as Flux and Argo CD do: by making one up.
package plain

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/render/kustomize"
	"github.com/intact/intact/internal/sets"
)

// Renderer lists a folder's manifests, and has kustomize build them.
type Renderer struct{ *kustomize.Renderer }

// Accepts implements [render.Renderer]. Any root that no other renderer takes is a folder of manifests.
func (Renderer) Accepts(*filetree.Listing, render.Root) bool { return true }

// Gather implements [render.Renderer].
func (r Renderer) Gather(files *filetree.Listing, root render.Root, _ render.Fetch) (*render.Inputs, error) {
	in := render.NewInputs(files, root)
	in.Scanned = root.Path
	fail := func(format string) (*render.Inputs, error) {
		in.Fault = &model.Problem{File: in.Where(), Message: fmt.Sprintf(format, root.Path)}
		return in, nil
	}
	switch {
	case !fs.ValidPath(root.Path):
		return fail("the path %s is outside the repository")
	case files.IsFile(path.Join(root.Path, "Chart.yaml")):
		return fail("%s is a Helm chart, and charts are not rendered")
	case len(files.Below(root.Path)) == 0:
		in.Open = true
		return fail("there is no folder %s")
	}
	return in, r.GatherFor(files, in, resources(files, root))
}

// resources lists the manifests of a root, with a subfolder that has a kustomization as one.
func resources(files *filetree.Listing, root render.Root) (list []string) {
	argo := root.Kind == render.RootArgo
	for _, file := range files.Below(root.Path) {
		name := strings.TrimPrefix(file, root.Path+"/")
		if strings.Contains("/"+name, "/.") || argo && !root.Declared.Recurse && strings.Contains(name, "/") {
			continue
		}
		entry := ""
		if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" || argo && extension == ".json" {
			entry = name
		}
		for above := path.Dir(name); above != "."; above = path.Dir(above) {
			if files.KustomizationsIn(path.Join(root.Path, above)) != nil {
				entry = above
			}
		}
		if entry != "" {
			list = append(list, "./"+entry)
		}
	}
	return sets.Distinct(list)
}
