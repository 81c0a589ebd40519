package handlers_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
)

func newReviewedSite(t *testing.T, rules string) *site {
	files := twoTeams()
	files[".intact.yaml"] = rules
	return newSite(t, files, withProxy)
}

const paymentsReviewed = "review:\n  - paths: [payments]\n"

func (s *site) confirm(c api.Change) answer {
	s.t.Helper()
	return s.postJSON("/changes/"+c.ID+"/commit", `{"accept_loss": true}`)
}

func (s *site) wantTrail(c api.Change, want string) {
	s.t.Helper()
	var steps []string
	for _, event := range decode[api.EventPage](s.get("/api/v1/audit?change=" + c.ID)).Events {
		steps = append(steps, event.Actor+" "+string(event.State))
	}
	if got := strings.Join(steps, ", "); got != want {
		s.t.Errorf("the trail is %q, want %q", got, want)
	}
}

func TestApprovalNamesWhoProposed(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, paymentsReviewed)
	c := s.as("author", "operators").proposeJSON(asking("lock", payID))
	colleague := s.as("colleague", "operators")
	colleague.postJSON("/changes/"+c.ID+"/commit", "").is(http.StatusOK)
	colleague.get("/api/v1/audit.csv?state=approved").is(http.StatusOK, "colleague", "Proposed by author.")
}

func TestSecondPersonIsNeededAndIsNotTheAuthor(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, paymentsReviewed)
	author, colleague := s.as("author", "admins"), s.as("colleague", "operators")
	author.land(asking("lock", webID))
	c, tip := author.proposeJSON(asking("lock", payID)), s.remote.Tip(t)
	author.get("/changes/"+c.ID).is(http.StatusOK, "payments/ledger.yaml needs a second person", "Ask for approval")
	for range 2 {
		author.confirm(c).is(http.StatusConflict, api.CodeApprovalNeeded)
	}
	author.postJSON("/changes/"+c.ID+"/approve", "").is(http.StatusForbidden, "their own")
	token := author.newToken(`{"name": "me too", "role": "admin"}`)
	s.withToken(token.Secret).postJSON("/changes/"+c.ID+"/approve", "").is(http.StatusForbidden, "their own")
	if s.remote.Tip(t) != tip {
		t.Fatal("it was committed without an approval")
	}

	colleague.get("/inbox").is(http.StatusOK, "Awaiting approval", c.Summary)
	colleague.postJSON("/changes/"+c.ID+"/approve", "").is(http.StatusOK, `"approved_by":["colleague"]`)
	author.confirm(c).is(http.StatusOK)
	author.wantTrail(c, "author awaiting-approval, author refused, author refused, colleague approved, author pushing, author committed")
}

func TestApprovalLapsesWithItsPreview(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, paymentsReviewed)
	author, colleague := s.as("author", "operators"), s.as("colleague", "operators")
	c := author.proposeJSON(asking("lock", payID))
	colleague.postJSON("/changes/"+c.ID+"/approve", "").is(http.StatusOK)
	tip := s.remote.Commit(t, "By hand", map[string]string{"payments/ledger.yaml": deployment("payments", "ledger", "") + "# new\n"})
	second := api.Change{ID: decode[api.Error](author.confirm(c).is(http.StatusConflict, "superseded")).Change.SupersededBy}
	author.confirm(second).is(http.StatusConflict, api.CodeApprovalNeeded)

	// Whoever only refreshes a preview does not become its author, nor does the author stop being one.
	third := api.Change{ID: strings.TrimPrefix(colleague.post("/changes/"+second.ID+"/revise").path, "/changes/")}
	author.confirm(third).is(http.StatusConflict, api.CodeApprovalNeeded)
	// Whoever changes its bytes does.
	fourth := api.Change{ID: strings.TrimPrefix(colleague.post("/changes/"+third.ID+"/revise", "reason", "Mine").path, "/changes/")}
	colleague.confirm(fourth).is(http.StatusConflict, api.CodeApprovalNeeded)
	author.confirm(fourth).is(http.StatusConflict, api.CodeApprovalNeeded)
	if s.remote.Tip(t) != tip {
		t.Fatal("it was committed without an approval")
	}
	s.as("third", "operators").confirm(fourth).is(http.StatusOK)
	author.wantTrail(fourth, "third approved, third pushing, third committed")
}

func TestRuleThatLandsAfterThePreviewHoldsAndNamesItsGroups(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, "")
	author := s.as("author", "operators")
	c := author.proposeJSON(asking("lock", payID))
	s.remote.Commit(t, "Review payments", map[string]string{".intact.yaml": paymentsReviewed + "    groups: [leads]\n"})
	author.confirm(c).is(http.StatusConflict, api.CodeApprovalNeeded)
	s.as("colleague", "operators").confirm(c).is(http.StatusConflict, api.CodeApprovalNeeded)
	s.as("watcher", "viewers,leads").confirm(c).is(http.StatusForbidden)
	s.as("lead", "operators,leads").confirm(c).is(http.StatusOK)
}

func TestNoKindOfRequestGetsRoundAReviewRule(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, "")
	author := s.as("author", "operators")
	earlier := author.land(asking("automate", payID))
	author.postJSON("/changes", s.editing(".intact.yaml", paymentsReviewed)).is(http.StatusForbidden, "admin role", "review rules")
	rules := s.as("root", "admins").land(s.editing(".intact.yaml", paymentsReviewed))
	tip := s.remote.Tip(t)
	for _, request := range []string{
		`{"revert": "` + earlier.ID + `"}`, s.editing("payments/ledger.yaml", deployment("payments", "ledger", "")),
		s.uploading("payments/new.yaml", deployment("payments", "new", "")), `{"operations": [{"action": "set-image", "image": "example.com/ledger:2"}]}`,
	} {
		author.confirm(author.proposeJSON(request)).is(http.StatusConflict, api.CodeApprovalNeeded)
	}
	for _, request := range []string{
		`{"revert": "` + rules.ID + `"}`, s.editing(".intact.yaml", "review: []\n"), s.editing(".intact.yaml", "reviews:\n  - paths: [payments]\n"),
		s.editing(".intact.yaml", paymentsReviewed+"files: broken\n"), `{"upload": {"base": "` + tip + `", "files": [{"path": ".intact.yaml", "delete": true}]}}`,
	} {
		author.postJSON("/changes", request).is(http.StatusForbidden, "review rules")
	}
	author.land(s.editing(".intact.yaml", "# Two people.\n"+paymentsReviewed+"automation: {paused: true}\n"))
}

func TestRulesThatCannotBeReadHoldEverything(t *testing.T) {
	t.Parallel()
	for rules, status := range map[string]int{
		"review:\n  - path: [payments]\n": http.StatusConflict, "review:\n  - paths: [payments\n": http.StatusConflict,
		"\uFEFFreview:\r\n  - paths: [payments]\t# money": http.StatusOK, "automation: [\n": http.StatusOK,
	} {
		author := newReviewedSite(t, rules).as("author", "operators")
		author.confirm(author.proposeJSON(asking("lock", webID))).is(status)
	}
}
