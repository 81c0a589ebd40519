//go:build e2e

package e2e

import (
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

// inspect checks the page's accessibility on each kind of screen.
func (b *browser) inspect(page string) {
	b.t.Helper()
	for _, screen := range []struct {
		name, scheme  string
		width, height int64
	}{{"narrow", "light", 390, 844}, {"dark", "dark", 1360, 860}, {"light", "light", 1360, 860}} {
		b.emulate(screen.width, screen.height, screen.scheme)
		b.checkAccessibility(page + " when " + screen.name)
		if *screenshots != "" {
			b.screenshot(filepath.Join(*screenshots, page+"-"+screen.name+".png"))
		}
		if !evaluate[bool](b, `[document.documentElement, ...document.querySelectorAll("dialog[open], .preview-main, .rail .button")].every(e => e.scrollWidth <= e.clientWidth + 1)`) {
			b.t.Errorf("%s overflows when %s", page, screen.name)
		}
	}
}

func (b *browser) previewRelease(c *configured) (id string) {
	b.t.Helper()
	b.open(c.url + "/workload?id=default:deployment/web")
	b.fill(".container [name=image]", "example.com/web:2\r")
	b.see("#commit")
	b.awaitDialog()
	return evaluate[string](b, element("#preview")+".dataset.change")
}

func newSignedInSite(t *testing.T, files map[string]string) (*configured, *provider, *browser) {
	c, p, b := newConfigured(t), newProvider(t), newBrowser(t)
	files["web.yaml"] = deploymentYAML
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n%s", gittest.New(t, files).Path, p.login(c))
	return c, p, b
}

func TestReloadAndDoubleClickMakeOneToken(t *testing.T) {
	t.Parallel()
	c, b := newConfigured(t), newBrowser(t)
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n", webRemote(t).Path)
	b.open(c.url + "/account")
	b.fill(".token-form [name=name]", "pipeline")
	b.run("click twice", chromedp.Evaluate[chromedp.Void](`(button => { button.click(); setTimeout(() => button.click()); })(`+element("#create-token")+`)`))
	b.see("#new-token code")
	secret := strings.TrimSpace(b.text("#new-token code"))
	b.until("the page's scripts have run", func() bool { return evaluate[bool](b, `document.readyState === "complete"`) })
	b.run("reload", chromedp.Reload())
	if b.see("#tokens", "pipeline"); b.has("#new-token, #repeated-token") {
		t.Error("reloading sent the form again")
	}

	b.disableScript()
	b.open(c.url + "/account")
	b.fill(".token-form [name=name]", "cron")
	b.click("#create-token")
	b.see("#new-token")
	b.run("reload", chromedp.Reload())
	b.see("#repeated-token", "No second one")
	if got := c.query(`SELECT token_name FROM credentials WHERE kind = 'token' ORDER BY 1`); !slices.Equal(got, []string{"cron", "pipeline"}) {
		t.Errorf("the tokens are %q", got)
	}
	c.wantNowhere(secret)
}

func TestSigningInAgainReturnsToThePreview(t *testing.T) {
	t.Parallel()
	c, p, b := newSignedInSite(t, map[string]string{})
	p.signInAs(b, c, "/", "proposer", "shop")
	id := b.previewRelease(c)
	expire := func() { c.query(`UPDATE credentials SET expires_at = now()`) }
	returns := func() {
		t.Helper()
		p.signIn(b, "proposer", "shop")
		b.see("main #preview[data-state=proposed][data-change='" + id + "']")
	}

	expire()
	b.click("#commit")
	b.see("dialog .signed-out", "session has ended")
	b.see("dialog #commit")
	b.inspect("signed-out")
	returns()

	b.fill("[name=message]", "Typed with care")
	expire()
	b.see(".signed-out a[target=_blank]")
	b.click("#commit")
	if got := b.value("[name=message]"); got != "Typed with care" {
		t.Errorf("the message is now %q", got)
	}

	b.disableScript()
	b.open(c.url + "/changes/" + id)
	returns()
	expire()
	b.click("#commit")
	returns()
}

func TestForbiddenPageIsAuditedOnce(t *testing.T) {
	t.Parallel()
	c, p, b := newSignedInSite(t, map[string]string{})
	p.signInAs(b, c, "/settings", "auditor", "auditors")
	b.see("main", "admin role is needed")
	b.until("the page has polled three times", func() bool {
		return evaluate[int](b, `performance.getEntriesByName(location.origin + "/status").length`) >= 3
	})
	if got := c.query(`SELECT actor FROM audit_events WHERE action = 'access'`); !slices.Equal(got, []string{"auditor"}) {
		t.Errorf("the refusals are %q", got)
	}
}

func TestAcknowledgeLeavesWhatThePageDidNotShow(t *testing.T) {
	t.Parallel()
	c, remote, b := newConfigured(t), webRemote(t), newBrowser(t)
	forge := func(name string) string {
		return remote.Commit(t, "Copy a release\n\nIntact-Change: k3v7q2xw5n4hd6ta", map[string]string{name: "copied"})[:7]
	}
	shown := forge("a.txt")
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n", remote.Path)
	b.open(c.url + "/audit")
	b.click("#verify")
	b.see("#verification", "1 finding", shown)
	later, last := forge("b.txt"), forge("c.txt")
	b.fill("dialog [name=reason]", "A cherry-pick")
	b.click("#acknowledge")
	b.see("#verification", "2 findings", later, last)

	found := answer[api.Verification](c, 1, "audit verify").Findings
	c.run(2, words("audit verify --finding "+found[0].ID), "needs --acknowledge")
	c.run(1, words("audit verify --acknowledge Known --finding "+found[0].ID), "(finding "+found[1].ID+")", "Acknowledged earlier: 2 findings")
}

func TestHeaderAndInboxNameEachPerson(t *testing.T) {
	t.Parallel()
	c, p, b := newSignedInSite(t, map[string]string{".intact.yaml": reviewRules})
	p.signInAs(b, c, "/", "proposer", "shop")
	preview := "/changes/" + b.previewRelease(c)
	b.click("#commit")
	b.see("#review", "Waiting for approval")

	p.signInAs(b, c, "/inbox", "reviewer", "reviewers")
	b.see("#waiting", "Awaiting approval", "needs a second person from reviewers")
	b.click("#waiting .review")
	b.see(".approve-only")
	b.awaitDialog()
	b.click(".approve-only")
	b.see("#approved")
	b.awaitDialog()
	b.click("dialog [data-close]")
	b.see("#waiting", "Approved by reviewer", "Ready to commit")
	b.inspect("inbox-approved")

	p.signInAs(b, c, preview, "releaser", "shop")
	b.click("#commit")
	b.see(".participants", "Proposed by proposer, sent for approval by proposer, approved by reviewer, confirmed by releaser")
	b.inspect("participants")
}

func TestSlowRemoteShowsProgress(t *testing.T) {
	t.Parallel()
	c, remote, b := newConfigured(t), webRemote(t), newBrowser(t)
	git := httptest.NewServer(remote.Backend(t))
	t.Cleanup(git.Close)
	relay := gittest.NewRelay(t, git.Listener.Addr().String())
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n", "http://"+relay.Address+"/manifests.git")

	b.open(c.url)
	resume := relay.Hang(t, 0, false)
	b.click("#fetch")
	b.see("#progress", "Waiting for git")
	resume()
	b.see("#progress:empty")

	b.previewRelease(c)
	resume = relay.Hang(t, 0, false)
	b.click("#commit")
	b.see("dialog #progress", "Waiting for git")
	if *screenshots != "" {
		b.screenshot(filepath.Join(*screenshots, "progress.png"))
	}
	list, printed := command(nil, "list", "--server", c.url), &output{}
	list.Stderr = printed
	if err := list.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the command says that it waits", func() bool { return strings.Contains(printed.String(), "Still waiting") })
	resume()
	b.see("#outcome", "Pushed to main")
	b.see("#progress:empty")
	if err := list.Wait(); err != nil {
		t.Errorf("%v: %s", err, printed)
	}
}
