package model

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
)

// Paths is a set of files and folders. The zero value covers everything.
type Paths struct {
	names    map[string]bool
	patterns []string
}

// Covers reports whether a file is one of the paths, or below one.
func (p Paths) Covers(file string) bool {
	if len(p.names)+len(p.patterns) == 0 {
		return true
	}
	for name := range Ancestors(file) {
		if p.names[name] || slices.ContainsFunc(p.patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched && name != "."
		}) {
			return true
		}
	}
	return false
}

// NewPaths reads files, folders and patterns, each from the repository's root.
func NewPaths(written []string) (paths Paths, err error) {
	for _, text := range written {
		if err := paths.Add(text); err != nil {
			return Paths{}, err
		}
	}
	return paths, nil
}

func (p *Paths) Add(text string) error {
	name := CleanPath(text)
	_, err := path.Match(name, "")
	switch {
	case text == "" || Within(name, "..") || strings.Contains(name, `\`):
		return fmt.Errorf("%q is not a path: give a file or folder from the repository's root, with '/' between its parts", text)
	case err != nil || strings.Contains(name, "**"):
		return fmt.Errorf("%q is not a valid pattern: '*' stands for any part of one name, and a folder covers all below it", text)
	case strings.ContainsAny(name, "*?["):
		p.patterns = append(p.patterns, name)
	case p.names == nil:
		p.names = map[string]bool{name: true}
	default:
		p.names[name] = true
	}
	return nil
}

var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func IsKustomizationFile(file string) bool {
	return slices.Contains(KustomizationNames, path.Base(file))
}

// CleanPath turns "./apps/" into "apps", and the root into ".".
func CleanPath(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

// Within reports whether file is at or below folder.
func Within(file, folder string) bool {
	return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
}

// Ancestors yields a file's path, then each folder above it, ending with ".".
func Ancestors(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(file) && file != "." && file != "/" {
			file = path.Dir(file)
		}
	}
}

// SettingsFile is the name of Intact's settings, at the repository's root.
const SettingsFile = ".intact.yaml"
