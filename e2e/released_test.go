//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
)

// queryTexts runs statements, and returns the first column of the last one.
func queryTexts(t *testing.T, database, sql string) (texts []string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range results[len(results)-1].Rows {
		texts = append(texts, string(row[0]))
	}
	return texts
}

// openReleased starts today's program on what a release left. Only addresses and the passing of time are undone.
func openReleased(t *testing.T, dir string) (*server, map[string]*gittest.Remote) {
	remotes, config := map[string]*gittest.Remote{}, proxyLogin+"repositories:\n"
	updates := []string{"UPDATE credentials SET expires_at = now() + '1 day' WHERE kind = 'token'", "UPDATE changes SET created_at = now()"}
	for _, name := range []string{"direct", "protected"} {
		remotes[name] = &gittest.Remote{Path: t.TempDir()}
		remotes[name].Git(t, "init", "--quiet", "--bare", "--initial-branch=main")
		load := exec.Command("git", "-C", remotes[name].Path, "fast-import", "--quiet")
		load.Stdin, load.Env = strings.NewReader(readText(t, filepath.Join(dir, name+".fast-export"))), gittest.Env()
		if out, err := load.CombinedOutput(); err != nil {
			t.Fatalf("git fast-import: %v\n%s", err, out)
		}
		config += fmt.Sprintf("- {name: %s, branch: main, url: %q}\n", name, remotes[name].Path)
		updates = append(updates, fmt.Sprintf("UPDATE repositories SET location = '%s' WHERE name = '%s'", remotes[name].Path, name))
	}
	i := newInstallation(t, config, false)
	queryTexts(t, i.database, readText(t, filepath.Join(dir, "database.sql")))
	queryTexts(t, i.database, strings.Join(updates, ";"))
	return i.serve(), remotes
}

// keepsFields reports whether a JSON value has all that an older one had. It may have gained fields.
func keepsFields(now, then any) bool {
	switch old := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range old {
			if !keepsFields(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := now.([]any)
		return slices.EqualFunc(items, old, keepsFields)
	}
	return reflect.DeepEqual(now, then)
}

func TestReleasedStateStillOpens(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir(releasedDir)
	if err != nil || len(releases) == 0 {
		t.Fatalf("no release is kept: %v", err)
	}
	for _, each := range releases {
		t.Run(each.Name(), func(t *testing.T) {
			dir := filepath.Join(releasedDir, each.Name())
			kept := fromJSON[releasedState](t, []byte(readText(t, filepath.Join(dir, "state.json"))))
			s, remotes := openReleased(t, dir)
			author := s.behindProxy(t, "author")
			readReleasedHistory(author, kept, readText(t, filepath.Join(dir, "audit.jsonl")))
			if remotes["direct"].Read(t, ".intact.yaml") != readText(t, filepath.Join(dir, ".intact.yaml")) {
				t.Fatal("the repository does not have the release's .intact.yaml")
			}
			obeyReleasedSettings(author)

			tags := call[api.ImageList](author, http.StatusOK, "GET /images?repository=direct&workload=default:deployment/worker", "").Containers[0].Tags
			if !slices.ContainsFunc(tags, func(tag api.Tag) bool { return tag.Name == kept.Rejected && tag.Rejected }) {
				t.Errorf("%s is no longer rejected: %+v", kept.Rejected, tags)
			}
			s.withToken(t, kept.Token).confirm(http.StatusOK, kept.Open)
			author.confirm(http.StatusOK, kept.Approved)
			if verdict := author.verify(); !verdict.OK {
				t.Errorf("after new commits: %+v", verdict)
			}
		})
	}
}

func readReleasedHistory(c caller, kept releasedState, log string) {
	t := c.t
	if verdict := c.verify(); !verdict.OK || verdict.Events < strings.Count(log, "\n") {
		t.Errorf("the verdict is %+v", verdict)
	}
	for line := range bytes.Lines([]byte(log)) {
		path := fmt.Sprint("/audit/", fromJSON[api.Event](t, line).ID)
		if now := c.fetch(http.StatusOK, "GET "+api.Prefix+path, ""); !keepsFields(fromJSON[any](t, now), fromJSON[any](t, line)) {
			t.Errorf("%s is\n%s\nand was\n%s", path, now, line)
		}
		c.fetch(http.StatusOK, "GET "+path, "")
	}
	// What is stored of a change. The rest of it depends on the configuration and the caller.
	type stored struct {
		ID, State, Action, Summary, Message, Base, Commit, Patch string
		Preview                                                  any
	}
	for _, text := range kept.Changes {
		then := fromJSON[stored](t, text)
		now := call[stored](c, http.StatusOK, "GET /changes/"+then.ID, "")
		samePreview := keepsFields(now.Preview, then.Preview)
		if now.Preview, then.Preview = nil, nil; now != then || !samePreview {
			t.Errorf("a change is\n%+v\nand was\n%+v\nwith the same preview: %t", now, then, samePreview)
		}
		c.fetch(http.StatusOK, "GET /changes/"+then.ID, "")
	}
}

func obeyReleasedSettings(c caller) {
	t := c.t
	list := call[api.WorkloadList](c, http.StatusOK, "GET /workloads?repository=direct&state=locked", "")
	if len(list.Problems) > 0 || !slices.ContainsFunc(list.Workloads, func(w model.Workload) bool { return w.LockReason == "Load test" }) {
		t.Errorf("the locked workloads are %+v", list)
	}
	if drift := call[api.DriftList](c, http.StatusOK, "GET /drift?repository=direct", "").Sources[0]; len(drift.Ignored) != 1 || len(drift.Differences)+len(drift.Problems) > 0 {
		t.Errorf("the drift is %+v", drift)
	}
	if names := call[api.EnvironmentList](c, http.StatusOK, "GET /environments?repository=direct", "").Matrix.Environments; !slices.Equal(names, []string{"test", "live"}) {
		t.Errorf("the environments are %q", names)
	}
	c.confirm(http.StatusConflict, c.propose("direct", `{"action": "annotate", "workload": "default:deployment/ledger", "key": "reviewed", "value": "no"}`))
}
