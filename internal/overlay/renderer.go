package overlay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/manifest"
)

const longestBuild = time.Minute

// Renderer renders roots, and keeps each result for as long as there is room,
// under the contents of the files that went into it. It is safe for concurrent use.
type Renderer struct {
	kustomizations *cache[*types.Kustomization]
	declarations   *cache[declarations]
	weights        *cache[weight]
	renderings     *cache[*rendering]
	traces         *cache[*trace]
	flights        singleflight.Group
	builds         atomic.Int64
}

// NewRenderer returns a renderer with empty caches.
func NewRenderer() *Renderer {
	return &Renderer{
		kustomizations: newCache[*types.Kustomization](16 << 20), declarations: newCache[declarations](16 << 20),
		weights: newCache[weight](256 << 20), renderings: newCache[*rendering](64 << 20), traces: newCache[*trace](32 << 20),
	}
}

// Builds counts the times that kustomize has run.
func (r *Renderer) Builds() int64 { return r.builds.Load() }

// rendering is what a root builds to, or why it does not. It never changes.
type rendering struct {
	key     string
	objects []object
	fault   *fault
	// index has each object as a file of its own.
	index func() *manifest.Index
}

func newRendering(key string, objects []object, failure *fault) *rendering {
	built := &rendering{key: key, objects: objects, fault: failure}
	built.index = sync.OnceValue(func() *manifest.Index { return indexOf(built.tree()) })
	return built
}

func indexOf(files memory) *manifest.Index {
	index, _ := new(manifest.Indexer).Index(context.Background(), files) // memory does not fail
	return index
}

func (b *rendering) tree() memory {
	files := make(memory, len(b.objects))
	for _, o := range b.objects {
		files[o.file] = o.text
	}
	return files
}

// render fails only when the tree or the context does.
func (r *Renderer) render(ctx context.Context, files *snapshot, in *inputs) (*rendering, error) {
	built, err := r.build(ctx, files, in, true)
	if found, ok := asFault(err); ok {
		return newRendering("", nil, found), nil
	}
	return built, err
}

func (r *Renderer) build(ctx context.Context, files *snapshot, in *inputs, keep bool) (*rendering, error) {
	if in.fault != nil {
		return nil, in.fault
	}
	// A file that appears where one was looked for changes the inputs, and so the key.
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", in.root.key())
	for _, file := range in.order {
		identity, err := files.identity(file)
		if err != nil {
			return nil, err
		}
		hash.Write([]byte(identity))
	}
	key := string(hash.Sum(nil))
	if built, ok := r.renderings.get(key); ok {
		return built, nil
	}
	box, err := r.sandbox(files, in)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	// Kustomize cannot be stopped. A build that nobody waits for runs to its end, and is kept.
	done := r.flights.DoChan(key, func() (any, error) {
		r.builds.Add(1)
		objects, err := kustomize(box, in)
		failure, _ := asFault(err)
		built, size := newRendering(key, objects, failure), 0
		for _, o := range objects {
			size += len(o.text) + 1<<10
		}
		if keep {
			r.renderings.put(key, built, size)
		}
		return built, nil
	})
	select {
	case result := <-done:
		return result.Val.(*rendering), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(longestBuild):
		return nil, &fault{File: cmp.Or(in.own, in.root.File, in.root.Path), Message: "kustomize did not finish in a minute; split the root"}
	}
}
