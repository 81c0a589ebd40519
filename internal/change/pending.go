package change

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/store"
)

// Pending is a change that someone has confirmed, and that is not on the branch yet.
type Pending struct {
	store.PendingChange
	// Locks are the workloads that it locks. Automation leaves them alone from now on.
	Locks []manifest.Target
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
		if request.Release != nil {
			pending[i].Updates = request.Release.Updates
		}
	}
	return pending, err
}

// PendingLock says in a sentence that a workload is about to be locked, and is empty if it is not.
func PendingLock(pending []Pending, w manifest.Workload) string {
	for _, p := range pending {
		if slices.Contains(p.Locks, manifest.Target{Workload: w.ID, File: w.File}) {
			return fmt.Sprintf("A lock by %s is on its way to the branch, and holds already.", p.ProposedBy)
		}
	}
	return ""
}

// topic is the same for requests that set the same things, whatever to.
func (r Request) topic() string {
	var subjects []string
	for _, op := range r.Operations {
		if op.Workload != "" {
			op.Image = ""
		}
		op.Image = manifest.SplitImage(op.Image).Name
		op.Force, op.User, op.Message, op.Value, op.Remove, op.Namespace = false, "", "", "", false, ""
		subjects = append(subjects, fmt.Sprintf("%q %#v", r.Environment, op))
	}
	if r.Release != nil {
		for _, u := range r.Release.Updates {
			subjects = append(subjects, fmt.Sprintf("%q", []string{u.Workload, u.File, u.Container}))
		}
	}
	if subjects == nil {
		r.Message = ""
		whole, _ := json.Marshal(r) // it was read from JSON
		subjects = append(subjects, string(whole))
	}
	slices.Sort(subjects)
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", subjects)))
}
