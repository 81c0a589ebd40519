package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

const (
	commitTimeout = 5 * time.Minute
	// After this many lost races a change stays pushing, and the timer takes over.
	maxPushAttempts = 8

	doneAlready = "Someone else has made this change already, so nothing was committed."
)

// Confirmation is a person's go-ahead for a preview.
type Confirmation struct {
	// Message, if not empty, replaces the change's commit message.
	Message    string `json:"message,omitempty"`
	AcceptLoss bool   `json:"accept_loss,omitempty"`
}

// Commit commits and pushes exactly what a change's preview showed. The
// returned change says what came of it: committed, superseded by a new preview,
// failed, in review, or still pushing when the outcome is not yet known. After an error
// nothing was pushed that [Service.Reconcile] will not settle. Confirming a
// change again never makes a second commit.
func (s *Service) Commit(ctx context.Context, actor Actor, id string, confirmation Confirmation) (Change, error) {
	if err := checkMessage(confirmation.Message); err != nil {
		return Change{}, err
	}
	actor = actor.cleaned()
	var result Change
	err := s.exclusively(ctx, func(ctx context.Context) error {
		// Once the work has begun, a client that hangs up does not interrupt it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		defer cancel()
		current, err := s.openFor(ctx, actor, id)
		if err != nil {
			return err
		}
		switch current.State {
		case store.Proposed:
			err = s.confirm(ctx, actor, current, confirmation)
		case store.Pushing:
			err = s.settle(ctx, current)
		case store.InReview:
			// Its note tells of a failure.
			_ = s.follow(ctx, id)
		}
		// Someone discarded or replaced the change meanwhile; its state tells.
		if err != nil && !errors.Is(err, ErrClosed) {
			return err
		}
		result, err = s.Change(ctx, id)
		return err
	})
	return result, err
}

// exclusively runs work while no one else commits to the repository.
func (s *Service) exclusively(ctx context.Context, work func(context.Context) error) error {
	if err := s.committing.enter(ctx); err != nil {
		return err
	}
	defer s.committing.leave()
	unlock, err := s.store.LockRepository(ctx, s.repository.ID)
	if err != nil {
		return err
	}
	defer unlock()
	return work(ctx)
}

// attempt is a confirmed change on its way to the branch.
type attempt struct {
	// Change is kept in step with the database.
	store.Change
	preview Preview
	author  Actor
	request Request
	files   []store.ChangeFile
}

func (s *Service) confirm(ctx context.Context, actor Actor, c Change, confirmation Confirmation) error {
	if c.Losses > 0 && !confirmation.AcceptLoss {
		return s.turnDown(ctx, attemptEvent(c.Change, actor, store.Refused, ErrLossNotAccepted), ErrLossNotAccepted)
	}
	a, err := s.newAttempt(ctx, c, actor, confirmation.Message)
	if err != nil {
		return err
	}
	leaveOpen := func(cause error) error {
		cause = remoteFailure(cause)
		return s.turnDown(ctx, attemptEvent(a.Change, actor, store.Failed, cause), cause)
	}
	view, err := s.Refresh(ctx)
	if err != nil {
		return leaveOpen(err)
	}
	if a.ConfirmedByJSON, err = json.Marshal(actor); err != nil {
		return err
	}
	if err = s.land(ctx, a, view); errors.Is(err, gitrepo.ErrClone) && a.State == store.Proposed {
		return leaveOpen(err)
	}
	return err
}

// turnDown audits an attempt that leaves the change open, and returns its cause.
func (s *Service) turnDown(ctx context.Context, event store.Event, cause error) error {
	if err := s.store.Record(ctx, event); err != nil {
		return err
	}
	return cause
}

func (s *Service) newAttempt(ctx context.Context, c Change, author Actor, typedMessage string) (*attempt, error) {
	request, err := storedRequest(c.Change, typedMessage)
	if err != nil {
		return nil, err
	}
	if message := tidyMessage(request.Message); message != "" {
		c.Message, c.Reason = message, cmp.Or(request.lockReason(), message)
		// Stored with the next step, the message outlives a crash, a retry and a new preview.
		if c.RequestJSON, err = json.Marshal(request); err != nil {
			return nil, err
		}
	}
	files, err := s.store.ChangeFiles(ctx, c.ID)
	return &attempt{Change: c.Change, preview: c.Preview, author: author, request: request, files: files}, err
}

// land builds the commit on the branch's tip and pushes it, again after each lost race.
func (s *Service) land(ctx context.Context, a *attempt, view View) error {
	for range maxPushAttempts {
		if holds, err := s.stillHolds(ctx, a, view); !holds {
			return err
		}
		if err := s.checkReview(ctx, a, view.Index); err != nil {
			return err
		}
		if err := s.recordIntent(ctx, a, view.Tip); err != nil || a.State != store.Pushing {
			return err
		}
		if a.PullBranch != "" {
			return s.publish(ctx, a, false)
		}
		raced, err := s.push(ctx, a, false)
		if !raced {
			return err
		}
		view = s.View()
	}
	return s.note(ctx, a, "Other commits keep landing first. Intact will try again shortly.")
}

// stillHolds judges the request again at the view's tip. If it no longer gives
// the previewed bytes, or needs a caution that nobody has read, the change is closed.
func (s *Service) stillHolds(ctx context.Context, a *attempt, view View) (bool, error) {
	// Even at the same tip: a freeze may have begun.
	plan, err := s.replan(ctx, view, a)
	if _, refused := errors.AsType[*manifest.Error](err); refused {
		return false, s.refuseStale(ctx, a, err)
	}
	if err != nil {
		return false, err
	}
	if !slices.EqualFunc(plan.Files, a.files, sameVersions) || !a.preview.shows(plan.Cautions) || !sameReach(a.preview.Effect, plan.effect) {
		return false, s.supersede(ctx, a, view, plan)
	}
	paths := make([]string, len(a.files))
	for i, file := range a.files {
		paths[i] = file.Path
	}
	err = s.git.CheckClean(ctx, paths)
	if dirty, ok := errors.AsType[*gitrepo.RefusedError](err); ok {
		return false, s.fail(ctx, a, store.Refused, dirty.Words)
	}
	return err == nil, err
}

func (s *Service) replan(ctx context.Context, view View, a *attempt) (*plan, error) {
	plan, err := s.planFor(ctx, a.author, view, a.request)
	if err == nil && a.request.Release != nil {
		err = s.checkStillWanted(ctx, view.Index, a.request.Release.Updates)
	}
	return plan, err
}

func sameVersions(planned manifest.FileChange, stored store.ChangeFile) bool {
	return planned.Path == stored.Path && sameContent(planned.Before, stored.Before) && sameContent(planned.After, stored.After)
}

func (s *Service) supersede(ctx context.Context, a *attempt, view View, plan *plan) error {
	if len(plan.Files) == 0 {
		return s.move(ctx, a, step{to: store.Superseded, note: doneAlready})
	}
	moved, err := s.movedFiles(view.Tip, a.files)
	if err != nil {
		return err
	}
	what := "The branch, or a rule that applies to it,"
	if len(moved) > 0 {
		what = shorten(strings.Join(moved, ", "), maxNameSize)
	}
	successor, err := s.proposal(ctx, view, a.author, a.request, plan)
	if _, refused := errors.AsType[*manifest.Error](err); refused {
		return s.refuseStale(ctx, a, err)
	}
	if err != nil {
		return err
	}
	inherit(&successor.Change, a.Change)
	successor.Change.Note = what + " changed after the last preview was made, so nothing was committed. This is the same request on the new version."
	return s.move(ctx, a, step{to: store.Superseded, note: what + " changed after this preview was made, so nothing was committed.", successor: &successor})
}

func (s *Service) refuseStale(ctx context.Context, a *attempt, cause error) error {
	return s.fail(ctx, a, store.Refused,
		"This change was allowed when its preview was made, but is now refused. "+a.request.withoutSecrets(cause.Error()))
}
