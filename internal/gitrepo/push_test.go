package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// checkRoundTrip fetches, pushes, is refused by a hook, and follows a force-push.
func checkRoundTrip(t *testing.T, remote *gittest.Remote, location string) {
	t.Helper()
	r := open(t, location)
	equal(t, "branch", r.Branch(), "main")
	equal(t, "name", r.Name(), "manifests")
	equal(t, "checkout", r.IsCheckout(), false)
	first := fetch(t, r)

	const content = "\ufeffreplicas: 3\r\n# 峰值"
	commit := build(t, r, put("apps/web.yaml", content))
	must(t, r.CheckClean(t.Context(), []string{"apps/web.yaml"}))
	must(t, r.Push(t.Context(), commit))
	must(t, r.Push(t.Context(), commit))
	equal(t, "tip", remote.Tip(t), commit)
	equal(t, "pushed file", remote.Read(t, "apps/web.yaml"), content)

	remote.Hook(t, "pre-receive", `printf '\033[31mmain is frozen\033[0m\r\nask release-team\n' >&2; exit 1`)
	wantType[*RefusedError](t, r.Push(t.Context(), build(t, r, remove("README.md"))), "main is frozen\nask release-team\npre-receive hook declined")
	equal(t, "tip after the refusal", remote.Tip(t), commit)

	remote.Git(t, "update-ref", "refs/heads/main", first)
	rewritten := remote.Commit(t, "Rewrite", files{"apps/web.yaml": "replicas: 9\n"})
	equal(t, "tip after a force-push", fetch(t, r), rewritten)
	equal(t, "rewritten file", read(t, r, rewritten, "apps/web.yaml"), "replicas: 9\n")
	remote.Git(t, "fsck", "--strict")
}

func TestBareRepository(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"", "file://"} {
		remote := newRemote(t)
		checkRoundTrip(t, remote, scheme+remote.Path)
	}
}

func TestPushLandsOnlyOnItsParent(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	first := remote.Tip(t)
	remote.Commit(t, "Second", files{"b": "b"})
	r := open(t, remote.Path)
	commit := build(t, r, put("a", "a"))

	ahead := remote.Commit(t, "Third", files{"c": "c"})
	wantError(t, r.Push(t.Context(), commit), ErrBranchMoved)
	equal(t, "tip", remote.Tip(t), ahead)

	remote.Git(t, "update-ref", "refs/heads/main", first)
	wantError(t, r.Push(t.Context(), commit), ErrBranchMoved)
	equal(t, "rewound tip", remote.Tip(t), first)

	remote.Git(t, "update-ref", "-d", "refs/heads/main")
	wantType[*RefusedError](t, r.Push(t.Context(), commit), "no longer has the branch")
	equal(t, "branches", remote.Git(t, "for-each-ref"), "")
}

func TestPushLosesARaceAfterConnecting(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	first := remote.Tip(t)
	remote.Commit(t, "Second", files{"b": "b"})
	r := open(t, remote.Path)
	commit := build(t, r, put("a", "a"))
	remote.Hook(t, "pre-receive", "unset GIT_QUARANTINE_PATH; git update-ref refs/heads/main "+first)
	wantType[*RefusedError](t, r.Push(t.Context(), commit), "failed to update ref")
	equal(t, "tip", remote.Tip(t), first)
}

func TestOneOfManyRacingPushesLands(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	commits, errs := make([]string, 4), make([]error, 4)
	repositories := make([]*Repository, 4)
	for i := range commits {
		repositories[i] = open(t, remote.Path)
		commits[i] = build(t, repositories[i], put("a", fmt.Sprint(i)))
	}
	var group sync.WaitGroup
	for i, r := range repositories {
		group.Go(func() { errs[i] = r.Push(t.Context(), commits[i]) })
	}
	group.Wait()
	for i, commit := range commits {
		equal(t, fmt.Sprintf("landed, with error %v", errs[i]), remote.Tip(t) == commit, errs[i] == nil)
	}
	equal(t, "commits", remote.Git(t, "rev-list", "--count", "main"), "2")
}

func TestPushOfAnUnknownCommitFails(t *testing.T) {
	t.Parallel()
	r := open(t, newRemote(t).Path)
	for _, commit := range []string{strings.Repeat("a", 40), strings.Repeat("0", 40), "main", ""} {
		wantError(t, r.Push(t.Context(), commit), ErrNoCommit)
	}
}

func TestCancelledPushHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	commit := build(t, r, put("a", "a"))
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, exec.Command("mkfifo", pipe).Run())
	remote.Hook(t, "pre-receive", fmt.Sprintf("cat %q; exit 1", pipe))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		// Opening returns once the hook reads the pipe, and the hook runs until it is closed.
		writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		cancel()
		if err == nil {
			<-t.Context().Done()
			writer.Close()
		}
	}()
	err := r.Push(ctx, commit)
	wantError(t, err, context.Canceled, "not known")
	if _, unreachable := errors.AsType[*UnreachableError](err); unreachable {
		t.Error("a push that was sent is reported as unreachable")
	}
}
