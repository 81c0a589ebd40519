package forge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"github.com/intact/intact/internal/forge/forgetest"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

// onGitea is a repository with a protected main branch, as a user who may write sees it.
type onGitea struct {
	caller
	server *forgetest.Repository
	git    *gitrepo.Repository
}

func newOnGitea(t *testing.T, server *forgetest.Gitea, name, token string) onGitea {
	repository := server.NewRepository(t, name, gittest.New(t, map[string]string{"web.yaml": "replicas: 1\n"}).Path, "intact")
	repository.Protect(t, "main")
	git, err := gitrepo.Open(t.Context(), gitrepo.Config{Location: repository.URL, CacheDir: t.TempDir(), Access: gitrepo.Access{Token: fixed(token)}})
	must(t, err)
	return onGitea{connect(t, Config{Kind: Gitea, RepositoryURL: repository.URL, Token: fixed(token)}), repository, git}
}

func (g onGitea) tip() string {
	tip, err := g.git.Fetch(g.t.Context())
	must(g.t, err)
	return tip
}

func (g onGitea) build(path, content string) string {
	commit, err := g.git.BuildCommit(gitrepo.CommitSpec{
		Parent: g.tip(), Files: []gitrepo.FileChange{{Path: path, Content: []byte(content)}},
		Author: gitrepo.Person{Name: "ops", Email: "ops@example.com"}, Time: time.Now(), Message: "Change " + path,
	})
	must(g.t, err)
	return commit
}

func (g onGitea) propose(branch string) PullRequest {
	must(g.t, g.git.PushBranch(g.t.Context(), branch, g.build(branch+".yaml", "replicas: 2\n"), ""))
	return g.publish(draftFrom(branch))
}

func TestGitea(t *testing.T) {
	t.Parallel()
	server := forgetest.StartGitea(t)
	token := server.NewUser(t, "intact")

	t.Run("open, update and close", func(t *testing.T) {
		g := newOnGitea(t, server, "lifecycle", token)
		first := g.build("web.yaml", "replicas: 2\n")
		if refused := as[*gitrepo.RefusedError](t, g.git.Push(t.Context(), first)); !refused.Protected() {
			t.Errorf("%q is not taken for a protected branch", refused.Message)
		}
		draft := draftFrom("intact/web")
		wantError(t, failure(g.Find(t.Context(), draft.Branch, "main")), ErrNotFound)
		must(t, g.git.PushBranch(t.Context(), draft.Branch, first, ""))
		want := PullRequest{Number: 1, URL: server.URL + "/maintainer/lifecycle/pulls/1", State: Open, Head: first}
		equal(t, "opened", g.publish(draft), want)
		equal(t, "body", g.server.PullRequest(t, 1).Body, draft.Body)

		_, _, err := server.API.EditPullRequest(forgetest.Maintainer, "lifecycle", 1, gitea.EditPullRequestOption{Assignees: []string{forgetest.Maintainer}})
		must(t, err)
		want.Head = g.build("web.yaml", "replicas: 3\n")
		must(t, g.git.PushBranch(t.Context(), draft.Branch, want.Head, first))
		draft.Title, draft.Body = strings.Repeat("峰", 300), strings.Repeat("峰", 30_000)
		equal(t, "updated", g.publish(draft), want)
		stored := g.server.PullRequest(t, 1)
		equal(t, "body is cut", strings.HasSuffix(stored.Body, "峰"+cutNote), true)
		equal(t, "title is cut", strings.HasSuffix(stored.Title, "峰…"), true)
		equal(t, "assignees kept", len(stored.Assignees), 1)

		must(t, g.Close(t.Context(), 1))
		must(t, g.Close(t.Context(), 1))
		want.State = Closed
		equal(t, "closed", g.find(draft.Branch, "main"), want)
		equal(t, "body kept on closing", g.server.PullRequest(t, 1).Body == stored.Body, true)

		equal(t, "number after a closed one", g.publish(draft).Number, 2)
		g.server.Close(t, 2)
		// More than a page of others come between the newest one and the top of the list.
		var others []PullRequest
		for i := range 4 {
			others = append(others, g.propose(fmt.Sprint("intact/other-", i)))
		}
		equal(t, "newest of two", g.find(draft.Branch, "main").Number, 2)
		equal(t, "open one on the second page", g.publish(draftFrom("intact/other-0")), others[0])
	})

	t.Run("merge", func(t *testing.T) {
		g := newOnGitea(t, server, "merges", token)
		styles := []forgetest.MergeStyle{forgetest.FastForward, forgetest.MergeCommit, forgetest.Squash, forgetest.Rebase}
		var pulls []PullRequest
		for _, style := range styles {
			pulls = append(pulls, g.propose("intact/"+string(style)))
		}
		for i, style := range styles {
			branch, want := "intact/"+string(style), pulls[i]
			g.server.Merge(t, want.Number, style)
			want.State, want.MergeCommit, want.MergedBy = Merged, g.tip(), forgetest.Maintainer
			equal(t, branch, g.get(want.Number), want)
			equal(t, branch+" lands as itself", want.MergeCommit == want.Head, style == forgetest.FastForward)
			must(t, g.Close(t.Context(), want.Number))
			must(t, g.git.DeleteBranch(t.Context(), branch, want.Head))
			equal(t, branch+" without its branch", g.find(branch, "main"), want)
		}
		equal(t, "merged file", g.server.Mirror(t).Read(t, "intact/squash.yaml"), "replicas: 2\n")
	})

	t.Run("base with a slash", func(t *testing.T) {
		g := newOnGitea(t, server, "slashes", token)
		must(t, g.git.PushBranch(t.Context(), "env/prod", g.tip(), ""))
		toMain := g.propose("intact/web#1")
		draft := draftFrom("intact/web#1")
		draft.Base = "env/prod"
		toProd := g.publish(draft)
		must(t, g.Close(t.Context(), toProd.Number))
		equal(t, "to main", g.find(draft.Branch, "main"), toMain)
		equal(t, "to env/prod", g.find(draft.Branch, draft.Base).State, Closed)
	})

	t.Run("errors", func(t *testing.T) {
		g := newOnGitea(t, server, "errors", token)
		with := func(token string) Host {
			return connect(t, Config{Kind: Gitea, RepositoryURL: g.server.URL, Token: fixed(token)})
		}
		pull, draft := g.propose("intact/web"), draftFrom("intact/web")
		wantError(t, failure(g.Get(t.Context(), 99)), ErrNotFound)
		wantType[*RefusedError](t, failure(g.Publish(t.Context(), draftFrom("never-pushed"))), "never-pushed and main exist")
		wantError(t, failure(with(secret).Get(t.Context(), pull.Number)), ErrCredential, "check that it is current")
		wantError(t, failure(with(server.NewToken(t, "intact", "read:repository")).Publish(t.Context(), draft)), ErrCredential, "write:repository")
		outsider := with(server.NewUser(t, "outsider"))
		wantError(t, failure(outsider.Find(t.Context(), draft.Branch, "main")), ErrCredential, "hides it from this token")
		wantError(t, failure(outsider.Get(t.Context(), pull.Number)), ErrCredential, "hides it from this token")
	})
}
