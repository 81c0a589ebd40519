package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/store"
)

// Automation is the author of what automation proposes and commits.
var Automation = Unlimited("automation", "automation@intact.invalid")

// Release is what automation asks for. Unlike a person's request, it is judged
// against each container's policy again at every tip.
type Release struct {
	Updates []policy.Update `json:"updates"`
	// Offered is set when the change waits in the inbox.
	Offered bool `json:"offered,omitempty"`
	// Held says why it waits there although automation may commit.
	Held string `json:"held,omitempty"`
}

// Offer is a change in the inbox.
type Offer struct {
	store.Offer
	Release
}

// Inbox returns the waiting offers, oldest first.
func (s *Service) Inbox(ctx context.Context) ([]Offer, error) {
	stored, err := s.store.Offers(ctx, s.repository.ID)
	offers := make([]Offer, len(stored))
	for i, row := range stored {
		var request Request
		if err := json.Unmarshal(row.RequestJSON, &request); err != nil || request.Release == nil {
			return nil, fmt.Errorf("read the request of offer %s: %w", row.ID, err)
		}
		offers[i] = Offer{Offer: row, Release: *request.Release}
	}
	return offers, err
}

// TryUpdates says why updates need a person, if they do, or returns their refusal. It stores and audits nothing.
func (s *Service) TryUpdates(ctx context.Context, updates []policy.Update) (needsPerson string, err error) {
	view := s.View()
	plan, err := s.planFor(ctx, Automation, view, Request{Release: &Release{Updates: updates}})
	if err != nil {
		return "", err
	}
	if len(plan.Files) == 0 {
		return "", &NothingToDo{}
	}
	return cmp.Or(NewPreview(plan.Result).NeedsPerson(), firstNeed(view.Index, plan)), nil
}

func firstNeed(index *manifest.Index, plan *plan) string {
	if needs := needsOf(index, reviewedPaths(filesOf(plan.Result), plan.effect), nil); len(needs) > 0 {
		return needs[0].String()
	}
	return ""
}

// NeedsPerson says why automation may not commit a change by itself, and is empty if it may.
func (p Preview) NeedsPerson() string {
	switch {
	case len(p.Losses) > 0:
		return "The change loses something."
	case slices.ContainsFunc(p.Cautions, func(c diff.Caution) bool { return c.Kind == diff.CautionAlias }):
		return "An alias follows the changed value."
	}
	return ""
}

// ProposeRelease is [Service.Propose] for automation's updates.
func (s *Service) ProposeRelease(ctx context.Context, actor Actor, release Release) (Change, error) {
	return s.propose(ctx, actor, Request{Release: &release})
}

// ProposeInbox proposes as one change every waiting offer that the actor may commit.
func (s *Service) ProposeInbox(ctx context.Context, actor Actor) (Change, error) {
	offers, err := s.Inbox(ctx)
	if err != nil {
		return Change{}, err
	}
	if err := s.Require(ctx, actor, access.Operator, "approve updates to "+s.repository.Name); err != nil {
		return Change{}, err
	}
	view, _, err := s.Render(ctx, s.View())
	if err != nil {
		return Change{}, err
	}
	var release Release
	for _, offer := range offers {
		// One that a lock or a commit has overtaken is about to be withdrawn, and must not hold up the rest.
		record := store.Change{ID: offer.ID, State: store.Proposed, RequestJSON: offer.RequestJSON}
		if s.checkUpdates(view.Index, offer.Updates) == nil && s.mayActOn(ctx, actor, record) == nil {
			release.Updates = append(release.Updates, offer.Updates...)
		}
	}
	if len(release.Updates) == 0 {
		return Change{}, &NothingToDo{}
	}
	return s.ProposeRelease(ctx, actor, release)
}

// Withdrawal closes an open change that has been overtaken.
type Withdrawal struct {
	ID   string
	Note string
	// Successor, if not nil, takes its place.
	Successor *Release
	// Quiet leaves no audit event: nothing that was offered is being dropped.
	Quiet bool
}

// Withdraw supersedes a proposal. One that is no longer open is left as it is.
func (s *Service) Withdraw(ctx context.Context, withdrawal Withdrawal) error {
	record, err := s.record(ctx, withdrawal.ID)
	if err != nil {
		return err
	}
	record.State, record.Note, record.Intent = store.Superseded, withdrawal.Note, store.Intent{}
	step := store.Transition{Change: record, From: store.Proposed}
	if !withdrawal.Quiet {
		step.Event = new(eventOf(record, Automation))
	}
	if withdrawal.Successor != nil {
		successor, err := s.draft(ctx, Automation, Request{Release: withdrawal.Successor})
		if err != nil {
			return err
		}
		successor.Change.Note = "This preview replaces an earlier one. " + withdrawal.Note
		step.Successor = &successor
	}
	if err := s.advance(ctx, step); !errors.Is(err, ErrClosed) {
		return err
	}
	return nil
}

func (s *Service) planUpdates(tree manifest.Tree, index *manifest.Index, updates []policy.Update) (*manifest.Result, error) {
	if err := s.checkUpdates(index, updates); err != nil {
		return nil, err
	}
	operations := make([]manifest.Operation, len(updates))
	for i, u := range updates {
		operations[i] = manifest.Operation{Action: manifest.ActionSetImage, Workload: u.Workload, File: u.File, Container: u.Container, Image: u.To}
	}
	return manifest.Plan(tree, index, operations)
}

// checkStillWanted refuses updates that were rejected, put under a minimum age, or met by a pending lock after their preview was made.
func (s *Service) checkStillWanted(ctx context.Context, index *manifest.Index, updates []policy.Update) error {
	rejected, err := s.Rejections(ctx, index)
	if err != nil {
		return err
	}
	pending, err := s.Pending(ctx)
	if err != nil {
		return err
	}
	for _, u := range updates {
		w, c, err := containerOf(index, u)
		if err != nil {
			return err
		}
		tag := policy.Tag{Name: manifest.SplitImage(u.To).Tag}
		if tag.FirstSeen, err = s.store.FirstSeen(ctx, u.Repository, tag.Name); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		why := cmp.Or(PendingLock(pending, w), s.Rules(index)(w, c).TooYoung(tag, time.Now()))
		if rejected[store.Rejection{Workload: u.Workload, File: u.File, Container: u.Container, Image: u.To}] {
			why = tag.Name + " was rejected in the inbox."
		}
		if why != "" && c.Image != u.To {
			return noLongerDue(w, c, why)
		}
	}
	return nil
}

func containerOf(index *manifest.Index, u policy.Update) (manifest.Workload, manifest.Container, error) {
	w, err := index.Find(u.Workload, u.File)
	if err != nil {
		return w, manifest.Container{}, err
	}
	at := slices.IndexFunc(w.Containers, func(c manifest.Container) bool { return c.Name == u.Container })
	if at < 0 {
		return w, manifest.Container{}, refusal(w.File, w.Line, fmt.Sprintf("%s no longer has the container %s", w.ID, u.Container))
	}
	return w, w.Containers[at], nil
}

func noLongerDue(w manifest.Workload, c manifest.Container, why string) error {
	return refusal(w.File, c.Line, fmt.Sprintf("%s of %s is no longer due for this release. %s", c.Name, w.ID, why))
}

func (s *Service) checkUpdates(index *manifest.Index, updates []policy.Update) error {
	if index == nil {
		return ErrNotReady
	}
	for _, u := range updates {
		w, c, err := containerOf(index, u)
		if err != nil {
			return err
		}
		switch c.Image {
		case u.To:
		case u.From:
			if err := s.Rules(index)(w, c).Permits(u.To, time.Now()); err != nil {
				return noLongerDue(w, c, err.Error())
			}
		default:
			return refusal(w.File, c.Line, fmt.Sprintf("%s of %s has been set to %s meanwhile", c.Name, w.ID, c.Image))
		}
	}
	return nil
}

// IsStale reports whether a file of an open change has changed since it was made on a base commit.
func (s *Service) IsStale(ctx context.Context, id, base string) (bool, error) {
	moved, err := s.MovedFiles(ctx, Change{Change: store.Change{ID: id, State: store.Proposed, BaseCommit: base}})
	return len(moved) > 0, err
}
