// Package history reads every commit of the branch, whoever made it. It puts
// those that arrive from outside into the audit log, finds the ones that lost
// something, and notes which image each container had when.
//
// It follows first parents, so a merged branch counts as one commit.
package history

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/ctxsync"
	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/store"
)

const (
	// New commits wait for at most this many old ones.
	batchSize        = 50
	retryDelay       = 15 * time.Second
	progressInterval = 10 * time.Second
)

// Watcher indexes one repository. Several processes may share the database.
type Watcher struct {
	changes *change.Service
	store   *store.Store
	log     *slog.Logger
	moves   <-chan struct{}
	// fetchedPast is the newest rewrite event that this process has fetched after.
	fetchedPast atomic.Int64
	proofs      *lru.Cache[proof] // by commit
	proving     ctxsync.Mutex
}

// NewWatcher must be called before the service is used.
func NewWatcher(changes *change.Service, db *store.Store, log *slog.Logger) *Watcher {
	return &Watcher{changes: changes, store: db, log: log, moves: changes.Subscribe(), proofs: lru.New[proof](maxProofsSize), proving: ctxsync.NewMutex()}
}

// Run keeps the index up to date until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	for lastFailure := ""; ctx.Err() == nil; {
		var retry <-chan time.Time
		err := w.CatchUp(ctx)
		if err == nil && w.changes.View().Index != nil {
			err = w.deriveStates(ctx)
		}
		if err != nil && ctx.Err() == nil {
			if retry = time.After(retryDelay); err.Error() != lastFailure {
				lastFailure = err.Error()
				w.log.Warn("cannot index the history", "error", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case <-w.moves:
		}
	}
}

// CatchUp returns once every commit up to the last fetch is indexed.
func (w *Watcher) CatchUp(ctx context.Context) error {
	if w.changes.View().Index == nil {
		return nil
	}
	unlock, err := w.store.LockHistory(ctx, w.changes.Repository().ID)
	if err != nil {
		return err
	}
	defer unlock()
	for followed, lastLogged := "", time.Now(); ; {
		if followed != w.changes.View().Tip {
			if followed, err = w.follow(ctx); err != nil {
				return err
			}
		}
		pending, err := w.store.PendingCommits(ctx, w.changes.Repository().ID, batchSize)
		if err != nil || len(pending) == 0 {
			return err
		}
		if time.Since(lastLogged) > progressInterval {
			w.logProgress(ctx)
			// The Damage page is in use meanwhile. A failure here is met again once the index is complete.
			_ = w.deriveStates(ctx)
			lastLogged = time.Now()
		}
		if pending[0].Arrived {
			// A merge of one of Intact's pull requests is no outsider's commit. If the host is down, it passes for one.
			_ = w.changes.FollowPullRequests(ctx)
		}
		if err := w.index(ctx, pending); err != nil {
			return err
		}
	}
}

func (w *Watcher) logProgress(ctx context.Context) {
	if progress, err := w.store.HistoryProgress(ctx, w.changes.Repository().ID); err == nil {
		w.log.Info("indexing the history", "commits", progress.Indexed, "of", progress.Total)
	}
}

// follow makes the stored list of commits that of the branch, and returns its tip.
func (w *Watcher) follow(ctx context.Context) (tip string, err error) {
	if err := w.fetchPastRewrites(ctx); err != nil {
		return "", err
	}
	tip = w.changes.View().Tip
	added, fork, last, err := w.unknownCommits(ctx, tip)
	if err == nil && fork < last {
		// Either history was rewritten, or another replica has seen further than this one.
		var view branch.View
		if view, err = w.changes.Refresh(ctx); err == nil {
			tip = view.Tip
			added, fork, last, err = w.unknownCommits(ctx, tip)
		}
	}
	if err != nil || len(added) == 0 && fork == last {
		return tip, err
	}
	var rewrite *store.Event
	if fork < last {
		if rewrite, err = w.rewriteEvent(ctx, tip, fork); err != nil {
			return tip, err
		}
	}
	return tip, w.store.ExtendBranch(ctx, w.changes.Repository().ID, fork, added, last >= 0, rewrite)
}

// unknownCommits returns, oldest first, the commits between the stored list and
// tip, the position at which they leave it, and its last position.
func (w *Watcher) unknownCommits(ctx context.Context, tip string) (added []string, fork, last int64, err error) {
	history, err := w.changes.History()
	if err != nil {
		return nil, 0, 0, err
	}
	defer history.Close()
	for next, stride := tip, 8; next != ""; stride = min(2*stride, 4096) {
		var run []string
		for len(run) < stride && next != "" {
			commit, err := history.Commit(next)
			if err != nil {
				return nil, 0, 0, err
			}
			if run, next = append(run, next), ""; len(commit.Parents) > 0 {
				next = commit.Parents[0]
			}
		}
		var known string
		if fork, last, known, err = w.store.NewestKnown(ctx, w.changes.Repository().ID, run); err != nil {
			return nil, 0, 0, err
		}
		if known != "" {
			run, next = run[:slices.Index(run, known)], ""
		}
		added = append(added, run...)
	}
	slices.Reverse(added)
	return added, fork, last, nil
}
