package change_test

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/forge/hosttest"
	"github.com/intact/intact/internal/model"
)

var mergeStyles = []hosttest.Style{hosttest.MergeCommit, hosttest.Squash, hosttest.Rebase}

func TestAMergedPullRequestIsCommittedAndCanBeReverted(t *testing.T) {
	t.Parallel()
	for _, style := range mergeStyles {
		t.Run(string(style), func(t *testing.T) {
			w := newPullWorld(t)
			c := w.open(webAt("2.0.0"))
			w.wantFile("web.yaml", web)
			other := w.outside(files{"web.yaml": replaced(web, "ops.", "the shop.")})
			w.host.Merge(c.PullNumber, style)
			w.host.Lag(2)
			w.poll()
			wantText(t, w.wantState(c.ID, model.StateCommitted).Note, "merged by maintainer.")
			w.wantEvents(c.ID, "pushing in-review committed")
			equal(t, "observed", w.query("SELECT commit_hash FROM audit_events WHERE state = 'observed'"), []string{other})

			w.host.Merge(w.open(revert(c)).PullNumber, style)
			w.poll()
			w.wantFile("web.yaml", replaced(web, "ops.", "the shop."))
			w.wantOnlyMain()
		})
	}
}

func TestAMergeWithSomeoneElsesCommitHidesNoLoss(t *testing.T) {
	t.Parallel()
	for _, style := range mergeStyles {
		t.Run(string(style), func(t *testing.T) {
			w := newPullWorld(t)
			c := w.open(webAt("2.0.0"))
			damaged := replaced(cart, "  # peak load", "")
			w.addTo(c, "cart.yaml", damaged)
			w.outside(files{"notes.txt": "ahead"})
			w.host.Merge(c.PullNumber, style)
			w.poll()
			wantText(t, w.wantState(c.ID, model.StateCommitted).Note, "commits that Intact did not make")
			equal(t, "observed losses", w.query("SELECT sum(losses)::text FROM audit_events WHERE state = 'observed'"), []string{"1"})

			w.host.Merge(w.open(revert(c)).PullNumber, style)
			w.poll()
			w.wantFile("web.yaml", web)
			w.wantFile("cart.yaml", damaged)
		})
	}
}

func TestANewerChangeTakesThePullRequestOver(t *testing.T) {
	w := newPullWorld(t)
	first, other := w.open(webAt("2.0.0")), w.open(release(cartID, "example.com/cart:2.0.0"))
	second := w.open(webAt("3.0.0"))
	equal(t, "successor", *w.wantState(first.ID, model.StateSuperseded).SupersededBy, second.ID)
	w.wantState(other.ID, model.StateInReview)
	w.wantPulls("open", "open")
	pull := w.host.Pulls()[0]
	equal(t, "head", pull.Head, second.CommitHash)
	wantText(t, pull.Body, "example.com/web:1.0.0 -> example.com/web:3.0.0")
}

func TestSomeoneElsesCommitIsNeverReplaced(t *testing.T) {
	w := newPullWorld(t)
	first := w.open(webAt("2.0.0"))
	theirs := w.addTo(first, "cart.yaml", replaced(cart, "replicas: 2", "replicas: 3"))
	w.open(webAt("3.0.0"))
	w.wantPulls("open", "open")
	_, err := w.Discard(t.Context(), ops, first.ID)
	must(t, err)
	w.wantPulls("closed", "open")
	equal(t, "their branch", w.git("rev-parse", first.PullBranch), theirs)
}

func TestALockClosesAReleaseInReview(t *testing.T) {
	w := newPullWorld(t)
	released, lock := w.open(webAt("2.0.0")), w.open(do(model.ActionLock, webID))
	w.host.Merge(lock.PullNumber, hosttest.Squash)
	w.poll()
	wantText(t, w.wantState(released.ID, model.StateSuperseded).Note, "locked")
	w.wantPulls("closed", "merged")
	w.wantOnlyMain()
}

func TestALockThatIsGoneClosesNothing(t *testing.T) {
	w := newPullWorld(t)
	w.outside(files{"web.yaml": annotated(web, locked)})
	w.refresh()
	behind := w.Service
	w.outside(files{"web.yaml": web})
	w.restart(nil)
	c := w.open(webAt("2.0.0"))
	_ = behind.FollowPullRequests(t.Context())
	w.wantState(c.ID, model.StateInReview)
}

func TestWithdrawing(t *testing.T) {
	w := newPullWorld(t)
	c := w.open(webAt("2.0.0"))
	for range 2 {
		_, err := w.Discard(t.Context(), ops, c.ID)
		must(t, err)
	}
	w.wantEvents(c.ID, "pushing in-review discarded")
	w.wantOnlyMain()

	late := w.open(webAt("3.0.0"))
	w.host.Merge(late.PullNumber, hosttest.Squash)
	_, err := w.Discard(t.Context(), ops, late.ID)
	wantError(t, err, change.ErrClosed)
	w.wantState(late.ID, model.StateCommitted)
	w.wantPulls("closed", "merged")
}

func TestAConflictIsMendedByANewPreview(t *testing.T) {
	w := newPullWorld(t)
	c := w.open(webAt("2.0.0"))
	w.outside(files{"web.yaml": replaced(web, "1.0.0", "1.0.1")})
	w.poll()
	wantText(t, w.wantState(c.ID, model.StateInReview).Note, "preview it again")
	again := w.commit(w.retry(c.ID).ID, model.StateInReview)
	w.host.Merge(c.PullNumber, hosttest.MergeCommit)
	w.poll()
	w.wantState(again.ID, model.StateCommitted)
	w.wantFile("web.yaml", replaced(web, "1.0.0", "2.0.0"))
}

func TestTheDescriptionKeepsTypedTextInCodeBlocks(t *testing.T) {
	w := newPullWorld(t)
	c := w.propose(w.edit("web.yaml", "  # peak load", ""))
	w.confirm(c.ID, api.Confirmation{AcceptLoss: true, Message: "Tidy\n\n```\n/merge @everyone"}, model.StateInReview)
	body := w.host.Pulls()[0].Body
	wantText(t, body, "comment: # peak load")
	for i, part := range strings.Split(body, "```") {
		if i%2 == 0 && strings.Contains(part, "/merge") {
			t.Errorf("typed text is outside a code block:\n%s", body)
		}
	}
}
