package branch

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/snapshot"
)

// kept is the snapshot of a tip, which all who work at that tip share with what it has worked out.
type kept struct {
	written  *catalog.Index
	epoch    int64
	tree     *lazyTree
	snapshot func() (*snapshot.Snapshot, error)
}

// WithSnapshot calls use with the whole snapshot of a view. That does not depend on
// how far the background has rendered, or a preview and its confirmation could differ.
func (b *Branch) WithSnapshot(ctx context.Context, view View, use func(*snapshot.Snapshot) error) error {
	if view.Index == nil {
		return ErrNotReady
	}
	slot := &b.kept
	// A snapshot remembers what it could not fetch, so someone who may fetch it needs another.
	if b.sources.onRequestOnly && isOnRequest(ctx) && (!b.IsRendered(view) || b.sources.lacksAny()) {
		slot = &b.keptOnRequest
	}
	opened, err := b.keep(slot, view).snapshot()
	if err != nil {
		slot.Store(nil)
		return err
	}
	return use(opened)
}

func (b *Branch) keep(slot *atomic.Pointer[kept], view View) *kept {
	for {
		last, epoch := slot.Load(), b.sources.epoch.Load()
		if last != nil && last.written == view.written && last.epoch == epoch && !last.tree.failed.Load() {
			return last
		}
		next := &kept{written: view.written, epoch: epoch, tree: b.lazyTree(view.Tip)}
		next.snapshot = sync.OnceValues(func() (*snapshot.Snapshot, error) { return b.cache.Reopen(next.tree, view.written) })
		if view.written != b.view.Load().written || slot.CompareAndSwap(last, next) {
			return next
		}
	}
}

// lazyTree is a commit's files for as long as they are wanted. It has the clone's packs, and go-git's cache, only while it is being read.
type lazyTree struct {
	open func() (Tree, error)
	// failed is set after an error, which a listing would give again although the clone may have been mended.
	failed atomic.Bool

	mu     sync.Mutex
	opened Tree
	idle   *time.Timer
}

func (b *Branch) lazyTree(commit string) *lazyTree {
	return &lazyTree{open: func() (Tree, error) { return b.Tree(commit) }}
}

func (t *lazyTree) Files() ([]filetree.File, error) { return within(t, Tree.Files) }

func (t *lazyTree) Read(path string) ([]byte, error) {
	return within(t, func(opened Tree) ([]byte, error) { return opened.Read(path) })
}

func within[T any](t *lazyTree, read func(Tree) (T, error)) (result T, err error) {
	const idleAfter = 200 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.opened.Snapshot != nil {
		// The packs that it has open may be damaged ones, which a fetch has since replaced.
		if result, err = read(t.opened); errors.Is(err, gitrepo.ErrClone) {
			t.release()
		}
	}
	if t.opened.Snapshot == nil {
		if t.opened, err = t.open(); err == nil {
			result, err = read(t.opened)
		}
	}
	if t.idle == nil {
		t.idle = time.AfterFunc(idleAfter, t.close)
	}
	t.idle.Reset(idleAfter)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, filetree.ErrTooLarge) {
		t.failed.Store(true)
	}
	return result, err
}

func (t *lazyTree) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
}

func (t *lazyTree) release() {
	if t.opened.Snapshot != nil {
		_ = t.opened.Close() // it was only read
		t.opened = Tree{}
	}
}
