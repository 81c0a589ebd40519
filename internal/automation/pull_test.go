package automation

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/forge"
	"github.com/intact/intact/internal/forge/hosttest"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/registry"
)

// pullRig is a rig whose changes go by pull request.
type pullRig struct {
	*rig
	host *hosttest.Host
}

func newPullRig(t *testing.T, mode policy.Mode, files map[string]string, tags ...string) pullRig {
	r := pullRig{rig: newRig(t, mode, files, tags...)}
	r.host = hosttest.New(t, r.remote)
	log := slog.New(slog.DiscardHandler)
	git, err := gitrepo.Open(t.Context(), gitrepo.Config{Location: r.remote.Path, CacheDir: t.TempDir()})
	r.check(err)
	changes, err := change.NewService(t.Context(), change.Config{Store: r.store, Git: git, Log: log, Host: r.host})
	r.check(err)
	client, err := registry.New(registry.Config{RequestsPerSecond: 1000, DockerConfigDir: r.images.DockerConfigDir})
	r.check(err)
	r.Engine, err = New(t.Context(), Config{Changes: changes, Store: r.store, Registry: client, Mode: mode, Log: log})
	r.check(err)
	return r
}

// wantPulls takes two turns of a server, and then entries such as "open web.yaml 1.1.0".
func (r pullRig) wantPulls(want ...string) {
	r.t.Helper()
	for range 2 {
		_, err := r.changes.Refresh(r.t.Context())
		r.check(err)
		r.check(r.changes.FollowPullRequests(r.t.Context()))
		r.run()
	}
	var got []string
	for _, pull := range r.host.Pulls() {
		file := r.remote.Git(r.t, "show", "--format=", "--name-only", pull.Head)
		text := r.remote.Git(r.t, "show", pull.Head+":"+file)
		got = append(got, string(pull.State)+" "+file+" "+text[strings.LastIndex(text, ":")+1:])
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the pull requests are %q, want %q", got, want)
	}
}

func (r *rig) confirmLock() (change.Change, error) {
	r.t.Helper()
	_, err := r.changes.Refresh(r.t.Context())
	r.check(err)
	lock, err := r.changes.Propose(r.t.Context(), ops, op.Request{Operation: op.Steps{{Action: model.ActionLock, Workload: "default:deployment/web"}}})
	r.check(err)
	_, err = r.changes.Commit(r.t.Context(), ops, lock.ID, api.Confirmation{})
	return lock, err
}

func TestEachWorkloadHasOnePullRequest(t *testing.T) {
	t.Parallel()
	r := newPullRig(t, policy.ModeCommit, map[string]string{"cart.yaml": following("cart", "1.0.0"), "web.yaml": following("web", "1.0.0")}, "1.0.0", "1.1.0")
	r.wantPulls("open cart.yaml 1.1.0", "open web.yaml 1.1.0")
	r.wantEvents(model.StatePushing, model.StateInReview, model.StatePushing, model.StateInReview)
	if why := r.status("web").Why; why != "1.1.0 waits in pull request 2." {
		t.Errorf("the status is %q", why)
	}

	r.push("1.2.0")
	r.wantPulls("open cart.yaml 1.2.0", "open web.yaml 1.2.0")
	r.host.Merge(1, hosttest.Squash)
	r.wantPulls("merged cart.yaml 1.2.0", "open web.yaml 1.2.0")
	r.wantInbox()

	r.outside(map[string]string{"web.yaml": "# The shop window.\n" + following("web", "1.0.0")})
	r.wantPulls("merged cart.yaml 1.2.0", "open web.yaml 1.2.0")
	if parent := r.remote.Git(t, "rev-parse", r.host.Pulls()[1].Head+"~"); parent != r.remote.Tip(t) {
		t.Error("the pull request was not brought up to date with its file")
	}
}

func TestAClosedPullRequestIsARejection(t *testing.T) {
	t.Parallel()
	r := newPullRig(t, policy.ModeCommit, map[string]string{"web.yaml": following("web", "1.0.0")}, "1.0.0", "1.1.0")
	r.wantPulls("open web.yaml 1.1.0")
	r.check(r.host.Close(t.Context(), 1))
	r.wantPulls("closed web.yaml 1.1.0")
	r.wantInbox()
	r.push("1.2.0")
	r.wantPulls("closed web.yaml 1.1.0", "open web.yaml 1.2.0")
}

func TestAnApprovedOfferIsNotOfferedAgain(t *testing.T) {
	t.Parallel()
	r := newPullRig(t, policy.ModeReview, map[string]string{"web.yaml": following("web", "1.0.0")}, "1.0.0", "1.1.0")
	r.wantPulls()
	r.approve(r.wantInbox("web 1.1.0")[0])
	r.wantPulls("open web.yaml 1.1.0")
	r.wantInbox()
	r.push("1.2.0")
	r.wantPulls("open web.yaml 1.1.0")
	r.approve(r.wantInbox("web 1.2.0")[0])
	r.wantPulls("open web.yaml 1.2.0")
}

func TestALockInReviewStopsAutomation(t *testing.T) {
	t.Parallel()
	r := newPullRig(t, policy.ModeCommit, map[string]string{"web.yaml": following("web", "1.0.0")}, "1.0.0", "1.1.0")
	r.wantPulls("open web.yaml 1.1.0")
	lock, err := r.confirmLock()
	r.check(err)
	r.push("1.2.0")
	r.wantPulls("closed web.yaml 1.1.0", "open web.yaml 1.0.0")

	_, err = r.changes.Discard(t.Context(), ops, lock.ID)
	r.check(err)
	r.wantPulls("closed web.yaml 1.1.0", "closed web.yaml 1.0.0", "open web.yaml 1.2.0")
}

func TestAHostThatRefusesIsNotAskedAtEveryRun(t *testing.T) {
	t.Parallel()
	r := newPullRig(t, policy.ModeCommit, map[string]string{"web.yaml": following("web", "1.0.0")}, "1.0.0", "1.1.0")
	r.host.Once(hosttest.Find, func(func()) error { return forge.ErrCredential })
	r.wantPulls()
	r.approve(r.wantInbox("web 1.1.0")[0])
	r.wantPulls("open web.yaml 1.1.0")
}

func TestReviewRulesAndALockThatAwaitsApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, policy.ModeCommit, map[string]string{
		"cart.yaml": following("cart", "1.0.0"), "web.yaml": following("web", "1.0.0"), ".intact.yaml": "review:\n- paths: [web.yaml]\n",
	}, "1.0.0", "1.1.0")
	r.run()
	r.run()
	r.wantFile("cart.yaml", following("cart", "1.1.0"))
	if held := r.wantInbox("web 1.1.0")[0].Held; held != "web.yaml needs a second person." {
		t.Errorf("the offer is held because %q", held)
	}

	lock, err := r.confirmLock()
	if !errors.Is(err, change.ErrApprovalNeeded) {
		t.Fatalf("confirming the lock gave %v", err)
	}
	r.run()
	r.wantInbox()
	if why := r.status("web").Why; !strings.Contains(why, "A lock by ops") {
		t.Errorf("the status is %q", why)
	}

	_, err = r.changes.Discard(t.Context(), ops, lock.ID)
	r.check(err)
	r.run()
	r.approve(r.wantInbox("web 1.1.0")[0])
	r.wantFile("web.yaml", following("web", "1.1.0"))
}
