//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres"
	"github.com/intact/intact/internal/registry/registrytest"
)

// listenForNotices gives the site a notification target, and returns all that it receives.
func (s *site) listenForNotices() *output {
	var notices output
	target := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&notices, r.Body) }))
	s.t.Cleanup(target.Close)
	config := filepath.Join(s.t.TempDir(), "intact.yaml")
	succeed(s.t, os.WriteFile(config, []byte("notifications:\n- {name: pager, format: generic, url: {env: PAGER_URL}, secret: {env: PAGER_SECRET}}\n"), 0o600))
	s.env, s.flags = append(s.env, "PAGER_URL="+target.URL, "PAGER_SECRET=whsec_"+strings.Repeat("A", 32)), append(s.flags, "--config", config)
	return &notices
}

// blockPush makes the next push wait in a hook. It returns what waits for the push, and what lets it go on.
func (s *site) blockPush(hook string) (await, release func()) {
	flag := filepath.Join(s.t.TempDir(), "blocked")
	s.remote.Hook(s.t, hook, fmt.Sprintf(`rm "$0"; touch %[1]q; while [ -e %[1]q ]; do sleep 0.05; done`, flag))
	await = func() {
		eventually(s.t, "the push is under way", func() bool { _, err := os.Stat(flag); return err == nil })
	}
	return await, func() { succeed(s.t, os.Remove(flag)) }
}

func TestPostgresRestartsUnderARunningServer(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"shutdown": syscall.SIGINT, "crash": syscall.SIGQUIT} {
		t.Run(name, func(t *testing.T) {
			registry := registrytest.Start(t)
			push(t, registry, "1.0.0")
			image, data := registry.Host+"/web:", dataDir(t)
			s := newSite(t, map[string]string{"auto.yaml": semverWorkload("auto", image+"1.0.0"), "notes.yaml": "# Keep this.\na: 1\n"},
				"--automation", "commit", "--poll-interval", "300ms")
			s.env = registryEnv(t, registry)
			database, err := postgres.Start(t.Context(), postgres.Options{DataDir: filepath.Join(data, "demo"), NoDownload: true})
			succeed(t, err)
			t.Cleanup(func() { succeed(t, database.Stop()) })
			s.database = database.URL()
			notices := s.listenForNotices()
			r := s.start(dataDir(t))
			annotate := func(value string) string {
				proposed, err := r.Propose(t.Context(), annotation("auto", "round", value))
				succeed(t, err)
				return proposed.ID
			}
			eventually(t, "the history is indexed", func() bool { return len(s.query("SELECT hash FROM commits")) == 1 })

			// The database goes while a push, which holds the repository's lock, is on its way.
			id, answer := annotate("1"), make(chan error, 1)
			awaitPush, releasePush := s.blockPush("pre-receive")
			go func() { _, err := r.Commit(t.Context(), id, api.Confirmation{}); answer <- err }()
			awaitPush()
			// Postgres does not start without this file, and so stays down until it is back.
			pid, settings := postgresPID(t, data), filepath.Join(data, "demo", "postgres", "postgresql.conf")
			succeed(t, os.Rename(settings, settings+".away"))
			succeed(t, syscall.Kill(pid, signal))
			eventually(t, "Postgres is down", func() bool { return !isRunning(pid) })
			releasePush()
			wantCode(t, <-answer, "database-unavailable", "try again")

			outside := s.remote.Commit(t, "Tidy", map[string]string{"notes.yaml": "a: 1\n"})
			push(t, registry, "1.1.0")
			for _, work := range []string{"index the history", "queue notifications", "queue scans", "settle open changes"} {
				r.await(t, "(cannot "+work+")")
			}
			if live, ready := status(r.url+"/healthz"), status(r.url+"/readyz"); live != http.StatusOK || ready != http.StatusServiceUnavailable {
				t.Errorf("/healthz answers %d and /readyz %d", live, ready)
			}
			succeed(t, os.Rename(settings+".away", settings))

			// The first notice needs the history watcher, and the second a scan and a release through River.
			for _, notice := range []string{"damage.observed", "release.committed"} {
				eventually(t, "the target hears "+notice, func() bool { return strings.Contains(notices.String(), notice) })
			}
			if got := s.query("SELECT commit_hash FROM audit_events WHERE state = 'observed'"); !slices.Equal(got, []string{outside}) {
				t.Errorf("the observed commits are %q, want %s", got, outside)
			}
			r.confirm(annotate("2"))
			s.wantAgreement(r, 3)
		})
	}
}

func TestCorruptedCloneIsRebuilt(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML})
	r := s.start(dataDir(t))
	garble := func(path string) error {
		content, err := os.ReadFile(path)
		succeed(t, err)
		slices.Reverse(content[len(content)/4 : len(content)/2])
		return os.WriteFile(path, content, 0o600)
	}
	empty := func(path string) error { return os.Truncate(path, 0) }
	commits := 0
	for _, restart := range []bool{false, true} {
		for _, damage := range []struct {
			files string
			do    func(path string) error
		}{
			{"*.git/objects/pack/*.pack", garble}, {"*.git/objects/pack/*.pack", empty}, {"*.git/objects/pack/*.pack", os.Remove},
			{"*.git/objects/pack/*.idx", garble}, {"*.git/objects/info/packs", garble}, {"*.git/HEAD", garble}, {"", os.RemoveAll},
		} {
			commits++
			t.Logf("damage %d, to %q", commits, damage.files)
			id := r.preview(fmt.Sprint("v", commits))
			if restart {
				r.signal(t, syscall.SIGKILL)
			}
			paths, _ := filepath.Glob(filepath.Join(r.data, "clones", damage.files))
			if len(paths) == 0 {
				t.Fatal("there is nothing to damage")
			}
			for _, path := range paths {
				succeed(t, damage.do(path))
			}
			if restart {
				r = s.start(r.data)
			}
			r.confirm(id)
			s.wantAgreement(r, commits)
			clones, _ := filepath.Glob(filepath.Join(r.data, "clones", "*.git"))
			gittest.Run(t, clones[0], "fsck", "--strict")
		}
	}
}

func TestForcePushIsReportedOnceAndCleanWhenAcknowledged(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML}, "--poll-interval", "200ms")
	notices := s.listenForNotices()
	first, second := s.start(dataDir(t)), s.start(dataDir(t))
	first.confirm(first.preview("2"))
	kept := s.remote.Tip(t)
	second.confirm(second.preview("3"))
	dropped, stale := s.remote.Tip(t), first.preview("4")
	eventually(t, "the history is indexed", func() bool { return slices.Contains(s.query("SELECT hash FROM commits"), dropped) })

	s.remote.Git(t, "update-ref", "refs/heads/main", kept)
	eventually(t, "the target hears of it", func() bool { return strings.Contains(notices.String(), "failure.rewrite") })
	_, err := second.Commit(t.Context(), stale, api.Confirmation{})
	wantCode(t, err, "superseded", "web.yaml changed")
	first.wantTip(kept)

	// A new replica has never had the dropped commit.
	third := s.start(dataDir(t))
	third.confirm(third.preview("5"))
	for _, r := range []*replica{first, second, third} {
		verdict, err := r.Verify(t.Context())
		succeed(t, err)
		var found []string
		for _, finding := range verdict.Findings {
			found = append(found, string(finding.Kind)+" "+finding.Commit)
		}
		if want := []string{string(api.FindingRewrite) + " " + dropped, string(api.FindingMissingCommit) + " " + dropped}; verdict.OK || !slices.Equal(found, want) {
			t.Errorf("the findings are %q, want %q", found, want)
		}
	}
	cli(t, 1, "audit", "verify", "--server", first.url)
	cli(t, 0, "audit", "verify", "--server", second.url, "--acknowledge", "Took back a bad release")
	first.confirm(first.preview("6"))
	s.wantAgreement(third, 3)
}

// Triggers stand in for the disk, and raise the error that Postgres does.
func TestFullDatabaseIsNamedAndNothingIsPushedUnrecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML})
	r := s.start(dataDir(t))
	s.query(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`)
	for i, state := range []string{"pushing", "committed"} {
		id, tip := r.preview(state), s.remote.Tip(t)
		s.query(`CREATE TRIGGER no_room BEFORE INSERT ON audit_events FOR EACH ROW WHEN (NEW.state = '` + state + `') EXECUTE FUNCTION no_room()`)
		_, err := r.Commit(t.Context(), id, api.Confirmation{})
		wantCode(t, err, "database-unavailable", "is full")
		if pushed := s.remote.Tip(t) != tip; pushed != (state == "committed") {
			t.Errorf("with no room for the %s event, pushed is %t", state, pushed)
		}
		s.query(`DROP TRIGGER no_room ON audit_events`)
		r.confirm(id)
		s.wantAgreement(r, i+1)
	}
}
