// Package live keeps what is running, as read from a cluster or uploaded as
// exports, and compares it with the branch. It never writes to a cluster.
package live

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/store"
)

// MaxExports is how many uploaded exports a repository keeps.
const MaxExports = 50

const maxNameLength = 200

// Cluster reads live objects.
type Cluster interface {
	Name() string
	Read(ctx context.Context, wanted []drift.Ref) (live drift.Live, warnings []string, err error)
}

// Comparison is one source against the branch.
type Comparison struct {
	store.LiveSource
	*drift.Report
	// Limited is set when the report has only what one reader may see.
	Limited bool
}

// State is every comparison at one tip. It does not change once returned.
type State struct {
	Comparisons []Comparison
	// Drifted counts each resource's differences.
	Drifted map[model.Target]int
	// Stamp differs whenever the comparisons do.
	Stamp string
	tip   string
}

// Tracker follows one repository. It is safe for concurrent use.
type Tracker struct {
	changes *change.Service
	store   *store.Store
	cluster Cluster
	log     *slog.Logger
	moves   <-chan struct{}

	comparing    sync.Mutex
	state        atomic.Pointer[State]
	clusterError atomic.Pointer[string]
	// polled is set at each poll, after which a chart that was not available may be.
	polled atomic.Bool
}

// NewTracker must be called before the service is used. The cluster may be nil.
func NewTracker(changes *change.Service, db *store.Store, cluster Cluster, log *slog.Logger) *Tracker {
	t := &Tracker{changes: changes, store: db, cluster: cluster, log: log, moves: changes.Subscribe()}
	t.state.Store(&State{})
	t.clusterError.Store(new(""))
	return t
}

// Last returns the latest comparisons without waiting. They may be a moment behind.
func (t *Tracker) Last() *State { return t.state.Load() }

// HasCluster reports whether a cluster is being read.
func (t *Tracker) HasCluster() bool { return t.cluster != nil }

// ClusterError says why the cluster could not be read the last time, if it could not.
func (t *Tracker) ClusterError() string { return *t.clusterError.Load() }

// Run reads the cluster every pollInterval and compares after every commit, until ctx ends.
func (t *Tracker) Run(ctx context.Context, pollInterval time.Duration) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for due, concealed := true, false; ctx.Err() == nil; {
		if t.changes.View().Index != nil {
			if !concealed {
				err := t.concealStored(ctx)
				if concealed = err == nil; !concealed && ctx.Err() == nil {
					t.log.Warn("cannot remove secret values from the stored live objects", "error", err)
				}
			}
			if due {
				t.ReadCluster(ctx)
				t.polled.Store(true)
			}
			// The Drift page compares again, and shows the cause of a failure.
			_, _ = t.Current(ctx)
			due = false
		}
		select {
		case <-ctx.Done():
		case <-t.moves:
		case <-ticker.C:
			due = true
		}
	}
}

// ReadCluster reads the cluster now. A failure is kept for [Tracker.ClusterError].
func (t *Tracker) ReadCluster(ctx context.Context) {
	if t.cluster == nil {
		return
	}
	failure := ""
	if err := t.readCluster(ctx); ctx.Err() != nil {
		return
	} else if err != nil {
		failure = err.Error()
	}
	if before := t.clusterError.Swap(&failure); failure != "" && failure != *before {
		t.log.Warn("cannot read the cluster", "error", failure)
	}
}

func (t *Tracker) readCluster(ctx context.Context) error {
	var wanted []drift.Ref
	if err := t.changes.WithSnapshot(ctx, t.changes.View(), func(s *snapshot.Snapshot) (err error) {
		wanted, err = drift.Wanted(ctx, s)
		return err
	}); err != nil {
		return err
	}
	objects, warnings, err := t.cluster.Read(ctx, wanted)
	if err != nil {
		return err
	}
	return t.save(ctx, store.LiveSource{Name: t.cluster.Name(), FromCluster: true, Warnings: warnings}, objects)
}

// Upload keeps an export, without its secret values, in place of any of that name.
func (t *Tracker) Upload(ctx context.Context, name string, export []byte) error {
	// A browser changes a line break in a form, so the page could not remove such an export.
	if name = strings.TrimSpace(name); name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return model.Invalid("an export needs a name of up to %d bytes, on one line", maxNameLength)
	}
	objects, err := drift.ParseExport(export)
	if err != nil {
		return model.Invalid("%s: %v", name, err)
	}
	sources, err := t.store.LiveSources(ctx, t.changes.Repository().ID)
	if err != nil {
		return err
	}
	if others := slices.DeleteFunc(sources, func(s store.LiveSource) bool { return s.FromCluster || s.Name == name }); len(others) >= MaxExports {
		return model.Invalid("there are %d exports already; remove one first", MaxExports)
	}
	return t.save(ctx, store.LiveSource{Name: name}, objects)
}

// Forget drops an uploaded export.
func (t *Tracker) Forget(ctx context.Context, name string) error {
	return t.store.DeleteLiveSource(ctx, t.changes.Repository().ID, store.LiveSource{Name: name})
}

// Current compares every source with the last fetch. It does again only what has changed.
func (t *Tracker) Current(ctx context.Context) (*State, error) {
	t.comparing.Lock()
	defer t.comparing.Unlock()
	view, last := t.changes.View(), t.Last()
	sources, err := t.store.LiveSources(ctx, t.changes.Repository().ID)
	if err != nil {
		return nil, err
	}
	polled := t.polled.Swap(false)
	holds := func(c Comparison) bool {
		return last.tip == view.Tip && (!polled || !slices.ContainsFunc(c.NotCompared, func(u drift.Unknown) bool { return u.Unrendered }))
	}
	state := &State{tip: view.Tip, Drifted: map[model.Target]int{}}
	for _, source := range sources {
		// What an earlier start read from some other cluster is no longer kept fresh.
		if source.FromCluster && (t.cluster == nil || source.Name != t.cluster.Name()) {
			continue
		}
		comparison := Comparison{LiveSource: source}
		if at := slices.IndexFunc(last.Comparisons, func(c Comparison) bool { return c.Checksum == source.Checksum }); at >= 0 && holds(last.Comparisons[at]) {
			comparison.Report = last.Comparisons[at].Report
		} else if comparison.Report, err = t.compare(ctx, view, source); err != nil {
			return nil, err
		}
		for _, difference := range comparison.Differences {
			state.Drifted[model.Target{Workload: difference.ID, File: difference.File}]++
		}
		state.Comparisons = append(state.Comparisons, comparison)
		state.Stamp += fmt.Sprintf("%.8s%.8s%d", source.Checksum, view.Tip, len(comparison.NotCompared))
	}
	t.state.Store(state)
	return state, nil
}

func (t *Tracker) compare(ctx context.Context, view branch.View, source store.LiveSource) (report *drift.Report, err error) {
	objects, err := t.load(ctx, source)
	if err != nil {
		return nil, err
	}
	err = t.changes.WithSnapshot(ctx, view, func(s *snapshot.Snapshot) (err error) {
		report, err = drift.Compare(ctx, s, objects, nil)
		return err
	})
	return report, err
}
