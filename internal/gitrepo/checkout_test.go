package gitrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// local is a checkout and Intact's view of it.
type local struct {
	*Repository
	t   *testing.T
	dir string
}

func newLocal(t *testing.T) local { return openLocal(t, newRemote(t).Clone(t)) }

func openLocal(t *testing.T, dir string) local { return local{open(t, dir), t, dir} }

func (l local) git(args ...string) string {
	l.t.Helper()
	return gittest.Run(l.t, l.dir, args...)
}

// gitFails runs a command that must stop half-way.
func (l local) gitFails(args ...string) {
	l.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = l.dir, gittest.Env()
	wantType[*exec.ExitError](l.t, cmd.Run())
}

func (l local) write(path, content string) { writeFile(l.t, l.dir, path, content) }
func (l local) file(path string) string    { return gittest.ReadDir(l.t, l.dir, "")[path] }
func (l local) status() string             { return l.git("status", "--porcelain") }

// change modifies, creates and deletes a file.
func (l local) change() string {
	return build(l.t, l.Repository, put("apps/web.yaml", "replicas: 5\n"), put("new/[a]*.yaml", "new\n"), remove("README.md"))
}

var changedPaths = []string{"apps/web.yaml", "new/[a]*.yaml", "README.md"}

func (l local) wantCheckedOut(commit, status string) {
	l.t.Helper()
	equal(l.t, "HEAD", l.git("rev-parse", "HEAD"), commit)
	equal(l.t, "status", l.status(), status)
	equal(l.t, "file", l.file("apps/web.yaml"), "replicas: 5\n")
}

func TestCheckoutPushUpdatesFilesAndKeepsOtherWork(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	first := remote.Tip(t)
	l := openLocal(t, remote.Clone(t))
	equal(t, "checkout", l.IsCheckout(), true)
	l.write("apps/api.yaml", "staged\n")
	l.git("add", "apps/api.yaml")
	l.write("apps/api.yaml", "unstaged\n")
	l.write("new/a.yaml", "untracked\n")
	// Saved again without a change.
	must(t, os.Chtimes(filepath.Join(l.dir, "apps/web.yaml"), time.Time{}, time.Unix(1_000_000_000, 0)))

	must(t, l.CheckClean(t.Context(), changedPaths))
	must(t, l.CheckClean(t.Context(), nil))
	commit := l.change()
	must(t, l.Push(t.Context(), commit))
	must(t, l.Push(t.Context(), commit))
	l.wantCheckedOut(commit, "MM apps/api.yaml\n?? new/a.yaml")
	equal(t, "staged", l.git("show", ":apps/api.yaml"), "staged")
	equal(t, "unstaged", l.file("apps/api.yaml"), "unstaged\n")
	equal(t, "HEAD's log", l.git("rev-parse", "HEAD@{1}"), first)
	equal(t, "fetched", fetch(t, l.Repository), commit)
	equal(t, "remote", remote.Tip(t), first)
	equal(t, "tracking branch", l.git("rev-parse", "origin/main"), first)
	l.git("fsck", "--strict")
}

func TestCheckoutRefusals(t *testing.T) {
	t.Parallel()
	conflict := func(l local) {
		l.git("checkout", "--quiet", "-b", "side")
		l.write("apps/api.yaml", "side\n")
		l.git("commit", "--quiet", "-am", "Side")
		l.git("checkout", "--quiet", "main")
		l.write("apps/api.yaml", "main\n")
		l.git("commit", "--quiet", "-am", "Main")
	}
	for name, c := range map[string]struct {
		setup func(l local)
		says  string
		// onlyPush marks what CheckClean cannot see.
		onlyPush bool
	}{
		"unstaged":  {setup: func(l local) { l.write("apps/web.yaml", "mine\n") }, says: "changes to apps/web.yaml:"},
		"deleted":   {setup: func(l local) { must(l.t, os.Remove(filepath.Join(l.dir, "apps/web.yaml"))) }, says: "apps/web.yaml"},
		"untracked": {setup: func(l local) { l.write("new/[a]*.yaml", "mine\n") }, says: "new/[a]*.yaml"},
		"ignored":   {setup: func(l local) { l.write(".gitignore", "new/\n"); l.write("new/[a]*.yaml", "mine\n") }, says: "new/[a]*.yaml"},
		"staged":    {setup: func(l local) { l.write("README.md", "mine\n"); l.git("add", ".") }, says: "README.md"},
		"staged under the new content": {setup: func(l local) {
			l.write("apps/web.yaml", "mine\n")
			l.git("add", ".")
			l.write("apps/web.yaml", "replicas: 5\n")
		}, says: "apps/web.yaml"},
		"ignored file where a folder goes": {setup: func(l local) { l.write(".gitignore", "new\n"); l.write("new", "mine\n") }, says: "changes to new:"},
		"merge":                            {setup: func(l local) { conflict(l); l.gitFails("merge", "side") }, says: "a merge is in progress"},
		"rebase":                           {setup: func(l local) { conflict(l); l.gitFails("rebase", "side") }, says: "a rebase is in progress"},
		"assumed unchanged": {setup: func(l local) {
			l.git("update-index", "--assume-unchanged", "apps/web.yaml")
			l.write("apps/web.yaml", "mine\n")
		}, says: "apps/web.yaml", onlyPush: true},
		"skipped": {setup: func(l local) {
			l.git("update-index", "--skip-worktree", "apps/web.yaml")
			l.write("apps/web.yaml", "mine\n")
		}, says: "apps/web.yaml", onlyPush: true},
		"index locked":  {setup: func(l local) { l.write(".git/index.lock", "") }, says: "index.lock", onlyPush: true},
		"branch locked": {setup: func(l local) { l.write(".git/refs/heads/main.lock", "") }, says: "main.lock", onlyPush: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLocal(t)
			c.setup(l)
			state := func() string {
				return fmt.Sprint(l.git("rev-parse", "main"), l.git("ls-files", "--stage"), gittest.ReadDir(t, l.dir, ""))
			}
			before := state()
			if !c.onlyPush {
				wantType[*RefusedError](t, l.CheckClean(t.Context(), changedPaths), c.says)
			}
			wantType[*RefusedError](t, l.Push(t.Context(), l.change()), c.says)
			equal(t, "state", state(), before)
			equal(t, "HEAD is locked", os.Remove(filepath.Join(l.dir, ".git/HEAD.lock")) == nil, false)
		})
	}
}

func TestCheckoutPushFinishesAnInterruptedOne(t *testing.T) {
	t.Parallel()
	writeAll := func(l local) {
		l.write("apps/web.yaml", "replicas: 5\n")
		l.write("new/[a]*.yaml", "new\n")
		must(l.t, os.Remove(filepath.Join(l.dir, "README.md")))
	}
	for name, interrupted := range map[string]func(l local){
		"one file written":   func(l local) { l.write("apps/web.yaml", "replicas: 5\n") },
		"every file written": writeAll,
		"index written too":  func(l local) { writeAll(l); l.git("add", "--all") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLocal(t)
			commit := l.change()
			interrupted(l)
			must(t, l.Push(t.Context(), commit))
			l.wantCheckedOut(commit, "")
		})
	}
}

func TestCheckoutMovedOn(t *testing.T) {
	t.Parallel()
	l := newLocal(t)
	commit := l.change()
	l.git("commit", "--quiet", "--allow-empty", "-m", "Mine")
	wantError(t, l.Push(t.Context(), commit), ErrBranchMoved)
	equal(t, "status", l.status(), "")
	fetch(t, l.Repository)

	l.git("commit", "--quiet", "--allow-empty", "--amend", "-m", "Reworded")
	l.git("reflog", "expire", "--expire=now", "--all")
	l.git("gc", "--quiet", "--prune=now")
	equal(t, "tip after the old one was collected", fetch(t, l.Repository), l.git("rev-parse", "HEAD"))
}

func TestCheckoutOnAnotherBranch(t *testing.T) {
	t.Parallel()
	l := newLocal(t)
	l.git("checkout", "--quiet", "-b", "feature")
	l.write("apps/web.yaml", "mine\n")
	must(t, l.CheckClean(t.Context(), changedPaths))
	commit := l.change()
	must(t, l.Push(t.Context(), commit))
	equal(t, "main", l.git("rev-parse", "main"), commit)
	equal(t, "status", l.status(), " M apps/web.yaml")
}

func TestCheckoutLayouts(t *testing.T) {
	t.Parallel()
	linked := func(t *testing.T, remote *gittest.Remote) (main, linked string) {
		main, linked = remote.Clone(t), filepath.Join(t.TempDir(), "linked tree")
		gittest.Run(t, main, "checkout", "--quiet", "-b", "other")
		gittest.Run(t, main, "worktree", "add", "--quiet", linked, "main")
		return main, linked
	}
	cloneWith := func(options ...string) func(*testing.T, *gittest.Remote) (string, string) {
		return func(t *testing.T, remote *gittest.Remote) (string, string) {
			dir := t.TempDir()
			remote.Git(t, "config", "uploadpack.allowFilter", "true")
			gittest.Run(t, dir, append([]string{"clone", "--quiet", "file://" + remote.Path, "clone"}, options...)...)
			return filepath.Join(dir, "clone"), filepath.Join(dir, "clone")
		}
	}
	within := func(path string) func(*testing.T, *gittest.Remote) (string, string) {
		return func(t *testing.T, remote *gittest.Remote) (string, string) {
			dir := remote.Clone(t)
			return filepath.Join(dir, path), dir
		}
	}
	for name, layout := range map[string]func(*testing.T, *gittest.Remote) (location, workTree string){
		"branch in a linked work tree": linked,
		"linked work tree": func(t *testing.T, remote *gittest.Remote) (string, string) {
			_, dir := linked(t, remote)
			return dir, dir
		},
		"subfolder":           within("apps"),
		"git folder":          within(".git"),
		"shallow":             cloneWith("--depth=1"),
		"partial":             cloneWith("--filter=blob:none"),
		"separate git folder": cloneWith("--separate-git-dir=elsewhere"),
		"separate .git":       cloneWith("--separate-git-dir=.git"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			remote := newRemote(t)
			remote.Commit(t, "Second", files{"apps/web.yaml": "replicas: 4\n"})
			location, dir := layout(t, remote)
			must(t, os.RemoveAll(remote.Path))
			r, err := tryOpen(t, location, "main")
			must(t, err)
			l := local{r, t, dir}
			unpushed, commit := build(t, r, put("a", "a")), l.change()
			must(t, r.Push(t.Context(), commit))
			l.wantCheckedOut(commit, "")
			found, err := r.Contains(fetch(t, r), unpushed, "")
			must(t, err)
			equal(t, "contains an unpushed commit", found, false)
		})
	}
}

func TestShallowCheckoutDeepenedAndRewound(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	first := remote.Tip(t)
	remote.Commit(t, "Second", files{"apps/web.yaml": "replicas: 4\n"})
	dir := t.TempDir()
	gittest.Run(t, dir, "clone", "--quiet", "--depth=1", "file://"+remote.Path, ".")
	l := openLocal(t, dir)
	l.git("fetch", "--quiet", "--unshallow")
	l.git("reset", "--quiet", "--hard", first)
	equal(t, "file", read(t, l.Repository, fetch(t, l.Repository), "apps/web.yaml"), "replicas: 1\n")
}

func TestCheckoutConvertsLineEndsAsGitWould(t *testing.T) {
	t.Parallel()
	l := openLocal(t, gittest.New(t, files{".gitattributes": "*.yaml text eol=crlf\n", "a.yaml": "a: 1\n"}).Clone(t))
	must(t, l.Push(t.Context(), build(t, l.Repository, put("a.yaml", "a: 2\n"))))
	equal(t, "file", l.file("a.yaml"), "a: 2\r\n")
	equal(t, "status", l.status(), "")
}

func TestCheckoutSwapsFilesAndFolders(t *testing.T) {
	t.Parallel()
	l := newLocal(t)
	must(t, l.Push(t.Context(), build(t, l.Repository,
		remove("README.md"), put("README.md/a", "a"), remove("apps/web.yaml"), remove("apps/api.yaml"), put("apps", "b"))))
	equal(t, "files", fmt.Sprint(gittest.ReadDir(t, l.dir, "")), "map[README.md/a:a apps:b]")
	equal(t, "status", l.status(), "")
}
