package manifest

import (
	"fmt"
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
	for name := range ancestors(file) {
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
		if err := paths.add(text); err != nil {
			return Paths{}, err
		}
	}
	return paths, nil
}

func (p *Paths) add(text string) error {
	name := cleanPath(text)
	_, err := path.Match(name, "")
	switch {
	case text == "" || within(name, "..") || strings.Contains(name, `\`):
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
