package overlay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/manifest"
)

// View is the environments of one version of a tree. It reads the tree for as
// long as it is used, and is safe for concurrent use.
type View struct {
	renderer  *Renderer
	files     *snapshot
	tree      manifest.Tree
	index     *manifest.Index
	declaring []string
	*layout
	// gathered has a function for each root, by its key.
	gathered map[string]func() (*inputs, error)
}

// Open finds the environments of a tree, of which index must be the index. It renders nothing.
// For [View.Effect] alone, the index of a [manifest.Focus] will do.
func (r *Renderer) Open(tree manifest.Tree, index *manifest.Index) (*View, error) {
	files, err := newSnapshot(tree)
	if err != nil {
		return nil, err
	}
	v, err := r.open(files, index.FilesWith(func(group, kind string) bool { return declarationKind(group, kind) != "" }))
	if err != nil {
		return nil, err
	}
	v.tree, v.index = tree, index
	return v, nil
}

// HasBuilds reports, from its index alone, whether a tree has a kustomization, or declares or names a root.
func HasBuilds(index *manifest.Index) bool {
	return index.NamesEnvironments() || len(index.FilesWith(func(group, kind string) bool { return kind == "Kustomization" || declarationKind(group, kind) != "" })) > 0
}

func (r *Renderer) open(files *snapshot, declaring []string) (*View, error) {
	found, err := r.discover(files, declaring)
	if err != nil {
		return nil, err
	}
	v := &View{renderer: r, files: files, declaring: declaring, layout: found, gathered: map[string]func() (*inputs, error){}}
	for _, environment := range found.environments {
		for _, root := range environment.Roots {
			v.gathered[root.key()] = sync.OnceValues(func() (*inputs, error) { return r.gather(files, root) })
		}
	}
	return v, nil
}

// after is the view once files have changed. It has no tree or index.
func (v *View) after(files []manifest.FileChange) (*View, error) {
	changed := v.files.with(files)
	declaring := slices.Clone(v.declaring)
	for _, file := range files {
		if v.index.Reads(file.Path) && (bytes.Contains(file.After, []byte(".fluxcd.io/")) || bytes.Contains(file.After, []byte("argoproj.io/"))) {
			declaring = append(declaring, file.Path)
		}
	}
	slices.Sort(declaring)
	return v.renderer.open(changed, slices.DeleteFunc(slices.Compact(declaring), func(file string) bool { return !changed.isFile(file) }))
}

func (v *View) inputs(root Root) (*inputs, error) { return v.gathered[root.key()]() }

// readers has, for each file, those of the environments that it goes into.
func (v *View) readers(environments []Environment) (map[string][]string, error) {
	readers := map[string][]string{}
	for _, environment := range environments {
		for _, root := range environment.Roots {
			in, err := v.inputs(root)
			if err != nil {
				return nil, err
			}
			for _, file := range in.order {
				readers[file] = slices.Compact(append(readers[file], environment.Name))
			}
		}
	}
	return readers, nil
}

// Environments lists them in the order in which a release travels. Callers must not change it.
func (v *View) Environments() []Environment { return v.environments }

// Environment finds one by its name, or by the end of the path of one of its roots.
// Its errors are a [*manifest.Error].
func (v *View) Environment(name string) (Environment, error) {
	var all, near []string
	var found Environment
	for _, e := range v.environments {
		if e.Name == name {
			return e, nil
		}
		all = append(all, e.Name)
		if name != "" && slices.ContainsFunc(e.Roots, func(r Root) bool { return slices.Contains(endings(r.Path), cleanFolder(name)) }) {
			near, found = append(near, e.Name), e
		}
	}
	switch {
	case len(near) == 1:
		return found, nil
	case len(near) > 1:
		return Environment{}, &manifest.Error{Reason: manifest.ReasonAmbiguous, Candidates: near,
			Message: fmt.Sprintf("environment %s is ambiguous; pick one of %s", name, listed(near))}
	case len(all) == 0:
		return Environment{}, &manifest.Error{Reason: manifest.ReasonNotFound, Problems: v.problems, Message: fmt.Sprintf(
			"environment %s not found: there is no kustomization, Flux Kustomization or Argo CD Application here; name environments in %s", name, manifest.SettingsFile)}
	}
	return Environment{}, &manifest.Error{Reason: manifest.ReasonNotFound, Candidates: all, Problems: v.problems,
		Message: fmt.Sprintf("environment %s not found; there are %s", name, listed(all))}
}

// listed joins names for a message, which stays short however many there are.
func listed(names []string) string {
	const most = 12
	switch last := len(names) - 1; {
	case last >= most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	case last > 0:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
