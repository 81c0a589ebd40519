package change

import (
	"context"
	"errors"
	"slices"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/guard"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/store"
)

// ErrApprovalNeeded means that a confirmed change now waits for a second person.
var ErrApprovalNeeded = errors.New("this change needs a second person, and now waits in the inbox for their approval")

// ReviewStatus is zero, but for the approvals, once a change has settled.
func (s *Service) ReviewStatus(ctx context.Context, actor Actor, c Change) (status api.ReviewStatus, err error) {
	if status, err = s.approvalStatus(ctx, c); err != nil || c.State.Settled() || s.View().Index == nil {
		return status, err
	}
	if err := s.mayActOn(ctx, actor, c.Change); isForbidden(err) {
		status.Forbidden = err.Error()
	} else if err != nil {
		return status, err
	}
	if status.Forbidden == "" && len(status.Needs) > 0 && mayReview(actor, c.Change) {
		left := slices.DeleteFunc(slices.Clone(status.Needs), func(need guard.Need) bool { return need.IsMetBy(actor.Groups) })
		status.MayApprove, status.Completes = len(left) < len(status.Needs), len(left) == 0
	}
	return status, nil
}

// approvalStatus is the part of a review's status that is the same for everyone.
func (s *Service) approvalStatus(ctx context.Context, c Change) (status api.ReviewStatus, err error) {
	approvals, err := s.store.Approvals(ctx, c.ID)
	for _, approval := range approvals {
		status.ApprovedBy = append(status.ApprovedBy, approval.UserName)
	}
	if index := s.View().Index; index != nil && c.State == model.StateProposed {
		status.Needs = unmet(guard.NeedsOf(index.Settings.Review, c.Files, c.Preview.Effect), approvals)
	}
	return status, err
}

func mayReview(actor Actor, c store.Change) bool {
	return actor.ID != Automation.ID && !slices.Contains(c.Authors, actor.ID)
}

// unmet drops the needs that an approval meets.
func unmet(needs []guard.Need, approvals []store.Approval) []guard.Need {
	return slices.DeleteFunc(needs, func(need guard.Need) bool {
		return slices.ContainsFunc(approvals, func(a store.Approval) bool { return need.IsMetBy(a.UserGroups) })
	})
}

// mayActOn checks that the actor could have made an open change themselves.
func (s *Service) mayActOn(ctx context.Context, actor Actor, c store.Change) error {
	if c.State.Settled() || actor.Rights.Everywhere(access.Admin) {
		return s.authorize(actor, nil, op.Info{}, nil)
	}
	index := s.View().Index
	if index == nil {
		return branch.ErrNotReady
	}
	request, err := storedRequest(c, "")
	if err != nil {
		return err
	}
	stored, err := s.store.ChangeFiles(ctx, c.ID)
	if err != nil {
		return err
	}
	return s.authorize(actor, index, request.Info(), fileChanges(stored))
}

// openFor returns a change for the actor to act on, and audits it if they may not.
func (s *Service) openFor(ctx context.Context, actor Actor, id string) (Change, error) {
	c, err := s.Reader(actor).change(ctx, id)
	if err != nil {
		return Change{}, err
	}
	if err = s.mayActOn(ctx, actor, c.Change); isForbidden(err) {
		return Change{}, s.auditRefusal(ctx, attemptEvent(c.Change, actor, model.StateRefused, err), err)
	}
	return c, err
}

// Approve gives the actor's consent to exactly the bytes of a proposal, and leaves the commit to whoever confirms it.
func (s *Service) Approve(ctx context.Context, actor Actor, id string) (Change, error) {
	actor = actor.cleaned()
	c, err := s.openFor(ctx, actor, id)
	if err != nil {
		return Change{}, err
	}
	if c.State != model.StateProposed {
		return Change{}, ErrClosed
	}
	if !mayReview(actor, c.Change) {
		own := &model.Refusal{Reason: model.ReasonForbidden, Message: "nobody can approve their own change; send its link to a colleague"}
		return Change{}, s.auditRefusal(ctx, attemptEvent(c.Change, actor, model.StateRefused, own), own)
	}
	return c, s.approve(ctx, actor, c.Change)
}

func (s *Service) approve(ctx context.Context, actor Actor, c store.Change) error {
	// The second person may be the only one whom any other event of the change names.
	c.State, c.Note = model.StateApproved, "Proposed by "+c.ProposedBy+"."
	err := s.store.Approve(ctx, c.ID, actor.User, eventOf(c, actor))
	if errors.Is(err, store.ErrMoved) {
		return ErrClosed
	}
	return err
}

// checkReview sees that a confirmed change has the approvals that it needs. The confirmation of
// a second person is their approval. What still lacks one goes to the inbox.
func (s *Service) checkReview(ctx context.Context, a *attempt, needs []guard.Need) error {
	approvals, err := s.store.Approvals(ctx, a.ID)
	if err != nil {
		return err
	}
	needs = unmet(needs, approvals)
	meets := func(need guard.Need) bool { return need.IsMetBy(a.author.Groups) }
	if a.State == model.StateProposed && mayReview(a.author, a.Change) && slices.ContainsFunc(needs, meets) {
		if err := s.approve(ctx, a.author, a.Change); err != nil {
			return err
		}
		needs = slices.DeleteFunc(needs, meets)
	}
	if len(needs) == 0 {
		return nil
	}
	waits := step{to: model.StateProposed, outcome: model.StateAwaiting, detail: needs[0].String(), quiet: a.Awaiting && a.State == model.StateProposed}
	a.Awaiting = true
	if err := s.move(ctx, a, waits); err != nil {
		return err
	}
	s.NotifySubscribers()
	return ErrApprovalNeeded
}

func fileChanges(stored []store.ChangeFile) []model.FileChange {
	files := make([]model.FileChange, len(stored))
	for i, file := range stored {
		files[i] = model.FileChange{Path: file.Path, Before: file.Before, After: file.After}
	}
	return files
}
