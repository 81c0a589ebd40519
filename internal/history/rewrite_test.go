package history_test

import (
	"testing"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/store"
)

func (r *replica) wantRewrites(want ...string) {
	r.t.Helper()
	events, err := r.db.EarliestEvents(r.t.Context(), store.EventFilter{Action: change.ActionRewrite, State: model.StateRecorded}, 1000)
	r.check(err)
	var got []string
	for _, event := range events {
		got = append(got, event.CommitHash+" "+event.Summary)
	}
	r.want("rewrites", got, want...)
}

func TestForcePushIsRecordedOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	remote, database := gittest.New(t, map[string]string{"web.yaml": deployment("web", "1")}), pgtest.URL(t)
	base := remote.Tip(t)
	remote.Commit(t, "Second", map[string]string{"web.yaml": deployment("web", "2")})
	dropped := remote.Commit(t, "Third", map[string]string{"web.yaml": deployment("web", "3")})
	r, lagging := newReplica(t, remote, database), newReplica(t, remote, database)
	r.wantRewrites()

	remote.Git(t, "update-ref", "refs/heads/main", base)
	r.catchUp()
	// Its view still ends in the dropped commits, which look like new ones.
	r.check(lagging.watcher.CatchUp(t.Context()))
	lagging.catchUp()
	r.catchUp()
	r.wantRewrites(dropped + " A rewrite of history dropped 2 commits from main")
}

func TestPushedPullIsNoRewrite(t *testing.T) {
	t.Parallel()
	r := watch(t)
	dir := r.remote.Clone(t)
	r.remote.Commit(t, "Theirs", map[string]string{"web.yaml": deployment("web", "2")})
	r.catchUp()
	gittest.Run(t, dir, "commit", "--allow-empty", "-m", "Mine")
	gittest.Run(t, dir, "pull", "--no-rebase", "--no-edit")
	gittest.Run(t, dir, "push")
	r.catchUp()
	r.wantRewrites()
}
