package overlay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// declaration is what a Flux Kustomization, or one source of an Argo CD Application, asks for.
type declaration struct {
	kind       RootKind
	name, path string
	file       string
	// ordinal is its place among the declarations of its file.
	ordinal, document, line int
	sourceKind, sourceName  string

	settings
	// settingsAt is the mapping that has its images and patches.
	settingsAt editor.Path
	// namespace replaces every object's, and defaultNamespace fills in a missing one.
	namespace, defaultNamespace string
	namespaceLine               int
	images                      []types.Image
	labels                      types.Label
	annotations                 map[string]string
	recurse                     bool
}

// settings are those that Flux and Argo CD spell as kustomize does.
type settings struct {
	NamePrefix string        `yaml:"namePrefix"`
	NameSuffix string        `yaml:"nameSuffix"`
	Patches    []types.Patch `yaml:"patches"`
	Components []string      `yaml:"components"`
}

// declarations is what one file says about roots.
type declarations struct {
	roots     []*declaration
	artifacts []artifact
}

// artifact is a source that Flux's ArtifactGenerator puts together from folders.
type artifact struct {
	Name string
	Copy []struct{ From, To string }
	file string
}

const kindArtifactGenerator RootKind = "artifacts"

func declarationKind(apiVersion, kind string) RootKind {
	group, _, _ := strings.Cut(apiVersion, "/")
	switch kind + "." + group {
	case "Kustomization.kustomize.toolkit.fluxcd.io":
		return RootFlux
	case "Application.argoproj.io":
		return RootArgo
	case "ArtifactGenerator.source.extensions.fluxcd.io":
		return kindArtifactGenerator
	}
	return ""
}

func textAt(node *yaml.Node, keys ...string) string {
	if found := yamlsrc.Lookup(node, keys...); found != nil && found.Tag != yaml.NodeTagNull {
		return found.Value
	}
	return ""
}

func lineAt(node *yaml.Node, keys ...string) int {
	if found := yamlsrc.Lookup(node, keys...); found != nil {
		return found.Line
	}
	return 0
}

func parseDeclarations(file string, src []byte) (found declarations, err error) {
	documents, _, err := parseSafely(file, src)
	for i, document := range documents {
		spec := yamlsrc.Lookup(document, "spec")
		if spec == nil {
			continue
		}
		d := declaration{
			kind: declarationKind(textAt(document, "apiVersion"), textAt(document, "kind")),
			name: textAt(document, "metadata", "name"), file: file, document: i, line: document.Line,
		}
		switch d.kind {
		case RootFlux:
			err = found.addFlux(d, spec)
		case RootArgo:
			err = found.addArgo(d, spec)
		case kindArtifactGenerator:
			var generator struct{ Artifacts []artifact }
			err = spec.Decode(&generator)
			for _, a := range generator.Artifacts {
				a.file = file
				found.artifacts = append(found.artifacts, a)
			}
		}
		if err != nil {
			return declarations{}, &fault{File: file, Line: d.line, Message: "a field in the spec of " + d.name + " has the wrong type"}
		}
	}
	return found, err
}

func (found *declarations) add(d declaration) {
	d.ordinal = len(found.roots)
	found.roots = append(found.roots, &d)
}

func (found *declarations) addFlux(d declaration, node *yaml.Node) error {
	var spec struct {
		Settings       settings `yaml:",inline"`
		Images         []types.Image
		CommonMetadata struct{ Labels, Annotations map[string]string } `yaml:"commonMetadata"`
	}
	err := node.Decode(&spec)
	d.settings, d.images, d.path = spec.Settings, spec.Images, textAt(node, "path")
	d.settingsAt = editor.Keys("spec")
	d.labels.Pairs, d.annotations = spec.CommonMetadata.Labels, spec.CommonMetadata.Annotations
	d.sourceKind, d.sourceName = textAt(node, "sourceRef", "kind"), textAt(node, "sourceRef", "name")
	d.namespace, d.namespaceLine = textAt(node, "targetNamespace"), lineAt(node, "targetNamespace")
	// With neither, it is a patch of another declaration.
	if d.path != "" || d.sourceKind != "" {
		found.add(d)
	}
	return err
}

type argoSource struct {
	Path      string
	Directory struct{ Recurse bool }
	Kustomize struct {
		Settings          settings `yaml:",inline"`
		Namespace         yaml.Node
		Images            []string
		CommonLabels      map[string]string `yaml:"commonLabels"`
		CommonAnnotations map[string]string `yaml:"commonAnnotations"`
	}
}

func (found *declarations) addArgo(d declaration, node *yaml.Node) error {
	var spec struct {
		Source  argoSource
		Sources []argoSource
	}
	err := node.Decode(&spec)
	single := len(spec.Sources) == 0
	if single {
		spec.Sources = []argoSource{spec.Source}
	}
	for i, source := range spec.Sources {
		if d.settingsAt = editor.Keys("spec", "sources").Join(editor.Index(i), editor.Key("kustomize")); single {
			d.settingsAt = editor.Keys("spec", "source", "kustomize")
		}
		k := source.Kustomize
		d.path, d.recurse, d.settings, d.images = source.Path, source.Directory.Recurse, k.Settings, nil
		d.labels, d.annotations = types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}, k.CommonAnnotations
		d.namespace, d.defaultNamespace = k.Namespace.Value, textAt(node, "destination", "namespace")
		d.namespaceLine = cmp.Or(k.Namespace.Line, lineAt(node, "destination", "namespace"))
		for _, text := range k.Images {
			name, ref, renames := strings.Cut(text, "=")
			image := manifest.SplitImage(cmp.Or(ref, name))
			entry := types.Image{Name: image.Name, NewTag: image.Tag, Digest: image.Digest}
			if renames {
				entry.Name, entry.NewName = name, image.Name
			}
			d.images = append(d.images, entry)
		}
		if d.path != "" {
			found.add(d)
		}
	}
	return err
}

// apply writes the declaration into a copy of its root's kustomization, as Flux and Argo CD do. d may be nil.
func (d *declaration) apply(written *types.Kustomization) *types.Kustomization {
	if d == nil {
		return written
	}
	k := *written
	k.Namespace, k.NamePrefix, k.NameSuffix = cmp.Or(d.namespace, k.Namespace), cmp.Or(d.NamePrefix, k.NamePrefix), cmp.Or(d.NameSuffix, k.NameSuffix)
	k.Patches, k.Components = slices.Concat(k.Patches, d.Patches), slices.Concat(k.Components, d.Components)
	k.Images = slices.Clone(k.Images)
	for _, image := range d.images {
		if i := slices.IndexFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name }); i >= 0 {
			k.Images[i] = image
		} else {
			k.Images = append(k.Images, image)
		}
	}
	if len(d.labels.Pairs) > 0 {
		k.Labels = append(slices.Clip(k.Labels), d.labels)
	}
	k.CommonAnnotations = map[string]string{}
	maps.Copy(k.CommonAnnotations, written.CommonAnnotations)
	maps.Copy(k.CommonAnnotations, d.annotations)
	return &k
}
