package store_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

func incompressible(size int) string {
	random := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return hex.EncodeToString(random)
}

// brokenLinks runs the query that docs/audit.md offers, which shares no code with the store.
func (d *database) brokenLinks() []int64 {
	d.t.Helper()
	page, err := os.ReadFile("../docs/audit.md")
	must(d.t, err)
	_, query, _ := strings.Cut(string(page), "```sql\n")
	query, _, _ = strings.Cut(query, "```")
	if query == "" {
		d.t.Fatal("docs/audit.md has no query")
	}
	rows, _ := d.sql.Query(d.t.Context(), query)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	must(d.t, err)
	return ids
}

func TestEventsAreAppendOnly(t *testing.T) {
	d := newDatabase(t)
	must(t, d.Record(t.Context(), store.Event{RepositoryID: d.repository, Actor: "ops"}))
	for _, statement := range []string{
		"UPDATE audit_events SET actor = 'nobody'",
		"DELETE FROM audit_events",
		"TRUNCATE audit_events",
		"TRUNCATE repositories CASCADE",
		"INSERT INTO audit_events SELECT * FROM audit_events ON CONFLICT (id) DO UPDATE SET actor = 'nobody'",
		"MERGE INTO audit_events USING repositories ON true WHEN MATCHED THEN DELETE",
		"SET LOCAL session_replication_role = replica; DELETE FROM audit_events",
	} {
		_, err := d.sql.Exec(t.Context(), statement)
		// Only a superuser may set the role.
		if err == nil || !strings.Contains(err.Error(), "append-only") && !strings.Contains(err.Error(), "permission denied to set") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	equal(t, "events", d.count("audit_events WHERE actor = 'ops'"), 1)
}

func TestChainUnderConcurrentWriters(t *testing.T) {
	d := newDatabase(t)
	d.exec("ALTER DATABASE " + d.sql.Config().Database + " SET default_transaction_isolation = 'repeatable read'")
	replicas := []*store.Store{open(t, d.url), open(t, d.url)}
	odd := []string{"", "plain", "ops, 3:a,", "出荷\r\n", "a\x00b\xffc", incompressible(6000)}
	const writers, eventsEach = 8, 65 // more than one batch of AllEvents
	must(t, errors.Join(together(writers, func(writer int) error {
		random := rand.New(rand.NewPCG(1, uint64(writer)))
		pick := func() string { return odd[random.IntN(len(odd))] }
		for i := range eventsEach {
			event := store.Event{Actor: pick(), Action: pick(), State: model.StateFailed, ChangeID: pick(), Summary: pick(), Message: pick(), Reason: pick(), Detail: pick()}
			if i%2 == 0 {
				event.RepositoryID, event.CommitHash, event.Losses, event.LossAccepted = d.repository, "c1", i, true
				event.Workloads, event.Files = []string{pick(), pick()}, []string{pick()}
				event.PreviewJSON, event.Patch = []byte(`{"b": "\u0000é",  "a":1}`), []byte(pick())
			}
			if err := replicas[writer%2].Record(t.Context(), event); err != nil {
				return err
			}
		}
		return nil
	})...))
	equal(t, "broken links", d.brokenLinks(), []int64{})

	var last store.Event
	for event, err := range d.AllEvents(t.Context(), store.EventFilter{}) {
		must(t, err)
		if event.ID != last.ID+1 || event.PreviousHash != last.Hash || event.Time.Before(last.Time) {
			t.Fatalf("event %d does not follow event %d", event.ID, last.ID)
		}
		last = event
	}
	equal(t, "last event", last.ID, writers*eventsEach)
}

func TestChainShowsEveryAlteration(t *testing.T) {
	d := newDatabase(t)
	for range 3 {
		must(t, d.Record(t.Context(), store.Event{RepositoryID: d.repository, Workloads: []string{"a", "b"}, PreviewJSON: []byte(`{}`)}))
	}
	d.exec("ALTER TABLE audit_events DISABLE TRIGGER audit_events_append_only")
	alterations := []string{
		"time = time + interval '1 microsecond'", "repository_id = NULL", "workloads = '{a}', files = '{b}'", "files = '{a}'",
		"losses = 1", "loss_accepted = true", "preview = '{ }'", "patch = 'a'",
	}
	for _, column := range []string{"actor", "action", "state", "change_id", "commit_hash", "summary", "message", "reason", "detail", "previous_hash"} {
		alterations = append(alterations, column+" = 'a'")
	}
	for _, alteration := range alterations {
		d.exec("BEGIN; UPDATE audit_events SET " + alteration + " WHERE id = 2")
		equal(t, alteration, d.brokenLinks(), []int64{2})
		d.exec("ROLLBACK")
	}
	d.exec("DELETE FROM audit_events WHERE id = 2")
	equal(t, "after a deletion", d.brokenLinks(), []int64{3})
}

func TestChangeIsCommittedOnce(t *testing.T) {
	d := newDatabase(t)
	event := store.Event{ChangeID: "a", State: model.StateCommitted}
	must(t, d.Record(t.Context(), event))
	if d.Record(t.Context(), event) == nil {
		t.Error("a change has two committed events")
	}
}

func TestFilters(t *testing.T) {
	d := newDatabase(t)
	long := "shop:job/" + incompressible(6000)
	for _, event := range []store.Event{
		{Actor: "ops", Action: "lock", State: model.StatePushing, ChangeID: "a", Workloads: []string{"shop:deployment/web"}, Files: []string{"web.yaml"}},
		{Actor: "ops", Action: "lock", State: model.StateCommitted, ChangeID: "a", Workloads: []string{"shop:deployment/web"}, Files: []string{"web.yaml"}},
		{Actor: "o%s", Action: "annotate", State: model.StateRefused, Workloads: []string{`file:100%_a\b.yaml`, "shop:deployment/web-2"}},
		{Actor: "a\x00\xff", Action: "unlock", State: model.StatePushing, ChangeID: "b", Workloads: []string{long}, RepositoryID: d.repository, Patch: []byte("patch")},
	} {
		must(t, d.Record(t.Context(), event))
	}
	third, err := d.Event(t.Context(), 3)
	must(t, err)
	for _, test := range []struct {
		filter store.EventFilter
		want   []int64
	}{
		{store.EventFilter{}, []int64{1, 2, 3, 4}},
		{store.EventFilter{RepositoryID: d.repository}, []int64{4}},
		{store.EventFilter{Workload: "shop:deployment/web"}, []int64{1, 2}},
		{store.EventFilter{Workload: long}, []int64{4}},
		{store.EventFilter{Workload: "WEB"}, []int64{1, 2, 3}},
		{store.EventFilter{Workload: "%"}, []int64{3}},
		{store.EventFilter{Workload: "_"}, []int64{3}},
		{store.EventFilter{Workload: `\`}, []int64{3}},
		{store.EventFilter{Workload: "w_b"}, nil},
		{store.EventFilter{Workload: "yaml shop"}, nil},
		{store.EventFilter{Workload: "shop:%"}, nil},
		{store.EventFilter{Workload: "it's @actor"}, nil},
		{store.EventFilter{File: "web.yaml"}, []int64{1, 2}},
		{store.EventFilter{Actor: "o%s"}, []int64{3}},
		{store.EventFilter{Actor: "a\x00\xff"}, []int64{4}},
		{store.EventFilter{Workload: "\x00", File: "\xff", Action: "\x00", State: "\xff", ChangeID: "\x00"}, nil},
		{store.EventFilter{Action: "lock", State: model.StatePushing}, []int64{1}},
		{store.EventFilter{ChangeID: "b"}, []int64{4}},
		{store.EventFilter{Since: third.Time}, []int64{3, 4}},
		{store.EventFilter{Until: third.Time}, []int64{1, 2}},
		{store.EventFilter{AfterID: 1, BeforeID: 4}, []int64{2, 3}},
		{store.EventFilter{BeforeID: 1 << 40}, []int64{1, 2, 3, 4}},
		{store.EventFilter{OutcomesOnly: true}, []int64{2, 3, 4}},
	} {
		events, err := d.EarliestEvents(t.Context(), test.filter, 10)
		must(t, err)
		equal(t, fmt.Sprintf("%+.40v", test.filter), ids(events), test.want)
		var exported []store.Event
		for event, err := range d.AllEvents(t.Context(), test.filter) {
			must(t, err)
			exported = append(exported, event)
		}
		equal(t, fmt.Sprintf("the export of %+.40v", test.filter), ids(exported), test.want)
	}

	latest, err := d.LatestEvents(t.Context(), store.EventFilter{}, 2)
	must(t, err)
	equal(t, "latest", ids(latest), []int64{4, 3})
	whole, err := d.Event(t.Context(), 4)
	must(t, err)
	equal(t, "event", []string{whole.Repository, string(whole.Patch)}, []string{"fleet", "patch"})
	equal(t, "an absent preview and patch", [][]byte{third.PreviewJSON, third.Patch}, [][]byte{nil, nil})
	wantError(t, second(d.Event(t.Context(), 5)), store.ErrNotFound)
	actors, err := d.Actors(t.Context())
	must(t, err)
	slices.Sort(actors)
	equal(t, "actors", actors, []string{"a\uFFFD\uFFFD", "o%s", "ops"})
}

func TestPagingSkipsNoEventThatArrivesDuringASearch(t *testing.T) {
	d := newDatabase(t)
	add := func(id int, workload string) {
		d.exec(fmt.Sprintf(`INSERT INTO audit_events (id, time, actor, action, state, change_id, commit_hash, summary, message, reason, detail,
				workloads, files, losses, loss_accepted, previous_hash, hash)
			VALUES (%d, now(), '', '', '', '', '', '', '', '', '', '{%s}', '{}', 0, false, '%[1]d', '')`, id, workload))
	}
	add(1, "shop:job/web")
	// The lock stops the search between its guide and its page.
	d.exec("BEGIN; LOCK repositories")
	filter, page := store.EventFilter{Workload: "web"}, make(chan []store.Event, 1)
	go func() {
		events, err := d.EarliestEvents(t.Context(), filter, 10)
		wantError(t, err, nil)
		page <- events
	}()
	for d.count("pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))") == 0 {
		if len(page) > 0 {
			t.Fatal("the search did not wait for the lock, so no event can arrive during it")
		}
		time.Sleep(5 * time.Millisecond)
	}
	add(2, "shop:job/web-new")
	add(3, "shop:job/web")
	d.exec("COMMIT")

	seen := ids(<-page)
	filter.AfterID = slices.Max(append(seen, 0))
	rest, err := d.EarliestEvents(t.Context(), filter, 10)
	must(t, err)
	equal(t, "both pages", append(seen, ids(rest)...), []int64{1, 2, 3})
}

// The database's clock may have been set back, so times need not rise with IDs.
func TestDatesFindEventsThatAreOutOfOrder(t *testing.T) {
	d := newDatabase(t)
	d.exec(`INSERT INTO audit_events (id, time, actor, action, state, change_id, commit_hash, summary, message, reason, detail,
			workloads, files, losses, loss_accepted, previous_hash, hash)
		SELECT id, time::timestamptz, '', '', '', '', '', '', '', '', '', '{}', '{}', 0, false, id, ''
		FROM unnest(ARRAY['2024-03-02 23:30Z', '2024-03-09 00:00Z', '2024-03-01 00:00Z', '2024-03-02 00:00Z']) WITH ORDINALITY AS times (time, id)`)
	march := func(day, hour int) time.Time { return time.Date(2024, 3, day, hour, 0, 0, 0, time.FixedZone("", 3600)) }
	for _, test := range []struct {
		filter store.EventFilter
		want   []int64
	}{
		{store.EventFilter{Since: march(3, 0)}, []int64{2, 1}},
		{store.EventFilter{Until: march(2, 1)}, []int64{3}},
		{store.EventFilter{Since: march(2, 1), Until: march(3, 1)}, []int64{4, 1}},
		{store.EventFilter{Since: march(10, 0)}, nil},
	} {
		events, err := d.LatestEvents(t.Context(), test.filter, 10)
		must(t, err)
		equal(t, fmt.Sprint(test.filter.Since, test.filter.Until), ids(events), test.want)
	}
}

func ids(events []store.Event) (ids []int64) {
	for _, event := range events {
		ids = append(ids, event.ID)
	}
	return ids
}
