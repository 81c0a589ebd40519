package gitrepo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// TestMain keeps the user's git settings, SSH settings, agent and proxy out of the tests.
func TestMain(m *testing.M) {
	gitssh.DefaultSSHConfig = nil
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"SSH_AUTH_SOCK", "SSH_KNOWN_HOSTS", "ALL_PROXY", "all_proxy"} {
		os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

type files = map[string]string

func newRemote(t testing.TB) *gittest.Remote {
	return gittest.New(t, files{"apps/web.yaml": "replicas: 1\n", "apps/api.yaml": "replicas: 2\n", "README.md": "Manifests\n"})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func wantError(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got error %v, want one like %v", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q does not say %q", err, phrase)
		}
	}
}

func wantType[E error](t testing.TB, err error, phrases ...string) {
	t.Helper()
	if want, ok := errors.AsType[E](err); !ok {
		t.Fatalf("got error %v, want a %T", err, want)
	}
	wantError(t, err, nil, phrases...)
}

func open(t testing.TB, location string) *Repository {
	t.Helper()
	r, err := tryOpen(t, location, "")
	must(t, err)
	return r
}

func tryOpen(t testing.TB, location, branch string) (*Repository, error) {
	return Open(t.Context(), Config{Location: location, Branch: branch, CacheDir: t.TempDir()})
}

func fetch(t testing.TB, r *Repository) string {
	t.Helper()
	tip, err := r.Fetch(t.Context())
	must(t, err)
	return tip
}

func spec(parent string, changes ...FileChange) CommitSpec {
	return CommitSpec{
		Parent: parent, Files: changes, Message: "Change the manifests", Time: time.Unix(1_800_000_000, 0),
		Author: Person{"release-team", "release@example.com"}, Committer: Person{"Intact", "intact@example.com"},
	}
}

func put(path, content string) FileChange { return FileChange{path, []byte(content)} }
func remove(path string) FileChange       { return FileChange{Path: path} }

// build makes a commit on the branch's current tip.
func build(t testing.TB, r *Repository, changes ...FileChange) string {
	t.Helper()
	hash, err := r.BuildCommit(spec(fetch(t, r), changes...))
	must(t, err)
	return hash
}

func snapshot(t testing.TB, r *Repository, commit string) *Snapshot {
	t.Helper()
	s, err := r.Snapshot(commit)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func read(t testing.TB, r *Repository, commit, path string) string {
	t.Helper()
	content, err := snapshot(t, r, commit).Read(path, 1<<24)
	must(t, err)
	return string(content)
}

func writeFile(t testing.TB, dir, path, content string) {
	t.Helper()
	path = filepath.Join(dir, path)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}
