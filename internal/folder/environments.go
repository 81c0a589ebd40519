package folder

import (
	"context"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

// Environments are those of the whole checkout, since an overlay's bases lie
// outside its folder. Their paths start at the checkout's root.
func (f *Folder) Environments(ctx context.Context) (*overlay.View, error) {
	tree, index, err := (&Folder{root: f.root, prefix: "."}).read(ctx, manifest.Dir(f.root))
	if err != nil {
		return nil, err
	}
	return overlay.NewRenderer().Open(tree, index)
}

func (f *Folder) environmentsAround(tree view, index *manifest.Index) func(context.Context) (*overlay.View, error) {
	switch {
	case !overlay.HasBuilds(index):
		return nil
	case f.prefix != ".":
		return f.Environments
	}
	return func(context.Context) (*overlay.View, error) { return overlay.NewRenderer().Open(tree, index) }
}

// PlanIn is [Folder.Plan] for one environment. The result's paths start at the checkout's root.
func (f *Folder) PlanIn(ctx context.Context, request overlay.Request) (*Plan, error) {
	request.Operations = mapPaths(request.Operations, func(name string) string { return f.rooted(f.relative(name)) })
	return f.planWith(ctx, func(environments *overlay.View) (*manifest.Result, error) { return environments.Plan(ctx, request) })
}

// Promote plans a promotion. The result's paths start at the checkout's root.
func (f *Folder) Promote(ctx context.Context, promotion overlay.Promotion) (*Plan, error) {
	for i, target := range promotion.Workloads {
		if target.File != "" {
			promotion.Workloads[i].File = f.rooted(f.relative(target.File))
		}
	}
	return f.planWith(ctx, func(environments *overlay.View) (*manifest.Result, error) {
		return environments.Promote(ctx, promotion)
	})
}

func (f *Folder) planWith(ctx context.Context, plan func(*overlay.View) (*manifest.Result, error)) (*Plan, error) {
	environments, err := f.Environments(ctx)
	if err != nil {
		return nil, err
	}
	result, err := plan(environments)
	if err != nil {
		return nil, err
	}
	return &Plan{Result: result, folder: f, prefix: ".", environments: func(context.Context) (*overlay.View, error) { return environments, nil }}, nil
}

// Effect is what the plan does to the checkout's environments. It is nil, and
// costs nothing, in a folder with no kustomization.
func (p *Plan) Effect(ctx context.Context, inView string) (*overlay.Effect, error) {
	if p.environments == nil || len(p.Files) == 0 {
		return nil, nil
	}
	environments, err := p.environments(ctx)
	if err != nil {
		return nil, err
	}
	return environments.Effect(ctx, p.FromRoot().Files, inView)
}
