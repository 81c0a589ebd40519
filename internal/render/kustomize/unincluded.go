package kustomize

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// Unincluded returns the kustomizations that no other one includes.
func (r *Renderer) Unincluded(files *filetree.Listing) ([]render.Root, error) {
	var folders []string
	includes := map[string][]string{}
	included := map[string]bool{}
	for _, file := range files.Paths {
		if !model.IsKustomizationFile(file) || strings.Contains("/"+file, "/.") {
			continue
		}
		folder := path.Dir(file)
		k, err := filetree.Parsed(files, r.parsed, file, parse)
		if _, broken := model.AsProblem(err); broken {
			k = &types.Kustomization{}
		} else if err != nil {
			return nil, err
		}
		for _, reference := range slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators) {
			name := path.Join(folder, reference)
			included[name], includes[folder] = true, append(includes[folder], name)
		}
		if k.Kind != types.ComponentKind {
			folders = append(folders, folder)
		}
	}
	var roots []render.Root
	reached := map[string]bool{}
	var reach func(folder string)
	reach = func(folder string) {
		if !reached[folder] {
			reached[folder] = true
			for _, name := range includes[folder] {
				reach(name)
			}
		}
	}
	for folder := range includes {
		if !included[folder] {
			reach(folder)
		}
	}
	for _, folder := range slices.Compact(folders) {
		// What is included and yet not reached hangs on a cycle, which its build will report.
		if !included[folder] || !reached[folder] {
			roots = append(roots, render.Root{Path: folder, Kind: render.RootFolder})
			reach(folder)
		}
	}
	return roots, nil
}
