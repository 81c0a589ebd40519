package change

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// ErrApprovalNeeded means that a confirmed change now waits for a second person.
var ErrApprovalNeeded = errors.New("this change needs a second person, and now waits in the inbox for their approval")

// Need is a review rule that a change has yet to meet.
type Need struct {
	// File is the first that the rule covers.
	File string `json:"file"`
	// Groups, if any, are those that the second person must be in one of.
	Groups []string `json:"groups,omitempty"`
	// Fault is given when the rules cannot be read, so that everything needs approval.
	Fault string `json:"fault,omitempty"`
}

// String is a sentence.
func (n Need) String() string {
	switch {
	case n.Fault != "":
		return "Every change needs a second person until the review rules can be read: " + n.Fault + "."
	case len(n.Groups) > 0:
		return n.File + " needs a second person from " + strings.Join(n.Groups, " or ") + "."
	}
	return n.File + " needs a second person."
}

func (n Need) isMetBy(groups []string) bool {
	return len(n.Groups) == 0 || slices.ContainsFunc(n.Groups, func(group string) bool { return slices.Contains(groups, group) })
}

// Standing is where an open change stands with one person, as of the last fetch.
type Standing struct {
	Needs      []Need   `json:"needs,omitempty"`
	ApprovedBy []string `json:"approved_by,omitempty"`
	// Forbidden says why the person may neither commit, approve nor discard it.
	Forbidden string `json:"forbidden,omitempty"`
	// MayApprove is set when their approval would meet a need, and Completes when it would meet all.
	MayApprove bool `json:"may_approve,omitempty"`
	Completes  bool `json:"-"`
}

// Standing is zero, but for the approvals, once a change has settled.
func (s *Service) Standing(ctx context.Context, actor Actor, c Change) (standing Standing, err error) {
	approvals, err := s.store.Approvals(ctx, c.ID)
	for _, approval := range approvals {
		standing.ApprovedBy = append(standing.ApprovedBy, approval.UserName)
	}
	index := s.View().Index
	if err != nil || c.State.Settled() || index == nil {
		return standing, err
	}
	if err := s.mayActOn(ctx, actor, c.Change); isForbidden(err) {
		standing.Forbidden = err.Error()
	} else if err != nil {
		return standing, err
	}
	if c.State == store.Proposed {
		standing.Needs = needsOf(index, reviewedPaths(c.Files, c.Preview.Effect), approvals)
	}
	if standing.Forbidden == "" && len(standing.Needs) > 0 && mayReview(actor, c.Change) {
		left := slices.DeleteFunc(slices.Clone(standing.Needs), func(need Need) bool { return need.isMetBy(actor.Groups) })
		standing.MayApprove, standing.Completes = len(left) < len(standing.Needs), len(left) == 0
	}
	return standing, nil
}

func mayReview(actor Actor, c store.Change) bool {
	return actor.ID != Automation.ID && !slices.Contains(c.Authors, actor.ID)
}

// needsOf returns the rules for some files that no approval meets.
func needsOf(index *manifest.Index, files []string, approvals []store.Approval) (needs []Need) {
	review := index.Review()
	if review.Fault != nil {
		needs = append(needs, Need{File: files[0], Fault: review.Fault.String()})
	}
	for _, rule := range review.Rules {
		if at := slices.IndexFunc(files, rule.Paths.Covers); at >= 0 {
			needs = append(needs, Need{File: files[at], Groups: rule.Groups})
		}
	}
	return slices.DeleteFunc(needs, func(need Need) bool {
		return slices.ContainsFunc(approvals, func(a store.Approval) bool { return need.isMetBy(a.UserGroups) })
	})
}

// mayActOn checks that the actor could have made an open change themselves.
func (s *Service) mayActOn(ctx context.Context, actor Actor, c store.Change) error {
	if c.State.Settled() || actor.Rights.Everywhere(access.Admin) {
		return s.authorize(actor, nil, Request{}, nil)
	}
	index := s.View().Index
	if index == nil {
		return ErrNotReady
	}
	request, err := storedRequest(c, "")
	if err != nil {
		return err
	}
	stored, err := s.store.ChangeFiles(ctx, c.ID)
	if err != nil {
		return err
	}
	return s.authorize(actor, index, request, fileChanges(stored))
}

// openFor returns a change for the actor to act on, and audits it if they may not.
func (s *Service) openFor(ctx context.Context, actor Actor, id string) (Change, error) {
	c, err := s.Reader(actor).Change(ctx, id)
	if err != nil {
		return Change{}, err
	}
	if err = s.mayActOn(ctx, actor, c.Change); isForbidden(err) {
		return Change{}, s.turnDown(ctx, attemptEvent(c.Change, actor, store.Refused, err), err)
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
	if c.State != store.Proposed {
		return Change{}, ErrClosed
	}
	if !mayReview(actor, c.Change) {
		own := &manifest.Error{Reason: ReasonForbidden, Message: "nobody can approve their own change; send its link to a colleague"}
		return Change{}, s.turnDown(ctx, attemptEvent(c.Change, actor, store.Refused, own), own)
	}
	return c, s.approve(ctx, actor, c.Change)
}

func (s *Service) approve(ctx context.Context, actor Actor, c store.Change) error {
	// The second person may be the only one whom any other event of the change names.
	c.State, c.Note = store.Approved, "Proposed by "+c.ProposedBy+"."
	err := s.store.Approve(ctx, c.ID, actor.User, eventOf(c, actor))
	if errors.Is(err, store.ErrMoved) {
		return ErrClosed
	}
	return err
}

// checkReview holds a confirmed change to the rules at a tip. The confirmation of
// a second person is their approval. What still lacks one goes to the inbox.
func (s *Service) checkReview(ctx context.Context, a *attempt, index *manifest.Index) error {
	approvals, err := s.store.Approvals(ctx, a.ID)
	if err != nil {
		return err
	}
	needs := needsOf(index, reviewedPaths(a.Files, a.preview.Effect), approvals)
	meets := func(need Need) bool { return need.isMetBy(a.author.Groups) }
	if a.State == store.Proposed && mayReview(a.author, a.Change) && slices.ContainsFunc(needs, meets) {
		if err := s.approve(ctx, a.author, a.Change); err != nil {
			return err
		}
		needs = slices.DeleteFunc(needs, meets)
	}
	if len(needs) == 0 {
		return nil
	}
	waits := step{to: store.Proposed, outcome: store.Awaiting, detail: needs[0].String(), quiet: a.Awaiting && a.State == store.Proposed}
	a.Awaiting = true
	if err := s.move(ctx, a, waits); err != nil {
		return err
	}
	s.stir()
	return ErrApprovalNeeded
}

func fileChanges(stored []store.ChangeFile) []manifest.FileChange {
	files := make([]manifest.FileChange, len(stored))
	for i, file := range stored {
		files[i] = manifest.FileChange{Path: file.Path, Before: file.Before, After: file.After}
	}
	return files
}
