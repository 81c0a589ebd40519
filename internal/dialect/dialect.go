// Package dialect asks each controller's package which roots a repository declares.
package dialect

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/intact/intact/internal/dialect/argo"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// Discoverer finds the roots that one controller's objects declare.
type Discoverer interface {
	// Declares reports whether an object of a kind configures the build of a root.
	Declares(group, kind string) bool
	// Reads reports whether Discover needs the objects of a kind.
	Reads(group, kind string) bool
	// Discover also returns the roots that it cannot follow, with the cause.
	Discover(files *filetree.Listing, objects []yamlnav.Document) ([]render.Root, []model.Problem)
}

var discoverers = []Discoverer{flux.Discoverer{}, argo.Discoverer{}}

// Reads reports whether any controller's roots depend on the objects of a kind.
func Reads(group, kind string) bool {
	return slices.ContainsFunc(discoverers, func(d Discoverer) bool { return d.Reads(group, kind) })
}

// Declares reports whether an object configures the build of a root.
func Declares(apiVersion, kind string) bool {
	return slices.ContainsFunc(discoverers, func(d Discoverer) bool { return d.Declares(model.APIGroup(apiVersion), kind) })
}

var (
	declaringGroup = regexp.MustCompile(`kustomize\.toolkit\.fluxcd\.io/|fluxcd\.controlplane\.io/|argoproj\.io/`)
	declaringKind  = regexp.MustCompile(`\b(?:Kustomization|ResourceSet|Application|ApplicationSet)\b`)
)

// MayDeclare reports whether text that cannot be parsed may declare a root.
func MayDeclare(src []byte) bool { return declaringGroup.Match(src) && declaringKind.Match(src) }

// Discover returns every controller's roots, by file and line.
func Discover(files *filetree.Listing, objects []yamlnav.Document) (roots []render.Root, problems []model.Problem) {
	for _, d := range discoverers {
		found, faults := d.Discover(files, objects)
		roots, problems = append(roots, found...), append(problems, faults...)
	}
	slices.SortStableFunc(roots, func(a, b render.Root) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	repeats, ordinals := map[string]int{}, map[string]int{}
	for i, root := range roots {
		roots[i].Repeat, root.Declared.Ordinal = repeats[root.Key()], ordinals[root.File]
		repeats[root.Key()]++
		ordinals[root.File]++
	}
	return roots, problems
}
