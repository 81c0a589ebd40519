package change

import (
	"context"
	"slices"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

// Waiting is a change that waits for an approval, for someone to confirm it once approved, or for a merge.
type Waiting struct {
	store.PendingChange
	api.ReviewStatus
}

// Stage is the change's state as the inbox shows it.
func (w Waiting) Stage() model.ChangeState { return Stage(w.State, true, w.ReviewStatus) }

// Stage tells apart the proposals that wait for an approval, and those that have all that they need.
func Stage(state model.ChangeState, awaiting bool, review api.ReviewStatus) model.ChangeState {
	switch open, lacking := state == model.StateProposed, len(review.Needs) > 0; {
	case open && lacking && awaiting:
		return model.StateAwaiting
	case open && !lacking && len(review.ApprovedBy) > 0:
		return model.StateApproved
	}
	return state
}

// Waiting lists the changes that the reader sees, oldest first. An offer is among them once it has been sent for approval, or has one.
func (r *Reader) Waiting(ctx context.Context) ([]Waiting, error) {
	stored, err := r.waitingRows(ctx)
	if err != nil {
		return nil, err
	}
	var waiting []Waiting
	for _, row := range stored {
		c, err := r.service.Change(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		status, err := r.service.approvalStatus(ctx, c)
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, Waiting{row, status})
	}
	return waiting, nil
}

func (r *Reader) waitingRows(ctx context.Context) ([]store.PendingChange, error) {
	stored, err := r.service.store.WaitingChanges(ctx, r.service.repository.ID)
	return slices.DeleteFunc(stored, func(row store.PendingChange) bool { return !r.Sees(row.Files...) }), err
}

// CountInbox counts the offers and the waiting changes that the reader sees.
func (r *Reader) CountInbox(ctx context.Context) (int, error) {
	offers, err := r.Inbox(ctx)
	if err != nil {
		return 0, err
	}
	waiting, err := r.waitingRows(ctx)
	waiting = slices.DeleteFunc(waiting, func(row store.PendingChange) bool {
		return slices.ContainsFunc(offers, func(offer Offer) bool { return offer.ID == row.ID })
	})
	return len(offers) + len(waiting), err
}
