package snapshot

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/settings"
)

// Environment is one place where workloads run.
type Environment struct {
	Name  string        `json:"name"`
	Roots []render.Root `json:"roots"`
}

// assign gives each named environment the roots that are at its paths or declared below them.
func assign(named []settings.Environment, declared []render.Root) []Environment {
	environments := make([]Environment, len(named))
	for i, entry := range named {
		environments[i].Name = entry.Name
		taken := map[string]bool{}
		for _, folder := range entry.Paths {
			roots := slices.DeleteFunc(slices.Clone(declared), func(r render.Root) bool { return r.Path != folder && !model.Within(r.File, folder) })
			if len(roots) == 0 {
				roots = []render.Root{{Path: folder, Kind: render.RootFolder}}
			}
			for _, root := range roots {
				root.ByDeclaration = root.Path != folder || slices.ContainsFunc(declared, func(r render.Root) bool { return r.Path == folder && r.File != root.File })
				if !taken[root.Key()] {
					taken[root.Key()], environments[i].Roots = true, append(environments[i].Roots, root)
				}
			}
		}
	}
	return environments
}

// group makes an environment of each root, but for those that only their cluster's folder can name.
func group(roots []render.Root) []Environment {
	type use struct{ folder, home string }
	uses, usesFromHome := map[string]int{}, map[use]int{}
	for _, root := range roots {
		uses[root.Path]++
		usesFromHome[use{root.Path, path.Dir(root.File)}]++
	}
	byFolder := map[string][]render.Root{}
	for _, root := range roots {
		folder, home := root.Path, path.Dir(root.File)
		root.ByDeclaration = uses[folder] > 1
		switch {
		case root.Declared == nil:
		case usesFromHome[use{folder, home}] > 1:
			folder = path.Join(home, root.Name)
		case uses[folder] > 1, path.Base(folder) == path.Base(home):
			folder = home
		}
		byFolder[folder] = append(byFolder[folder], root)
	}
	ends := map[string]int{}
	for folder := range byFolder {
		for _, end := range endings(folder) {
			ends[end]++
		}
	}
	var environments []Environment
	for folder, roots := range byFolder {
		name := folder
		if i := slices.IndexFunc(endings(folder), func(end string) bool { return ends[end] == 1 }); i >= 0 {
			name = endings(folder)[i]
		}
		environments = append(environments, Environment{Name: name, Roots: roots})
	}
	slices.SortFunc(environments, func(a, b Environment) int {
		return cmp.Or(cmp.Compare(stage(a.Name), stage(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return environments
}

// endings of "a/b/c" are "c", "b/c" and "a/b/c".
func endings(folder string) []string {
	var list []string
	for i := len(folder) - 1; i > 0; i-- {
		if folder[i] == '/' {
			list = append(list, folder[i+1:])
		}
	}
	return append(list, folder)
}

// stage orders names as releases usually travel. Unknown ones come in the middle.
func stage(name string) int {
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "local", "sandbox", "dev", "development":
			return -2
		case "test", "testing", "qa", "integration":
			return -1
		case "stage", "staging", "uat", "pre", "preprod":
			return 1
		case "prod", "production", "live":
			return 2
		}
	}
	return 0
}
