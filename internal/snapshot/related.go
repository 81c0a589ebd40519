package snapshot

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/model"
)

// Only returns the part of the state that is one environment's.
func (s *State) Only(name string) (*State, error) {
	environment, err := cmp.Or(s.forest, noForest).environment(name)
	if err != nil {
		return nil, err
	}
	own := map[*node]bool{}
	for _, n := range environment.nodes {
		own[n] = true
	}
	has := func(b *Build) bool {
		return b.Environment == environment.Name || own[b.node] && slices.Contains(environment.Within, b.Environment)
	}
	part := *s
	part.Environments, part.Workloads = []Environment{environment}, nil
	part.Builds = slices.DeleteFunc(slices.Clone(s.Builds), func(b *Build) bool { return !has(b) })
	part.Unknown = slices.DeleteFunc(slices.Clone(s.Unknown), func(u Unknown) bool { return u.Environment != environment.Name })
	for _, w := range s.Workloads {
		if has(w.Build) {
			w.Environment = environment.Name
			part.Workloads = append(part.Workloads, w)
		}
	}
	return &part, nil
}

// Related lists the workloads that a workload of the files goes into, and the same ones in the other environments.
func (s *State) Related(file model.Workload) (related []Workload) {
	lineages, wanted := s.Counterparts().lineage, map[string]bool{}
	for i, w := range s.Workloads {
		lineage := lineages[&s.Workloads[i]]
		wanted[lineage] = wanted[lineage] ||
			slices.ContainsFunc(w.Sources, func(source model.Source) bool { return source.ID == file.ID && source.File == file.File }) ||
			slices.ContainsFunc(w.Containers, func(c model.Container) bool { return c.Source == file.Target() })
	}
	for i, w := range s.Workloads {
		if wanted[lineages[&s.Workloads[i]]] {
			related = append(related, w)
		}
	}
	return related
}

// Written returns the workload of the files whose page shows a rendered one, if there is any.
func (s *State) Written(environment, id string) (model.Target, bool) {
	found, err := s.Find(environment, model.Target{Workload: id})
	if err != nil {
		return model.Target{}, false
	}
	w := found[0]
	var candidates []model.Target
	for _, source := range w.Sources {
		candidates = append(candidates, model.Target{Workload: source.ID, File: source.File})
	}
	for _, c := range w.Containers {
		candidates = append(candidates, c.Source)
	}
	for _, target := range candidates {
		if slices.ContainsFunc(s.index.Workloads, func(listed model.Workload) bool { return listed.Target() == target }) {
			return target, true
		}
	}
	return model.Target{}, false
}
