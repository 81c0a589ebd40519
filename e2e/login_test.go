//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// provider is an OpenID provider that turns away a sign-in without PKCE.
type provider struct {
	*mockoidc.MockOIDC
	// verified counts the exchanges that came with a verifier, which mockoidc checks against the challenge.
	verified atomic.Int64
}

func newProvider(t *testing.T) *provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := &provider{MockOIDC: mock}
	_ = mock.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == mockoidc.AuthorizationEndpoint && (r.FormValue("code_challenge") == "" || r.FormValue("code_challenge_method") != "S256") {
				http.Error(w, "PKCE is required", http.StatusBadRequest)
				return
			}
			if r.FormValue("code_verifier") != "" {
				p.verified.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = mock.Start(listener, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Server.Close() })
	return p
}

// login is the configuration's sections for this provider.
func (p *provider) login(c *configured) string {
	c.write("client-secret", p.ClientSecret+"\n")
	return fmt.Sprintf(`login:
  oidc: {issuer: %q, clientID: %q, clientSecret: {file: client-secret}}
roles:
- {role: admin, groups: [platform]}
- {role: operator, groups: [shop, reviewers]}
- {role: viewer, groups: [auditors]}
`, p.Issuer(), p.ClientID)
}

// signIn goes through the provider from the sign-in page that the browser shows.
func (p *provider) signIn(b *browser, name string, groups ...string) {
	b.t.Helper()
	p.QueueUser(&mockoidc.MockUser{Subject: "id-" + name, PreferredUsername: name, Email: name + "@example.com", EmailVerified: true, Groups: groups})
	b.click("#sign-in")
}

// signInAs signs out whoever is signed in, and opens a page as someone else.
func (p *provider) signInAs(b *browser, c *configured, path, name string, groups ...string) {
	b.t.Helper()
	if b.open(c.url + "/account"); b.has("#sign-out") {
		b.click("#sign-out")
		b.see("#sign-in")
	}
	b.open(c.url + path)
	p.signIn(b, name, groups...)
	b.until(name+" is signed in", func() bool {
		return strings.Contains(evaluate[string](b, element(".user")+"?.textContent ?? ''"), name)
	})
}

const reviewRules = "review:\n- paths: [web.yaml]\n  groups: [reviewers]\n"

func TestSignInThroughOIDC(t *testing.T) {
	t.Parallel()
	c, p, b := newConfigured(t), newProvider(t), newBrowser(t)
	remote := gittest.New(t, map[string]string{"web.yaml": deploymentYAML})
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n%s", remote.Path, p.login(c))

	const wanted = "/workload?id=default:deployment/web"
	b.open(c.url + wanted)
	p.signIn(b, "stranger", "sales")
	b.see("main", "has no role in Intact", "sales")
	if got := c.query(`SELECT kind FROM credentials`); len(got) > 0 {
		t.Errorf("someone with no role has %q", got)
	}

	p.signIn(b, "auditor", "auditors", "sales")
	b.see(".source", "kind: Deployment")
	if got := evaluate[string](b, "location.pathname + location.search"); got != wanted {
		t.Errorf("signing in led to %s", got)
	}
	if p.verified.Load() < 2 {
		t.Error("a code was exchanged without its verifier")
	}
	b.open(c.url + "/account")
	b.see("#roles", "auditor@example.com", "auditors", "sales", "Viewer")
	b.open(c.url + "/settings")
	b.see("main", "admin role is needed")

	if lasts := c.query(`SELECT round(extract(epoch FROM expires_at - now()) / 3600)::text FROM credentials`); !slices.Equal(lasts, []string{"12"}) {
		t.Errorf("the sessions last %q hours", lasts)
	}
	c.query(`UPDATE credentials SET expires_at = now()`)
	b.open(c.url + "/audit")
	p.signIn(b, "auditor", "auditors")
	b.see(".events", "Sign in", "stranger")

	got := c.query(`SELECT actor || ' ' || state FROM audit_events WHERE action = 'login' ORDER BY id`)
	if want := []string{"stranger refused", "auditor recorded", "auditor recorded"}; !slices.Equal(got, want) {
		t.Errorf("the sign-ins are %q, want %q", got, want)
	}
	c.wantNowhere(p.ClientSecret)
}

func TestOneProposesAndAnotherApproves(t *testing.T) {
	t.Parallel()
	c, p, b := newConfigured(t), newProvider(t), newBrowser(t)
	remote := gittest.New(t, map[string]string{"web.yaml": deploymentYAML, ".intact.yaml": reviewRules})
	base := remote.Tip(t)
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n%s", remote.Path, p.login(c))

	p.signInAs(b, c, "/workload?id=default:deployment/web", "proposer", "shop", "reviewers")
	b.fill(".container [name=image]", "example.com/web:2\r")
	b.see("#commit", "Ask for approval")
	b.awaitDialog()
	b.click("#commit")
	b.see("#review", "Waiting for approval", "reviewers")
	id := evaluate[string](b, element("#preview")+".dataset.change")

	b.open(c.url + "/account")
	b.fill(".token-form [name=name]", "pipeline")
	b.run("choose a role", chromedp.Evaluate[chromedp.Void](element(".token-form [name=role]")+`.value = "operator"`))
	b.click("#create-token")
	b.see("#new-token code")
	token := strings.TrimSpace(b.text("#new-token code"))
	c.run(1, words("approve "+id+" --token "+token), "nobody can approve their own change")
	if remote.Tip(t) != base {
		t.Fatal("the change was pushed without an approval")
	}

	p.signInAs(b, c, "/inbox", "reviewer", "reviewers")
	b.click("#waiting .review")
	b.see("#commit", "Approve and commit")
	b.awaitDialog()
	b.click(".approve-only")
	b.see("#approved", "Approved by reviewer")

	c.run(0, words("commit "+id+" --yes --token "+token), "was pushed")
	if got, want := remote.Read(t, "web.yaml"), replaceOnce(t, deploymentYAML, "web:1", "web:2"); got != want {
		t.Errorf("web.yaml is\n%s", got)
	}
	if got := remote.Git(t, "log", "-1", "--format=%an <%ae>", "main"); got != "proposer <proposer@example.com>" {
		t.Errorf("the author is %s", got)
	}
	got := c.query(`SELECT actor || ' ' || state FROM audit_events WHERE change_id = $1 ORDER BY id`, id)
	if want := []string{"proposer awaiting-approval", "proposer refused", "reviewer approved", "proposer pushing", "proposer committed"}; !slices.Equal(got, want) {
		t.Errorf("the events are %q, want %q", got, want)
	}
	c.run(0, words("audit verify --token "+token), "agree")
	c.wantNowhere(token)
}
