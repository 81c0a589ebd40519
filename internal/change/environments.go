package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/policy"
)

// Rendering is what the environments got at one tip.
type Rendering struct {
	Tip string
	// State is nil for a repository with no environment.
	*overlay.State
}

// LastRendering returns the latest one without waiting. Until the background has caught up it is of an earlier tip, or zero.
func (s *Service) LastRendering() Rendering { return *s.rendering.Load() }

// Render returns a view whose index follows the rendered ImagePolicy objects, and the state that goes with it.
// Only the roots that changed since the last time are built.
func (s *Service) Render(ctx context.Context, view View) (View, Rendering, error) {
	if view.Index == nil {
		return view, Rendering{}, ErrNotReady
	}
	rendering := s.LastRendering()
	if rendering.Tip != view.Tip {
		var err error
		if rendering, err = s.render(ctx, view); err != nil {
			return view, rendering, err
		}
	}
	return view.with(rendering), rendering, nil
}

func (s *Service) render(ctx context.Context, view View) (Rendering, error) {
	if err := s.renderingTurn.enter(ctx); err != nil {
		return Rendering{}, err
	}
	defer s.renderingTurn.leave()
	if last := s.LastRendering(); last.Tip == view.Tip {
		return last, nil
	}
	rendering := Rendering{Tip: view.Tip}
	if overlay.HasBuilds(view.written) {
		tree, err := s.tree(view.Tip)
		if err != nil {
			return Rendering{}, err
		}
		defer tree.Close()
		environments, err := s.renderer.Open(tree, view.written)
		if err == nil {
			rendering.State, err = environments.State(ctx)
		}
		if err != nil {
			return Rendering{}, err
		}
	}
	if s.rendering.Store(&rendering); rendering.State != nil {
		s.stir()
	}
	return rendering, nil
}

func (v View) with(rendering Rendering) View {
	if rendering.Tip == v.Tip && rendering.State != nil {
		v.Index = rendering.Index()
	}
	return v
}

// Rules gives the rules of an index's containers. With a rendered index they honour what overlays set.
func (s *Service) Rules(index *manifest.Index) policy.Rules {
	if rendering := s.LastRendering(); rendering.State != nil && rendering.Index() == index.Whole() {
		return rendering.Rule
	}
	return policy.Of(index.Whole())
}

// viewFor picks the index that a request is planned on. It must not depend on how far the
// background has got, or a preview and its confirmation could differ. Only automation waits for a rendering.
func (s *Service) viewFor(ctx context.Context, view View, request Request) (_ View, err error) {
	if view.Index = view.written; request.Release != nil {
		view, _, err = s.Render(ctx, view)
	}
	return view, err
}

// inView is the environment that a request is aimed at, if any.
func (r Request) inView() string {
	if r.Promote != nil {
		return r.Promote.To
	}
	return r.Environment
}

func planInEnvironment(ctx context.Context, environments *overlay.View, request Request) (p *plan, err error) {
	p = &plan{}
	if request.Promote != nil {
		promotion := *request.Promote
		promotion.Force = request.forced()
		p.Result, err = environments.Promote(ctx, promotion)
		return p, err
	}
	if p.Result, err = environments.Plan(ctx, overlay.Request{Environment: request.Environment, Operations: request.Operations, Override: request.Override}); err != nil {
		return nil, err
	}
	// An overlay's lock may stand in another file than the line that automation would edit.
	for _, op := range request.Operations {
		if op.Action != manifest.ActionLock {
			continue
		}
		state, err := environments.State(ctx, request.Environment)
		if err != nil {
			return nil, err
		}
		found, err := state.Find(state.Environments[0].Name, manifest.Target{Workload: op.Workload, File: op.File})
		if err != nil {
			return nil, err
		}
		for _, w := range found {
			for _, c := range w.Containers {
				p.locks = append(p.locks, c.Source)
			}
		}
	}
	return p, nil
}

// CheckEffect holds a plan to the locks and the calendar where only rendering shows
// a release. If the request is forced, it adds cautions to the plan instead.
func CheckEffect(settings *manifest.Index, request Request, plan *manifest.Result, effect *overlay.Effect, now time.Time) error {
	// The plan could only guess at what rendering has shown.
	plan.Cautions = slices.DeleteFunc(plan.Cautions, func(guess manifest.Caution) bool {
		return guess.Kind == manifest.CautionOverridden &&
			slices.ContainsFunc(effect.Cautions, func(c diff.Caution) bool { return c.Kind == overlay.CautionNoEffect && c.File == guess.File })
	})
	if request.forced() && slices.ContainsFunc(plan.Cautions, func(c manifest.Caution) bool { return c.Kind == manifest.CautionForced }) {
		return nil
	}
	if err := effect.CheckLocks(); err != nil && !request.forced() {
		return err
	}
	for _, lock := range effect.Locks {
		plan.Cautions = append(plan.Cautions, manifest.Caution{Kind: manifest.CautionForced, Text: lock.String() + "; the lock is overridden, and stays."})
	}
	for _, path := range effect.Releases {
		if why, _ := policy.Closed(settings, path, now); why != "" {
			return refuseClosed(request, plan, path, why)
		}
	}
	return nil
}

// reviewedPaths are what review rules are held against: the files, and the roots that they reach.
func reviewedPaths(files []string, effect *overlay.Effect) []string {
	paths := slices.Clone(files)
	if effect != nil {
		paths = append(paths, effect.Roots...)
	}
	return paths
}

// sameReach reports whether a preview's effect still tells of every environment, root and caution.
func sameReach(shown, now *overlay.Effect) bool {
	shown, now = cmp.Or(shown, &overlay.Effect{}), cmp.Or(now, &overlay.Effect{})
	return slices.Equal(shown.Roots, now.Roots) && !slices.ContainsFunc(now.Cautions, func(caution diff.Caution) bool {
		return !slices.ContainsFunc(shown.Cautions, func(seen diff.Caution) bool { return seen.Text == caution.Text })
	})
}
