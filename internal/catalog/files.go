package catalog

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

// listing is what the names of a tree's files tell.
type listing struct {
	// paths are sorted.
	paths []string
	// charts has the folders with a Chart.yaml.
	charts   map[string]bool
	within   string
	problems []model.Problem
}

func newListing(files []filetree.File, within string) listing {
	l := listing{paths: make([]string, 0, len(files)), charts: map[string]bool{}, within: within}
	for _, file := range files {
		if file.Unlisted {
			l.problems = append(l.problems, model.Problem{File: file.Path, Message: cmp.Or(misnamed(file.Path), "permission to read the folder is denied")})
			continue
		}
		if l.paths = append(l.paths, file.Path); path.Base(file.Path) == manifest.ChartFile {
			l.charts[path.Dir(file.Path)] = true
		}
		if path.Base(file.Path) == model.SettingsFile && path.Dir(file.Path) == within && within != "." {
			l.problems = append(l.problems, model.Problem{File: file.Path, Message: "settings count only at the repository's root; move them there"})
		}
	}
	slices.Sort(l.paths)
	return l
}

func (l listing) with(changes []model.FileChange) listing {
	l.paths = slices.Clone(l.paths)
	for _, change := range changes {
		if i, found := slices.BinarySearch(l.paths, change.Path); found && change.After == nil {
			l.paths = slices.Delete(l.paths, i, i+1)
		} else if !found && change.After != nil {
			l.paths = slices.Insert(l.paths, i, change.Path)
		}
	}
	return l
}

// reads reports whether a file is a manifest by its path alone.
func (l listing) reads(file string) bool {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))) && !model.IsKustomizationFile(file) {
		return false
	}
	for folder := path.Dir(file); folder != "." && folder != "/" && folder != l.within; folder = path.Dir(folder) {
		if name := path.Base(folder); strings.HasPrefix(name, ".") || name == "templates" && l.charts[path.Dir(folder)] {
			return false
		}
	}
	return true
}

// namedBy finds the files that are manifests only because a kustomization names them.
func (l listing) namedBy(scanned iter.Seq[*manifest.File]) map[string]bool {
	named := map[string]bool{}
	for file := range scanned {
		for _, name := range file.Names {
			named[name] = named[name] || !l.reads(name) && l.reads(file.Path)
		}
	}
	return named
}

// settings fits what the settings file says, if there is one, to the tree.
func (l listing) settings(file *manifest.File) *settings.Settings {
	if file == nil {
		return settings.Parse(nil).For(l.paths)
	}
	return file.Settings.For(l.paths)
}

// Has reports whether the tree has a file, of any kind.
func (x *Index) Has(path string) bool {
	_, found := slices.BinarySearch(x.listed.paths, path)
	return found
}

// Reads reports whether a file at this path is indexed, or would be if there were one.
func (x *Index) Reads(path string) bool { return x.listed.reads(path) || x.Whole().IsManifest(path) }
