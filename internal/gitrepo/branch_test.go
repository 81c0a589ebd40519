package gitrepo

import (
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestSideBranchMovesOnlyFromWhereItIsExpected(t *testing.T) {
	t.Parallel()
	const branch = "intact/web"
	remote, ctx := newRemote(t), t.Context()
	r, main := open(t, remote.Path), remote.Tip(t)
	first, second := build(t, r, put("a", "1")), build(t, r, put("a", "2"))
	at := func() string { return remote.Git(t, "for-each-ref", "--format=%(objectname)", branchPrefix+branch) }

	wantError(t, r.PushBranch(ctx, branch, first, second), ErrBranchMoved, "has been deleted")
	must(t, r.PushBranch(ctx, branch, first, ""))
	must(t, r.PushBranch(ctx, branch, first, ""))
	wantError(t, r.PushBranch(ctx, branch, second, ""), ErrBranchMoved, "exists already")
	wantError(t, r.PushBranch(ctx, branch, second, main), ErrBranchMoved)
	equal(t, "branch", at(), first)
	must(t, r.PushBranch(ctx, branch, second, first))
	must(t, r.PushBranch(ctx, branch, second, first))
	wantError(t, r.DeleteBranch(ctx, branch, first), ErrBranchMoved)
	wantError(t, r.DeleteBranch(ctx, branch, ""), ErrBranchMoved)

	remote.Hook(t, "pre-receive", "echo 'not today'; exit 1")
	wantType[*RefusedError](t, r.PushBranch(ctx, branch, first, second), "not today")
	wantType[*RefusedError](t, r.DeleteBranch(ctx, branch, second), "not today")
	equal(t, "replaced branch", at(), second)

	// Somebody pushes after the branch was listed, and before it is locked.
	remote.Hook(t, "pre-receive", "env -u GIT_QUARANTINE_PATH git update-ref "+branchPrefix+branch+" "+main)
	wantType[*RefusedError](t, r.PushBranch(ctx, branch, first, second))
	equal(t, "branch after a lost race", at(), main)

	remote.Hook(t, "pre-receive", "")
	must(t, r.DeleteBranch(ctx, branch, main))
	must(t, r.DeleteBranch(ctx, branch, main))
	equal(t, "deleted branch", at(), "")
	equal(t, "main", remote.Tip(t), main)
}

func TestSideBranchRefusals(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r, main := open(t, remote.Path), remote.Tip(t)
	commit := build(t, r, put("a", "a"))
	for branch, phrase := range map[string]string{
		"main": "own branch", "refs/heads/main": "own branch",
		"": "not a valid branch", "../tags/v1": "not a valid branch", "a b": "not a valid branch", "a\nb": "not a valid branch",
	} {
		wantType[*RefusedError](t, r.PushBranch(t.Context(), branch, commit, main), phrase)
		wantType[*RefusedError](t, r.DeleteBranch(t.Context(), branch, main), phrase)
	}
	wantType[*RefusedError](t, r.PushBranch(t.Context(), "side", commit, "HEAD"), "not a full commit hash")
	wantError(t, r.PushBranch(t.Context(), "side", strings.Repeat("0", 40), ""), ErrNoCommit)
	wantType[*RefusedError](t, open(t, remote.Clone(t)).PushBranch(t.Context(), "side", main, ""), "local checkout")
	equal(t, "refs", remote.Git(t, "for-each-ref", "--format=%(objectname) %(refname)"), main+" refs/heads/main")
}

// mergedHistory gives main a merge of an unrelated history, so it has two roots, and then a diamond.
func mergedHistory(t *testing.T, remote *gittest.Remote) {
	work := remote.Clone(t)
	for _, command := range []string{
		"switch --orphan other", "commit --allow-empty -m Root", "switch main", "merge --allow-unrelated-histories other",
		"switch -c topic", "mv README.md NOTES.md", "commit -m Rename", "switch main", "merge --no-ff topic", "push origin main",
	} {
		gittest.Run(t, work, strings.Fields(command)...)
	}
}

func TestSideBranchBringsWhatTheRemoteLacks(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	root := remote.Tip(t)
	remote.Commit(t, "Soon gone", files{"deep/gone.yaml": "gone"})
	mergedHistory(t, remote)
	r := open(t, remote.Path)
	stacked, err := r.BuildCommit(spec(build(t, r, put("a", "a")), put("b", "b")))
	must(t, err)

	remote.Git(t, "update-ref", "refs/heads/main", root)
	remote.Commit(t, "Rewritten", files{"c": "c"})
	remote.Git(t, "gc", "--quiet", "--prune=now")
	must(t, r.PushBranch(t.Context(), "side", stacked, ""))
	remote.Git(t, "fsck", "--strict")
	equal(t, "file of a rewritten ancestor", remote.Git(t, "show", "side:deep/gone.yaml"), "gone")
}

func TestSideBranchSendsNoMoreThanItsCommit(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	commit := build(t, r, put("a", "a"))
	remote.Commit(t, "Later", files{"b": "b"})
	_, pack, err := r.packMissing(fetch(t, r), commit)
	must(t, err)
	equal(t, "objects in the pack's header", pack[11], 3) // commit, tree and blob
}

func TestAllVisitsEachCommitOnce(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	mergedHistory(t, remote)
	history, err := open(t, remote.Path).History()
	must(t, err)
	defer history.Close()
	var got []string
	for commit, err := range history.All(remote.Tip(t)) {
		must(t, err)
		got = append(got, commit.Hash)
	}
	equal(t, "first", got[0], remote.Tip(t))
	want := strings.Fields(remote.Git(t, "rev-list", "main"))
	slices.Sort(got)
	slices.Sort(want)
	equal(t, "commits", strings.Join(got, " "), strings.Join(want, " "))

	var errs []error
	for _, err := range history.All(strings.Repeat("1", 40)) {
		errs = append(errs, err)
	}
	equal(t, "results for an unknown tip", len(errs), 1)
	wantError(t, errs[0], ErrNoCommit)
}

func TestProtected(t *testing.T) {
	t.Parallel()
	const rules = "error: GH013: Repository rule violations found for refs/heads/main.\n- "
	for message, want := range map[string]bool{
		"error: GH006: Protected branch update failed for refs/heads/main.":               true,
		rules + "Changes must be made through a pull request.":                            true,
		rules + "Cannot update this protected ref.":                                       true,
		rules + `Required status check "ci" is expected.`:                                 true,
		"GitLab: You are not allowed to push code to protected branches on this project.": true,
		"Gitea: Not allowed to push to protected branch main":                             true,
		"Gitea: branch main is protected from changing file apps/web.yaml":                true,
		rules + "Push cannot contain secrets":                                             false,
		"GitLab: You are not allowed to push code to this project.":                       false,
		"main is frozen\npre-receive hook declined":                                       false,
	} {
		equal(t, message, (&RefusedError{Message: message}).Protected(), want)
	}
}
