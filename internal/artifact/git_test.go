package artifact

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/render"
)

func git(url string, ref render.Ref) render.Remote {
	return render.Remote{Kind: render.RemoteGit, URL: url, Ref: ref}
}

func TestGitReferences(t *testing.T) {
	origin := gittest.New(t, map[string]string{"at": "first", "base/.hidden": "text"})
	commits := map[string]string{"first": origin.Tip(t)}
	for _, name := range []string{"light", "annotated", "side", "pull", "main"} {
		commits[name] = origin.Commit(t, name, map[string]string{"at": name})
	}
	origin.Git(t, "tag", "v1.0.0", commits["light"])
	origin.Git(t, "tag", "-a", "-m", "Release", "v1.1.0", commits["annotated"])
	origin.Git(t, "tag", "v2.0.0-rc.1", commits["side"])
	origin.Git(t, "branch", "side", commits["side"])
	origin.Git(t, "update-ref", "refs/pull/1/head", commits["pull"])
	url := serve(t, origin.Backend(t).ServeHTTP) + "/manifests.git"
	for ref, want := range map[render.Ref]string{
		{}: "main", {Branch: "side"}: "side", {Tag: "v1.0.0", Branch: "side"}: "light", {Tag: "v1.1.0"}: "annotated", {SemVer: "*", Branch: "side"}: "annotated",
		{Name: "refs/pull/1/head", Tag: "v1.0.0"}: "pull", {Name: "side"}: "side", {Name: "v1.1.0"}: "annotated",
		{Name: commits["first"]}: "first", {Commit: commits["first"], Branch: "main"}: "first",
	} {
		got := fetch(t, newCache(t, Config{}), git(url, ref))
		if read(t, got, "at") != want || got.Version != commits[want] || !slices.Equal(got.Files.Paths, []string{"at", "base/.hidden"}) {
			t.Errorf("%+v gave %s with %v, want %s", ref, got.Version, got.Files.Paths, want)
		}
	}
	for _, anyCommit := range []string{"false", "true"} {
		origin.Git(t, "config", "uploadpack.allowAnySHA1InWant", anyCommit)
		c := newCache(t, Config{})
		if got := read(t, fetch(t, c, git(url, render.Ref{Commit: commits["first"]})), "at"); got != "first" {
			t.Errorf("got %s", got)
		}
		refused(t, c, git(url, render.Ref{Commit: strings.Repeat("1", 40)}), "has no commit")
	}
	c := newCache(t, Config{})
	refused(t, c, git(url, render.Ref{Branch: "gone"}), "has no branch gone")
	refused(t, c, git(url, render.Ref{Tag: "side"}), "has no tag side")
	refused(t, c, git(url, render.Ref{SemVer: "3.x"}), "no version that matches")
	down(t, c, git(url+"/gone", render.Ref{}), "hidden from these credentials")
	for _, local := range []string{origin.Path, "file://" + origin.Path, ".", "ext::true", "git://127.0.0.1/manifests.git"} {
		refused(t, c, git(local, render.Ref{}), "only https, http and ssh")
	}
}

func TestABranchIsFollowed(t *testing.T) {
	origin := gittest.New(t, map[string]string{"at": "first", "same": "text", "large": strings.Repeat("a", maxFile+1)})
	server, dir := origin.ServeHTTP(t, ""), t.TempDir()
	c, main := newCache(t, Config{Dir: dir}), git(server.URL, render.Ref{Branch: "main"})
	first := fetch(t, c, main)
	for name, want := range map[string]error{"large": filetree.ErrTooLarge, "gone": fs.ErrNotExist} {
		if _, err := first.Files.Read(name); !errors.Is(err, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	origin.Commit(t, "Change", map[string]string{"at": "second"})
	pass(c, freshFor)
	second := fetch(t, c, main)
	server.SetDown(true)
	pass(c, time.Hour)
	if read(t, fetch(t, c, main), "at") != "second" || read(t, fetch(t, c, git(server.URL, render.Ref{Commit: first.Version})), "at") != "first" {
		t.Error("the cache does not have both commits")
	}
	// A file's identity needs no read.
	check(t, os.RemoveAll(dir))
	for name, same := range map[string]bool{"same": true, "at": false} {
		before, err := first.Files.Identity(name)
		check(t, err)
		if after, _ := second.Files.Identity(name); (before == after) != same {
			t.Errorf("%s was %q and is %q", name, before, after)
		}
	}
	if _, err := second.Files.Read("at"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a lost file must not pass for one that the commit lacks: %v", err)
	}
}

func TestGitCredentialsStayWithTheirHost(t *testing.T) {
	origin := gittest.New(t, map[string]string{"at": "first"})
	backend := origin.Backend(t)
	public := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another port was sent the token")
		}
		backend.ServeHTTP(w, r)
	})
	moved := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, public+r.URL.RequestURI(), http.StatusFound)
	})
	private, ssh := origin.ServeHTTPS(t, "SECRET"), origin.ServeSSH(t, "")
	token := func(context.Context) (string, error) { return "SECRET", nil }
	c := newCache(t, Config{Git: []gitrepo.Config{
		{Location: t.TempDir(), Access: gitrepo.Access{Token: token}},
		{Location: strings.Replace(private.URL, "manifests", "own", 1), Access: gitrepo.Access{Token: token, CAFile: private.CAFile}},
		{Location: strings.Replace(moved, "//", "//ops:SECRET@", 1) + "/own.git"},
		{Location: ssh.URL, Access: gitrepo.Access{SSHKeyFile: ssh.KeyFile, KnownHostsFile: ssh.KnownHostsFile}},
	}})
	name := "/" + filepath.Base(origin.Path)
	for _, url := range []string{private.URL, public + name, moved + name, ssh.URL} {
		if got := read(t, fetch(t, c, git(url, render.Ref{})), "at"); got != "first" {
			t.Errorf("%s gave %s", url, got)
		}
	}
	down(t, c, git(origin.ServeHTTP(t, "SECRET").URL, render.Ref{}), "wants a login")
}

func TestConfiguredRepositoriesComeFirst(t *testing.T) {
	url, requests := echo(t, 1)
	files, err := filetree.List(filetree.Memory{"at": []byte("configured")})
	check(t, err)
	c := newCache(t, Config{Repositories: func(_ string, ref render.Ref) (*filetree.Listing, string, bool) {
		return files, "tip", ref.Branch == "main"
	}})
	if got := fetch(t, c, git(url, render.Ref{Branch: "main"})); got.Files != files || got.Version != "tip" {
		t.Errorf("got %+v", got)
	}
	_, err = c.Fetch(t.Context(), render.Remote{Kind: render.RemoteGit, URL: url, Configured: true})
	if got, ok := errors.AsType[*render.Unavailable](err); !ok || *got != (render.Unavailable{Cause: "it is another repository or revision, which Intact does not have"}) || requests.Load() != 0 {
		t.Errorf("got %#v after %d requests", err, requests.Load())
	}
}
