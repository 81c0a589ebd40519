package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/intact/intact/internal/model"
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
	equal(t, "state", got.State, model.StateProposed)
	files, err := d.ChangeFiles(t.Context(), "a")
	must(t, err)
	equal(t, "files", files, p.Files)

	wantError(t, second(d.Change(t.Context(), odd)), store.ErrNotFound)
	must(t, second(d.ChangeFiles(t.Context(), odd)))
	next := step(got, model.StateFailed, "")
	next.Change.Message, next.Change.Reason, next.Change.Note = odd, odd, odd+"!"
	must(t, d.Advance(t.Context(), next))
	equal(t, "note", d.change("a").Note, fitted+"!")
}

func TestSettlingForgetsFilesAndRequests(t *testing.T) {
	d := newDatabase(t)
	for _, state := range []model.ChangeState{model.StatePushing, model.StateCommitted, model.StateFailed, model.StateDiscarded, model.StateSuperseded} {
		id := string(state)
		must(t, d.Advance(t.Context(), step(d.propose(id), state, "c1")))
		c := d.change(id)
		equal(t, id+" has files", d.count("change_files WHERE change_id = '"+id+"'") > 0, state == model.StatePushing)
		equal(t, id+" has a request", c.RequestJSON != nil, state == model.StatePushing || state == model.StateFailed)
		equal(t, id+" has an end", c.SettledAt != nil, state != model.StatePushing)
	}
	ids, err := d.OpenChangeIDs(t.Context(), d.repository, model.StatePushing)
	must(t, err)
	equal(t, "pushing", ids, []string{"pushing"})

	must(t, d.Advance(t.Context(), step(d.propose("never sent"), model.StateFailed, "")))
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
			return d.Advance(t.Context(), step(seen, model.StatePushing, fmt.Sprint(round, i)))
		}), store.ErrMoved)
	}
	equal(t, "events", d.count("audit_events"), 2)
}

func TestStepIsAllOrNothing(t *testing.T) {
	d := newDatabase(t)
	next := step(d.propose("a"), model.StateSuperseded, "")
	next.Successor = new(d.proposal("b"))
	next.Event.RepositoryID = d.repository + 1
	if err := d.Advance(t.Context(), next); err == nil || errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("an event of no repository gave %v", err)
	}
	equal(t, "state", d.change("a").State, model.StateProposed)
	equal(t, "changes and files", []int{d.count("changes"), d.count("change_files")}, []int{1, 1})

	next.Event.RepositoryID = d.repository
	must(t, d.Advance(t.Context(), next))
	equal(t, "successor", d.change("a").SupersededBy, new("b"))
	if d.Advance(t.Context(), step(d.change("b"), model.StateCommitted, "")) == nil {
		t.Error("a change was committed without a commit")
	}
}

func TestExpire(t *testing.T) {
	d := newDatabase(t)
	d.propose("old")
	must(t, d.Advance(t.Context(), step(d.propose("old pushing"), model.StatePushing, "c1")))
	must(t, d.Advance(t.Context(), step(d.propose("old failed"), model.StateFailed, "c2")))
	d.exec("UPDATE changes SET created_at = created_at - interval '2 hours', settled_at = settled_at - interval '2 hours'")
	d.propose("new")
	must(t, d.Advance(t.Context(), step(d.propose("new failed"), model.StateFailed, "")))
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
