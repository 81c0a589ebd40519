package render

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// Declaration is what a Flux Kustomization, or one source of an Argo CD Application, asks of a build.
type Declaration struct {
	// Ordinal is its place among the roots of its file, and Document that of its object.
	Ordinal, Document int
	// Source names the Flux source, and SourceIgnore has that source's patterns of files to leave out.
	Source, SourceIgnore string

	Kustomize
	// SettingsAt is the mapping that has its images and patches.
	SettingsAt editor.Path
	// Namespace replaces every object's, and DefaultNamespace fills in a missing one.
	Namespace, DefaultNamespace string
	NamespaceLine               int
	Images                      []types.Image
	Labels                      types.Label
	Annotations                 map[string]string
	Recurse                     bool
	IgnoreMissingComponents     bool
	BuildMetadata               []string
	PostBuild                   *PostBuild
}

// Kustomize has the settings that Flux and Argo CD spell as kustomize does.
type Kustomize struct {
	NamePrefix string        `yaml:"namePrefix"`
	NameSuffix string        `yaml:"nameSuffix"`
	Patches    []types.Patch `yaml:"patches"`
	Components []string      `yaml:"components"`
}

// RootKind says how a root was found.
type RootKind string

// The kinds of root.
const (
	RootFlux    RootKind = "flux"        // a Flux Kustomization applies it
	RootRelease RootKind = "helmrelease" // a Flux HelmRelease installs it
	RootArgo    RootKind = "argocd"      // an Argo CD Application does
	RootFolder  RootKind = "folder"      // nothing includes it, or the settings name it
)

// Root is a folder that is built and applied.
type Root struct {
	Path string   `json:"path"`
	Kind RootKind `json:"kind"`
	// Name, File and Line are those of the object that declares it, if one does.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	// Unknown says why the root cannot be followed, if it cannot.
	Unknown string `json:"-"`
	// Open is set for such a root that may yet read any file here.
	Open     bool         `json:"-"`
	Declared *Declaration `json:"-"`
	// Remote is the source that has its path, or its chart. It is nil for this repository.
	Remote *Remote `json:"-"`
	// Release is set for a chart.
	Release *Release `json:"-"`
	// Repeat counts the earlier roots of its file with the same path and name.
	Repeat int `json:"-"`
	// ByDeclaration is set where its declaration, and not its folder, makes it an environment's.
	ByDeclaration bool `json:"-"`
}

// Paths are those by which review rules know it.
func (r Root) Paths() []string {
	if r.ByDeclaration {
		return []string{r.Path, r.File}
	}
	return []string{r.Path}
}

// Key stays the same when lines move.
func (r Root) Key() string {
	return strings.Join([]string{r.Path, r.File, r.Name, strconv.Itoa(r.Repeat)}, "\x00")
}

// DeclaredBy starts the root that an object declares.
func DeclaredBy(kind RootKind, object yamlnav.Document) Root {
	return Root{Kind: kind, Name: object.Text("metadata", "name"), File: object.File, Line: object.Line(), Declared: &Declaration{Document: object.Document}}
}

// Malformed is the problem of a declaration that cannot be decoded.
func (r Root) Malformed() model.Problem {
	return model.Problem{File: r.File, Line: r.Line, Message: "a field in the spec of " + r.Name + " has the wrong type"}
}

// Locate sets Unknown and Open for a root whose declared path may be another repository's.
func (r *Root) Locate(files *filetree.Listing) {
	switch {
	case strings.Contains(r.Path, "$"):
		r.Unknown, r.Open = "its path has a variable", true
	case r.Path == "." && files.KustomizationsIn(r.Path) == nil:
		r.Unknown, r.Open = "it syncs the top of a repository, which may be another one", true
	case len(files.Below(r.Path)) == 0:
		r.Unknown = "there is no folder " + r.Path + " here"
	}
}
