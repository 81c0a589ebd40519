package handlers_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
)

func TestHeaderSaysWhoDidWhat(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, paymentsReviewed)
	author, editor, reviewer := s.as("author", "operators"), s.as("editor", "operators"), s.as("reviewer", "operators")
	revised := editor.post("/changes/"+author.proposeJSON(asking("lock", payID)).ID+"/revise", "reason", "Audit").path
	editor.post(revised + "/commit")
	reviewer.post(revised + "/approve")
	author.post(revised+"/commit").is(http.StatusOK, ">Proposed by author, revised by editor, sent for approval by editor, approved by reviewer, confirmed by author<")

	editor.post("/changes/"+author.proposeJSON(asking("automate", webID)).ID+"/discard").is(http.StatusOK, ">Proposed by author, discarded by editor<")

	overtaken := author.proposeJSON(`{"operations": [{"action": "set-image", "workload": "` + webID + `", "image": "example.com/web:2"}]}`)
	author.land(asking("lock", webID))
	editor.post("/changes/"+overtaken.ID+"/commit").is(http.StatusOK, "Nothing was committed", ">Proposed by author, confirmed by editor<")
}

func TestInboxShowsApprovalsAndWhatIsStillNeeded(t *testing.T) {
	t.Parallel()
	s := newReviewedSite(t, paymentsReviewed+"  - paths: [payments]\n    groups: [leads]\n")
	author := s.as("author", "operators")
	c := author.proposeJSON(asking("lock", payID))
	author.confirm(c)
	s.as("colleague", "operators").postJSON("/changes/"+c.ID+"/approve", "")
	author.get("/inbox").is(http.StatusOK, "Awaiting approval", "Approved by colleague.", "needs a second person from leads")
	author.get("/api/v1/inbox").is(http.StatusOK, `"state":"awaiting-approval"`, `"approved_by":["colleague"]`, `"groups":["leads"]`)

	lead := s.as("lead", "operators,leads")
	lead.postJSON("/changes/"+c.ID+"/approve", "")
	author.get("/inbox").is(http.StatusOK, "Approved by colleague and lead.", "Ready to commit").lacks("Awaiting approval", "needs a second person")

	// This one was approved through its link, and never sent for approval.
	lead.postJSON("/changes/"+author.proposeJSON(asking("automate", payID)).ID+"/approve", "")
	var states []string
	for _, w := range decode[api.Inbox](author.get("/api/v1/inbox")).Waiting {
		states = append(states, string(w.State))
	}
	if got := strings.Join(states, " "); got != "approved approved" {
		t.Errorf("the inbox has %q", got)
	}
	s.as("clerk", "shop-path").get("/inbox").is(http.StatusOK).lacks("ledger", "Approved by")
}
