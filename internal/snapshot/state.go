package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/trace"
)

// State is what environments get.
type State struct {
	Environments []Environment `json:"environments"`
	// Workloads are ordered by environment, root and ID.
	Workloads []Workload `json:"workloads"`
	// Problems has the roots that do not build, and the faults in declarations and settings.
	Problems []model.Problem `json:"problems"`

	index  *catalog.Index
	Builds []*Build `json:"-"`
	// decided has the workloads whose image each container of a file decides.
	decided map[fileContainer][]*Workload
}

type fileContainer struct {
	model.Target
	name string
}

// Build is a root of an environment, rendered and traced. The trace is nil if it does not build.
type Build struct {
	Environment string
	In          *render.Inputs
	*Rendering
	Trace *trace.Trace
}

// Build renders and traces the roots of environments that are wanted.
func (s *Snapshot) Build(ctx context.Context, environments []Environment, wanted func(*render.Inputs) bool) ([]*Build, error) {
	var builds []*Build
	for _, environment := range environments {
		for _, root := range environment.Roots {
			in, err := s.Inputs(root)
			if err != nil {
				return nil, err
			}
			if wanted(in) {
				builds = append(builds, &Build{Environment: environment.Name, In: in})
			}
		}
	}
	return builds, cores.Each(ctx, builds, func(b *Build) error { return s.complete(ctx, b) })
}

func (s *Snapshot) complete(ctx context.Context, b *Build) (err error) {
	if b.Rendering, err = s.Render(ctx, b.In); err != nil || b.Fault != nil {
		return err
	}
	if b.Trace = (&trace.Trace{}); slices.ContainsFunc(b.Index().Workloads, Runs) {
		return s.Trace(ctx, b)
	}
	return nil
}

// Trace finds where the objects of a root that builds come from. It takes a second build.
func (s *Snapshot) Trace(ctx context.Context, b *Build) (err error) {
	b.Trace, err = s.cache.trace(ctx, s.files, b.In, b.Rendering)
	return err
}

// Unbuilt is the problem of a root that does not build. environment may be empty.
func Unbuilt(root render.Root, environment string, cause *model.Problem) model.Problem {
	problem := *cause
	folder := root.Path
	if folder == "." {
		folder = "the top folder"
	}
	if environment == "." {
		environment = ""
	}
	if environment != "" {
		environment = " for " + environment
	}
	problem.Message = folder + " does not build" + environment + ": " + cause.Message
	return problem
}

// State renders the named environments, or all of them. It does not need the snapshot afterwards.
func (s *Snapshot) State(ctx context.Context, names ...string) (_ *State, err error) {
	if known := s.state.Load(); known != nil && len(names) == 0 {
		return known, nil
	}
	state := &State{Environments: []Environment{}, Workloads: []Workload{}, Problems: append([]model.Problem{}, s.problems...), decided: map[fileContainer][]*Workload{}}
	for _, name := range names {
		environment, err := s.Environment(name)
		if err != nil {
			return nil, err
		}
		state.Environments = append(state.Environments, environment)
	}
	if len(names) == 0 {
		state.Environments = append(state.Environments, s.environments...)
	}
	if state.Builds, err = s.Build(ctx, state.Environments, func(*render.Inputs) bool { return true }); err != nil {
		return nil, err
	}
	lines := containersByLine(s.Whole())
	for _, b := range state.Builds {
		if b.Fault != nil {
			state.Problems = append(state.Problems, Unbuilt(b.In.Root, b.Environment, b.Fault))
			continue
		}
		for _, w := range b.Index().Workloads {
			if Runs(w) {
				state.Workloads = append(state.Workloads, b.describe(w, lines))
			}
		}
	}
	for i, w := range state.Workloads {
		for _, c := range w.Containers {
			key := fileContainer{Target: c.Source, name: c.SourceContainer}
			state.decided[key] = append(state.decided[key], &state.Workloads[i])
		}
	}
	if state.index = s.Whole().WithRendered(state.rendered()); len(names) == 0 {
		s.state.Store(state)
	}
	return state, nil
}

// Find returns an environment's workload by its ID, as rendered or as its file
// has it. There are several if more than one root renders that ID. File may name
// its root, its declaration, or any file that goes into it. Its errors are a [*model.Refusal].
func (s *State) Find(environment string, target model.Target) ([]*Workload, error) {
	var all []string
	for _, asWritten := range []bool{false, true} {
		var found []*Workload
		var choices []string
		for i := range s.Workloads {
			w := &s.Workloads[i]
			if w.Environment != environment {
				continue
			}
			if !asWritten {
				all = append(all, w.ID)
			}
			if w.IsCalled(target.Workload, asWritten) && (target.File == "" || w.Touches(target.File)) {
				found, choices = append(found, w), append(choices, w.ID+" in "+cmp.Or(w.DeclaredIn, w.Root))
			}
		}
		if len(found) > 0 && !slices.ContainsFunc(found, func(w *Workload) bool { return w.ID != found[0].ID || !found[0].runsTheSameAs(w) }) {
			return found, nil
		}
		if len(found) > 1 {
			return nil, &model.Refusal{Reason: model.ReasonAmbiguous, Candidates: choices, Remedy: model.RemedyPickID, Message: fmt.Sprintf(
				"%s is ambiguous in %s: %s", target.Workload, environment, phrase.List(choices))}
		}
	}
	return nil, &model.Refusal{Reason: model.ReasonNotFound, Problems: s.Problems, Message: fmt.Sprintf(
		"workload %s not found in %s, which has %s", target.Workload, environment, cmp.Or(phrase.List(all), "none"))}
}

// ObjectKey names an object by its root's key and its file in the rendering.
type ObjectKey struct{ Root, File string }

// Object names one of the build's.
func (b *Build) Object(file string) ObjectKey { return ObjectKey{b.In.Root.Key(), file} }

// ByObject has an environment's workloads by their rendered objects.
func (s *State) ByObject(environment string) map[ObjectKey]*Workload {
	workloads := map[ObjectKey]*Workload{}
	for i, w := range s.Workloads {
		if w.Environment == environment {
			workloads[w.Build.Object(w.Object.File)] = &s.Workloads[i]
		}
	}
	return workloads
}
