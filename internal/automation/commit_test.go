package automation

import (
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/policy"
)

func TestTagDeletedSinceTheScanIsNotCommitted(t *testing.T) {
	t.Parallel()
	r := newRig(t, policy.ModeCommit, oneFollower(), "1.0.0", "1.1.0", "1.2.0")
	r.check(r.Scan(t.Context(), r.images.Host+"/web"))
	r.images.Untag(t, "web", "1.2.0")
	r.check(r.release(t.Context()))
	r.wantEvents()
	r.check(r.release(t.Context()))
	r.wantFile("web.yaml", following("web", "1.1.0"))
}

func TestRegistryThatFailedSinceTheScanConfirmsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, policy.ModeCommit, oneFollower(), "1.0.0", "1.1.0")
	r.check(r.Scan(t.Context(), r.images.Host+"/web"))
	r.images.SetDown(true)
	r.check(r.release(t.Context()))
	r.wantEvents()
}

func TestCachedDigestDoesNotUndoANewerOne(t *testing.T) {
	t.Parallel()
	followed := func(digest string) string {
		return deployment("web", "stable@"+digest, automated, `intact/follow-digest.app: "true"`)
	}
	r := newRig(t, policy.ModeCommit, oneFollower())
	older := r.images.Push(t, "web", "stable", time.Now())
	r.outside(map[string]string{"web.yaml": followed(older)})
	r.run()
	newer := r.images.Push(t, "web", "stable", time.Now().Add(time.Hour))
	r.outside(map[string]string{"web.yaml": followed(newer)})
	_, err := r.changes.Refresh(t.Context())
	r.check(err)
	if next := r.status("web").Next; !strings.HasSuffix(next, older) {
		t.Fatalf("the cache should still offer the older digest, and offers %q", next)
	}
	r.check(r.release(t.Context()))
	r.check(r.release(t.Context()))
	r.wantEvents()
}

func TestFileThatGitRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, policy.ModeCommit, map[string]string{"a.yaml": following("a", "1.0.0"), "b.yaml": following("b", "1.0.0")}, "1.0.0", "1.1.0")
	r.remote.Hook(t, "pre-receive", `read old new ref; if git diff --name-only $old $new | grep -q a.yaml; then echo 'not a.yaml' >&2; exit 1; fi`)
	r.run()
	r.run()
	r.wantFile("b.yaml", following("b", "1.1.0"))
	r.wantInbox("a 1.1.0")
}
