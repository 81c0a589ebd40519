package change

import (
	"cmp"
	"context"
	"errors"

	"github.com/intact/intact/store"
)

// step is a change of state with its audit event.
type step struct {
	to store.State
	// outcome is the event's state, where that is not the change's.
	outcome store.State
	note    string
	// intent is the commit that the change names afterwards, if any.
	intent    store.Intent
	successor *store.Proposal
}

func (s *Service) move(ctx context.Context, a *attempt, next step) (err error) {
	record := a.Change
	record.State, record.Note, record.Intent = next.to, next.note, next.intent
	if next.to == store.Failed {
		if record.RequestJSON, err = requestForRetry(a.request, a.preview); err != nil {
			return err
		}
	}
	event := eventOf(record, a.author.Name)
	event.State = cmp.Or(next.outcome, next.to)
	err = s.advance(ctx, store.Transition{Change: record, From: a.State, FromCommit: a.CommitHash, Event: &event, Successor: next.successor})
	if err == nil {
		a.Change = record
		if next.to.Settled() && a.Offer {
			s.stir()
		}
	}
	return err
}

func (s *Service) landed(ctx context.Context, a *attempt) error {
	return s.move(ctx, a, step{to: store.Committed, intent: a.Intent})
}

func (s *Service) fail(ctx context.Context, a *attempt, outcome store.State, cause string) error {
	return s.move(ctx, a, step{to: store.Failed, outcome: outcome, note: cause})
}

// note says why a change is still pushing. It is no event: nothing happened.
func (s *Service) note(ctx context.Context, a *attempt, note string) error {
	if a.Note == note {
		return nil
	}
	a.Note = note
	return s.advance(ctx, store.Transition{Change: a.Change, From: a.State, FromCommit: a.CommitHash})
}

func (s *Service) advance(ctx context.Context, step store.Transition) error {
	err := s.store.Advance(ctx, step)
	if errors.Is(err, store.ErrMoved) {
		return ErrClosed
	}
	return err
}
