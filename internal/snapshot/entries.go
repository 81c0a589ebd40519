package snapshot

import (
	"context"
	"slices"
	"strings"

	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/render"
)

// cluster is all that one entry point leads to.
type cluster struct {
	// folder is that of the entry point. It is empty for roots that are not known to be a cluster's whole.
	folder string
	*walk
}

// planter finds the entry points of a tree, and follows them.
type planter struct {
	*layout
	clusters []cluster
	// read has the files that the clusters so far take objects or patches from, and built the folders of their roots.
	read, built map[string]bool
}

func (p *planter) add(folder string, w *walk) {
	p.clusters = append(p.clusters, cluster{folder, w})
	for _, n := range w.nodes {
		if root := n.root(); root.Remote == nil && root.Unknown == "" {
			p.built[root.Path] = true
		}
		for file, role := range n.in.Roles {
			p.read[file] = p.read[file] || role&^render.AsDeclaration != 0
		}
	}
}

func (p *planter) plant(ctx context.Context, folder string, entries ...entry) error {
	walks := make([]*walk, len(entries))
	err := cores.Each(ctx, indexes(entries), func(i int) (err error) {
		walks[i], err = p.follow(ctx, entries[i])
		return err
	})
	for i := 0; i < len(walks) && err == nil; i++ {
		p.add(folder, walks[i])
	}
	return err
}

func folderEntry(folder string) entry {
	return entry{tops: []*declaration{{roots: []render.Root{{Path: folder, Kind: render.RootFolder}}}}}
}

// plantSynced follows the Kustomizations that apply their own declaration, and what a FluxInstance syncs.
func (p *planter) plantSynced(ctx context.Context) error {
	var synced []*declaration
	applied := map[string]bool{}
	for _, d := range p.written {
		root := d.roots[0]
		if root.Kind != render.RootFlux || root.Unknown != "" || root.Remote != nil || p.isExcluded(root) {
			continue
		}
		in, err := p.inputsOf(root)
		if err != nil {
			return err
		}
		for _, file := range in.Order {
			applied[file] = applied[file] || in.Roles[file]&render.AsResource != 0 && file != root.File && in.Roles[root.File] == render.AsDeclaration
		}
		if d.by == nil && len(p.files.Below(root.Path)) > 0 || in.Roles[root.File]&^render.AsDeclaration != 0 {
			synced = append(synced, d)
		}
	}
	// One that a cluster turns out to apply is no entry point, so the likeliest go first.
	rank := func(d *declaration) int {
		if d.roots[0].Name == flux.BootstrapName {
			return 0
		}
		return 1 + strings.Count(d.roots[0].Path, "/")
	}
	slices.SortStableFunc(synced, func(a, b *declaration) int { return rank(a) - rank(b) })
	for _, d := range synced {
		if root := d.roots[0]; !p.built[root.Path] && (rank(d) == 0 || !p.read[root.File] && !applied[root.File]) {
			if err := p.plant(ctx, root.Path, entry{root.Path, []*declaration{d}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planter) isExcluded(root render.Root) bool {
	return root.File != "" && p.index.Settings.Excludes(root.File) || root.Path != "" && root.Remote == nil && p.index.Settings.Excludes(root.Path)
}
