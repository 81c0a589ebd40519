// Package branch keeps a server's view of one git branch: its tip as last fetched, that tip's snapshot, and its commits. It never writes.
package branch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/ctxsync"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/secret"
	"github.com/intact/intact/internal/snapshot"
)

// ErrNotReady means that the repository is still being read for the first time.
var ErrNotReady = errors.New("the repository is still being read; try again in a moment")

// Branch is safe for concurrent use.
type Branch struct {
	git   *gitrepo.Repository
	cache *snapshot.Cache
	// secrets has those of earlier commits.
	secrets *lru.Cache[*secret.Values]

	fetching, building ctxsync.Mutex
	view               atomic.Pointer[View]
	rendering          atomic.Pointer[Rendering]
	subscribers        []chan struct{}
}

// New returns a branch that has not been fetched yet.
func New(git *gitrepo.Repository) *Branch {
	b := &Branch{git: git, secrets: lru.New[*secret.Values](16 << 20), cache: snapshot.NewCache(snapshot.Options{Origin: render.Origin(git.Origin())}), fetching: ctxsync.NewMutex(), building: ctxsync.NewMutex()}
	b.view.Store(&View{})
	b.rendering.Store(&Rendering{})
	return b
}

// View is the repository as last fetched. It does not change once returned.
type View struct {
	Tip string
	// Index is nil until the first fetch has been read. Once the tip is rendered, it follows the rendered ImagePolicy objects.
	Index     *catalog.Index
	FetchedAt time.Time
	// FetchError is why the latest fetch failed; the rest is then from the one before.
	FetchError error

	written *catalog.Index
}

// RequireManifest refuses a path that is none.
func (v View) RequireManifest(path string) error {
	if v.Index == nil {
		return ErrNotReady
	}
	return v.Index.RequireManifest(path)
}

// View returns the repository as last fetched, without waiting.
func (b *Branch) View() View { return b.view.Load().with(b.LastRendering()) }

// Refresh fetches the branch and indexes its tip.
func (b *Branch) Refresh(ctx context.Context) (View, error) {
	if err := b.fetching.Lock(ctx); err != nil {
		return b.View(), err
	}
	defer b.fetching.Unlock()
	view := *b.view.Load()
	before := view
	fetched, err := b.fetch(ctx, view)
	switch {
	case err == nil:
		view = fetched
	case ctx.Err() == nil:
		view.FetchError = err
	}
	b.view.Store(&view)
	if err == nil && (view.Tip != before.Tip || before.FetchError != nil) {
		b.NotifySubscribers()
	}
	return view.with(b.LastRendering()), err
}

func (b *Branch) fetch(ctx context.Context, known View) (View, error) {
	tip, err := b.git.Fetch(ctx)
	if err != nil {
		return View{}, err
	}
	view := View{Tip: tip, Index: known.Index, written: known.written, FetchedAt: time.Now()}
	if tip == known.Tip {
		return view, nil
	}
	tree, err := b.Tree(tip)
	if err != nil {
		return View{}, err
	}
	defer tree.Close()
	opened, err := b.cache.Open(ctx, tree)
	if err != nil {
		return View{}, err
	}
	view.written = b.withGivenNamespaces(tip, opened.Index)
	view.Index = view.written
	b.keepSecrets(tip, opened.Secrets)
	return view, nil
}

// WithSnapshot calls use with the whole snapshot of a view. That does not depend on
// how far the background has rendered, or a preview and its confirmation could differ.
func (b *Branch) WithSnapshot(view View, use func(*snapshot.Snapshot) error) error {
	if view.Index == nil {
		return ErrNotReady
	}
	tree, err := b.Tree(view.Tip)
	if err != nil {
		return err
	}
	defer tree.Close()
	var state *snapshot.State
	if last := b.LastRendering(); last.Tip == view.Tip {
		state = last.State
	}
	opened, err := b.cache.Reopen(tree, view.written, state)
	if err != nil {
		return err
	}
	return use(opened)
}

// Subscribe returns a signal that the branch has moved, or a change that automation follows has.
// It must be called before the branch is used.
func (b *Branch) Subscribe() <-chan struct{} {
	moves := make(chan struct{}, 1)
	b.subscribers = append(b.subscribers, moves)
	return moves
}

// NotifySubscribers signals each of them.
func (b *Branch) NotifySubscribers() {
	for _, moves := range b.subscribers {
		ctxsync.Signal(moves)
	}
}
