package handlers_test

import (
	"net/http"
	"testing"
	"time"
)

func TestConfirmationBehindAnotherEndsWithTheProposalKept(t *testing.T) {
	t.Parallel()
	var config *setup
	s := newSite(t, oneWorkload(), func(setup *setup) { setup.WaitLimit, config = 50*time.Millisecond, setup })
	preview := s.propose("automate").path
	unlock, err := config.Store.LockRepository(t.Context(), s.changes.Repository().ID)
	s.check(err)
	defer unlock()
	s.post(preview+"/commit", "message", "Follow releases").is(http.StatusBadGateway, "Nothing was committed", "did not answer in time", "Follow releases", `data-state="proposed"`)
	s.postJSON(preview+"/commit", "").is(http.StatusBadGateway, "git-unavailable")
}
