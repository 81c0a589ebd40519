package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/dialect"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// layout is a tree's roots. It has no listing for a tree that has none.
type layout struct {
	files        *filetree.Listing
	environments []Environment
	problems     []model.Problem
	// unknown has the declared roots that cannot be followed.
	unknown []render.Root
	// declared has the others, whether or not an environment takes them.
	declared []render.Root
	// others gives the roots that belong to no environment. Something unknown may deploy them, so their locks count too.
	others func() ([]render.Root, error)

	cache *Cache
	mu    sync.Mutex
	// gathered has a function for each root, by its key.
	gathered map[string]func() (*render.Inputs, error)
}

func (c *Cache) discover(tree filetree.Tree, index *catalog.Index) (_ *layout, err error) {
	l := &layout{cache: c, gathered: map[string]func() (*render.Inputs, error){}}
	if l.files, err = filetree.List(tree); err != nil {
		return nil, err
	}
	index = index.Whole()
	var objects []yamlnav.Document
	for _, file := range index.FilesWith(dialect.Reads) {
		documents, err := filetree.Parsed(l.files, c.documents, file, yamlnav.Documents)
		if err != nil {
			return nil, err
		}
		objects = append(objects, documents...)
	}
	var roots []render.Root
	roots, l.problems = dialect.Discover(l.files, objects)
	for _, file := range index.Files {
		if file.ShapesRoots && file.Unreadable != nil && !model.IsKustomizationFile(file.Path) {
			roots = append(roots, render.Root{Name: "what is declared", File: file.Path, Line: file.Unreadable.Line, Unknown: file.Unreadable.Message, Open: true, Declared: &render.Declaration{}})
		}
	}
	for _, root := range roots {
		if root.Unknown == "" {
			l.declared = append(l.declared, root)
		} else {
			l.unknown = append(l.unknown, root)
		}
	}
	if fault := cmp.Or(index.Settings.Unreadable, index.Settings.EnvironmentsFault); fault != nil {
		l.problems = append(l.problems, *fault)
	}
	l.others = sync.OnceValues(l.findOthers)
	switch named := index.Settings.Environments; {
	case len(named) > 0:
		l.environments = assign(named, l.declared)
	case len(l.declared) > 0:
		l.environments = group(l.declared)
	default:
		roots, err = c.kustomize.Unincluded(l.files)
		l.environments = group(roots)
	}
	return l, err
}

func (l *layout) findOthers() ([]render.Root, error) {
	unincluded, err := l.cache.kustomize.Unincluded(l.files)
	if err != nil {
		return nil, err
	}
	read, err := l.Readers(l.environments)
	taken := map[string]bool{}
	for _, environment := range l.environments {
		for _, root := range environment.Roots {
			taken[root.Key()] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(l.declared), func(root render.Root) bool { return taken[root.Key()] })
	return append(others, slices.DeleteFunc(unincluded, func(root render.Root) bool { return read[l.files.KustomizationsIn(root.Path)[0]] != nil })...), err
}

// Inputs finds the files that a root reads, once.
func (l *layout) Inputs(root render.Root) (*render.Inputs, error) {
	l.mu.Lock()
	gather := l.gathered[root.Key()]
	if gather == nil {
		gather = sync.OnceValues(func() (*render.Inputs, error) { return l.cache.gather(l.files, root) })
		l.gathered[root.Key()] = gather
	}
	l.mu.Unlock()
	return gather()
}

// rootIn is a root with the environments that have it, which may be none.
type rootIn struct {
	render.Root
	environments []string
}

// allRoots lists each root once: the environments', then the others.
func (l *layout) allRoots() (all []rootIn, err error) {
	if l.files == nil {
		return nil, nil
	}
	places := map[string]int{}
	for _, environment := range l.environments {
		for _, root := range environment.Roots {
			at, seen := places[root.Key()]
			if !seen {
				at, places[root.Key()], all = len(all), len(all), append(all, rootIn{Root: root})
			}
			all[at].environments = append(all[at].environments, environment.Name)
		}
	}
	others, err := l.others()
	for _, root := range others {
		all = append(all, rootIn{Root: root})
	}
	return all, err
}

// AllInputs has those of every root.
func (l *layout) AllInputs() ([]*render.Inputs, error) {
	roots, err := l.allRoots()
	all := make([]*render.Inputs, len(roots))
	for i := 0; i < len(roots) && err == nil; i++ {
		all[i], err = l.Inputs(roots[i].Root)
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Readers has, for each file, those of some environments that it goes into.
func (l *layout) Readers(environments []Environment) (map[string][]string, error) {
	readers := map[string][]string{}
	for _, environment := range environments {
		for _, root := range environment.Roots {
			in, err := l.Inputs(root)
			if err != nil {
				return nil, err
			}
			for _, file := range in.Order {
				readers[file] = slices.Compact(append(readers[file], environment.Name))
			}
		}
	}
	return readers, nil
}

// AppliesSettings finds a Flux Kustomization that would apply the settings file, and fail on it. Its source may be another repository.
func (l *layout) AppliesSettings() (render.Root, bool) {
	for _, root := range slices.Concat(l.declared, l.unknown) {
		if flux.Applies(l.files, root, model.SettingsFile) {
			return root, true
		}
	}
	return render.Root{}, false
}

// Listing is the tree's files. It is nil in a tree with no root.
func (l *layout) Listing() *filetree.Listing { return l.files }

// Environments lists them in the order in which a release travels. Callers must not change it.
func (l *layout) Environments() []Environment { return l.environments }

// Environment finds one by its name, or by the end of the path of one of its roots.
// Its errors are a [*model.Refusal].
func (l *layout) Environment(name string) (Environment, error) {
	var all, near []string
	var found Environment
	for _, e := range l.environments {
		if e.Name == name {
			return e, nil
		}
		all = append(all, e.Name)
		if name != "" && slices.ContainsFunc(e.Roots, func(r render.Root) bool { return slices.Contains(endings(r.Path), model.CleanPath(name)) }) {
			near, found = append(near, e.Name), e
		}
	}
	switch {
	case len(near) == 1:
		return found, nil
	case len(near) > 1:
		return Environment{}, &model.Refusal{Reason: model.ReasonAmbiguous, Candidates: near,
			Message: fmt.Sprintf("environment %s is ambiguous; pick one of %s", name, phrase.List(near))}
	case len(all) == 0:
		return Environment{}, &model.Refusal{Reason: model.ReasonNotFound, Problems: l.problems, Message: fmt.Sprintf(
			"environment %s not found: there is no kustomization, Flux Kustomization or Argo CD Application here; name environments in %s", name, model.SettingsFile)}
	}
	return Environment{}, &model.Refusal{Reason: model.ReasonNotFound, Candidates: all, Problems: l.problems,
		Message: fmt.Sprintf("environment %s not found; there are %s", name, phrase.List(all))}
}
