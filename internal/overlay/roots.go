package overlay

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/manifest"
)

// RootKind says how a root was found.
type RootKind string

// The kinds of root.
const (
	RootFlux   RootKind = "flux"   // a Flux Kustomization applies it
	RootArgo   RootKind = "argocd" // an Argo CD Application does
	RootFolder RootKind = "folder" // nothing includes it, or the settings name it
)

// Root is a folder that is built and applied.
type Root struct {
	Path string   `json:"path"`
	Kind RootKind `json:"kind"`
	// Name, File and Line are those of the object that declares it, if one does.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	declared *declaration
	// repeat counts the earlier roots of its file with the same path and name.
	repeat int
	// byDeclaration is set where its declaration, and not its folder, makes it an environment's.
	byDeclaration bool
}

// paths are those by which review rules know it.
func (r Root) paths() []string {
	if r.byDeclaration {
		return []string{r.Path, r.File}
	}
	return []string{r.Path}
}

// key stays the same when lines move.
func (r Root) key() string {
	return strings.Join([]string{r.Path, r.File, r.Name, strconv.Itoa(r.repeat)}, "\x00")
}

// layout is a tree's environments.
type layout struct {
	environments []Environment
	problems     []manifest.Problem
	// absent has the declared roots whose folders are not here, and so are taken for another repository's.
	absent []Root
}

// note records a fault, and returns any other error.
func (l *layout) note(err error) error {
	if found, ok := asFault(err); ok {
		l.problems = append(l.problems, manifest.Problem(*found))
		return nil
	}
	return err
}

// discover finds the environments. declaring lists the files that may declare roots.
func (r *Renderer) discover(files *snapshot, declaring []string) (*layout, error) {
	l := &layout{}
	var all declarations
	for _, file := range declaring {
		found, err := parsed(files, r.declarations, file, parseDeclarations)
		if err := l.note(err); err != nil {
			return nil, err
		}
		all.roots, all.artifacts = append(all.roots, found.roots...), append(all.artifacts, found.artifacts...)
	}
	var roots []Root
	repeats := map[string]int{}
	for _, d := range all.roots {
		folder, here := d.folder(files, all.artifacts)
		root := Root{Path: folder, Kind: d.kind, Name: d.name, File: d.file, Line: d.line, declared: d}
		first := root.key()
		root.repeat = repeats[first]
		repeats[first]++
		if here {
			roots = append(roots, root)
		} else {
			l.absent = append(l.absent, root)
		}
	}
	named, err := readSettings(files)
	if err := l.note(err); err != nil {
		return nil, err
	}
	if len(named) > 0 {
		l.environments = assign(named, roots)
		return l, nil
	}
	if len(roots) == 0 {
		if roots, err = r.unincluded(files); err != nil {
			return nil, err
		}
	}
	l.environments = group(roots)
	return l, nil
}

// bootstrapSource is what Flux calls the repository that it was installed from.
const bootstrapSource = "flux-system"

// folder guesses whether a declaration is about this repository, whose address is not known here.
func (d *declaration) folder(files *snapshot, artifacts []artifact) (folder string, here bool) {
	folder = cleanFolder(d.path)
	switch {
	case d.sourceKind == "ExternalArtifact":
		return d.artifactFolder(folder, files, artifacts)
	case d.sourceKind == "OCIRepository" || d.sourceKind == "Bucket":
		return folder, false
	case d.sourceName == bootstrapSource:
		return folder, true
	case folder == ".":
		return folder, files.kustomizationsIn(folder) != nil
	}
	return folder, len(files.below(folder)) > 0
}

// artifactFolder follows a path back through the copies that made an artifact. A generator beside the declaration wins.
func (d *declaration) artifactFolder(inside string, files *snapshot, artifacts []artifact) (folder string, here bool) {
	folder = inside
	for _, a := range artifacts {
		if a.Name != d.sourceName || here && path.Dir(a.file) != path.Dir(d.file) {
			continue
		}
		for _, step := range a.Copy {
			_, from, _ := strings.Cut(strings.TrimSuffix(step.From, "**"), "/")
			_, to, _ := strings.Cut(step.To, "/")
			if to = cleanFolder(to); !within(inside, to) {
				continue
			}
			if source := path.Join(".", from, strings.TrimPrefix(inside+"/", to+"/")); len(files.below(source)) > 0 {
				folder, here = source, true
			}
		}
	}
	return folder, here
}

// unincluded returns the kustomizations that no other one includes.
func (r *Renderer) unincluded(files *snapshot) ([]Root, error) {
	var folders []string
	includes := map[string][]string{}
	included := map[string]bool{}
	for _, file := range files.paths {
		if !isKustomization(file) || strings.Contains("/"+file, "/.") {
			continue
		}
		folder := path.Dir(file)
		k, err := parsed(files, r.kustomizations, file, parseKustomization)
		if _, broken := asFault(err); broken {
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
	var roots []Root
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
			roots = append(roots, Root{Path: folder, Kind: RootFolder})
			reach(folder)
		}
	}
	return roots, nil
}
