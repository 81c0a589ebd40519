// Package flux reads what Flux's objects mean: the roots that they declare, the files that a source leaves out, and image policies.
package flux

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

const (
	kustomization     = "Kustomization.kustomize.toolkit.fluxcd.io"
	gitRepository     = "GitRepository.source.toolkit.fluxcd.io"
	artifactGenerator = "ArtifactGenerator.source.extensions.fluxcd.io"
	resourceSet       = "ResourceSet.fluxcd.controlplane.io"
	// bootstrapSource is what Flux calls the repository that it was installed from.
	bootstrapSource = "flux-system"
)

// Discoverer finds the roots of Flux's Kustomizations.
type Discoverer struct{}

// Declares implements the dialect package's Discoverer.
func (Discoverer) Declares(group, kind string) bool {
	return slices.Contains([]string{kustomization, artifactGenerator}, kind+"."+group)
}

// Reads implements the dialect package's Discoverer.
func (d Discoverer) Reads(group, kind string) bool {
	return d.Declares(group, kind) || slices.Contains([]string{gitRepository, resourceSet}, kind+"."+group)
}

// artifact is a source that an ArtifactGenerator puts together from folders.
type artifact struct {
	Name string
	Copy []struct{ From, To string }
	file string
}

// Discover implements the dialect package's Discoverer.
func (Discoverer) Discover(files *filetree.Listing, objects []yamlnav.Document) (roots []render.Root, problems []model.Problem) {
	var artifacts []artifact
	var declaring []yamlnav.Document
	ignored := map[string]string{}
	for _, object := range objects {
		root := render.DeclaredBy(render.RootFlux, object)
		switch object.Text("kind") + "." + object.Group() {
		case kustomization:
			// With neither, it is a patch of another declaration.
			if object.Text("spec", "path") != "" || object.Text("spec", "sourceRef", "kind") != "" {
				declaring = append(declaring, object)
			}
		case gitRepository:
			ignored[root.Name] = object.Text("spec", "ignore")
		case resourceSet:
			root.Unknown, root.Open = "ResourceSets are not read", true
			roots = append(roots, root)
		case artifactGenerator:
			var spec struct{ Artifacts []artifact }
			if !yamlnav.Decode(object.At("spec"), &spec) {
				problems = append(problems, root.Malformed())
			}
			for _, a := range spec.Artifacts {
				a.file = object.File
				artifacts = append(artifacts, a)
			}
		}
	}
	for _, object := range declaring {
		root, spec := render.DeclaredBy(render.RootFlux, object), object.At("spec")
		root.Path = model.CleanPath(spec.Text("path"))
		if readKustomization(root.Declared, spec) {
			root.Declared.SourceIgnore = ignored[root.Declared.Source]
			locate(&root, spec.Text("sourceRef", "kind"), files, artifacts)
		} else {
			problems, root.Unknown, root.Open = append(problems, root.Malformed()), root.Malformed().Message, true
		}
		roots = append(roots, root)
	}
	return roots, problems
}

func readKustomization(d *render.Declaration, c *yamlnav.Cursor) bool {
	var spec struct {
		Kustomize      render.Kustomize `yaml:",inline"`
		Images         []types.Image
		CommonMetadata struct{ Labels, Annotations map[string]string } `yaml:"commonMetadata"`
	}
	sound := yamlnav.Decode(c, &spec)
	d.Kustomize, d.Images, d.SettingsAt = spec.Kustomize, spec.Images, editor.Keys("spec")
	d.Labels.Pairs, d.Annotations = spec.CommonMetadata.Labels, spec.CommonMetadata.Annotations
	d.Source, d.Namespace, d.NamespaceLine = c.Text("sourceRef", "name"), c.Text("targetNamespace"), c.At("targetNamespace").Line()
	return sound
}

// locate guesses whether a root is in this repository, whose address is not known here.
func locate(root *render.Root, sourceKind string, files *filetree.Listing, artifacts []artifact) {
	switch {
	case sourceKind == "ExternalArtifact":
		root.Path, root.Unknown = artifactFolder(*root, files, artifacts)
	case sourceKind == "OCIRepository" || sourceKind == "Bucket":
		root.Path, root.Unknown = "", "its source is no git repository, and nothing is fetched"
	case root.Declared.Source != bootstrapSource:
		root.Locate(files)
	}
}

// artifactFolder follows a path back through the copies that made an artifact. A generator beside the declaration wins.
func artifactFolder(root render.Root, files *filetree.Listing, artifacts []artifact) (folder, unknown string) {
	unknown = "no ArtifactGenerator here makes its source"
	for _, a := range artifacts {
		if a.Name != root.Declared.Source || unknown == "" && path.Dir(a.file) != path.Dir(root.File) {
			continue
		}
		for _, step := range a.Copy {
			_, from, _ := strings.Cut(strings.TrimSuffix(step.From, "**"), "/")
			_, to, _ := strings.Cut(step.To, "/")
			if to = model.CleanPath(to); !model.Within(root.Path, to) {
				continue
			}
			if source := path.Join(".", from, strings.TrimPrefix(root.Path+"/", to+"/")); len(files.Below(source)) > 0 {
				folder, unknown = source, ""
			}
		}
	}
	return folder, unknown
}
