package store_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/store"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// database is a store with one repository, and a connection that goes round it.
type database struct {
	*store.Store
	t          *testing.T
	url        string
	sql        *pgx.Conn
	repository int64
}

func newDatabase(t *testing.T) *database {
	t.Helper()
	t.Parallel()
	url := pgtest.URL(t)
	d := &database{Store: open(t, url), t: t, url: url, sql: connect(t, url)}
	repository, err := d.RegisterRepository(t.Context(), store.Repository{Name: "fleet", Location: "/srv/fleet.git", Branch: "main"})
	must(t, err)
	d.repository = repository.ID
	return d
}

func open(t *testing.T, url string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (d *database) exec(statement string) {
	d.t.Helper()
	_, err := d.sql.Exec(d.t.Context(), statement)
	must(d.t, err)
}

func (d *database) count(from string) (n int) {
	d.t.Helper()
	must(d.t, d.sql.QueryRow(d.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (d *database) proposal(id string) store.Proposal {
	return store.Proposal{
		Change: store.Change{
			ID: id, RepositoryID: d.repository, Action: "lock", Summary: "Lock web",
			RequestJSON: []byte(`{"revert":"a"}`), PreviewJSON: []byte(`{}`), Patch: []byte("patch"),
		},
		Files: []store.ChangeFile{{Path: "web.yaml", BaseBlob: "b1", Before: []byte("a"), After: []byte("b")}},
	}
}

func (d *database) propose(id string) store.Change {
	d.t.Helper()
	must(d.t, d.Propose(d.t.Context(), d.proposal(id)))
	return d.change(id)
}

func (d *database) change(id string) store.Change {
	d.t.Helper()
	c, err := d.Change(d.t.Context(), id)
	must(d.t, err)
	return c
}

// step moves c to a state, with the intention to push commit if that is not empty.
func step(c store.Change, to model.ChangeState, commit string) store.Transition {
	next := store.Transition{Change: c, From: c.State, FromCommit: c.CommitHash, Event: &store.Event{ChangeID: c.ID, State: to}}
	next.Change.State, next.Change.Intent = to, store.Intent{}
	if commit != "" {
		next.Change.Intent = store.Intent{CommitHash: commit, ParentHash: "parent", CommitTime: new(time.Now())}
	}
	return next
}

// together runs work n times at once and returns each result.
func together(n int, work func(i int) error) []error {
	results := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { results[i] = work(i) })
	}
	group.Wait()
	return results
}

func wantOneWinner(t *testing.T, results []error, loss error) {
	t.Helper()
	winners := 0
	for _, err := range results {
		if err == nil {
			winners++
		} else {
			wantError(t, err, loss)
		}
	}
	equal(t, "winners", winners, 1)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
