package manifest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/intact/intact/internal/cores"
)

// Indexer builds indexes, and parses a version of a file only once while the
// last two indexes use it. The zero value is ready, and safe for concurrent use.
type Indexer struct {
	mu sync.Mutex
	// Two generations, so that one look at another revision does not empty the
	// cache. A generation is never changed once stored.
	recent, older map[File]*summary
}

// Index is what one version of a tree holds. It does not change once built,
// and callers must not change it.
type Index struct {
	// Workloads are ordered by ID, then file; Problems by file, then line.
	Workloads []Workload
	Problems  []Problem
	// Files counts the files that were read.
	Files int

	summaries   []*summary
	byPath      map[string]*summary
	settings    *summary
	charts      charts
	automations []*resource
	flux        fluxObjects
	rendered    []renderedFlux
	catalog     func() *catalog
	overview    func() *Overview
	// whole is set when this index is a part of another.
	whole *Index
}

// Index reads every manifest in the tree. A file that is too large or cannot be
// parsed is a [Problem]; a failure of the tree itself is an error.
func (x *Indexer) Index(ctx context.Context, tree Tree) (*Index, error) {
	listed, err := tree.Files()
	if err != nil {
		return nil, err
	}
	found := findCharts(listed)
	files := slices.DeleteFunc(slices.Clone(listed), func(f File) bool { return f.Unlisted || !found.reads(f.Path) })
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })

	x.mu.Lock()
	recent, older := x.recent, x.older
	x.mu.Unlock()

	summaries := make([]*summary, len(files))
	var missing []int
	for i, file := range files {
		if summaries[i] = recent[file]; summaries[i] != nil {
			continue
		}
		if summaries[i] = older[file]; summaries[i] == nil {
			missing = append(missing, i)
		}
	}
	err = cores.Each(ctx, missing, func(i int) (err error) {
		summaries[i], err = readSummary(tree, files[i].Path)
		return err
	})
	if err != nil {
		return nil, err
	}

	generation := make(map[File]*summary, len(files))
	for i, file := range files {
		if file.Version != "" {
			generation[file] = summaries[i]
		}
	}
	x.mu.Lock()
	x.recent, x.older = generation, x.recent
	x.mu.Unlock()
	return newIndex(summaries, found, unlistedFolders(listed)), nil
}

func unlistedFolders(files []File) []Problem {
	var problems []Problem
	for _, file := range files {
		if file.Unlisted {
			problems = append(problems, Problem{File: file.Path, Message: cmp.Or(misnamed(file.Path), "permission to read the folder is denied")})
		}
	}
	return problems
}

func misnamed(path string) string {
	if utf8.ValidString(path) {
		return ""
	}
	return "its name is not valid UTF-8; rename it"
}

func readSummary(tree Tree, path string) (*summary, error) {
	src, err := tree.Read(path)
	switch {
	case errors.Is(err, ErrTooLarge):
		return unreadable(path, 1, ErrTooLarge.Error()+"; split it"), nil
	case errors.Is(err, fs.ErrPermission):
		return unreadable(path, 0, "permission to read the file is denied"), nil
	case errors.Is(err, fs.ErrNotExist):
		return unreadable(path, 0, cmp.Or(misnamed(path), "the file was removed while it was being read")), nil
	case err != nil:
		return nil, err
	}
	s := summarize(path, src)
	s.describeOnce()
	return s, nil
}

func newIndex(summaries []*summary, found charts, problems []Problem) *Index {
	index := &Index{Problems: problems, Files: len(summaries), summaries: summaries, charts: found, byPath: make(map[string]*summary, len(summaries))}
	var workloads []*resource
	for _, s := range summaries {
		index.byPath[s.path] = s
		index.Problems = append(index.Problems, s.problems...)
		for _, r := range s.resources {
			if r.automation != nil {
				index.automations = append(index.automations, r)
			}
			if r.described != nil || r.isWorkload() {
				workloads = append(workloads, r)
			}
		}
	}
	slices.SortStableFunc(index.Problems, func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
	index.flux = newFluxObjects(summaries)
	index.settings = cmp.Or(index.byPath[SettingsFile], &summary{path: SettingsFile})
	slices.SortFunc(workloads, func(a, b *resource) int {
		if order := strings.Compare(a.id, b.id); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.start, b.start))
	})
	index.Workloads = make([]Workload, len(workloads))
	for i, r := range workloads {
		if r.described != nil {
			index.Workloads[i] = *r.described
		} else {
			index.Workloads[i] = index.describe(r)
		}
		if i > 0 && workloads[i-1].target() == r.target() {
			index.Workloads[i-1].twin, index.Workloads[i].twin = true, true
		}
	}
	index.catalog = sync.OnceValue(func() *catalog { return newCatalog(summaries, index.Problems) })
	index.overview = overviewOf(index.Workloads)
	return index
}

// Find returns the workload with an ID. The namespace may be left out and the
// kind may be in any letter case. file picks among workloads that share the ID,
// as "path" or "path:line", and may be empty. Its errors are an [*Error].
func (x *Index) Find(id, file string) (Workload, error) {
	found, err := x.catalog().find(id, file, onlyWorkloads)
	if err != nil {
		return Workload{}, err
	}
	w := x.describe(found.resource)
	first, _ := slices.BinarySearchFunc(x.Workloads, w, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File))
	})
	w.twin = x.Workloads[first].twin
	return w, nil
}

// WithID returns the workloads that have exactly this ID.
func (x *Index) WithID(id string) []Workload {
	found := x.Workloads[sort.Search(len(x.Workloads), func(i int) bool { return x.Workloads[i].ID >= id }):]
	return found[:sort.Search(len(found), func(i int) bool { return found[i].ID > id })]
}

// IsManifest reports whether the tree has this file and Intact reads it. Files
// with problems and the settings file count.
func (x *Index) IsManifest(path string) bool { return x.byPath[path] != nil }

// holds reports whether name is a manifest, or a folder with one.
func (x *Index) holds(name string) bool {
	i, _ := slices.BinarySearchFunc(x.summaries, name+"/", func(s *summary, prefix string) int { return cmp.Compare(s.path, prefix) })
	return x.IsManifest(name) || i < len(x.summaries) && within(x.summaries[i].path, name)
}
