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
	request = request.pinned(s.Reader(actor).narrow(view).Index, actor)
	plan, err := s.planFor(ctx, actor, view, request)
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
	return s.proposal(ctx, view, actor, request, plan)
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

func (s *Service) proposal(ctx context.Context, view View, actor Actor, request Request, plan *plan) (store.Proposal, error) {
	preview := NewPreview(plan.Result)
	preview.Effect = plan.effect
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
		ProposedBy:   actor.Name,
		Authors:      []string{actor.ID},
		Topic:        request.topic(),
		Files:        filesOf(plan.Result),
		Losses:       len(preview.Losses),
		RequestJSON:  requestJSON,
		PreviewJSON:  previewJSON,
		Patch:        Patch(plan.Result),
		BaseCommit:   view.Tip,
	}
	if locks := append(manifest.NewlyLocked(plan.Files), plan.locks...); len(locks) > 0 {
		if record.LocksJSON, err = json.Marshal(locks); err != nil {
			return store.Proposal{}, err
		}
	}
	if request.Repair != nil {
		record.Repairs = request.Repair.Commit
	}
	if request.Release != nil {
		// Whoever gathers automation's updates into one change did not choose them, and can be the second person.
		record.Offer, record.Authors = request.Release.Offered, []string{Automation.ID}
		record.Message = cmp.Or(tidyMessage(request.Message), tidyMessage(policy.CommitMessage(view.Index, request.Release.Updates)))
	}
	// A lock's reason is shown as what will be written into the manifest, so no message stands in for it.
	if record.Action != string(manifest.ActionLock) {
		record.Reason = cmp.Or(record.Reason, tidyMessage(request.Message))
	}
	for _, target := range plan.Touched {
		record.Workloads = append(record.Workloads, target.Workload)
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
	}
	record.Workloads = distinct(record.Workloads)
	return store.Proposal{Change: record, Files: files}, nil
}

// filesOf lists the files that a plan changes, and those whose state it changes in the settings.
func filesOf(plan *manifest.Result) (files []string) {
	for _, target := range plan.Touched {
		files = append(files, target.File)
	}
	for _, file := range plan.Files {
		files = append(files, file.Path)
	}
	return distinct(files)
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(slices.DeleteFunc(list, func(s string) bool { return s == "" }))
}
