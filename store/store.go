// Package store keeps proposals, audit events, sessions and image tags in Postgres.
// It knows nothing of git or YAML: previews and requests are opaque JSON here.
//
// The package is the application's own, and no API for other programs.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/intact/intact/internal/secret"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/intact/intact/migrations"
)

var (
	// ErrNotFound means that there is no such row.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that the database could not be reached.
	ErrUnavailable = errors.New("the Postgres database cannot be reached")
	// ErrFull means that the database had no room for a write.
	ErrFull = errors.New("the disk of the Postgres database is full; free some space and try again")
	// ErrMoved means that a change was no longer in the state that the caller saw.
	ErrMoved = errors.New("the change was settled by someone else")
)

const (
	connectTimeout = 5 * time.Second
	minPoolSize    = 12
	// A machine that vanishes closes no connection, and by default Postgres keeps its locks for two hours.
	// These are no start-up parameters because poolers refuse those.
	dropSilentClients = `SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 60000`
)

// unescapedPassword matches a URL whose password has an unescaped /, ? or #. It may parse, with
// parts of the password as the port or the database, which errors name.
var unescapedPassword = regexp.MustCompile(`^postgres(?:ql)?://[^/?#]*:[^/?#]*(?:/[^?]*|[?#][^=]*)@`)

// Store is a pool of connections to one database. It is safe for concurrent use.
type Store struct {
	pool *pgxpool.Pool

	mu      sync.RWMutex
	secrets map[int64]func() *secret.Values
}

// Open connects to the database and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	// The driver's message quotes the URL, and can miss the password in a malformed one.
	if err != nil || unescapedPassword.MatchString(url) {
		return nil, errors.New("the database URL is not valid; write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with special characters percent-encoded")
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, dropSilentClients)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, translate(err)
	}
	s := &Store{pool: pool, secrets: map[int64]func() *secret.Values{}}
	if err = s.Ping(ctx); err == nil {
		err = s.migrate(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

// Close waits for running queries and disconnects.
func (s *Store) Close() { s.pool.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return translate(s.pool.Ping(ctx)) }

func (s *Store) migrate(ctx context.Context) error {
	// Replicas that start together take turns, looking once a second for five minutes.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(s.pool), migrations.Files,
		goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", translate(err))
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", translate(err))
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d, and this Intact knows only up to %d; run the newer release", current, known)
	}
	return nil
}

func (s *Store) inTransaction(ctx context.Context, work func(pgx.Tx) error) error {
	// Whatever the server's default, a statement must see what was committed while it waited for a lock.
	return translate(pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, work))
}

// translate maps the driver's errors to this package's.
func translate(err error) error {
	const diskFull = "53100"
	switch server, _ := errors.AsType[*pgconn.PgError](err); {
	case err == nil:
		return nil
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotFound
	case server != nil && server.Code == diskFull:
		return ErrFull
	case isDisconnect(err):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func isDisconnect(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		const shuttingDown, connectionFailed = "57P", "08"
		return strings.HasPrefix(server.Code, shuttingDown) || strings.HasPrefix(server.Code, connectionFailed)
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
