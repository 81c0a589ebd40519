//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/forge/forgetest"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

// TestTeamPagesFitTheirScreens takes a change from its proposal to a merge, and looks at each page on the way.
func TestTeamPagesFitTheirScreens(t *testing.T) {
	t.Parallel()
	c, p, b, gitea := newConfigured(t), newProvider(t), newBrowser(t), forgetest.StartGitea(t)
	c.write("token", gitea.NewUser(t, "intact"))
	repository := gitea.NewRepository(t, "production", gittest.New(t, map[string]string{
		"web.yaml": deploymentYAML, "cart.yaml": strings.ReplaceAll(deploymentYAML, "web", "cart"), ".intact.yaml": reviewRules,
	}).Path, "intact")
	staging := webRemote(t)
	staging.Commit(t, "Copy a release\n\nIntact-Change: k3v7q2xw5n4hd6ta", map[string]string{"notes.txt": "copied"})
	c.serve(`repositories:
- {name: production, url: %q, branch: main, credentials: {token: {file: token}}, pullRequests: {host: gitea}}
- {name: staging, url: %q, branch: main}
- {name: edge, url: %q, branch: main, credentials: {token: {file: token}}}
%s`, repository.URL, staging.Path, webRemote(t).ServeHTTP(t, "another token").URL, p.login(c))
	look := b.inspect
	release := func(name string) {
		t.Helper()
		b.open(c.url + "/workload?id=default:deployment/" + name)
		b.fill(".container [name=image]", "example.com/"+name+":2\r")
		b.see("#commit")
		b.awaitDialog()
	}

	b.open(c.url)
	look("sign-in")
	p.signIn(b, "stranger", "sales")
	b.see("main", "has no role")
	look("no-role")

	p.signInAs(b, c, "/", "proposer", "shop")
	release("cart")
	b.click("#commit")
	b.see("#outcome", "In review", "Pull request 1")
	look("in-review")
	release("web")
	look("needs-approval")
	b.click("#commit")
	b.see("#review", "Waiting for approval")
	look("awaiting")
	preview := "/changes/" + evaluate[string](b, element("#preview")+".dataset.change")

	p.signInAs(b, c, preview, "auditor", "auditors")
	b.see("#preview", "only read")
	look("read-only")

	p.signInAs(b, c, "/inbox", "reviewer", "reviewers", "platform")
	b.see("#waiting", "Pull request 1", "proposer")
	look("inbox-waiting")
	b.open(c.url + preview)
	b.see("#commit", "Approve and open")
	look("may-approve")
	b.awaitDialog()
	b.click(".approve-only")
	b.see("#approved")
	look("approved")
	b.awaitDialog()
	b.click("#commit")
	b.see("#outcome", "Pull request 2")
	repository.Merge(t, 2, forgetest.Squash)
	b.see("#outcome", "Merged into main", forgetest.Maintainer)
	look("merged")

	b.open(c.url + "/account")
	b.fill(".token-form [name=name]", "release pipeline")
	b.fill(".token-form [name=paths]", "apps/shop")
	b.click("#create-token")
	b.see("#new-token")
	look("account")
	b.open(c.url + "/repositories")
	b.see("#results", "Healthy", "Fetch failed")
	look("repositories")
	b.open(c.url + "/settings")
	b.see("#setting-problems", "edge")
	look("settings")
	b.open(c.url + "/audit")
	look("audit-team")
	b.click("#verify")
	b.see("#verification", "2 findings")
	look("verify")
}
