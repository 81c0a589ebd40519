package change

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/store"
)

// committer is part of every commit's hash. Changing it would strand the
// changes that are pushing during an upgrade.
var committer = gitrepo.Person{Name: "Intact", Email: "intact@localhost"}

// recordIntent builds the commit on parent and writes its hash down. Only then
// may it be pushed.
func (s *Service) recordIntent(ctx context.Context, a *attempt, parent string) error {
	now := time.Now().Truncate(time.Second)
	a.Intent = store.Intent{
		ParentHash:    parent,
		AuthorName:    a.author.Name,
		AuthorEmail:   a.author.Email,
		CommitMessage: withTrailers(a.Message, a.ID, a.lost),
		CommitTime:    &now,
	}
	hash, err := s.build(a)
	if err != nil {
		return s.fail(ctx, a, store.Failed, "The commit could not be built: "+err.Error())
	}
	a.CommitHash = hash
	return s.move(ctx, a, step{to: store.Pushing})
}

// build writes the intended commit into the clone. It gives the same hash on any replica.
func (s *Service) build(a *attempt) (string, error) {
	spec := gitrepo.CommitSpec{
		Parent:    a.ParentHash,
		Author:    gitrepo.Person{Name: a.AuthorName, Email: a.AuthorEmail},
		Committer: committer,
		Time:      *a.CommitTime,
		Message:   a.CommitMessage,
	}
	for _, file := range a.files {
		spec.Files = append(spec.Files, gitrepo.FileChange{Path: file.Path, Content: file.After})
	}
	return s.git.BuildCommit(spec)
}

// push sends the intended commit and records what came of it. An error from
// git proves little, so the outcome is read from the graph. raced means that
// another commit landed first. sentBefore means that an earlier push of this
// commit may have arrived.
func (s *Service) push(ctx context.Context, a *attempt, sentBefore bool) (raced bool, err error) {
	pushErr := s.git.Push(ctx, a.CommitHash)
	view, fetchErr := s.Refresh(ctx)
	if pushErr == nil {
		return false, s.move(ctx, a, step{to: store.Committed})
	}
	if fetchErr == nil {
		landed, err := s.git.Contains(view.Tip, a.CommitHash, a.ParentHash)
		switch {
		case err != nil:
			return false, err
		case landed:
			return false, s.move(ctx, a, step{to: store.Committed})
		case view.Tip != a.ParentHash:
			return true, nil
		}
	}
	if refused, ok := errors.AsType[*gitrepo.RefusedError](pushErr); ok && (fetchErr == nil || !sentBefore) {
		return false, s.fail(ctx, a, store.Failed, "Git refused the commit: "+refused.Words)
	}
	if _, unsent := errors.AsType[*gitrepo.UnreachableError](pushErr); unsent && !sentBefore {
		cause := fmt.Errorf("%w: %w", ErrRemote, pushErr)
		if err := s.move(ctx, a, step{to: store.Proposed, outcome: store.Failed, note: cause.Error()}); err != nil {
			return false, err
		}
		return false, cause
	}
	return false, s.noteUnknown(ctx, a, pushErr)
}

func (s *Service) noteUnknown(ctx context.Context, a *attempt, cause error) error {
	return s.note(ctx, a, "It is not yet known whether the push arrived. Intact keeps checking. "+cause.Error())
}

// Reconcile settles every change that was left pushing, by a crash or by a
// remote that did not answer.
func (s *Service) Reconcile(ctx context.Context) error {
	ids, err := s.store.OpenChangeIDs(ctx, s.repository.ID, store.Pushing)
	if err != nil {
		return err
	}
	var failures []error
	for _, id := range ids {
		failures = append(failures, s.exclusively(ctx, func(ctx context.Context) error {
			// Whoever held the lock may have finished it.
			current, err := s.Change(ctx, id)
			if err != nil || current.State != store.Pushing {
				return err
			}
			return s.settle(ctx, current)
		}))
	}
	return errors.Join(failures...)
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
		return s.move(ctx, a, step{to: store.Committed})
	}
	if view.Tip == a.ParentHash {
		hash, err := s.build(a)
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
	// A message that the person typed outlives a new preview.
	if a.Reason == a.Message {
		a.request.Message = a.Message
	}
	return s.land(ctx, a, view)
}
