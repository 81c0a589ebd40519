//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/internal/sharedtest"
)

// fleet is a server with its remote and its database, which tests read without its help.
type fleet struct {
	*server
	t        testing.TB
	remote   *gittest.Remote
	database string
}

func newFleet(t testing.TB, files map[string]string, flags ...string) *fleet {
	t.Helper()
	return newFleetWithEnv(t, nil, files, flags...)
}

func newFleetWithEnv(t testing.TB, env []string, files map[string]string, flags ...string) *fleet {
	t.Helper()
	f := &fleet{t: t, remote: gittest.New(t, files), database: pgtest.URL(t)}
	f.server = start(t, env, append([]string{
		"serve", "--repo", f.remote.Path, "--database-url", f.database, "--data-dir", dataDir(t),
		"--listen", "127.0.0.1:0", "--automation", "off", "--poll-interval", "1h",
	}, flags...)...)
	return f
}

// publicManifests is flux-get-started at the root, with kubernetes-examples in a folder.
func publicManifests(t testing.TB) map[string]string {
	t.Helper()
	files := gittest.ReadDir(t, sharedtest.Dir(t, "corpus/flux-get-started"), "")
	maps.Copy(files, gittest.ReadDir(t, sharedtest.Dir(t, "corpus/kubernetes-examples"), "examples"))
	return files
}

// auditRow is the part of a row that tests compare.
type auditRow struct {
	Actor, Action, State, Commit, Reason, Workloads string
	LossAccepted                                    bool
}

// auditRows leaves out the commits of others, which arrive at a time of their own.
func (f *fleet) auditRows() []auditRow {
	f.t.Helper()
	ctx := f.t.Context()
	conn, err := pgx.Connect(ctx, f.database)
	if err != nil {
		f.t.Fatal(err)
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT actor, action, state, commit_hash, reason, array_to_string(workloads, ' '), loss_accepted FROM audit_events WHERE state <> 'observed' ORDER BY id`)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[auditRow])
	if err != nil {
		f.t.Fatal(err)
	}
	return found
}

// wantCommit checks that the tip is one commit on parent which gives one file
// exactly these bytes, and that the last two audit rows announce and record it.
func (f *fleet) wantCommit(parent, path, content string, row auditRow) {
	f.t.Helper()
	if got := f.remote.Read(f.t, path); got != content {
		f.t.Errorf("%s is\n%q\nwant\n%q", path, got, content)
	}
	got := f.remote.Git(f.t, "show", "--name-only", "--format=%P %an <%ae>", "main")
	if want := parent + " ops <ops@example.com>\n\n" + path; got != want {
		f.t.Errorf("the tip is\n%s\nwant\n%s", got, want)
	}
	rows := f.auditRows()
	if len(rows) < 2 {
		f.t.Fatalf("the audit log is %+v", rows)
	}
	row.Actor, row.Commit = "ops", f.remote.Tip(f.t)
	for i, state := range []string{"pushing", "committed"} {
		if row.State = state; rows[len(rows)-2+i] != row {
			f.t.Errorf("audit row is %+v, want %+v", rows[len(rows)-2+i], row)
		}
	}
}

func (f *fleet) wantTip(tip string) {
	f.t.Helper()
	if got := f.remote.Tip(f.t); got != tip {
		f.t.Fatalf("the branch moved to %s:\n%s", got, f.remote.Git(f.t, "show", got))
	}
}

// replaceOnce replaces the first occurrence, which must exist.
func replaceOnce(t testing.TB, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("%q is not in\n%s", old, text)
	}
	return strings.Replace(text, old, replacement, 1)
}
