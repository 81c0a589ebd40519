package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/history"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

const claimBatchSize = 500

// comparison checks one repository's branch against the log.
type comparison struct {
	db      *store.Store
	changes *change.Service
	report  *api.AuditReport
	// onOpen, if set, gets the ID and the name of each finding that is yet to be acknowledged.
	onOpen func(id, name string)

	acknowledged map[string]bool
	reachable    map[string]struct{}
}

// run depends on its order to be right while commits land. An event from before the fetch must have
// its commit in it, and a commit in the fetch must have its row after it. Neither is true the other way round.
func (c *comparison) run(ctx context.Context) error {
	repository := c.changes.Repository()
	before, err := c.db.Checkpoint(ctx, repository.ID)
	if err != nil {
		return err
	}
	view, err := c.changes.Refresh(ctx)
	if err != nil {
		c.report.Add(api.Finding{Kind: api.FindingUnfetched, Repository: repository.Name, Message: "The repository could not be fetched, so it was not compared: " + err.Error()})
		return ctx.Err()
	}
	if err := c.readAcknowledgements(ctx); err != nil {
		return err
	}
	if err := c.checkCommits(ctx, view.Tip); err != nil {
		return fmt.Errorf("check the commits of %s: %w", repository.Name, err)
	}
	if err := c.checkRewrites(ctx, before); err != nil {
		return err
	}
	return c.checkEvents(ctx, before)
}

func (c *comparison) readAcknowledgements(ctx context.Context) error {
	c.acknowledged = map[string]bool{}
	filter := store.EventFilter{RepositoryID: c.changes.Repository().ID, Action: change.ActionAcknowledge, State: model.StateRecorded}
	for event, err := range c.db.AllEvents(ctx, filter) {
		if err != nil {
			return err
		}
		for name := range strings.SplitSeq(event.Detail, "\n") {
			c.acknowledged[name] = true
		}
	}
	return nil
}

// addFinding reports a finding unless it was acknowledged. occurrence tells apart those of one kind and
// commit. Stored acknowledgements depend on the exact form of the name.
func (c *comparison) addFinding(finding api.Finding, occurrence int) {
	name := fmt.Sprintf("%s %s", finding.Kind, finding.Commit)
	if occurrence > 1 {
		name += fmt.Sprintf(" #%d", occurrence)
	}
	if c.acknowledged[name] {
		c.report.Acknowledged++
		return
	}
	finding.Repository, finding.Acknowledgeable = c.changes.Repository().Name, true
	finding.ID = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%d %s", c.changes.Repository().ID, name)))
	c.report.Add(finding)
	if c.onOpen != nil {
		c.onOpen(finding.ID, name)
	}
}

// checkCommits wants an event for each commit with the trailer, and notes what is reachable.
func (c *comparison) checkCommits(ctx context.Context, tip string) error {
	commits, err := c.changes.History()
	if err != nil {
		return err
	}
	defer commits.Close()
	c.reachable = map[string]struct{}{}
	var claims []store.Claim
	for commit, err := range commits.All(tip) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		c.report.Commits++
		c.reachable[commit.Hash] = struct{}{}
		for _, id := range history.ChangeIDs(commit) {
			claims = append(claims, store.Claim{Commit: commit.Hash, Change: id})
		}
		if len(claims) >= claimBatchSize {
			if err := c.checkClaims(ctx, claims); err != nil {
				return err
			}
			claims = claims[:0]
		}
	}
	return c.checkClaims(ctx, claims)
}

// checkClaims takes all of a commit's claims in a row. One valid claim accounts for the commit.
func (c *comparison) checkClaims(ctx context.Context, claims []store.Claim) error {
	statuses, err := c.db.ClaimStatuses(ctx, claims, change.LateArrivalLimit)
	if err != nil {
		return err
	}
	for start, end := 0, 0; start < len(claims); start = end {
		claim := claims[start]
		for end < len(claims) && claims[end].Commit == claim.Commit {
			end++
		}
		switch own := statuses[start:end]; {
		case slices.Contains(own, store.ClaimLogged):
		case slices.Contains(own, store.ClaimPending):
			c.report.Pending++
		default:
			c.addFinding(api.Finding{
				Kind: api.FindingUnrecordedCommit, Commit: claim.Commit,
				Message: fmt.Sprintf("Commit %.7s claims to be change %.64q, but no event records it.", claim.Commit, claim.Change),
			}, 1)
		}
	}
	return nil
}

// checkRewrites counts each dropped tip's rewrites, so that one has the same name before and after the watcher records it.
func (c *comparison) checkRewrites(ctx context.Context, before store.Checkpoint) error {
	repository, drops := c.changes.Repository(), map[string]int{}
	filter := store.EventFilter{RepositoryID: repository.ID, Action: change.ActionRewrite, State: model.StateRecorded, BeforeID: before.Event + 1}
	for event, err := range c.db.AllEvents(ctx, filter) {
		if err != nil {
			return err
		}
		drops[event.CommitHash]++
		c.addFinding(api.Finding{
			Kind: api.FindingRewrite, Event: event.ID, Commit: event.CommitHash,
			Message: fmt.Sprintf("%s, which was at %.7s.", event.Summary, event.CommitHash),
		}, drops[event.CommitHash])
	}
	if _, kept := c.reachable[before.Tip]; !kept && before.Tip != "" {
		c.addFinding(api.Finding{
			Kind: api.FindingRewrite, Commit: before.Tip,
			Message: fmt.Sprintf("A rewrite of history dropped commits from %s, which was at %.7s.", repository.Branch, before.Tip),
		}, drops[before.Tip]+1)
	}
	return nil
}

// checkEvents wants a commit for each committed event.
func (c *comparison) checkEvents(ctx context.Context, before store.Checkpoint) error {
	repository := c.changes.Repository()
	for event, err := range c.db.AllEvents(ctx, store.EventFilter{RepositoryID: repository.ID, State: model.StateCommitted, BeforeID: before.Event + 1}) {
		if err != nil {
			return err
		}
		if _, kept := c.reachable[event.CommitHash]; !kept {
			c.addFinding(api.Finding{
				Kind: api.FindingMissingCommit, Event: event.ID, Commit: event.CommitHash,
				Message: fmt.Sprintf("Event %d records commit %.7s, which is not on %s.", event.ID, event.CommitHash, repository.Branch),
			}, 1)
		}
	}
	return nil
}
