package folder

import (
	"context"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

// Environments are those of the whole checkout, since an overlay's bases lie
// outside its folder. Their paths start at the checkout's root.
func (f *Folder) Environments(ctx context.Context) (*overlay.View, error) {
	tree, index, err := f.atRoot().read(ctx, manifest.Dir(f.root))
	if err != nil {
		return nil, err
	}
	return overlay.NewRenderer().Open(tree, index)
}

// environmentsAround serves [Plan.Effect], and gives nil for a checkout with no builds. Below the root the folder's
// own index cannot tell: what builds, locks or freezes its files may be anywhere.
func (f *Folder) environmentsAround(ctx context.Context, tree view, index *manifest.Index) (_ *overlay.View, err error) {
	disk := manifest.Dir(f.root)
	if f.prefix != "." {
		if tree, index, err = f.atRoot().read(ctx, manifest.FocusOnBuilds(disk)); err != nil {
			return nil, err
		}
	}
	if !overlay.HasBuilds(index) {
		return nil, nil
	}
	// Rendering reads the files that a focus left out.
	return overlay.NewRenderer().Open(view{Tree: disk, files: tree.files}, index)
}

func (f *Folder) atRoot() *Folder { return &Folder{root: f.root, prefix: "."} }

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

// Effect is what the plan does to the checkout's environments. It is nil in a checkout with none.
func (p *Plan) Effect(ctx context.Context, inView string) (*overlay.Effect, error) {
	if p.environments == nil || len(p.Files) == 0 {
		return nil, nil
	}
	environments, err := p.environments(ctx)
	if environments == nil {
		return nil, err
	}
	return environments.Effect(ctx, p.FromRoot().Files, inView)
}
