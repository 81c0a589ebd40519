package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// readSource says where a root's path is.
func readSource(root *render.Root, ref SourceRef, find Lookup) {
	root.Source = &render.Source{Name: ref.Name, Bootstrap: ref.Name == BootstrapName}
	source, found := find(SourceGroup, cmp.Or(ref.Kind, "GitRepository"), ref.Namespace, ref.Name)
	switch {
	case ref.Kind == "ExternalArtifact" && !found:
		root.Unknown = "no ArtifactGenerator here makes its source"
	case ref.Kind == "ExternalArtifact":
		readArtifact(root, source, find)
	case ref.Kind == "OCIRepository" || ref.Kind == "Bucket":
		root.Source.Artifact = "the " + ref.Kind + " " + ref.Name
	case found:
		r := source.At("spec", "ref")
		root.Source.URL, root.Declared.SourceIgnore = source.Text("spec", "url"), source.Text("spec", "ignore")
		root.Source.Ref = render.Ref{Branch: r.Text("branch"), Tag: r.Text("tag"), SemVer: r.Text("semver"), Name: r.Text("name"), Commit: r.Text("commit")}
		for include := range source.At("spec", "include").Children() {
			if name := include.Text("repository", "name"); model.Within(root.Path, model.CleanPath(cmp.Or(include.Text("toPath"), name))) {
				root.Unknown = "its source includes that path from the GitRepository " + name
			}
		}
	}
}

// readArtifact follows a path back through the copies that made an artifact.
func readArtifact(root *render.Root, generator yamlnav.Document, find Lookup) {
	var folders []string
	var alias string
	for artifact := range generator.At("spec", "artifacts").Children() {
		for step := range artifact.At("copy").Children() {
			source, from, _ := strings.Cut(strings.TrimSuffix(step.Text("from"), "**"), "/")
			_, to, _ := strings.Cut(step.Text("to"), "/")
			if to = model.CleanPath(to); artifact.Text("name") == root.Source.Name && model.Within(root.Path, to) {
				alias, folders = source, append(folders, path.Join(".", from, strings.TrimPrefix(root.Path+"/", to+"/")))
			}
		}
	}
	if folders == nil {
		root.Unknown = "its ArtifactGenerator copies no folder to " + root.Path
		return
	}
	root.Path = folders[len(folders)-1]
	for source := range generator.At("spec", "sources").Children() {
		if kind := source.Text("kind"); "@"+source.Text("alias") == alias && kind != "ExternalArtifact" {
			readSource(root, SourceRef{Kind: kind, Namespace: cmp.Or(source.Text("namespace"), generator.Text("metadata", "namespace")), Name: source.Text("name")}, find)
		}
	}
	root.Source.Folders = folders
}

// Artifacts names the ExternalArtifacts that an ArtifactGenerator makes. A lookup of one gives the generator.
func Artifacts(generator yamlnav.Document) (names []string) {
	for artifact := range generator.At("spec", "artifacts").Children() {
		names = append(names, artifact.Text("name"))
	}
	return names
}
