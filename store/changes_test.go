package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/intact/intact/store"
)

func TestProposalComesBack(t *testing.T) {
	d := newDatabase(t)
	const odd, fitted = "a\x00b\xffc", "a\uFFFDb\uFFFDc"
	p := d.proposal("a")
	c := &p.Change
	c.Summary, c.Message, c.Reason, c.ProposedBy, c.Note = odd, odd, odd, odd, odd
	c.Workloads, c.Files, c.Patch, c.RequestJSON = []string{odd}, []string{odd}, []byte(odd), []byte(`{"message": "\u0000"}`)
	p.Files = []store.ChangeFile{
		{Path: "B created", After: []byte(odd)},
		{Path: "a deleted", BaseBlob: "b1", Before: []byte(odd)},
		{Path: "emptied " + incompressible(4000), BaseBlob: "b2", Before: []byte("a"), After: []byte{}},
	}
	must(t, d.Propose(t.Context(), p))

	got := d.change("a")
	equal(t, "texts", []string{got.Summary, got.Message, got.Reason, got.ProposedBy, got.Note, got.Workloads[0], got.Files[0]},
		[]string{fitted, fitted, fitted, fitted, fitted, fitted, fitted})
	equal(t, "bytes", [][]byte{got.Patch, got.RequestJSON}, [][]byte{c.Patch, c.RequestJSON})
	equal(t, "state", got.State, store.Proposed)
	files, err := d.ChangeFiles(t.Context(), "a")
	must(t, err)
	equal(t, "files", files, p.Files)

	wantError(t, second(d.Change(t.Context(), odd)), store.ErrNotFound)
	must(t, second(d.ChangeFiles(t.Context(), odd)))
	next := step(got, store.Failed, "")
	next.Change.Message, next.Change.Reason, next.Change.Note = odd, odd, odd+"!"
	must(t, d.Advance(t.Context(), next))
	equal(t, "note", d.change("a").Note, fitted+"!")
}

func TestSettlingForgetsFilesAndRequests(t *testing.T) {
	d := newDatabase(t)
	for _, state := range []store.State{store.Pushing, store.Committed, store.Failed, store.Discarded, store.Superseded} {
		id := string(state)
		must(t, d.Advance(t.Context(), step(d.propose(id), state, "c1")))
		c := d.change(id)
		equal(t, id+" has files", d.count("change_files WHERE change_id = '"+id+"'") > 0, state == store.Pushing)
		equal(t, id+" has a request", c.RequestJSON != nil, state == store.Pushing || state == store.Failed)
		equal(t, id+" has an end", c.SettledAt != nil, state != store.Pushing)
	}
	ids, err := d.OpenChangeIDs(t.Context(), d.repository, store.Pushing)
	must(t, err)
	equal(t, "pushing", ids, []string{"pushing"})

	must(t, d.Advance(t.Context(), step(d.propose("never sent"), store.Failed, "")))
	ids, err = d.FailedPushChangeIDs(t.Context(), d.repository, time.Hour)
	must(t, err)
	equal(t, "failed pushes", ids, []string{"failed"})
}

func TestOneOfConcurrentStepsWins(t *testing.T) {
	d := newDatabase(t)
	d.propose("a")
	// The second round leaves the state as it is, and changes only the commit.
	for round := range 2 {
		seen := d.change("a")
		wantOneWinner(t, together(6, func(i int) error {
			return d.Advance(t.Context(), step(seen, store.Pushing, fmt.Sprint(round, i)))
		}), store.ErrMoved)
	}
	equal(t, "events", d.count("audit_events"), 2)
}

func TestStepIsAllOrNothing(t *testing.T) {
	d := newDatabase(t)
	next := step(d.propose("a"), store.Superseded, "")
	next.Successor = new(d.proposal("b"))
	next.Event.RepositoryID = d.repository + 1
	if err := d.Advance(t.Context(), next); err == nil || errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("an event of no repository gave %v", err)
	}
	equal(t, "state", d.change("a").State, store.Proposed)
	equal(t, "changes and files", []int{d.count("changes"), d.count("change_files")}, []int{1, 1})

	next.Event.RepositoryID = d.repository
	must(t, d.Advance(t.Context(), next))
	equal(t, "successor", d.change("a").SupersededBy, new("b"))
	if d.Advance(t.Context(), step(d.change("b"), store.Committed, "")) == nil {
		t.Error("a change was committed without a commit")
	}
}

func TestExpire(t *testing.T) {
	d := newDatabase(t)
	d.propose("old")
	must(t, d.Advance(t.Context(), step(d.propose("old pushing"), store.Pushing, "c1")))
	must(t, d.Advance(t.Context(), step(d.propose("old failed"), store.Failed, "c2")))
	d.exec("UPDATE changes SET created_at = created_at - interval '2 hours', settled_at = settled_at - interval '2 hours'")
	d.propose("new")
	must(t, d.Advance(t.Context(), step(d.propose("new failed"), store.Failed, "")))
	must(t, d.Expire(t.Context(), time.Hour, "too old"))

	for id, want := range map[string]string{
		"old":         "discarded (too old), request false, files 0",
		"old pushing": "pushing (), request true, files 1",
		"old failed":  "failed (), request false, files 0",
		"new":         "proposed (), request true, files 1",
		"new failed":  "failed (), request true, files 0",
	} {
		c := d.change(id)
		equal(t, id, fmt.Sprintf("%s (%s), request %t, files %d", c.State, c.Note, c.RequestJSON != nil, d.count("change_files WHERE change_id = '"+id+"'")), want)
	}
	ids, err := d.FailedPushChangeIDs(t.Context(), d.repository, time.Hour)
	must(t, err)
	equal(t, "failed pushes", len(ids), 0)
}
