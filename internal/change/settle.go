package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/intact/intact/store"
)

// Reconcile settles every change that was left pushing, by a crash or by a
// remote that did not answer. It stops when ctx ends, which is as safe as a crash.
func (s *Service) Reconcile(ctx context.Context) error {
	pushing, err := s.store.OpenChangeIDs(ctx, s.repository.ID, store.Pushing)
	if err != nil {
		return err
	}
	var failures []error
	for _, id := range pushing {
		failures = append(failures, s.exclusively(ctx, func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, commitTimeout)
			defer cancel()
			// Whoever held the lock may have finished it.
			current, err := s.Change(ctx, id)
			if err != nil || current.State != store.Pushing {
				return err
			}
			return s.settle(ctx, current)
		}))
	}
	doubtful, err := s.store.DoubtfulChangeIDs(ctx, s.repository.ID, doubtLifetime)
	for _, id := range doubtful {
		failures = append(failures, s.recordLateArrival(ctx, id))
	}
	// ErrClosed only means that another replica got there first.
	return errors.Join(slices.DeleteFunc(append(failures, err), func(err error) bool { return errors.Is(err, ErrClosed) })...)
}

func (s *Service) settle(ctx context.Context, c Change) error {
	a, err := s.newAttempt(ctx, c, Actor{Name: c.AuthorName, Email: c.AuthorEmail}, "")
	if err != nil {
		return err
	}
	view, err := s.Refresh(ctx)
	if err != nil {
		return s.noteUnknown(ctx, a, err)
	}
	landed, err := s.git.Contains(view.Tip, a.CommitHash, a.ParentHash)
	if err != nil {
		return err
	}
	if landed {
		return s.landed(ctx, a)
	}
	if view.Tip == a.ParentHash {
		hash, err := s.build(a.Intent, a.files)
		if err != nil {
			return err
		}
		if hash != a.CommitHash {
			return fmt.Errorf("change %s was recorded as commit %s, but builds as %s", a.ID, a.CommitHash, hash)
		}
		if raced, err := s.push(ctx, a, true); !raced {
			return err
		}
		view = s.View()
	}
	return s.land(ctx, a, view)
}

// recordLateArrival marks a failed change committed if the last fetch has its commit.
func (s *Service) recordLateArrival(ctx context.Context, id string) error {
	record, err := s.record(ctx, id)
	view := s.View()
	if err != nil || record.State != store.Failed || view.Index == nil {
		return err
	}
	if arrived, err := s.git.Contains(view.Tip, record.CommitHash, record.ParentHash); !arrived {
		return err
	}
	return s.move(ctx, &attempt{Change: record, author: Actor{Name: record.AuthorName}}, step{
		to: store.Committed, intent: record.Intent, note: "The first push arrived after its repeat had been refused.",
	})
}
