package change

import (
	"context"
	"errors"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/secret"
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
	known, err := r.service.secretsAround(ctx, event)
	if err != nil {
		return Entry{}, err
	}
	preview, err := decodePreview(event.PreviewJSON, known)
	known.HideEach(&event.Summary, &event.Message, &event.Reason, &event.Detail)
	event.PreviewJSON, event.Patch = nil, known.HidePatch(event.Patch)
	return Entry{Event: event, Preview: new(r.Shown(preview))}, err
}

// secretsAround has the values of the branch now, and just before and after an event.
func (s *Service) secretsAround(ctx context.Context, event store.Event) (*secret.Values, error) {
	before := ""
	if record, err := s.record(ctx, event.ChangeID); err == nil {
		before = record.BaseCommit
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	} else if before, err = s.parentOf(event.CommitHash); err != nil {
		return nil, err
	}
	return s.SecretsAt(ctx, before, event.CommitHash)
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
