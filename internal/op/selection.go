package op

import (
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
)

// selection is the part of the tree that a step's Paths and Selection name.
type selection struct {
	paths     map[string]bool
	resources map[*manifest.Resource]bool
	// excludes tells the files that are chosen only by a path which is excluded itself.
	excludes func(file string) bool
}

func selectionOf(p *draft.Draft, step Step) (selection, error) {
	chosen := selection{paths: map[string]bool{}, resources: map[*manifest.Resource]bool{}, excludes: p.Index.Settings.Excludes}
	paths := step.Paths
	if step.Workload != "" {
		step.Selection = append(slices.Clip(step.Selection), step.Target())
	} else if step.File != "" {
		paths = append(slices.Clip(paths), step.File)
	}
	for _, name := range paths {
		name = model.CleanPath(name)
		if chosen.paths[name] = true; name != "." && !p.Index.Contains(name) {
			near := phrase.Nearest(name, p.Index.Paths())
			return selection{}, &model.Refusal{Reason: model.ReasonNotFound, Candidates: near,
				Message: "no manifest is at or under " + name + phrase.Suggest(near, "; give a path from the repository's root")}
		}
	}
	for _, target := range step.Selection {
		r, err := p.Find(target.Workload, target.File, catalog.AnyResource)
		if err != nil {
			return selection{}, err
		}
		chosen.resources[r] = true
	}
	return chosen, nil
}

func (s selection) has(r *manifest.Resource) bool { return s.resources[r] || s.hasFile(r.File) }

func (s selection) hasFile(file string) bool {
	if len(s.paths)+len(s.resources) == 0 {
		return !s.excludes(file)
	}
	for name := range model.Ancestors(file) {
		if s.paths[name] {
			return !s.excludes(file) || s.excludes(name)
		}
	}
	return false
}
