package change_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/forge"
	"github.com/intact/intact/internal/forge/hosttest"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
)

var errHostDown = &forge.UnreachableError{Host: "git.example.com", Err: errors.New("connection reset")}

func TestARefusalByTheHostLeavesTheProposalOpen(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		call hosttest.Call
		err  error
	}{
		"credential, before the push": {hosttest.Find, forge.ErrCredential},
		"outage, before the push":     {hosttest.Find, errHostDown},
		"rate limit, before the push": {hosttest.Find, &forge.RateLimitError{Until: time.Now()}},
		"credential, after the push":  {hosttest.Publish, forge.ErrCredential},
		"refusal, after the push":     {hosttest.Publish, &forge.RefusedError{Status: http.StatusUnprocessableEntity, Message: "archived"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newPullWorld(t)
			c := w.propose(webAt("2.0.0"))
			w.host.Once(test.call, failing(test.err))
			_, err := w.Commit(t.Context(), ops, c.ID, api.Confirmation{})
			wantError(t, err, change.ErrRemote)
			wantText(t, w.wantState(c.ID, model.StateProposed).Note, test.err.Error())
			w.wantOnlyMain()
			w.commit(c.ID, model.StateInReview)
			w.wantPulls("open")
		})
	}
}

func TestAHooksRefusalOfTheBranchCanBeRetried(t *testing.T) {
	w := newPullWorld(t)
	w.remote.Hook(t, "pre-receive", `rm "$0"; echo no new branches today; exit 1`)
	c := w.commit(w.propose(webAt("2.0.0")).ID, model.StateFailed)
	wantText(t, c.Note, "no new branches today")
	w.commit(w.retry(c.ID).ID, model.StateInReview)
}

func TestAnotherReplicaFinishesASignedPullRequest(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*pullWorld, *gitServer){
		"the push is lost":          func(_ *pullWorld, git *gitServer) { git.onPush(func(push) {}) },
		"the push's reply is lost":  func(_ *pullWorld, git *gitServer) { git.onPush(func(p push) { p.deliver() }) },
		"the host is never reached": func(w *pullWorld, _ *gitServer) { w.host.Once(hosttest.Publish, failing(errHostDown)) },
		"the host's reply is lost": func(w *pullWorld, _ *gitServer) {
			w.host.Once(hosttest.Publish, func(carryOut func()) error { carryOut(); return errHostDown })
		},
	} {
		t.Run(name, func(t *testing.T) {
			var git gitServer
			w, key := newPullWorld(t, git.serve), gittest.NewSSHKey(t, "ed25519", "")
			signer, err := gitrepo.NewSigner(key.File, "")
			must(t, err)
			w.restart(signer)
			interrupt(w, &git)
			c := w.commit(w.propose(webAt("2.0.0")).ID, model.StatePushing)

			git.onPush(nil)
			w.restart(nil)
			w.poll()
			w.wantEvents(c.ID, "pushing in-review")
			w.wantPulls("open")
			equal(t, "head", w.host.Pulls()[0].Head, c.CommitHash)
			must(t, key.VerifyCommit(w.remote.Path, c.CommitHash))
		})
	}
}

func TestAPushIsFinishedUnderTheCommitterThatItBeganWith(t *testing.T) {
	t.Parallel()
	bot := gitrepo.Person{Name: "Release bot", Email: "bot@example.com"}
	for address, first := range map[string]gitrepo.Person{bot.Email: bot, "intact@localhost": {}} {
		t.Run(address, func(t *testing.T) {
			var git gitServer
			w := newPullWorld(t, git.serve)
			w.committer = first
			w.restart(nil)
			git.onPush(func(push) {})
			c := w.commit(w.propose(webAt("2.0.0")).ID, model.StatePushing)

			git.onPush(nil)
			w.committer = bot
			w.restart(nil)
			w.poll()
			w.wantEvents(c.ID, "pushing in-review")
			wantText(t, w.git("log", "-1", "--format=%ce", c.CommitHash), address)
		})
	}
}

func TestACrashBetweenThePushAndThePullRequest(t *testing.T) {
	w := newPullWorld(t)
	c := w.propose(webAt("2.0.0"))
	w.host.Once(hosttest.Publish, func(func()) error { panic("crash") })
	func() {
		defer func() { equal(t, "panic", recover(), "crash") }()
		_, _ = w.Commit(context.Background(), ops, c.ID, api.Confirmation{})
	}()
	c = w.wantState(c.ID, model.StatePushing)
	equal(t, "branch", w.git("rev-parse", c.PullBranch), c.CommitHash)
	w.restart(nil)
	w.poll()
	w.wantEvents(c.ID, "pushing in-review")
	w.wantPulls("open")
}

func TestAPullRequestIsMergedBeforeItsReplyArrives(t *testing.T) {
	w := newPullWorld(t)
	w.host.Once(hosttest.Publish, func(carryOut func()) error { carryOut(); return errHostDown })
	c := w.commit(w.propose(webAt("2.0.0")).ID, model.StatePushing)
	w.host.Merge(1, hosttest.Squash)
	w.poll()
	w.poll()
	w.wantEvents(c.ID, "pushing in-review committed")
	w.wantPulls("merged")
}

func TestAnInterruptedTakeOverIsMerged(t *testing.T) {
	var git gitServer
	w := newPullWorld(t, git.serve)
	first := w.open(webAt("2.0.0"))
	git.onPush(func(p push) { p.deliver() })
	second := w.commit(w.propose(webAt("3.0.0")).ID, model.StatePushing)
	git.onPush(nil)
	w.host.Merge(first.PullNumber, hosttest.Squash)
	w.poll()
	w.poll()
	w.wantState(first.ID, model.StateSuperseded)
	w.wantState(second.ID, model.StateCommitted)
}

func TestAPullRequestIsMergedDuringATakeOver(t *testing.T) {
	w := newPullWorld(t)
	first := w.open(webAt("2.0.0"))
	w.host.Once(hosttest.Find, func(carryOut func()) error {
		carryOut()
		w.host.Merge(first.PullNumber, hosttest.MergeCommit)
		return nil
	})
	second := w.open(webAt("3.0.0"))
	w.poll()
	w.wantState(first.ID, model.StateCommitted)
	w.wantState(second.ID, model.StateInReview)
	w.wantPulls("merged", "open")
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	for _, call := range []hosttest.Call{hosttest.Publish, hosttest.Get} {
		t.Run(string(call), func(t *testing.T) {
			w := newPullWorld(t)
			w.host.Once(call, failing(&forge.RateLimitError{Until: time.Now().Add(time.Hour)}))
			c, err := w.Commit(t.Context(), ops, w.propose(webAt("2.0.0")).ID, api.Confirmation{})
			must(t, err)
			_ = w.FollowPullRequests(t.Context())
			calls := w.host.Calls()
			_, _ = w.FollowPullRequests(t.Context()), w.Reconcile(t.Context())
			equal(t, "calls", w.host.Calls(), calls)
			wantText(t, w.change(c.ID).Note, "rate limit")

			w.restart(nil)
			w.poll()
			equal(t, "note", w.wantState(c.ID, model.StateInReview).Note, "")
		})
	}
}

func TestWithdrawingNeedsTheHost(t *testing.T) {
	w := newPullWorld(t)
	c := w.open(webAt("2.0.0"))
	w.host.Once(hosttest.Close, failing(errHostDown))
	_, err := w.Discard(t.Context(), ops, c.ID)
	wantError(t, err, change.ErrRemote)
	w.wantState(c.ID, model.StateInReview)
	w.wantPulls("open")
}
