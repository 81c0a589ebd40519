package change

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/store"
)

// NothingToDo is the error of a request that changes no byte. It matches
// [ErrNothingToDo], and says what was left alone and why.
type NothingToDo struct {
	Skipped []manifest.Skip
}

func (e *NothingToDo) Error() string {
	if len(e.Skipped) > 0 {
		return "nothing to change: everything was skipped, or is already as requested"
	}
	return ErrNothingToDo.Error()
}

func (e *NothingToDo) Unwrap() error { return ErrNothingToDo }

// Propose works out a request against the last fetch and stores the result for
// a person to confirm. A refusal is a [*manifest.Error], and is audited unless
// the request was malformed.
func (s *Service) Propose(ctx context.Context, actor Actor, request Request) (Change, error) {
	if request.Release != nil {
		return Change{}, errOneKind
	}
	return s.propose(ctx, actor, request)
}

func (s *Service) propose(ctx context.Context, actor Actor, request Request) (Change, error) {
	proposal, err := s.draft(ctx, actor, request)
	if err != nil {
		return Change{}, err
	}
	if err := s.store.Propose(ctx, proposal); err != nil {
		return Change{}, err
	}
	return s.Change(ctx, proposal.Change.ID)
}

// Amendment is what a person typed into a preview before asking for a new one.
type Amendment struct {
	Message string
	// LockReason, if not nil, replaces the reason of every lock.
	LockReason *string
	// AddFilters sets the tag filters that the preview suggested.
	AddFilters bool
	// Restore, if not nil, makes it a repair that takes exactly these offers.
	Restore *[]string
}

// Repropose works out an open or failed change again. An open one is
// superseded by the result, or by nothing if the repository is now as requested.
func (s *Service) Repropose(ctx context.Context, actor Actor, id string, amendment Amendment) (Change, error) {
	old, err := s.Change(ctx, id)
	if err != nil {
		return Change{}, err
	}
	if old.State != store.Proposed && old.State != store.Failed || old.RequestJSON == nil {
		return Change{}, ErrClosed
	}
	request, err := storedRequest(old.Change, amendment.Message)
	if err != nil {
		return Change{}, err
	}
	if amendment.LockReason != nil {
		request = request.withLockReason(*amendment.LockReason)
	}
	if amendment.Restore != nil {
		request = request.withRepair(*amendment.Restore)
	}
	if amendment.AddFilters {
		request = request.withSuggestedFilters(old.Preview.Forecasts)
	}
	if old.State == store.Failed {
		// Automation offers it again by itself; this is a person's own try.
		if request.Release != nil {
			request.Release.Offered = false
		}
		if request.Edit != nil {
			if request.Edit, err = s.editOf(old); err != nil {
				return Change{}, err
			}
		}
		return s.propose(ctx, actor, request)
	}
	successor, err := s.draft(ctx, actor, request)
	if errors.Is(err, ErrNothingToDo) && amendment.Restore == nil {
		if err := s.Withdraw(ctx, Withdrawal{ID: id, Note: doneAlready, Quiet: true}); err != nil {
			return Change{}, err
		}
		return s.Change(ctx, id)
	}
	if err != nil {
		return Change{}, err
	}
	old.State, old.Note = store.Superseded, "A newer preview replaced this one."
	if err := s.advance(ctx, store.Transition{Change: old.Change, From: store.Proposed, Successor: &successor}); err != nil {
		return Change{}, err
	}
	return s.Change(ctx, successor.Change.ID)
}

// Discard closes a proposal without committing it. Doing so twice is harmless.
// Discarding an offer rejects its images, and they are not offered again.
func (s *Service) Discard(ctx context.Context, actor Actor, id string) (Change, error) {
	record, err := s.record(ctx, id)
	if err != nil {
		return Change{}, err
	}
	rejections, err := rejectionsOf(record)
	if err != nil {
		return Change{}, err
	}
	record.State, record.Note, record.Intent = store.Discarded, "", store.Intent{}
	if record.Offer {
		record.Note = "Rejected: automation will not offer this image to the workload again."
	}
	event := eventOf(record, actor.cleaned().Name)
	err = s.advance(ctx, store.Transition{Change: record, From: store.Proposed, Event: &event, Rejections: rejections})
	s.stir()
	if err != nil && !errors.Is(err, ErrClosed) {
		return Change{}, err
	}
	result, err := s.Change(ctx, id)
	if err == nil && result.State != store.Discarded {
		return Change{}, ErrClosed
	}
	return result, err
}

// storedRequest decodes a change's request. A commit message that differs from
// the one shown was typed by a person, and carries over.
func storedRequest(record store.Change, typedMessage string) (Request, error) {
	var request Request
	if err := json.Unmarshal(record.RequestJSON, &request); err != nil {
		return Request{}, fmt.Errorf("read the request of change %s: %w", record.ID, err)
	}
	if typed := tidyMessage(typedMessage); typed != "" && typed != record.Message {
		request.Message = typed
	}
	return request, nil
}

func (s *Service) draft(ctx context.Context, actor Actor, request Request) (store.Proposal, error) {
	view := s.View()
	if view.Index == nil {
		return store.Proposal{}, ErrNotReady
	}
	if err := request.validate(); err != nil {
		return store.Proposal{}, err
	}
	if start := s.startingPoint(ctx, request); start != "" {
		view = s.viewAfter(ctx, start)
	}
	actor = actor.cleaned()
	request = request.pinned(view.Index, actor)
	plan, err := s.plan(ctx, view, request)
	if refused, ok := errors.AsType[*manifest.Error](err); ok {
		if err := s.store.Record(ctx, s.refusalEvent(view.Index, actor, request, refused)); err != nil {
			s.log.Error("cannot audit a refusal", "error", err)
		}
	}
	if err != nil {
		return store.Proposal{}, err
	}
	if len(plan.Files) == 0 {
		return store.Proposal{}, &NothingToDo{Skipped: plan.Skipped}
	}
	return s.proposal(ctx, view, actor.Name, request, plan)
}

// startingPoint is the commit that a request builds on, if it names one.
func (s *Service) startingPoint(ctx context.Context, request Request) string {
	switch {
	case request.Edit != nil:
		return request.Edit.Base
	case request.Upload != nil:
		return request.Upload.Base
	case request.Repair != nil:
		return request.Repair.Commit
	case request.Revert != "":
		// Planning meets any error again, and explains it.
		past, _ := s.record(ctx, request.Revert)
		return past.CommitHash
	}
	return ""
}

func (s *Service) proposal(ctx context.Context, view View, proposedBy string, request Request, plan *plan) (store.Proposal, error) {
	preview := NewPreview(plan.Result)
	if preview.Repair = plan.repair; request.Repair != nil {
		preview.excuseRepair()
	}
	preview.Repairable = request.Upload != nil && !request.Upload.Repair && len(preview.Losses) > 0
	preview.Report = preview.WithoutFoldedRows()
	s.addOutlook(ctx, view.Index, request, plan.Result, &preview)
	previewJSON, err := json.Marshal(preview)
	if err != nil {
		return store.Proposal{}, err
	}
	requestJSON, err := json.Marshal(request)
	if err != nil {
		return store.Proposal{}, err
	}
	record := store.Change{
		ID:           strings.ToLower(rand.Text()[:16]),
		RepositoryID: s.repository.ID,
		Action:       request.action(),
		Summary:      plan.Summary,
		Message:      cmp.Or(tidyMessage(request.Message), suggestedMessage(plan.Result, request.lockReason())),
		Reason:       request.lockReason(),
		ProposedBy:   proposedBy,
		Losses:       len(preview.Losses),
		RequestJSON:  requestJSON,
		PreviewJSON:  previewJSON,
		Patch:        Patch(plan.Result),
		BaseCommit:   view.Tip,
	}
	if request.Repair != nil {
		record.Repairs = request.Repair.Commit
	}
	if request.Release != nil {
		record.Offer = request.Release.Offered
		record.Message = cmp.Or(tidyMessage(request.Message), tidyMessage(policy.CommitMessage(view.Index, request.Release.Updates)))
	}
	// A lock's reason is shown as what will be written into the manifest, so no message stands in for it.
	if record.Action != string(manifest.ActionLock) {
		record.Reason = cmp.Or(record.Reason, tidyMessage(request.Message))
	}
	for _, target := range plan.Touched {
		record.Workloads, record.Files = append(record.Workloads, target.Workload), append(record.Files, target.File)
	}
	for _, move := range plan.Moved {
		record.Workloads = append(record.Workloads, move.From)
	}

	tree, err := s.tree(view.Tip)
	if err != nil {
		return store.Proposal{}, err
	}
	defer tree.Close()
	var files []store.ChangeFile
	for _, file := range plan.Files {
		if !utf8.ValidString(file.Path) {
			return store.Proposal{}, refusal(file.Path, 0, "the file's name is not valid UTF-8; rename it first")
		}
		blob, err := tree.Blob(file.Path)
		if err != nil {
			return store.Proposal{}, err
		}
		files = append(files, store.ChangeFile{Path: file.Path, BaseBlob: blob, Before: file.Before, After: file.After})
		record.Files = append(record.Files, file.Path)
	}
	record.Workloads, record.Files = distinct(record.Workloads), distinct(record.Files)
	return store.Proposal{Change: record, Files: files}, nil
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(slices.DeleteFunc(list, func(s string) bool { return s == "" }))
}
