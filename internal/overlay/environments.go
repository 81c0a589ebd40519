package overlay

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// Environment is one place where workloads run.
type Environment struct {
	Name  string `json:"name"`
	Roots []Root `json:"roots"`
}

// namedEnvironment is an entry of "environments" in the settings file.
type namedEnvironment struct {
	name  string
	paths []string
}

func readSettings(files *snapshot) ([]namedEnvironment, error) {
	if !files.isFile(manifest.SettingsFile) {
		return nil, nil
	}
	src, err := files.content(manifest.SettingsFile)
	if err != nil {
		return nil, err
	}
	documents, _, err := parseSafely(manifest.SettingsFile, src)
	if len(documents) == 0 {
		return nil, err
	}
	list := yamlsrc.Lookup(documents[0], "environments")
	if list == nil || list.Tag == yaml.NodeTagNull {
		return nil, nil
	}
	wrong := func(node *yaml.Node, format string, args ...any) error {
		return &fault{File: manifest.SettingsFile, Line: node.Line, Message: fmt.Sprintf(format, args...)}
	}
	if list.Kind != yaml.SequenceNode {
		return nil, wrong(list, `"environments" must be a list, with a name and a path or paths in each entry`)
	}
	var named []namedEnvironment
	taken := map[string]bool{}
	for _, node := range list.Content {
		var entry struct {
			Name, Path string
			Paths      []string
			Others     map[string]yaml.Node `yaml:",inline"`
		}
		if node.Decode(&entry) != nil || entry.Name == "" || entry.Path == "" && len(entry.Paths) == 0 || len(entry.Others) > 0 {
			return nil, wrong(node, `an environment has a "name", and a "path" or a list of "paths", and no other key`)
		}
		if taken[entry.Name] {
			return nil, wrong(node, "there is already an environment called %s", entry.Name)
		}
		taken[entry.Name] = true
		if entry.Path != "" {
			entry.Paths = append(entry.Paths, entry.Path)
		}
		for i, folder := range entry.Paths {
			if entry.Paths[i] = cleanFolder(folder); !fs.ValidPath(entry.Paths[i]) {
				return nil, wrong(node, "the path %s is outside the repository", folder)
			}
		}
		named = append(named, namedEnvironment{entry.Name, entry.Paths})
	}
	return named, nil
}

// assign gives each named environment the roots that are at its paths or declared below them.
func assign(named []namedEnvironment, declared []Root) []Environment {
	environments := make([]Environment, len(named))
	for i, entry := range named {
		environments[i].Name = entry.name
		taken := map[string]bool{}
		for _, folder := range entry.paths {
			roots := slices.DeleteFunc(slices.Clone(declared), func(r Root) bool { return r.Path != folder && !within(r.File, folder) })
			if len(roots) == 0 {
				roots = []Root{{Path: folder, Kind: RootFolder}}
			}
			for _, root := range roots {
				root.byDeclaration = root.Path != folder || slices.ContainsFunc(declared, func(r Root) bool { return r.Path == folder && r.File != root.File })
				if !taken[root.key()] {
					taken[root.key()], environments[i].Roots = true, append(environments[i].Roots, root)
				}
			}
		}
	}
	return environments
}

// group makes an environment of each root, but for those that only their cluster's folder can name.
func group(roots []Root) []Environment {
	type use struct{ folder, home string }
	uses, usesFromHome := map[string]int{}, map[use]int{}
	for _, root := range roots {
		uses[root.Path]++
		usesFromHome[use{root.Path, path.Dir(root.File)}]++
	}
	byFolder := map[string][]Root{}
	for _, root := range roots {
		folder, home := root.Path, path.Dir(root.File)
		root.byDeclaration = uses[folder] > 1
		switch {
		case root.declared == nil:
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
