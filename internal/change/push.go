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
	intent := store.Intent{
		ParentHash:    parent,
		AuthorName:    a.author.Name,
		AuthorEmail:   a.author.Email,
		CommitMessage: withTrailers(a.Message, a.ID, a.preview.LossKinds()),
		CommitTime:    new(time.Now().Truncate(time.Second)),
	}
	hash, err := s.build(intent, a.files)
	if err != nil {
		return s.fail(ctx, a, store.Failed, "The commit could not be built: "+err.Error())
	}
	intent.CommitHash = hash
	return s.move(ctx, a, step{to: store.Pushing, intent: intent})
}

// build writes the intended commit into the clone. It gives the same hash on any replica.
func (s *Service) build(intent store.Intent, files []store.ChangeFile) (string, error) {
	spec := gitrepo.CommitSpec{
		Parent:    intent.ParentHash,
		Author:    gitrepo.Person{Name: intent.AuthorName, Email: intent.AuthorEmail},
		Committer: committer,
		Time:      *intent.CommitTime,
		Message:   intent.CommitMessage,
	}
	for _, file := range files {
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
	if pushErr == nil {
		err := s.landed(ctx, a)
		// The next page should show the commit. If it cannot, the view says why.
		_, _ = s.Refresh(ctx)
		return false, err
	}
	view, fetchErr := s.Refresh(ctx)
	if fetchErr == nil {
		landed, err := s.git.Contains(view.Tip, a.CommitHash, a.ParentHash)
		switch {
		case err != nil:
			return false, err
		case landed:
			return false, s.landed(ctx, a)
		case view.Tip != a.ParentHash:
			return true, nil
		}
	}
	if refused, ok := errors.AsType[*gitrepo.RefusedError](pushErr); ok && (fetchErr == nil || !sentBefore) {
		failure := step{to: store.Failed, note: "Git refused the commit: " + hideValuesOf(a.files, refused.Words)}
		if sentBefore {
			// The remote may still be working on the earlier push.
			failure.intent = a.Intent
		}
		return false, s.move(ctx, a, failure)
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
	return s.note(ctx, a, "It is not yet known whether the push arrived. Intact keeps checking. "+hideValuesOf(a.files, cause.Error()))
}
