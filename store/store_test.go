package store_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/store"
)

func TestReplicasMigrateTogetherAndAgain(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	must(t, errors.Join(together(3, func(int) error {
		s, err := store.Open(t.Context(), url)
		if err != nil {
			return err
		}
		defer s.Close()
		return s.Record(t.Context(), store.Event{State: model.StateRefused})
	})...))
	d := &database{Store: open(t, url), t: t, sql: connect(t, url)}
	equal(t, "runs of the first migration", d.count("goose_db_version WHERE version_id = 1"), 1)
	equal(t, "events", d.count("audit_events"), 3)
}

func TestNewerSchemaIsRefused(t *testing.T) {
	d := newDatabase(t)
	d.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	if _, err := store.Open(t.Context(), d.url); err == nil || !strings.Contains(err.Error(), "schema version 9999") {
		t.Errorf("got %v", err)
	}
}

// relay stands between a store and its database until ctx ends.
func relay(ctx context.Context, t *testing.T, database string) (relayed string) {
	config, err := pgx.ParseConfig(database)
	must(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			context.AfterFunc(ctx, func() { _, _ = client.Close(), server.Close() })
			go func() { _, _ = io.Copy(server, client) }()
			go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
		}
	}()
	password := config.Password
	if password == "" {
		password = "hunter2"
	}
	return (&url.URL{Scheme: "postgres", User: url.UserPassword(config.User, password), Host: listener.Addr().String(), Path: config.Database}).String()
}

func TestDatabaseThatGoesDown(t *testing.T) {
	d := newDatabase(t)
	c := d.propose("a")
	for name, call := range map[string]func(context.Context, *store.Store) error{
		"Ping":   func(ctx context.Context, s *store.Store) error { return s.Ping(ctx) },
		"Record": func(ctx context.Context, s *store.Store) error { return s.Record(ctx, store.Event{}) },
		"Advance": func(ctx context.Context, s *store.Store) error {
			return s.Advance(ctx, step(c, model.StateDiscarded, ""))
		},
		"Expire":  func(ctx context.Context, s *store.Store) error { return s.Expire(ctx, time.Hour, "") },
		"Change":  func(ctx context.Context, s *store.Store) error { return second(s.Change(ctx, "a")) },
		"Actors":  func(ctx context.Context, s *store.Store) error { return second(s.Actors(ctx)) },
		"Session": func(ctx context.Context, s *store.Store) error { return second(s.Credential(ctx, "a")) },
		"Lock":    func(ctx context.Context, s *store.Store) error { return second(s.LockRepository(ctx, 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			up, cut := context.WithCancel(t.Context())
			address := relay(up, t, d.url)
			parsed, err := url.Parse(address)
			must(t, err)
			password, _ := parsed.User.Password()
			s := open(t, address)
			cut()
			for conn, err := net.Dial("tcp", parsed.Host); err == nil; conn, err = net.Dial("tcp", parsed.Host) {
				_ = conn.Close()
			}
			// The first call finds a dead connection, and the second finds none.
			for _, err := range []error{call(t.Context(), s), call(t.Context(), s), second(store.Open(t.Context(), address))} {
				if !errors.Is(err, store.ErrUnavailable) || strings.Contains(err.Error(), password) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func second[T any](_ T, err error) error { return err }

func TestStoreOutlivesItsConnections(t *testing.T) {
	d := newDatabase(t)
	d.exec("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	for attempt := 0; d.Ping(t.Context()) != nil; attempt++ {
		if attempt == 10 {
			t.Fatal("the store does not connect again")
		}
	}
	must(t, d.Record(t.Context(), store.Event{}))
}

func TestMalformedURLsKeepTheirPassword(t *testing.T) {
	t.Parallel()
	// The user is named like this machine's address, and the password starts with a port of our own,
	// so that a misread URL leads nowhere else.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	host := "@127.0.0.1:" + port + "/intact"
	for _, address := range []string{
		"postgres://ops:hunter2%zz" + host,
		"postgres://127.0.0.1:" + port + "/hunter2" + host,
		"postgres://127.0.0.1:" + port + "?hunter2" + host,
		"postgres://127.0.0.1:" + port + "#hunter2" + host,
		"postgres://ops:hunter2" + host + "?sslmode=sometimes",
		"host=127.0.0.1 port=" + port + " password='hunter2",
	} {
		_, err := store.Open(t.Context(), address)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "not valid") {
			t.Errorf("%s: got %v", address, err)
		}
	}
	_, err = store.Open(t.Context(), "postgres://127.0.0.1:"+port+"/intact?user=ops@example.com")
	wantError(t, err, store.ErrUnavailable)
}

func TestRepositoryKeepsItsID(t *testing.T) {
	d := newDatabase(t)
	renamed, err := d.RegisterRepository(t.Context(), store.Repository{Name: "caf\xe9", Location: "/srv/fleet.git", Branch: "main"})
	must(t, err)
	equal(t, "ID", renamed.ID, d.repository)
	other, err := d.RegisterRepository(t.Context(), store.Repository{Location: "/srv/fleet.git", Branch: "caf\xe9"})
	must(t, err)
	equal(t, "another branch has the same ID", other.ID == d.repository, false)
}

func TestRepositoryLock(t *testing.T) {
	d := newDatabase(t)
	replica := open(t, d.url)
	// More locks than the pool has connections.
	var unlocks []func()
	for id := range int64(12) {
		unlock, err := d.LockRepository(t.Context(), id)
		must(t, err)
		defer unlock()
		unlocks = append(unlocks, unlock)
	}
	must(t, d.Ping(t.Context()))
	d.Close()

	impatient, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	wantError(t, second(replica.LockRepository(impatient, 3)), context.DeadlineExceeded)
	unlocks[3]()
	unlock, err := replica.LockRepository(t.Context(), 3)
	must(t, err)
	unlock()
}

func TestLinksAndSessions(t *testing.T) {
	d := newDatabase(t)
	ctx := t.Context()
	link, err := d.CreateLink(ctx, store.User{Name: "admin\x00"}, time.Hour)
	must(t, err)
	wantError(t, second(d.Credential(ctx, link)), store.ErrNotFound)

	sessions := make([]string, 6)
	wantOneWinner(t, together(len(sessions), func(i int) (err error) {
		sessions[i], err = d.RedeemLink(ctx, link, time.Hour, store.Event{})
		return err
	}), store.ErrNotFound)
	session := strings.Join(sessions, "")
	user, err := d.Credential(ctx, session)
	must(t, err)
	equal(t, "user", user.Name, "admin\uFFFD")
	wantError(t, second(d.RedeemLink(ctx, session, time.Hour, store.Event{})), store.ErrNotFound)
	wantError(t, second(d.Credential(ctx, "\x00\xff")), store.ErrNotFound)
	equal(t, "rows with the session's hash", d.count("credentials WHERE secret_hash = sha256('"+session+"')"), 1)

	must(t, d.EndSession(ctx, session, store.Event{}))
	wantError(t, second(d.Credential(ctx, session)), store.ErrNotFound)
}

func TestLinksAndSessionsExpire(t *testing.T) {
	d := newDatabase(t)
	ctx := t.Context()
	stale, err := d.CreateLink(ctx, store.User{Name: "admin"}, -time.Second)
	must(t, err)
	wantError(t, second(d.RedeemLink(ctx, stale, time.Hour, store.Event{})), store.ErrNotFound)
	link, err := d.CreateLink(ctx, store.User{Name: "admin"}, time.Hour)
	must(t, err)
	equal(t, "rows after the sweep", d.count("credentials"), 1)
	session, err := d.RedeemLink(ctx, link, -time.Second, store.Event{})
	must(t, err)
	wantError(t, second(d.Credential(ctx, session)), store.ErrNotFound)
}
