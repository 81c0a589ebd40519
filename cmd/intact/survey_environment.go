package main

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/policy"
)

// standings is of the workloads as --env renders them or, without it, as the files have them.
func (o *changeOptions) standings(ctx context.Context, ask survey) ([]standing, error) {
	if o.environment == "" {
		return o.source.standings(ctx, ask)
	}
	// An environment's paths start at the checkout's root, and the command line's at the folder.
	whole, prefix := o.source, "."
	var err error
	if o.server == "" {
		if whole.directory, prefix, err = o.checkout(); err != nil {
			return nil, err
		}
	}
	state, err := whole.stateOf(ctx, o.environment)
	if err != nil {
		return nil, err
	}
	// "All" of an environment is not known while a part of it is missing.
	for _, problem := range state.Problems {
		if len(ask.named) == 0 && slices.ContainsFunc(state.Environments[0].Roots, func(r overlay.Root) bool { return r.FailsWith(problem) }) {
			return nil, &manifest.Error{Reason: manifest.ReasonRefused, File: problem.File, Line: problem.Line, Message: problem.Message}
		}
	}
	chosen, err := ask.chooseRendered(state, prefix)
	if err != nil {
		return nil, err
	}
	written, err := whole.standingsOfLines(ctx, ask, chosen)
	if err != nil {
		return nil, err
	}
	toRoot := strings.Repeat("../", strings.Count(path.Clean("/"+prefix+"/x"), "/")-1)
	var found []standing
	for _, w := range chosen {
		for _, c := range w.Containers {
			s := renderedStanding(w, c, written)
			s.target = manifest.Target{Workload: w.ID, File: toRoot + cmp.Or(w.DeclaredIn, w.Root)}
			found = append(found, s)
		}
	}
	return found, nil
}

func (s *source) stateOf(ctx context.Context, environment string) (*overlay.State, error) {
	if s.server == "" {
		state, _, err := s.state(ctx, environment)
		return state, err
	}
	list, err := s.environments(ctx)
	if err != nil {
		return nil, err
	}
	return list.Only(environment)
}

func (ask survey) chooseRendered(state *overlay.State, prefix string) (chosen []*overlay.Workload, err error) {
	find := func(targets []manifest.Target) (all []*overlay.Workload, err error) {
		for _, target := range targets {
			if target.File != "" {
				target.File = path.Join(prefix, target.File)
			}
			found, err := state.Find(state.Environments[0].Name, target)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	}
	if chosen, err = find(ask.named); err != nil {
		return nil, err
	}
	for i, w := range state.Workloads {
		if len(ask.named) == 0 && cmp.Or(ask.namespace, w.Namespace) == w.Namespace {
			chosen = append(chosen, &state.Workloads[i])
		}
	}
	var spared []manifest.Target
	for _, id := range ask.excluded {
		spared = append(spared, manifest.Target{Workload: id})
	}
	excluded, err := find(spared)
	return slices.DeleteFunc(chosen, func(w *overlay.Workload) bool { return slices.Contains(excluded, w) }), err
}

// standingsOfLines surveys the containers of the files that decide some workloads' images.
func (s *source) standingsOfLines(ctx context.Context, ask survey, workloads []*overlay.Workload) (map[writtenContainer]standing, error) {
	ask.named, ask.excluded = nil, nil
	for _, w := range workloads {
		for _, c := range w.Containers {
			if c.Source.File != "" && !slices.Contains(ask.named, c.Source) {
				ask.named = append(ask.named, c.Source)
			}
		}
	}
	written := map[writtenContainer]standing{}
	if len(ask.named) == 0 {
		return written, nil
	}
	found, err := s.standings(ctx, ask)
	for _, c := range found {
		written[writtenContainer{manifest.Target{Workload: c.Workload, File: c.File}, c.Container}] = c
	}
	return written, err
}

// renderedStanding takes the policy and the tags from the deciding line, unless rendering adds a filter to it.
func renderedStanding(w *overlay.Workload, c overlay.Container, written map[writtenContainer]standing) standing {
	line := writtenContainer{c.Source, c.SourceContainer}
	s, known := written[line]
	if known = known && (c.Policy != "" || c.Filter == "" || c.Filter == s.Policy); !known {
		s = standing{ContainerImages: api.ContainerImages{Policy: cmp.Or(c.Filter, anyTag)}}
		s.takes = takesOnServer(s.ContainerImages, c.Filter)
	}
	if !known || s.Image != c.Image {
		s.ContainerImages = api.ContainerImages{Policy: s.Policy, Hold: policy.HoldUnknown,
			Why: "its image or its filter comes from more than one file, so its tags were not read; name one with --update-image"}
	}
	s.Workload, s.Container, s.Image, s.File, s.line = w.ID, c.Name, c.Image, c.At.File, c.At.Line
	s.Automated = w.Automates(c)
	s.Locked, s.lockedBy, s.lockReason, s.ignored = w.Locked, w.LockedBy, w.LockReason, w.Ignored
	s.rendered, s.written = w, line
	return s
}

// stateOfRendered has what the policy command shows.
func stateOfRendered(w *overlay.Workload) manifest.Workload {
	shown := manifest.Workload{
		ID: w.ID, File: cmp.Or(w.DeclaredIn, w.Root), Automated: w.Automated, Locked: w.Locked, LockedBy: w.LockedBy, LockReason: w.LockReason,
		Ignored: w.Ignored, MinimumAge: w.MinimumAge,
	}
	for _, c := range w.Containers {
		shown.Containers = append(shown.Containers, manifest.Container{Name: c.Name, Filter: c.Filter, Manual: c.Manual, FollowDigest: c.FollowDigest})
	}
	return shown
}
