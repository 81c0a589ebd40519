package kustomize

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlsrc"
)

var (
	// Flux leaves the first out of every source, and the second only out of one that has no pattern of its own.
	vcsPatterns     = sourceignore.VCSPatterns(nil)
	defaultPatterns = gitignore.NewMatcher(sourceignore.DefaultPatterns(nil))
)

// ignoreRules are those of a Flux root's source. Only the .sourceignore files above a file are read for it.
type ignoreRules struct {
	declared []gitignore.Pattern
	// inFolder has the patterns that hold in a folder, the weakest first.
	inFolder map[string][]gitignore.Pattern
	// searched is set once the whole source was searched for a pattern, and found if it has one.
	searched, found bool
}

func newIgnoreRules(root render.Root) *ignoreRules {
	if root.Kind != render.RootFlux || root.Declared == nil {
		return nil
	}
	declared := sourceignore.ReadPatterns(strings.NewReader(root.Declared.SourceIgnore), nil)
	return &ignoreRules{declared: declared, inFolder: map[string][]gitignore.Pattern{}, found: len(declared) > 0}
}

// isFile reports whether the root's controller would find a file.
func (g *gatherer) isFile(name string) bool { return g.Files.IsFile(name) && !g.isIgnored(name) }

func (g *gatherer) kustomizationsIn(folder string) []string {
	return slices.DeleteFunc(g.Files.KustomizationsIn(folder), g.isIgnored)
}

// below lists the files that the root's controller would find in a folder and its subfolders.
func (g *gatherer) below(folder string) []string {
	return slices.DeleteFunc(slices.Clone(g.Files.Below(folder)), g.isIgnored)
}

func (g *gatherer) isIgnored(file string) bool {
	if g.ignore == nil || g.topOf(file) != g.top {
		return false
	}
	parts := g.partsOf(file)
	for _, patterns := range [][]gitignore.Pattern{g.ignore.declared, g.patternsIn(path.Dir(file))} {
		for _, pattern := range slices.Backward(patterns) {
			if result := pattern.Match(parts, false); result != gitignore.NoMatch {
				return result == gitignore.Exclude
			}
		}
	}
	return defaultPatterns.Match(parts, false) && !g.hasPatterns()
}

// partsOf splits a path from the top of the source.
func (g *gatherer) partsOf(name string) []string {
	if name == g.top {
		return nil
	}
	return strings.Split(strings.TrimPrefix(name, g.top+"/"), "/")
}

func (g *gatherer) patternsIn(folder string) []gitignore.Pattern {
	patterns, known := g.ignore.inFolder[folder]
	if known {
		return patterns
	}
	if patterns = vcsPatterns; folder != g.top {
		patterns = g.patternsIn(path.Dir(folder))
	}
	if file := path.Join(folder, sourceignore.IgnoreFile); g.Files.IsFile(file) {
		src, err := g.Files.Content(file)
		g.fail(err)
		g.Add(file, render.AsIgnore)
		own := sourceignore.ReadPatterns(bytes.NewReader(bytes.TrimPrefix(src, []byte(yamlsrc.BOM))), g.partsOf(folder))
		patterns, g.ignore.found = slices.Concat(patterns, own), g.ignore.found || len(own) > 0
	} else {
		g.Missed[file] = true
	}
	g.ignore.inFolder[folder] = patterns
	return patterns
}

// hasPatterns reports whether the source has a pattern anywhere, which turns Flux's default ones off everywhere.
func (g *gatherer) hasPatterns() bool {
	if rules := g.ignore; !rules.found && !rules.searched {
		rules.searched, g.MissedName = true, sourceignore.IgnoreFile
		for _, file := range g.Files.Below(g.top) {
			if !rules.found && strings.HasSuffix(file, "/"+sourceignore.IgnoreFile) {
				g.patternsIn(path.Dir(file))
			}
		}
	}
	return g.ignore.found
}

// topOf is the folder of the remote that has a path, or "." for the repository.
func (g *gatherer) topOf(name string) string {
	for _, top := range g.mounts {
		if model.Within(name, top) {
			return top
		}
	}
	return "."
}

// leftOut explains the absence of a file, or of a folder's kustomization, that is in git.
func (g *gatherer) leftOut(name string) string {
	if g.Files.IsFile(name) || g.Files.KustomizationsIn(name) != nil {
		return ": Flux leaves it out of the source"
	}
	return ""
}
