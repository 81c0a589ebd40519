package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/render/kustomize"
	"github.com/intact/intact/internal/render/worker"
	"github.com/intact/intact/internal/trace"
	"github.com/intact/intact/internal/yamlnav"
)

// A build that may have failed for the machine's sake is tried again after this long.
const retryInterval = 10 * time.Minute

// Cache keeps what snapshots work out, under the contents of the files that went
// into it, for as long as there is room. It is safe for concurrent use.
type Cache struct {
	Options
	kustomize *kustomize.Renderer
	renderers []render.Renderer

	indexer    catalog.Indexer
	documents  *lru.Cache[[]yamlnav.Document]
	renderings *lru.Cache[*Rendering]
	traces     *lru.Cache[*trace.Trace]
	flights    singleflight.Group
	builds     atomic.Int64
}

// NewCache starts empty.
func NewCache(options Options) *Cache {
	options.Pool = cmp.Or(options.Pool, worker.Shared)
	c := &Cache{
		Options: options, kustomize: kustomize.New(), documents: lru.New[[]yamlnav.Document](32 << 20),
		renderings: lru.New[*Rendering](64 << 20), traces: lru.New[*trace.Trace](32 << 20),
	}
	c.renderers, c.indexer.Within = worker.Renderers(c.kustomize), options.Within
	return c
}

// Builds counts the times that a renderer has run.
func (c *Cache) Builds() int64 { return c.builds.Load() }

// Rendering is what a root builds to, or why it does not. It never changes.
type Rendering struct {
	Objects []render.Object
	Fault   *model.Problem
	// Index has each object as a file of its own.
	Index func() *catalog.Index

	key     string
	expires time.Time
}

func newRendering(objects []render.Object, fault *model.Problem) *Rendering {
	built := &Rendering{Objects: objects, Fault: fault}
	built.Index = sync.OnceValue(func() *catalog.Index { return catalog.Of(built.Tree()) })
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

// gather picks the renderer for a root, and has it find the root's files.
func (c *Cache) gather(files *filetree.Listing, root render.Root) (*render.Inputs, error) {
	chosen := slices.IndexFunc(c.renderers, func(r render.Renderer) bool { return r.Accepts(files, root) })
	in, err := c.renderers[chosen].Gather(files, root, nil)
	if in.Renderer = chosen; root.Declared != nil {
		in.Add(root.File, render.AsDeclaration)
	}
	return in, err
}

// Render builds one root, or finds it in the cache. It fails only when the tree, the machine or the context does.
func (s *Snapshot) Render(ctx context.Context, in *render.Inputs) (*Rendering, error) {
	c, files := s.cache, s.files
	key, err := keyOf(files, in)
	if fault, broken := model.AsProblem(err); broken {
		return newRendering(nil, fault), nil
	} else if err != nil {
		return nil, err
	}
	for {
		if built, ok := c.renderings.Get(key); ok && (built.expires.IsZero() || time.Now().Before(built.expires)) {
			return built, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-c.flights.DoChan(key, func() (any, error) { return c.buildAndKeep(ctx, files, in, key) }):
			// Whoever started this build may have given up on it.
			if abandoned := errors.Is(result.Err, context.Canceled) || errors.Is(result.Err, context.DeadlineExceeded); !abandoned || ctx.Err() != nil {
				return result.Val.(*Rendering), result.Err
			}
		}
	}
}

// keyOf also changes when a file appears where one was looked for, since the inputs do.
func keyOf(files *filetree.Listing, in *render.Inputs) (string, error) {
	if in.Fault != nil {
		return "", in.Fault
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", in.Root.Key())
	for _, file := range in.Order {
		identity, err := files.Identity(file)
		if err != nil {
			return "", err
		}
		hash.Write([]byte(identity))
	}
	return string(hash.Sum(nil)), nil
}

func (c *Cache) buildAndKeep(ctx context.Context, files *filetree.Listing, in *render.Inputs, key string) (*Rendering, error) {
	built, err := c.build(ctx, files, in)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, o := range built.Objects {
		size += len(o.Text) + 1<<10
	}
	built.key = key
	c.renderings.Put(key, built, size)
	return built, nil
}

func (c *Cache) build(ctx context.Context, files *filetree.Listing, in *render.Inputs) (*Rendering, error) {
	job, err := in.Job()
	if fault, broken := model.AsProblem(err); broken {
		return newRendering(nil, fault), nil
	} else if err != nil {
		return nil, err
	}
	c.builds.Add(1)
	out, err := c.Pool.Render(ctx, job)
	failure, failed := errors.AsType[*worker.Failure](err)
	if !failed {
		return newRendering(out.Objects, nil), err
	}
	built := newRendering(nil, explain(in, job, failure.Cause))
	if failure.Transient {
		built.expires = time.Now().Add(retryInterval)
	}
	return built, nil
}
