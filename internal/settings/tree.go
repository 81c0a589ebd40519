package settings

import (
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/intact/intact/internal/model"
)

// listing is the sorted paths of a repository's files.
type listing []string

func (l listing) has(file string) bool {
	_, found := slices.BinarySearch(l, file)
	return found
}

func (l listing) withPrefix(prefix string) listing {
	start, _ := slices.BinarySearch(l, prefix)
	l = l[start:]
	return l[:sort.Search(len(l), func(i int) bool { return !strings.HasPrefix(l[i], prefix) })]
}

// candidates narrows the files by the text before a pattern's first wildcard.
func (l listing) candidates(pattern string) listing {
	if pattern = model.CleanPath(pattern); pattern == "." {
		return l
	}
	if at := strings.IndexAny(pattern, "*?[{"); at >= 0 {
		pattern = strings.TrimSuffix(pattern[:at], "/")
	}
	return l.withPrefix(pattern)
}

// find returns the first file or folder that a path or pattern matches, or "".
func (l listing) find(pattern string) (found string) {
	paths, err := model.NewPaths([]string{pattern})
	files := l.candidates(pattern)
	if at := slices.IndexFunc(files, paths.Covers); at >= 0 && err == nil {
		for name := range model.Ancestors(files[at]) {
			if paths.Covers(name) {
				found = name
			}
		}
	}
	return found
}

// tree finds what the paths in the settings may stand for.
type tree struct {
	files     listing
	lowerCase func() listing
}

func newTree(files listing) tree {
	return tree{files, sync.OnceValue(func() listing {
		lower := make(listing, len(files))
		for i, file := range files {
			lower[i] = strings.ToLower(file)
		}
		slices.Sort(lower)
		return lower
	})}
}

// findAnyCase is [listing.find] whatever the letter case. Its result is in lower case.
func (t tree) findAnyCase(pattern string) string { return t.lowerCase().find(strings.ToLower(pattern)) }

// spell returns a folder's name in the letter case that the repository has it in.
func (t tree) spell(folder string) string {
	if t.files.find(folder) != "" {
		return folder
	}
	for _, file := range t.files {
		if len(file) >= len(folder) && strings.EqualFold(file[:len(folder)], folder) && model.Within(file, file[:len(folder)]) {
			return file[:len(folder)]
		}
	}
	return folder
}

// nearest returns what a pattern that matches nothing was probably meant to be, if anything: the same
// with a folder more or less above it, or with its names corrected.
func (t tree) nearest(pattern string) []string {
	pattern = model.CleanPath(pattern)
	first, rest, _ := strings.Cut(pattern, "/")
	if corrected := t.correct(pattern); corrected != "" {
		return []string{corrected}
	}
	if deeper := t.files.find("**/" + pattern); deeper != "" {
		return []string{deeper}
	}
	if rest != "" && !strings.HasPrefix(rest, "*") && t.files.find(first) == "" && t.files.find(rest) != "" {
		return []string{rest}
	}
	return nil
}

// correct replaces each part of a pattern that matches nothing by the nearest real name. It returns "" if one has none.
func (t tree) correct(pattern string) (corrected string) {
	for depth, part := range strings.Split(pattern, "/") {
		if t.files.find(path.Join(corrected, part)) == "" {
			near := nearNames(part, t.namesBelow(corrected, depth))
			if near == nil || t.files.find(path.Join(corrected, near[0])) == "" {
				return ""
			}
			part = near[0]
		}
		corrected = path.Join(corrected, part)
	}
	return corrected
}

// namesBelow lists the names that may follow a pattern of so many parts.
func (t tree) namesBelow(pattern string, depth int) []string {
	parent, _ := model.NewPaths([]string{path.Clean(pattern)})
	names, anyDepth := map[string]bool{}, strings.Contains(pattern, "**")
	for _, file := range t.files.candidates(pattern) {
		at := 0
		for name := range strings.SplitSeq(file, "/") {
			if (anyDepth || at == depth) && !names[name] && parent.Covers(file) {
				names[name] = true
			}
			at++
		}
	}
	return slices.Collect(maps.Keys(names))
}
