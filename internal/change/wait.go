package change

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/intact/intact/internal/branch"
)

// ErrSlowRemote means that a request has waited for git, or behind another commit, for as long as it may.
var ErrSlowRemote = errors.New("the git remote did not answer in time")

// waitBudget is how long one request may wait in all. Planning does not count, so that a large repository can commit.
type waitBudget struct{ limit, spent time.Duration }

type waitBudgetKey struct{}

// WithWaitLimit limits how long the calls made with ctx, one after another, wait for the remote and for their turn
// to commit. Without it, as in the background, only a stalled transfer ends a wait.
func WithWaitLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, waitBudgetKey{}, &waitBudget{limit: limit})
}

// limitWait returns the context for one wait, which ends with [ErrSlowRemote] as its cause.
func (s *Service) limitWait(ctx context.Context) (_ context.Context, done func()) {
	budget, limited := ctx.Value(waitBudgetKey{}).(*waitBudget)
	if !limited {
		return ctx, func() {}
	}
	began, limit, earlier := time.Now(), budget.limit, budget.spent
	spent := func() time.Duration {
		// A queue of commits that moves is no hung remote, however long it is.
		if pushed := s.lastPush.Load(); pushed != nil && pushed.After(began) {
			return time.Since(*pushed)
		}
		return earlier + time.Since(began)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		// With the budget spent there is still a moment, to look whether a push has arrived.
		for left := max(limit-earlier, limit/10); left > 0; left = limit - spent() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
		}
		cancel(fmt.Errorf("%w (%s)", ErrSlowRemote, limit))
	}()
	return ctx, func() {
		budget.spent = spent()
		cancel(nil)
	}
}

// Refresh fetches the branch and indexes its tip. A fetch that outlasts a wait limit goes on without its caller.
func (s *Service) Refresh(ctx context.Context) (branch.View, error) {
	if ctx.Value(waitBudgetKey{}) == nil {
		return s.Branch.Refresh(ctx)
	}
	wait, done := s.limitWait(ctx)
	defer done()
	if s.fetchingForRequest.Lock(wait) == nil {
		var view branch.View
		fetched := make(chan error, 1)
		go func() {
			defer s.fetchingForRequest.Unlock()
			var err error
			view, err = s.Branch.Refresh(context.WithoutCancel(ctx))
			fetched <- err
		}()
		select {
		case err := <-fetched:
			return view, err
		case <-wait.Done():
		}
	}
	return s.View(), fmt.Errorf("%w; the fetch from %s goes on, so try again shortly", context.Cause(wait), s.repository.Location)
}

// ViewAfter returns a view that has commit, which another replica may have seen first. Failing that, it is the latest to be had.
func (s *Service) ViewAfter(ctx context.Context, commit string) branch.View {
	view := s.View()
	if seen, err := s.git.Contains(view.Tip, commit, ""); err == nil && !seen {
		view, _ = s.Refresh(ctx)
	}
	return view
}

// takeTurn waits until no one else commits to the repository.
func (s *Service) takeTurn(ctx context.Context) (unlock func(), err error) {
	wait, done := s.limitWait(ctx)
	defer done()
	if err = s.committing.Lock(wait); err == nil {
		var unlockStore func()
		if unlockStore, err = s.store.LockRepository(wait, s.repository.ID); err == nil {
			return func() {
				unlockStore()
				s.committing.Unlock()
			}, nil
		}
		s.committing.Unlock()
	}
	if cause := context.Cause(wait); errors.Is(cause, ErrSlowRemote) {
		err = fmt.Errorf("%w; an earlier commit is still waiting for %s, so try again shortly", cause, s.repository.Location)
	}
	return nil, err
}
