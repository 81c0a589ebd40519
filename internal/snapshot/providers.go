package snapshot

import (
	"context"

	"github.com/intact/intact/internal/render"
)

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
