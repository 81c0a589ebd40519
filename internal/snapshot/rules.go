package snapshot

import (
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/policy"
)

func (s *State) rendered() []catalog.Rendered {
	var environments []catalog.Rendered
	for _, environment := range s.Environments {
		builds := slices.DeleteFunc(slices.Clone(s.Builds), func(b *Build) bool { return b.Environment != environment.Name || b.Fault != nil })
		rendered := catalog.Rendered{Name: environment.Name, Reads: func(file string) bool {
			return slices.ContainsFunc(builds, func(b *Build) bool { return b.In.Reads(file) })
		}}
		for _, b := range builds {
			rendered.Roots = append(rendered.Roots, b.Index())
		}
		environments = append(environments, rendered)
	}
	return environments
}

// Index is the view's index, with markers that follow the rendered ImagePolicy and ImageRepository objects.
func (s *State) Index() *catalog.Index { return s.index }

// Decides lists the workloads whose image a container of one of the index's workloads decides.
// There are none if no environment reads it, or all override it.
func (s *State) Decides(w model.Workload, container string) []*Workload {
	return slices.Compact(slices.Clone(s.decided[fileContainer{Target: w.Target(), name: container}]))
}

// LockedIn returns a locked workload among those that the container decides, or nil.
func (s *State) LockedIn(w model.Workload, container string) *Workload {
	for _, decided := range s.Decides(w, container) {
		if decided.Locked {
			return decided
		}
	}
	return nil
}

// Rule is [policy.For] on one of the workloads of [State.Index], which counts as
// locked, or as not automated, if an overlay makes it so in an environment that it decides.
func (s *State) Rule(w model.Workload, c model.Container) policy.Rule {
	if locked := s.LockedIn(w, c.Name); locked != nil && !w.Locked {
		w.Locked, w.LockedBy, w.LockReason = true, locked.LockedBy, locked.LockReason
	}
	if slices.ContainsFunc(s.Decides(w, c.Name), func(decided *Workload) bool { return !decided.Automated && decided.AutomatedAt.File != "" }) {
		w.Automated, w.AutomatedByMarker, w.AutomatedByKeel = false, false, false
	}
	return policy.For(s.index, w, c)
}
