package branch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/intact/intact/internal/artifact"
	"github.com/intact/intact/internal/render"
)

type onRequestKey struct{}

// OnRequest marks work that someone has asked for, which may fetch where the background may not.
func OnRequest(ctx context.Context) context.Context {
	return context.WithValue(ctx, onRequestKey{}, true)
}

func isOnRequest(ctx context.Context) bool { return ctx.Value(onRequestKey{}) != nil }

// sources fetches for a branch's snapshots and notes what they got, since that can change with no commit:
// a source comes back, a chart comes into the cache, a range finds a later version, or another repository moves.
type sources struct {
	fetcher       render.Fetcher
	onRequestOnly bool
	// epoch counts those changes, and changed tells of each.
	epoch   atomic.Int64
	changed func()

	mu  sync.Mutex
	got map[render.Remote]outcome
}

type outcome struct {
	content             string
	failed, unavailable bool
}

// Fetch implements [render.Fetcher].
func (s *sources) Fetch(ctx context.Context, remote render.Remote) (render.Fetched, error) {
	mayFetch := !s.onRequestOnly || isOnRequest(ctx)
	if !mayFetch {
		ctx = artifact.CacheOnly(ctx)
	}
	fetched, err := s.fetcher.Fetch(ctx, remote)
	if ctx.Err() != nil {
		return fetched, err
	}
	now := outcome{content: fetched.Version + " " + fetched.Digest, failed: err != nil}
	_, now.unavailable = errors.AsType[*render.Unavailable](err)
	if err == nil && remote.Kind == render.RemoteFile {
		now.content, _ = fetched.Files.Identity(render.FetchedFile) // it has a version, and is not read
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Where the background only reads the cache, it would never meet the failure that a request has met.
	switch before, known := s.got[remote]; {
	case !known:
		s.got[remote] = now
	case now != before && (!now.failed || !s.onRequestOnly):
		s.got[remote] = now
		s.epoch.Add(1)
		s.changed()
	}
	return fetched, err
}

func (s *sources) lacksAny() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(s.got)), func(o outcome) bool { return o.failed })
}

func (s *sources) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.got)
}

// CheckSources asks again for the remotes that the tip has read: all of them, or only those in git.
// If one has changed, the tip counts as not rendered and subscribers are told.
func (b *Branch) CheckSources(ctx context.Context, gitOnly bool) {
	b.sources.mu.Lock()
	remotes := slices.Collect(maps.Keys(b.sources.got))
	b.sources.mu.Unlock()
	for _, remote := range remotes {
		if ctx.Err() == nil && (!gitOnly || remote.Kind == render.RemoteGit) {
			_, _ = b.sources.Fetch(ctx, remote) // the next rendering has the error
		}
	}
}
