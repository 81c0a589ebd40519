// Package notify tells webhooks of releases, waiting approvals, damage and failures.
//
// Nothing calls it when they happen. It reads the audit log and the inbox behind a cursor,
// which moves in the transaction that queues the River jobs, so a crash loses and doubles none.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/store"
)

const (
	pollInterval = time.Second
	jobTimeout   = 2 * requestTimeout
	// A job that has been running for this long has lost its process.
	abandonedAfter = 2 * jobTimeout
	// A delivery under way at shutdown gets this long to finish, and is otherwise repeated.
	stopTimeout = 5 * time.Second
)

// Config is all that a [Notifier] needs.
type Config struct {
	Store   *store.Store
	Targets []Target
	// PublicURL is where people reach the dashboard. Without it, notices have no link.
	PublicURL *url.URL
	// HTTP is the default client if nil. Redirects are never followed.
	HTTP *http.Client
	Log  *slog.Logger
}

// Notifier serves its targets. It is safe for concurrent use, and several processes may share the database.
type Notifier struct {
	store     *store.Store
	targets   []Target
	publicURL *url.URL
	http      http.Client
	log       *slog.Logger
	jobs      *river.Client[pgx.Tx]
}

// New checks the targets, of which there may be none. A new one is notified of what happens from now on.
func New(ctx context.Context, config Config) (*Notifier, error) {
	n := &Notifier{store: config.Store, publicURL: config.PublicURL, http: *cmp.Or(config.HTTP, http.DefaultClient), log: config.Log}
	n.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, target := range config.Targets {
		if err := target.validate(); err != nil {
			return nil, fmt.Errorf("notification target %q: %w", target.Name, err)
		}
		if _, taken := n.target(target.Name); taken {
			return nil, fmt.Errorf("two notification targets are named %q", target.Name)
		}
		n.targets = append(n.targets, target)
	}
	if len(n.targets) == 0 {
		return n, nil
	}
	queues := map[string]river.QueueConfig{}
	for _, target := range n.targets {
		if err := n.store.AddNoticeTarget(ctx, target.Name); err != nil {
			return nil, err
		}
		queues[target.queue()] = river.QueueConfig{MaxWorkers: 1}
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &deliveryWorker{Notifier: n})
	var err error
	n.jobs, err = n.store.NewJobClient(ctx, &river.Config{
		Workers:         workers,
		Queues:          queues,
		JobTimeout:      jobTimeout,
		SoftStopTimeout: stopTimeout,
		MaxAttempts:     maxAttempts,
		// Whichever client leads cleans up for all, so these are automation's periods too.
		CompletedJobRetentionPeriod: 10 * time.Minute,
		DiscardedJobRetentionPeriod: 24 * time.Hour,
		Logger:                      slog.New(slog.DiscardHandler),
	})
	return n, err
}

func (n *Notifier) target(name string) (Target, bool) {
	at := slices.IndexFunc(n.targets, func(t Target) bool { return t.Name == name })
	if at < 0 {
		return Target{}, false
	}
	return n.targets[at], true
}

// Run queues and delivers notices until ctx ends. Without targets it returns at once.
func (n *Notifier) Run(ctx context.Context) {
	if len(n.targets) == 0 {
		return
	}
	if !n.repeat(ctx, "start delivering notifications", func() (bool, error) {
		err := n.jobs.Start(ctx)
		return err == nil, err
	}) {
		return
	}
	var requeued time.Time
	n.repeat(ctx, "queue notifications", func() (bool, error) {
		if time.Since(requeued) > jobTimeout {
			if err := n.requeueAbandoned(ctx); err != nil {
				return false, err
			}
			requeued = time.Now()
		}
		return false, n.queueUpdates(ctx)
	})
	<-n.jobs.Stopped()
}

// repeat reports whether work was done before ctx ended. It logs a failure again only when its cause changes.
func (n *Notifier) repeat(ctx context.Context, what string, work func() (done bool, err error)) bool {
	for lastFailure := ""; ; {
		switch done, err := work(); {
		case done:
			return true
		case err == nil:
			lastFailure = ""
		case err.Error() != lastFailure:
			lastFailure = err.Error()
			n.warn(ctx, what, err)
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pollInterval):
		}
	}
}

func (n *Notifier) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		n.log.Warn("cannot "+what, "error", err)
	}
}

func (n *Notifier) requeueAbandoned(ctx context.Context) error {
	for _, target := range n.targets {
		if err := n.store.RequeueAbandoned(ctx, target.queue(), abandonedAfter); err != nil {
			return err
		}
	}
	return nil
}

func (n *Notifier) queueUpdates(ctx context.Context) (err error) {
	for _, target := range n.targets {
		compose := func(updates store.Updates) []store.Announcement { return n.compose(target, updates) }
		for more := true; more; {
			if more, err = n.store.Announce(ctx, n.jobs, target.Name, compose); err != nil {
				return err
			}
		}
	}
	return nil
}

// Status returns each target's, in the order of the configuration.
func (n *Notifier) Status(ctx context.Context) ([]api.TargetStatus, error) {
	statuses := make([]api.TargetStatus, len(n.targets))
	for i, target := range n.targets {
		record, err := n.store.Deliveries(ctx, target.Name, target.queue())
		if err != nil {
			return nil, err
		}
		statuses[i] = api.TargetStatus{
			Name: target.Name, Format: string(target.Format), Repositories: target.Repositories,
			LastSuccess: record.LastSuccess, LastFailure: record.LastFailure, Cause: record.Cause, Waiting: record.Waiting,
		}
		for _, topic := range target.Topics {
			statuses[i].Topics = append(statuses[i].Topics, string(topic))
		}
		if _, _, err := target.credentials(); err != nil {
			statuses[i].Problem = err.Error()
		}
	}
	return statuses, nil
}
