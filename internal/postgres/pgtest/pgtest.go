// Package pgtest gives each test an empty database on a real PostgreSQL.
//
// A test binary starts one server, as "intact serve" would, when it first asks for a database.
// INTACT_TEST_DATABASE_URL names a server to use instead, on which the user may create databases. Without either,
// tests fail: they never skip.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/postgres"
)

const urlVariable = "INTACT_TEST_DATABASE_URL"

var (
	inMain    bool
	dataDir   string
	server    *postgres.Server
	serverURL = sync.OnceValues(startServer)
)

// Main runs the tests, then stops and removes the server. Call it from TestMain: os.Exit(pgtest.Main(m)).
func Main(m *testing.M) int {
	inMain = true
	code := m.Run()
	var err error
	if server != nil {
		err = server.Stop()
	}
	if err := errors.Join(err, os.RemoveAll(dataDir)); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return max(code, 1)
	}
	return code
}

// URL returns the address of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	if !inMain {
		t.Fatal("pgtest: this package needs func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }")
	}
	admin, err := serverURL()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	address, err := url.Parse(admin)
	if err != nil || !strings.HasPrefix(address.Scheme, "postgres") {
		t.Fatalf("pgtest: %s must be a postgres:// URL", urlVariable)
	}
	name := "intact_test_" + strings.ToLower(rand.Text())
	if err := execute(admin, "CREATE DATABASE "+name+" TEMPLATE template0"); err != nil {
		t.Fatalf("pgtest: creating a database: %v", err)
	}
	t.Cleanup(func() {
		if err := execute(admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			t.Errorf("pgtest: dropping the database: %v", err)
		}
	})
	address.Path = "/" + name
	if query := address.Query(); query.Has("dbname") {
		query.Del("dbname")
		address.RawQuery = query.Encode()
	}
	return address.String()
}

func startServer() (string, error) {
	if address := os.Getenv(urlVariable); address != "" {
		return address, nil
	}
	var err error
	if dataDir, err = os.MkdirTemp("", "intact-pgtest-"); err != nil {
		return "", err
	}
	server, err = postgres.Start(context.Background(), postgres.Options{DataDir: dataDir, Disposable: true})
	if err != nil {
		return "", fmt.Errorf("%w\nTests can also use a running server: set %s", err, urlVariable)
	}
	return server.URL(), nil
}

func execute(address, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
