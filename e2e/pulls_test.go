//go:build e2e

package e2e

import (
	"path"
	"slices"
	"strconv"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/forge/forgetest"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
)

func pullNumber(t *testing.T, c api.Change) int64 {
	t.Helper()
	number, err := strconv.ParseInt(path.Base(c.PullRequest), 10, 64)
	if err != nil || c.State != model.StateInReview {
		t.Fatalf("the change is %s, in %q: %s", c.State, c.PullRequest, c.Note)
	}
	return number
}

func TestPullRequestsOnAProtectedBranch(t *testing.T) {
	t.Parallel()
	c, gitea, key := newConfigured(t), forgetest.StartGitea(t), gittest.NewSSHKey(t, "ed25519", "")
	token := gitea.NewUser(t, "intact")
	repository := gitea.NewRepository(t, "fleet", webRemote(t).Path, "intact")
	repository.Protect(t, "main")
	c.write("token", token)
	const direct = "repositories:\n- name: fleet\n  url: %q\n  branch: main\n  credentials: {token: {file: token}}\n  signing: {keyFile: %q}\n"

	c.serve(direct, repository.URL, key.File)
	first := c.propose("2")
	readOnly := func() {
		t.Helper()
		c.write("token", gitea.NewToken(t, "intact", "read:repository"))
		c.run(1, words("commit --yes "+first.ID), "may read and write", "intact commit")
		c.write("token", token)
	}
	readOnly()
	c.run(1, words("commit --yes "+first.ID), "main is protected", "pullRequests", "intact commit")

	c.serve(direct+"  pullRequests: {host: gitea}\n", repository.URL, key.File)
	readOnly()
	number := pullNumber(t, answer[api.Change](c, 0, "commit --yes "+first.ID))
	wantPhrases(t, repository.PullRequest(t, number).Body, "example.com/web:1 -> example.com/web:2", "No comments or annotations lost", c.url+"/changes/"+first.ID)
	c.run(0, words("inbox"), first.ID, "in-review")

	newer := answer[api.Change](c, 0, setImage("3")+" --yes")
	if pull := repository.PullRequest(t, number); pullNumber(t, newer) != number || pull.State != "open" {
		t.Fatalf("the newer change is in %s, and the first pull request is %s", newer.PullRequest, pull.State)
	}
	c.awaitState(first.ID, "superseded")
	wantPhrases(t, repository.PullRequest(t, number).Body, "-> example.com/web:3")
	eventually(t, "Gitea has seen the new commit", func() bool { return repository.PullRequest(t, number).Head.Sha == newer.Commit })
	if err := key.VerifyCommit(repository.Mirror(t).Path, newer.Commit); err != nil {
		t.Error(err)
	}

	var outsiders []string
	for i, style := range []forgetest.MergeStyle{forgetest.MergeCommit, forgetest.Squash, forgetest.Rebase} {
		version := strconv.Itoa(3 + i)
		if i > 0 {
			newer = answer[api.Change](c, 0, setImage(version)+" --yes")
		}
		// With main ahead, no style can fast-forward.
		mirror := repository.Mirror(t)
		outsiders = append(outsiders, mirror.Commit(t, "Take notes", map[string]string{"notes.txt": version}))
		gittest.Run(t, mirror.Path, "push", "--quiet", repository.MaintainerURL(t), "main")

		repository.Merge(t, pullNumber(t, newer), style)
		c.awaitState(newer.ID, "committed")
		mirror = repository.Mirror(t)
		wantVersion(t, mirror, version)
		c.awaitIndexed(mirror.Tip(t))
		c.run(0, words("audit verify"), "agree")
		if got := c.query(`SELECT commit_hash FROM audit_events WHERE state = 'observed' ORDER BY id`); !slices.Equal(got, outsiders) {
			t.Errorf("after a %s the observed commits are %q, want %q", style, got, outsiders)
		}
	}

	closed := answer[api.Change](c, 0, setImage("8")+" --yes")
	repository.Close(t, pullNumber(t, closed))
	c.awaitState(closed.ID, "discarded")
	withdrawn := answer[api.Change](c, 0, setImage("9")+" --yes")
	c.run(0, words("discard "+withdrawn.ID))
	if state := repository.PullRequest(t, pullNumber(t, withdrawn)).State; state != "closed" {
		t.Errorf("a withdrawn change's pull request is %s", state)
	}
	if branches := repository.Mirror(t).Git(t, "branch", "--format=%(refname:short)"); branches != "main" {
		t.Errorf("the branches are %q", branches)
	}
	c.run(0, words("audit verify"), "agree")
	c.wantNowhere(token)
}
