package snapshot

import (
	"context"

	"github.com/intact/intact/internal/render"
)

// Unfollowed has the inputs that [layout.AllInputs] leaves out: those of the roots that cannot be followed.
func (l *layout) Unfollowed(ctx context.Context) (all []*render.Inputs, _ error) {
	f, err := l.grown(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := f.all()
	for _, n := range nodes {
		if n.root().Unknown != "" {
			all = append(all, n.in)
		}
	}
	return all, err
}

// Providers takes one of [layout.AllInputs]. It returns the root that applies its
// declaration, or nil, and all that render its declaration or something that this names.
func (l *layout) Providers(in *render.Inputs) (parent *render.Inputs, all []*render.Inputs) {
	n := l.forest.Load().node(in.Root)
	if n == nil {
		return nil, nil
	}
	if n.parent != nil {
		parent = n.parent.in
	}
	for _, provider := range n.providers() {
		all = append(all, provider.in)
	}
	return parent, all
}

// RenderAs builds a root as it is given, whatever the tree declares.
func (l *layout) RenderAs(ctx context.Context, root render.Root) (*Rendering, error) {
	in, err := l.cache.gather(l.files, root, l.cache.fetcher(ctx))
	if err != nil {
		return nil, err
	}
	return l.cache.render(ctx, in)
}
