// Package argo reads the roots that Argo CD's objects declare.
package argo

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

const group = "argoproj.io"

// Discoverer finds the roots of Applications.
type Discoverer struct{}

// Declares implements the dialect package's Discoverer.
func (Discoverer) Declares(objectGroup, kind string) bool {
	return objectGroup == group && kind == "Application"
}

// Reads implements the dialect package's Discoverer.
func (Discoverer) Reads(objectGroup, kind string) bool {
	return objectGroup == group && (kind == "Application" || kind == "ApplicationSet")
}

type source struct {
	Path, Chart string
	Directory   struct{ Recurse bool }
	Kustomize   struct {
		Settings          render.Kustomize `yaml:",inline"`
		Namespace         yaml.Node
		Images            []string
		CommonLabels      map[string]string `yaml:"commonLabels"`
		CommonAnnotations map[string]string `yaml:"commonAnnotations"`
	}
}

// Discover implements the dialect package's Discoverer.
func (d Discoverer) Discover(files *filetree.Listing, objects []yamlnav.Document) (roots []render.Root, problems []model.Problem) {
	for _, object := range objects {
		var spec struct {
			Source  source
			Sources []source
		}
		switch root := render.DeclaredBy(render.RootArgo, object); {
		case !d.Reads(object.Group(), object.Text("kind")):
		case object.Text("kind") == "ApplicationSet":
			root.Unknown, root.Open = "ApplicationSets are not read", true
			roots = append(roots, root)
		case !yamlnav.Decode(object.At("spec"), &spec):
			root.Unknown, root.Open = root.Malformed().Message, true
			roots, problems = append(roots, root), append(problems, root.Malformed())
		case len(spec.Sources) == 0:
			roots = spec.Source.appendRoot(roots, files, object, editor.Keys("spec", "source"))
		default:
			for i, each := range spec.Sources {
				roots = each.appendRoot(roots, files, object, editor.Keys("spec", "sources").Join(editor.Index(i)))
			}
		}
	}
	return roots, problems
}

func (s source) appendRoot(roots []render.Root, files *filetree.Listing, application yamlnav.Document, at editor.Path) []render.Root {
	root := render.DeclaredBy(render.RootArgo, application)
	switch {
	case s.Path != "":
		root.Path = model.CleanPath(s.Path)
		root.Locate(files)
	case s.Chart != "":
		root.Unknown = "charts are not rendered"
	default:
		return roots
	}
	d, k, destination := root.Declared, s.Kustomize, application.At("spec", "destination", "namespace")
	d.SettingsAt, d.Recurse, d.Kustomize = at.Join(editor.Key("kustomize")), s.Directory.Recurse, k.Settings
	d.Labels, d.Annotations = types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}, k.CommonAnnotations
	d.Namespace, d.DefaultNamespace, d.NamespaceLine = k.Namespace.Value, destination.Text(), cmp.Or(k.Namespace.Line, destination.Line())
	for _, text := range k.Images {
		name, ref, renames := strings.Cut(text, "=")
		image := model.SplitImage(cmp.Or(ref, name))
		entry := types.Image{Name: image.Name, NewTag: image.Tag, Digest: image.Digest}
		if renames {
			entry.Name, entry.NewName = name, image.Name
		}
		d.Images = append(d.Images, entry)
	}
	return append(roots, root)
}
