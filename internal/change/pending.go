package change

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/store"
)

// Pending is a change that someone has confirmed, and that is not on the branch yet.
type Pending struct {
	store.PendingChange
	// Locks are the workloads that it locks. Automation leaves them alone from now on.
	Locks []model.Target
	// Updates are given for a release of automation's.
	Updates []policy.Update
}

// Pending returns the changes that await approval, are being pushed or are in review, oldest first.
func (s *Service) Pending(ctx context.Context) ([]Pending, error) {
	stored, err := s.store.PendingChanges(ctx, s.repository.ID)
	pending := make([]Pending, len(stored))
	for i, row := range stored {
		request, err := storedRequest(store.Change{ID: row.ID, RequestJSON: row.RequestJSON}, "")
		if pending[i].PendingChange = row; err == nil && row.LocksJSON != nil {
			err = json.Unmarshal(row.LocksJSON, &pending[i].Locks)
		}
		if err != nil {
			return nil, err
		}
		pending[i].Updates = updatesOf(request)
	}
	return pending, err
}

// PendingLock says in a sentence that a workload is about to be locked, and is empty if it is not.
func PendingLock(pending []Pending, w model.Workload) string {
	for _, p := range pending {
		if slices.Contains(p.Locks, model.Target{Workload: w.ID, File: w.File}) {
			return fmt.Sprintf("A lock by %s is on its way to the branch, and applies already.", p.ProposedBy)
		}
	}
	return ""
}

// topicOf is the same for requests that set the same things, whatever to.
func topicOf(request op.Request) string {
	topics := request.Info().Topics
	if topics == nil {
		request.Message = ""
		whole, _ := json.Marshal(request) // it was read from JSON
		topics = []string{string(whole)}
	} else if request.Environment != "" {
		topics = append(topics, request.Environment)
	}
	slices.Sort(topics)
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", topics)))
}
