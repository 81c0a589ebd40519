package branch

import (
	"context"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/snapshot"
)

// Rendering is what the environments got at one tip.
type Rendering struct {
	Tip string
	// State is nil for a repository with no environment.
	*snapshot.State
}

// LastRendering returns the latest one without waiting. Until the background has caught up it is of an earlier tip, or zero.
func (b *Branch) LastRendering() Rendering { return *b.rendering.Load() }

// Render returns a view whose index follows the rendered ImagePolicy objects, and the state that goes with it.
// Only the roots that changed since the last time are built.
func (b *Branch) Render(ctx context.Context, view View) (View, Rendering, error) {
	if view.Index == nil {
		return view, Rendering{}, ErrNotReady
	}
	rendering := b.LastRendering()
	if rendering.Tip != view.Tip {
		var err error
		if rendering, err = b.render(ctx, view); err != nil {
			return view, rendering, err
		}
	}
	return view.with(rendering), rendering, nil
}

func (b *Branch) render(ctx context.Context, view View) (Rendering, error) {
	if err := b.building.Lock(ctx); err != nil {
		return Rendering{}, err
	}
	defer b.building.Unlock()
	if last := b.LastRendering(); last.Tip == view.Tip {
		return last, nil
	}
	rendering := Rendering{Tip: view.Tip}
	if snapshot.HasRoots(view.written) {
		if err := b.WithSnapshot(view, func(s *snapshot.Snapshot) (err error) {
			rendering.State, err = s.State(ctx)
			return err
		}); err != nil {
			return Rendering{}, err
		}
	}
	if b.rendering.Store(&rendering); rendering.State != nil {
		b.NotifySubscribers()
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
func (b *Branch) Rules(index *catalog.Index) policy.Rules {
	if rendering := b.LastRendering(); rendering.State != nil && rendering.Index() == index.Whole() {
		return rendering.Rule
	}
	return policy.Of(index.Whole())
}
