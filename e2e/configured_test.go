//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/postgres/pgtest"
)

// configured is a server with a --config file. The file's folder contains its secrets.
type configured struct {
	*server
	t             *testing.T
	dir, database string
}

func newConfigured(t *testing.T) *configured {
	return &configured{t: t, dir: t.TempDir(), database: pgtest.URL(t)}
}

func (c *configured) write(name, content string) string {
	c.t.Helper()
	path := filepath.Join(c.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		c.t.Fatal(err)
	}
	return path
}

// serve starts the server, or starts it again with another configuration.
func (c *configured) serve(format string, args ...any) {
	c.t.Helper()
	if c.server != nil {
		c.signal(c.t, syscall.SIGINT)
	}
	c.server = start(c.t, []string{"INTACT_DATABASE_URL_FILE=" + c.write("database", c.database+"\n")},
		"serve", "--config", c.write("intact.yaml", fmt.Sprintf(format, args...)), "--data-dir", dataDir(c.t),
		"--listen", "127.0.0.1:0", "--automation", "off", "--poll-interval", "300ms", "--rate-limit", "0")
}

// run wants an exit status of a command that is aimed at the server, and the phrases in what it wrote.
func (c *configured) run(wantStatus int, args []string, phrases ...string) {
	c.t.Helper()
	wantPhrases(c.t, cli(c.t, wantStatus, append(args, "--server", c.url)...), phrases...)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func words(line string) []string { return strings.Fields(line) }

func answer[T any](c *configured, wantStatus int, line string) (value T) {
	c.t.Helper()
	cmd := command(nil, append(words(line), "--json", "--server", c.url)...)
	out, _ := cmd.Output()
	if err := json.Unmarshal(out, &value); err != nil || cmd.ProcessState.ExitCode() != wantStatus {
		c.t.Fatalf("intact %s: exit %d, want %d (%v):\n%s", line, cmd.ProcessState.ExitCode(), wantStatus, err, out)
	}
	return value
}

func setImage(version string) string {
	return "set-image --workload default:deployment/web --image example.com/web:" + version
}

// propose leaves a release open.
func (c *configured) propose(version string) api.Change {
	c.t.Helper()
	return *answer[api.Error](c, 1, setImage(version)).Change
}

// query gives the rows of a statement that has at most one column, of text.
func (c *configured) query(sql string, args ...any) []string {
	c.t.Helper()
	ctx := c.t.Context()
	conn, err := pgx.Connect(ctx, c.database)
	if err != nil {
		c.t.Fatal(err)
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql, args...)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		c.t.Fatal(err)
	}
	return found
}

func (c *configured) awaitState(id, state string) {
	c.t.Helper()
	eventually(c.t, "the change is "+state, func() bool { return c.query(`SELECT state FROM changes WHERE id = $1`, id)[0] == state })
}

// awaitIndexed waits until the history has a commit, and so any event that it causes.
func (c *configured) awaitIndexed(hash string) {
	c.t.Helper()
	eventually(c.t, "the history has "+hash, func() bool {
		return len(c.query(`SELECT hash FROM commits WHERE hash = $1 AND indexed`, hash)) > 0
	})
}

// wantNowhere looks for a secret in the log and in the audit events.
func (c *configured) wantNowhere(secret string) {
	c.t.Helper()
	if events := strings.Join(c.query(`SELECT e::text FROM audit_events e`), "\n"); strings.Contains(c.log.String()+events, secret) {
		c.t.Errorf("%q is in the log or the events:\n%s\n%s", secret, c.log, events)
	}
}
