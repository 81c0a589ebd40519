package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/trace"
)

// Rendering is what a root builds to, or why it does not. It never changes.
type Rendering struct {
	render.Output
	Fault *model.Problem
	// Unavailable is set when the fault is not the root's: it cannot be followed, or a source is not at hand.
	Unavailable *render.Unavailable
	// Index has each object of [Rendering.Resolved] as a file of its own.
	Index func() *catalog.Index

	resolved  map[string][]byte
	sightings func() trace.Sightings
	key       string
	expires   time.Time
}

func newRendering(out render.Output, resolved map[string][]byte) *Rendering {
	built := &Rendering{Output: out, resolved: resolved}
	built.Index = sync.OnceValue(func() *catalog.Index { return catalog.Of(built.Resolved()) })
	built.sightings = sync.OnceValue(func() trace.Sightings { return trace.Sight(built.Resolved()) })
	return built
}

func failed(fault *model.Problem, unavailable *render.Unavailable) *Rendering {
	built := newRendering(render.Output{}, nil)
	built.Fault, built.Unavailable = fault, unavailable
	return built
}

// Tree has each object under its key.
func (r *Rendering) Tree() filetree.Memory {
	files := make(filetree.Memory, len(r.Objects))
	for _, o := range r.Objects {
		files[o.Key] = o.Text
	}
	return files
}

// Resolved is [Rendering.Tree] in which each release has the values and the chart version that it takes from other objects.
func (r *Rendering) Resolved() filetree.Memory {
	files := r.Tree()
	maps.Copy(files, r.resolved)
	return files
}

func (r *Rendering) size() (size int) {
	for _, o := range r.Objects {
		size += len(o.Text) + 1<<10
	}
	return size
}

// with returns the rendering with its releases resolved. That is kept too, for the sake of its index.
func (c *Cache) with(built *Rendering, resolved map[string][]byte) *Rendering {
	if len(resolved) == 0 || built.Fault != nil {
		return built
	}
	hash, size := sha256.New(), 0
	for _, key := range slices.Sorted(maps.Keys(resolved)) {
		fmt.Fprintf(hash, "%q %d ", key, len(resolved[key]))
		hash.Write(resolved[key])
		size += len(resolved[key])
	}
	key := string(hash.Sum([]byte(built.key)))
	view, ok := c.renderings.Get(key)
	if !ok {
		view = newRendering(built.Output, resolved)
		c.renderings.Put(key, view, size+len(built.Objects)<<10)
	}
	return view
}

// Render builds one root, or finds it in the cache. It fails only when the tree, the machine or the context does.
func (l *layout) Render(ctx context.Context, in *render.Inputs) (*Rendering, error) {
	return l.render(ctx, l.nodeOf(in))
}

// nodeOf is the forest's node that has these very inputs, or else one that stands alone.
func (l *layout) nodeOf(in *render.Inputs) *node {
	if n := l.forest.Load().node(in.Root); n != nil && n.in == in {
		return n
	}
	return &node{in: in}
}

func (l *layout) render(ctx context.Context, n *node) (*Rendering, error) {
	built, err := l.build(ctx, n)
	if err != nil {
		return nil, err
	}
	return l.cache.with(built, n.resolved), nil
}

// build renders a root as its controller does.
func (l *layout) build(ctx context.Context, n *node) (built *Rendering, err error) {
	if built = n.built.Load(); built != nil {
		return built, nil
	}
	in := n.in
	if in.Fetches {
		if in, err = l.cache.gather(l.files, in.Root, l.cache.fetcher(ctx)); err != nil {
			return nil, err
		}
	}
	// What a remote gives, or whether it is there, may change.
	if built, err = l.cache.render(ctx, in); err == nil && !in.Fetches && built.expires.IsZero() {
		n.built.Store(built)
	}
	return built, err
}
