package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/intact/intact/store"
)

// step is a change of state with its audit event.
type step struct {
	to store.State
	// outcome is the event's state, where that is not the change's.
	outcome store.State
	note    string
	// detail is what the event says, where that is not the note.
	detail string
	// intent is the commit that the change names afterwards, if any.
	intent    store.Intent
	successor *store.Proposal
	// quiet leaves out the event, and rejects rules out the images of a release.
	quiet, rejects bool
	// also moves other changes in the same transaction.
	also []store.Transition
}

func (s *Service) move(ctx context.Context, a *attempt, next step) (err error) {
	record := a.Change
	record.State, record.Note, record.Intent = next.to, next.note, next.intent
	if next.to == store.Failed {
		if record.RequestJSON, err = requestForRetry(a.request, a.preview); err != nil {
			return err
		}
	}
	if next.to == store.Proposed {
		record.Pull = store.Pull{}
	}
	transition := store.Transition{Change: record, From: a.State, FromCommit: a.CommitHash, Successor: next.successor}
	if !next.quiet {
		told := record
		told.Note = cmp.Or(next.detail, next.note)
		transition.Event = new(eventOf(told, a.author))
		transition.Event.State = cmp.Or(next.outcome, next.to)
	}
	if next.rejects {
		transition.Rejections = a.request.rejections()
	}
	if err := s.advance(ctx, append(next.also, transition)...); err != nil {
		return err
	}
	if transition.Event != nil {
		s.onStep(transition.Event.State)
	}
	heeded := a.Offer || a.Awaiting || a.State == store.InReview
	if a.Change = record; next.to == store.InReview || heeded && next.to.Settled() {
		s.stir()
	}
	return nil
}

// reopen leaves a change to be confirmed again, because git or its host would not take it. It returns the cause.
func (s *Service) reopen(ctx context.Context, a *attempt, cause error) error {
	cause = remoteFailure(cause)
	return cmp.Or(s.move(ctx, a, step{to: store.Proposed, outcome: store.Failed, note: cause.Error()}), cause)
}

func remoteFailure(cause error) error { return fmt.Errorf("%w: %w", ErrRemote, cause) }

func (s *Service) fail(ctx context.Context, a *attempt, outcome store.State, cause string) error {
	return s.move(ctx, a, step{to: store.Failed, outcome: outcome, note: cause})
}

// note says why a change is still pushing, or how its pull request stands. It is no event: nothing happened.
func (s *Service) note(ctx context.Context, a *attempt, note string) error {
	if a.Note == note {
		return nil
	}
	a.Note = note
	return s.advance(ctx, store.Transition{Change: a.Change, From: a.State, FromCommit: a.CommitHash})
}

func (s *Service) advance(ctx context.Context, steps ...store.Transition) error {
	err := s.store.Advance(ctx, steps...)
	if errors.Is(err, store.ErrMoved) {
		return ErrClosed
	}
	return err
}
