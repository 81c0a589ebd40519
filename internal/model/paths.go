package model

import (
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Paths is a set of files and folders. The zero value covers everything.
type Paths struct {
	names    map[string]bool
	patterns []string
	// anyCase has, in lower case, the paths whose letter case does not count.
	anyCase *Paths
}

// Covers reports whether a file is one of the paths, or below one.
func (p Paths) Covers(file string) bool {
	if len(p.names)+len(p.patterns) == 0 && p.anyCase == nil {
		return true
	}
	for name := range Ancestors(file) {
		if p.names[name] || name != "." && slices.ContainsFunc(p.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			return true
		}
	}
	return p.anyCase != nil && p.anyCase.Covers(strings.ToLower(file))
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

// maxAlternatives bounds what the braces of one pattern stand for, since matching tries each.
const maxAlternatives = 256

var (
	// To doublestar, "**" beside other text is a mere "*", which is not what its writer means.
	partialDoublestar = regexp.MustCompile(`[^/{,]\*\*|\*\*[^/},]`)
	alternatives      = regexp.MustCompile(`\{[^{}]*,[^{}]*\}`)
	characterClass    = regexp.MustCompile(`\[[^\]]*\]`)
	escapeBraces      = strings.NewReplacer("{", `\{`, "}", `\}`)
)

// Add takes one more file, folder or pattern.
func (p *Paths) Add(text string) error {
	name := strings.TrimSuffix(CleanPath(text), "/**")
	_, err := path.Match(name, "")
	switch {
	case text == "" || Within(name, "..") || strings.Contains(name, `\`):
		return fmt.Errorf("%q is not a path: give a file or folder from the repository's root, with '/' between its parts", text)
	case err != nil || partialDoublestar.MatchString(name):
		return fmt.Errorf("%q is not a valid pattern: '*' stands for any part of one name, '**/' for any folders, and a folder covers all below it", text)
	case countAlternatives(name) > maxAlternatives:
		return fmt.Errorf("%q stands for more than the limit of %d paths: list them one by one", text, maxAlternatives)
	case name == "**":
		name = "."
	}
	// As in [path.Match], only "^" negates a class.
	pattern := characterClass.ReplaceAllStringFunc(name, func(class string) string {
		if rest, found := strings.CutPrefix(class, "[!"); found {
			return `[\!` + rest
		}
		return class
	})
	isPattern := strings.ContainsAny(name, "*?[")
	if alternatives.MatchString(name) && doublestar.ValidatePattern(pattern) {
		p.patterns = append(p.patterns, pattern)
	} else if isPattern {
		p.patterns = append(p.patterns, escapeBraces.Replace(pattern))
	}
	if !isPattern { // braces may be part of a real name too
		if p.names == nil {
			p.names = map[string]bool{}
		}
		p.names[name] = true
	}
	return nil
}

// AddAnyCase is [Paths.Add] for a path that matches in any letter case.
func (p *Paths) AddAnyCase(text string) error {
	if p.anyCase == nil {
		p.anyCase = new(Paths)
	}
	return p.anyCase.Add(strings.ToLower(text))
}

func countAlternatives(pattern string) int {
	count := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		count = min(count*(strings.Count(group, ",")+1), maxAlternatives+1)
	}
	return count
}

// Alternatives returns the pattern once for each choice in its braces, with the other braces
// left as they are. A pattern that has no choice is returned alone.
func Alternatives(pattern string) (list []string) {
	for _, at := range alternatives.FindAllStringIndex(pattern, -1) {
		for choice := range strings.SplitSeq(pattern[at[0]+1:at[1]-1], ",") {
			list = append(list, pattern[:at[0]]+choice+pattern[at[1]:])
		}
	}
	if list == nil {
		return []string{pattern}
	}
	return list
}

// KustomizationNames are the file names that kustomize looks for in a folder.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomizationFile reports whether a file has one of the [KustomizationNames].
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
