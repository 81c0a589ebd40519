package store_test

import (
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

func (d *database) invalidLinks() []int64 {
	d.t.Helper()
	ids := []int64{}
	for link, err := range d.Chain(d.t.Context()) {
		must(d.t, err)
		if !link.HashValid {
			ids = append(ids, link.ID)
		}
	}
	equal(d.t, "what the documented query finds", d.brokenLinks(), ids)
	return ids
}

func (d *database) recordLeaks(changeIDs ...string) {
	d.t.Helper()
	for _, id := range changeIDs {
		must(d.t, d.Record(d.t.Context(), store.Event{
			RepositoryID: d.repository, Actor: "ops", State: model.StateRefused, ChangeID: id,
			Summary: "pear", Message: "pear", Reason: "pear", Detail: "pear", PreviewJSON: []byte(`"pear"`), Patch: []byte("pear"),
		}))
	}
}

func TestRedactionCoversAChangeAndKeepsTheChain(t *testing.T) {
	d := newDatabase(t)
	open := d.propose("a")
	d.recordLeaks("a", "", "a", "")
	_, err := d.Redact(t.Context(), store.Event{ID: 1, ChangeID: "a"}, store.Event{Actor: "admin"})
	wantError(t, err, store.ErrStillOpen)

	must(t, d.Advance(t.Context(), step(open, model.StateDiscarded, "")))
	for _, target := range []store.Event{{ID: 1, ChangeID: "a"}, {ID: 2}} {
		_, err = d.Redact(t.Context(), target, store.Event{Actor: "admin"})
		must(t, err)
	}
	equal(t, "events that keep their words", d.count("audit_events e WHERE e::text LIKE '%pear%' OR patch IS NOT NULL"), 1)
	equal(t, "the change", d.count("changes WHERE summary = 'Redacted' AND patch = '' AND preview::text = '{}'"), 1)
	equal(t, "invalid links", d.invalidLinks(), []int64{})

	// A redaction's event lets nothing else through, in the events that it names or in others.
	for _, statement := range []string{
		"UPDATE audit_events SET actor = 'other' WHERE id = 1",
		"UPDATE audit_events SET summary = 'Redacted', message = '', reason = '', detail = '', preview = NULL, patch = NULL, redacted_by = (SELECT max(id) FROM audit_events) WHERE id = 4",
	} {
		if _, err := d.sql.Exec(t.Context(), statement); err == nil {
			t.Errorf("the database allowed: %s", statement)
		}
	}
	d.exec("ALTER TABLE audit_events DISABLE TRIGGER audit_events_append_only")
	d.exec("UPDATE audit_events SET actor = 'other' WHERE id = 1")
	d.exec("UPDATE audit_events SET summary = 'Made up' WHERE id = 2")
	d.exec("UPDATE audit_events SET summary = 'Redacted', message = '', reason = '', detail = '', preview = NULL, patch = NULL, redacted_by = (SELECT max(id) FROM audit_events) WHERE id = 4")
	equal(t, "invalid links", d.invalidLinks(), []int64{1, 2, 4})
}

func TestRedactionDoesNotCoverUpAnAlteration(t *testing.T) {
	d := newDatabase(t)
	d.recordLeaks("")
	d.exec("ALTER TABLE audit_events DISABLE TRIGGER audit_events_append_only; UPDATE audit_events SET actor = 'other'")
	if _, err := d.Redact(t.Context(), store.Event{ID: 1}, store.Event{}); err == nil {
		t.Error("an altered event was redacted")
	}
	equal(t, "invalid links", d.invalidLinks(), []int64{1})
}
