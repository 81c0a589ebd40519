package gitrepo

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestOpenExplainsWhatIsWrong(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	remote.Git(t, "branch", "staging", "main")
	made := func(args ...string) string {
		dir := t.TempDir()
		gittest.Run(t, dir, append([]string{"init", "--quiet"}, args...)...)
		return dir
	}
	detached := remote.Clone(t)
	gittest.Run(t, detached, "checkout", "--quiet", "--detach")
	writeFile(t, detached, "scratch/notes.txt", "")
	headless := newRemote(t)
	headless.Git(t, "branch", "staging", "main")
	headless.Git(t, "symbolic-ref", "HEAD", "refs/heads/master")

	for name, c := range map[string]struct {
		location, branch string
		kind             error
		says             string
	}{
		"no location":        {"", "", nil, "--repo"},
		"missing folder":     {filepath.Join(t.TempDir(), "absent"), "", ErrNotRepository, "no such folder"},
		"plain folder":       {t.TempDir(), "", ErrNotRepository, "git init"},
		"file":               {filepath.Join(detached, "README.md"), "", ErrNotRepository, "README.md"},
		"untracked folder":   {filepath.Join(detached, "scratch"), "", ErrNotRepository, "tracks none of its files"},
		"inside a bare one":  {filepath.Join(remote.Path, "objects"), "", ErrNotRepository, "root"},
		"wrong branch":       {remote.Path, "prod", ErrNoBranch, `"prod" (it has main, staging)`},
		"wrong local branch": {detached, "prod", ErrNoBranch, "it has main"},
		"no default branch":  {headless.Path, "", ErrNoBranch, "--branch (it has main, staging)"},
		"empty bare":         {made("--bare"), "", ErrEmpty, "first commit"},
		"empty checkout":     {made(), "main", ErrEmpty, "first commit"},
		"detached":           {detached, "", ErrDetachedHead, "--branch"},
		"SHA-256":            {made("--object-format=sha256"), "", nil, "only SHA-1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := tryOpen(t, c.location, c.branch)
			wantError(t, err, c.kind, c.says)
		})
	}
}

func TestOpenChoosesTheBranch(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	first := remote.Tip(t)
	remote.Git(t, "symbolic-ref", "HEAD", "refs/heads/master")
	equal(t, "the only branch", open(t, remote.Path).Branch(), "main")

	remote.Git(t, "branch", "env/prod", "main")
	remote.Git(t, "symbolic-ref", "HEAD", "refs/heads/env/prod")
	second := remote.Commit(t, "Second", files{"a": "a"})
	remote.Git(t, "tag", "env/prod", "main")
	cache := t.TempDir()
	for branch, tip := range map[string]string{"": first, "env/prod": first, "main": second, "refs/heads/main": second} {
		r, err := Open(t.Context(), Config{Location: remote.Path, Branch: branch, CacheDir: cache})
		must(t, err)
		equal(t, "tip of "+branch, fetch(t, r), tip)
	}
}

func TestRelativePathWithAwkwardCharacters(t *testing.T) {
	dir := t.TempDir()
	const name = "team: a@b 100%.git"
	must(t, os.Rename(newRemote(t).Path, filepath.Join(dir, name)))
	t.Chdir(dir)
	t.Setenv("GIT_DIR", t.TempDir())
	r := open(t, name)
	equal(t, "location", r.Location(), filepath.Join(dir, name))
	equal(t, "name", r.Name(), "team: a@b 100%")
	must(t, r.Push(t.Context(), build(t, r, put("a", "a"))))
}

func TestRedact(t *testing.T) {
	t.Parallel()
	for location, want := range map[string]string{
		"https://ops:hunter2@example.com/a.git":    "https://example.com/a.git",
		"https://hunter2@example.com/a.git":        "https://example.com/a.git",
		"https://ops:hun/t@er#2@example.com/a.git": "https://example.com/a.git",
		"https://example.com/a.git?token=hunter2":  "https://example.com/a.git",
		"ssh://git:hunter2@example.com:22/a.git":   "ssh://git@example.com:22/a.git",
		"ops:hunter2@example.com/a.git":            "example.com/a.git",
		"x:hunter2@example.com/a.git":              "example.com/a.git",
		"ops@example.com:hunter2@example.com/a":    "example.com/a",
		"git@example.com:team/a.git":               "git@example.com:team/a.git",
		"/srv/a:b@c.git":                           "/srv/a:b@c.git",
		`C:\srv\a@b`:                               `C:\srv\a@b`,
		"file:///srv/a@b.git":                      "file:///srv/a@b.git",
	} {
		equal(t, location, Redact(location), want)
	}
}

// These call locate, which makes no connection.
func TestLocations(t *testing.T) {
	t.Parallel()
	for raw, name := range map[string]string{
		"git@example.com:fleet.git":               "fleet",
		"example.com:team/fleet":                  "fleet",
		"https://ops:pw@example.com/a/fleet.git/": "fleet",
		"git+ssh://git@example.com/fleet.git":     "fleet",
	} {
		l, err := locate(t.Context(), raw)
		must(t, err)
		equal(t, raw, l.name(), name)
	}
	for _, raw := range []string{
		"https://ops:hunter2%zz@example.com/a", "https://ops:12/hunter2@example.com/a", "https://ops:1#hunter2@example.com/a",
		"ops:hunter2@example.com/a", "https://example.com/a?token=hunter2", "ftp://ops:hunter2@example.com/a", "https://ops:hunter2@/a",
		"file://ops:hunter2@example.com/a",
	} {
		_, err := locate(t.Context(), raw)
		wantError(t, err, ErrNotRepository)
		wantNoSecret(t, err.Error(), "hunter2")
	}
}

func TestFetchFailsWhenTheBranchIsGone(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	remote.Git(t, "branch", "--move", "main", "trunk")
	_, err := r.Fetch(t.Context())
	wantError(t, err, ErrNoBranch, "it has trunk")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = r.Fetch(ctx)
	wantError(t, err, context.Canceled)
}
