//go:build e2e

package e2e

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
)

// installation is where a server keeps its state. Without a database, that is the built-in Postgres.
type installation struct {
	t                      *testing.T
	config, data, database string
}

func newInstallation(t *testing.T, config string, builtIn bool) installation {
	i := installation{t: t, config: filepath.Join(t.TempDir(), "intact.yaml"), data: openDir(t, 0o711)}
	writeText(t, i.config, config)
	if !builtIn {
		i.database = pgtest.URL(t)
	}
	return i
}

// openDir lets in the user that Postgres runs as when the tests run as root.
func openDir(t *testing.T, mode os.FileMode) string {
	dir := dataDir(t)
	if err := os.Chmod(dir, mode); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (i installation) env() []string {
	return []string{"INTACT_DATA_DIR=" + i.data, "INTACT_DATABASE_URL=" + i.database}
}

func (i installation) serve(flags ...string) *server {
	i.t.Helper()
	return start(i.t, i.env(), append([]string{"serve", "--config", i.config, "--listen", "127.0.0.1:0", "--automation", "off", "--poll-interval", "1h"}, flags...)...)
}

// follow runs a block of the manual in a folder, as the user that the manual names.
func (i installation) follow(dir, block string) {
	i.t.Helper()
	shell := exec.Command("sh", "-ec", fromManual(i.t, block))
	shell.Dir, shell.Env = dir, append(os.Environ(), append(i.env(), "TMPDIR="+dir, "HOME="+dir)...)
	if cluster, err := os.Stat(filepath.Join(i.data, "postgres")); err == nil && os.Geteuid() == 0 {
		owner := cluster.Sys().(*syscall.Stat_t)
		shell.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	if out, err := shell.CombinedOutput(); err != nil {
		i.t.Fatalf("%s: %v\n%s", block, err, out)
	}
}

// backUp returns the folder with the dump.
func (i installation) backUp() string {
	i.t.Helper()
	dir := openDir(i.t, 0o777)
	if i.database == "" {
		i.follow(dir, "Back up the built-in Postgres, while Intact runs.")
	} else {
		i.follow(dir, "Back up.")
	}
	return dir
}

func (i installation) restore(backup string) *server {
	i.t.Helper()
	if i.database == "" {
		i.serve().signal(i.t, syscall.SIGTERM)
		i.follow(backup, "Restore the built-in Postgres, while Intact is stopped.")
	} else {
		i.follow(backup, "Restore.")
	}
	return i.serve()
}

func annotating(key string) string {
	return `{"action": "annotate", "workload": "default:deployment/web", "key": "` + key + `", "value": "yes"}`
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	for name, builtIn := range map[string]bool{"external": false, "built-in": true} {
		t.Run(name, func(t *testing.T) {
			remote := gittest.New(t, map[string]string{"web.yaml": deploymentYAML})
			config := proxyLogin + "repositories: [{name: fleet, branch: main, url: " + remote.Path + "}]\n"
			original := newInstallation(t, config, builtIn)
			s := original.serve()
			token := call[api.Token](s.behindProxy(t, "ops"), http.StatusCreated, "POST /tokens", `{"name": "ci", "role": "admin"}`)
			ci := s.withToken(t, token.Secret)
			ci.confirm(http.StatusOK, ci.propose("fleet", annotating("before")))
			open, log := ci.propose("fleet", annotating("open")), ci.exportLog()
			backup := original.backUp()
			s.signal(t, syscall.SIGTERM)

			s = newInstallation(t, config, builtIn).restore(backup)
			ci = s.withToken(t, token.Secret)
			if restored := ci.exportLog(); !bytes.Equal(restored, log) {
				t.Errorf("the restored log is\n%s\nwant\n%s", restored, log)
			}
			ci.confirm(http.StatusOK, open)
			if verdict := ci.verify(); !verdict.OK || verdict.Commits != 3 {
				t.Errorf("after the restore: %+v", verdict)
			}
			call[api.Token](s.behindProxy(t, "ops"), http.StatusOK, "DELETE /tokens/"+token.ID, "")
			s.signal(t, syscall.SIGTERM)

			// Now the backup is older than git. It goes into the other kind of database.
			goOnFromAnOldBackup(t, newInstallation(t, config, !builtIn).restore(backup), token.Secret, remote, open)
		})
	}
}

// goOnFromAnOldBackup takes a token that was revoked, and a proposal that was committed, after the backup.
func goOnFromAnOldBackup(t *testing.T, s *server, token string, remote *gittest.Remote, proposal string) {
	ci, tip := s.withToken(t, token), remote.Tip(t)
	if found := ci.verify().Findings; len(found) != 1 || found[0].Kind != api.FindingUnrecordedCommit || found[0].Commit != tip {
		t.Errorf("the findings are %+v", found)
	}
	if state := call[api.Change](ci, http.StatusOK, "GET /changes/"+proposal, "").State; state != "proposed" {
		t.Errorf("the proposal is %s", state)
	}
	ci.confirm(http.StatusConflict, proposal)
	if remote.Tip(t) != tip {
		t.Error("the proposal was committed twice")
	}
	verify := []string{"audit", "verify", "--server", s.url, "--token", token}
	cli(t, 1, verify...)
	cli(t, 0, append(verify, "--acknowledge", "Restored last night's backup")...)
	ci.confirm(http.StatusOK, ci.propose("fleet", annotating("after")))
	cli(t, 0, verify...)
}
