package gitrepo_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestTheOriginOfACheckout(t *testing.T) {
	global, included := filepath.Join(t.TempDir(), "config"), filepath.Join(t.TempDir(), "aliases")
	t.Setenv("GIT_CONFIG_GLOBAL", global)
	root := gittest.New(t, map[string]string{"a.yaml": "a: 1\n"}).Clone(t)
	git := func(args ...string) { gittest.Run(t, root, args...) }
	want := func(dir, branch string, urls ...string) {
		t.Helper()
		if got := gitrepo.ReadOrigin(dir); !reflect.DeepEqual(got, gitrepo.Origin{URLs: urls, Branch: branch, DefaultBranch: "main"}) {
			t.Errorf("got %+v, want %q on %q", got, urls, branch)
		}
	}
	git("remote", "set-url", "origin", "https://ops:swordfish@git.example.com/ops/fleet.git")
	want(root, "main", "https://git.example.com/ops/fleet.git")

	git("remote", "add", "upstream", "ex:platform/fleet")
	git("config", "url.https://short.example.com/.insteadOf", "ex")
	git("config", "--file", global, "include.path", included)
	git("config", "--file", included, "url.git@git.example.com:.insteadOf", "ex:")
	all := []string{"https://git.example.com/ops/fleet.git", "ex:platform/fleet", "git@git.example.com:platform/fleet"}
	linked := filepath.Join(t.TempDir(), "linked")
	git("worktree", "add", linked, "-b", "feature/cart")
	want(linked, "feature/cart", all...)
	git("checkout", "--detach")
	want(root, "", all...)

	served, err := gitrepo.Open(t.Context(), gitrepo.Config{Location: root, Branch: "main", CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if got := served.Origin(); got.Branch != "main" || !reflect.DeepEqual(got.URLs, append(all, root)) {
		t.Errorf("a served checkout has %+v", got)
	}
	if got := gitrepo.ReadOrigin(t.TempDir()); !reflect.DeepEqual(got, gitrepo.Origin{}) {
		t.Errorf("a plain folder has %+v", got)
	}
}
