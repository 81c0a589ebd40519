package change

import (
	"context"
	"errors"
	"slices"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/store"
)

// Entry is an audit event with its preview and patch, masked. A request that was refused outright has neither.
type Entry struct {
	store.Event
	Preview *plan.Preview
}

// Entry masks an event that [store.Store.Event] returned, and leaves out what it says of hidden files.
func (r *Reader) Entry(ctx context.Context, event store.Event) (Entry, error) {
	if event.PreviewJSON == nil {
		return Entry{Event: event}, nil
	}
	if r.service.View().Index == nil {
		return Entry{}, branch.ErrNotReady // what to hide is not known yet
	}
	before, err := r.service.commitBefore(ctx, event)
	if err != nil {
		return Entry{}, err
	}
	// A file that is the reader's now may then have had other teams' objects, whose lines a diff has as context.
	if seen, err := r.sawAt(before, event.Files); err != nil || !seen {
		event.PreviewJSON, event.Patch = nil, nil
		return Entry{Event: event}, err
	}
	known, err := r.service.SecretsAt(ctx, before, event.CommitHash)
	if err != nil {
		return Entry{}, err
	}
	preview, known, err := decodePreview(event.Action, event.PreviewJSON, known)
	known.HideEach(&event.Summary, &event.Message, &event.Reason, &event.Detail)
	event.PreviewJSON, event.Patch = nil, known.HidePatch(event.Patch)
	return Entry{Event: event, Preview: new(r.Shown(preview))}, err
}

// sawAt is [Reader.seesAt] for a commit that may be unknown or gone, in which case only a role for the files' paths will do.
func (r *Reader) sawAt(commit string, files []string) (bool, error) {
	if commit == "" {
		return !slices.ContainsFunc(files, func(file string) bool { return !r.seesAnyVersion(file) }), nil
	}
	seen, err := r.seesAt(commit, files...)
	if _, gone := model.AsRefusal(err); gone {
		return false, nil
	}
	return seen, err
}

// commitBefore is the one that an event's preview starts from. It is empty if there is none, or that is not known.
func (s *Service) commitBefore(ctx context.Context, event store.Event) (string, error) {
	record, err := s.record(ctx, event.ChangeID)
	if errors.Is(err, store.ErrNotFound) {
		return s.parentOf(event.CommitHash)
	}
	return record.BaseCommit, err
}

// parentOf is empty for a commit that has none, or is gone.
func (s *Service) parentOf(hash string) (string, error) {
	history, err := s.History()
	if err != nil {
		return "", err
	}
	defer history.Close()
	commit, err := history.Commit(hash)
	if errors.Is(err, gitrepo.ErrNoCommit) || err == nil && len(commit.Parents) == 0 {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return commit.Parents[0], nil
}
