package handlers_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
)

// hiddenFields gives the page's hidden fields of one name, as pairs of name and value.
func (a answer) hiddenFields(name string) (fields []string) {
	for _, match := range regexp.MustCompile(`name="`+name+`" value="([^"]*)"`).FindAllStringSubmatch(a.body, -1) {
		fields = append(fields, name, html.UnescapeString(match[1]))
	}
	return fields
}

func (s *site) countEvents(query string) int {
	return len(decode[api.EventPage](s.get("/api/v1/audit?" + query)).Events)
}

func TestTokenFormMakesOneTokenHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	owner := newSite(t, twoTeams(), withProxy).as("owner", "operators")
	tokens := func() []api.Token { return decode[api.TokenList](owner.get("/api/v1/tokens")).Tokens }
	fill := func() []string {
		return append(owner.get("/account").hiddenFields("nonce"), "name", "ci", "role", "viewer")
	}
	form := fill()
	owner.post("/account", form...).is(http.StatusOK, "Copy the token now")
	owner.post("/account", form...).is(http.StatusOK, "made its token already").lacks("Copy the token now")
	if len(tokens()) != 1 {
		t.Fatalf("the tokens are %v", tokens())
	}
	owner.post("/account/" + tokens()[0].ID + "/revoke").is(http.StatusOK)
	owner.post("/account", form...).is(http.StatusOK, "made its token already")
	owner.post("/account", fill()...).is(http.StatusOK, "Copy the token now")
}

func TestRepeatedRevisionLeadsToTheSamePreview(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneWorkload())
	revise := s.propose("lock").path + "/revise"
	first := s.post(revise, "reason", "Audit").is(http.StatusOK)
	if second := s.post(revise, "reason", "Audit").is(http.StatusOK); second.path != first.path {
		t.Errorf("it leads to %s, and then to %s", first.path, second.path)
	}
}

func TestAcknowledgementCoversOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneWorkload())
	forge := func(name string) string {
		return s.remote.Commit(t, "Copy a release\n\nIntact-Change: k3v7q2xw5n4hd6ta", map[string]string{name: "copied"})[:7]
	}
	shown := forge("a.txt")
	form := append(s.post("/audit/verify").is(http.StatusOK, shown).hiddenFields("finding"), "reason", "A cherry-pick")
	later, last := forge("b.txt"), forge("c.txt")
	for _, sent := range [][]string{form, form, {"reason", "Nothing was shown"}} {
		s.post("/audit/acknowledge", sent...).is(http.StatusOK, "2 findings", later, last).lacks("Commit " + shown)
	}
	if got := s.countEvents("action=acknowledge"); got != 1 {
		t.Errorf("%d acknowledgements were recorded", got)
	}

	found := decode[api.Verification](s.postJSON("/audit/acknowledge", `{"reason": "None", "findings": []}`)).Findings
	left := decode[api.Verification](s.postJSON("/audit/acknowledge", `{"reason": "One", "findings": ["`+found[0].ID+`"]}`)).Findings
	if len(found) != 2 || len(left) != 1 || left[0] != found[1] {
		t.Errorf("of %v, %v are left", found, left)
	}
	s.postJSON("/audit/acknowledge", `{"reason": "All"}`).is(http.StatusOK, `"ok":true`)
}

func TestPollsAreRefusedWithoutAnEvent(t *testing.T) {
	t.Parallel()
	s := newSite(t, twoTeams(), withProxy)
	admin, clerk := s.as("root", "admins"), s.as("clerk", "shop-path")
	theirs := "/changes/" + admin.proposeJSON(asking("lock", payID)).ID
	s.as("stranger", "sales").get("/status", "HX-Trigger", "repository").is(http.StatusForbidden)
	for path, poller := range map[string]string{"/settings": "live", "/damage": "live", theirs: "reload-change", theirs + "/staleness": "staleness"} {
		clerk.get(path, "HX-Trigger", poller).is(http.StatusForbidden)
	}
	if got := admin.countEvents("action=access"); got != 0 {
		t.Errorf("polls wrote %d events", got)
	}

	clerk.get("/settings").is(http.StatusForbidden)
	clerk.get(theirs, "HX-Request", "true").is(http.StatusForbidden)
	clerk.headers = append(clerk.headers, "HX-Trigger", "live")
	clerk.get("/api/v1/settings").is(http.StatusForbidden)
	clerk.post(theirs + "/commit").is(http.StatusForbidden)
	if got := admin.countEvents("action=access"); got < 4 {
		t.Errorf("four attempts wrote %d events", got)
	}
}

func TestAdminLinkReturnsToThePageThatAskedForIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneWorkload(), withLogin)
	signIn := func() answer {
		s.check(s.server.LogAdminLink(t.Context()))
		return s.get("/login?token=" + s.loggedLink())
	}
	signIn()
	preview := s.propose("automate").path
	postFrom := func(page string) func() answer {
		return func() answer {
			visitor := *s
			visitor.headers = []string{"Referer", page}
			return visitor.propose("lock")
		}
	}
	for _, c := range []struct {
		ask  func() answer
		want string
	}{
		{func() answer { return s.get(preview) }, preview},
		{func() answer { return s.post(preview + "/commit") }, preview},
		{func() answer { return s.get("/login/start?back=" + url.QueryEscape(preview)) }, preview},
		{postFrom(s.url + "/images"), "/images"},
		{postFrom(s.url + "/changes"), "/"},
		{postFrom(s.url + "//" + strings.TrimPrefix(s.url, "http://") + "/images"), "/"},
		{func() answer { return s.get("/login/start?back=" + url.QueryEscape(s.url+"/images")) }, "/"},
	} {
		s.sql("UPDATE credentials SET expires_at = now()")
		c.ask().is(http.StatusUnauthorized, "Sign in")
		s.get("/favicon.ico")
		if got := signIn().is(http.StatusOK).path; got != c.want {
			t.Errorf("signing in led to %s, want %s", got, c.want)
		}
	}
}
