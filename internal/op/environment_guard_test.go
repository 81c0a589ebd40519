package op_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

// environmentChanges is an operation that brings its own bytes.
type environmentChanges []model.FileChange

func (environmentChanges) Describe(bool) op.Info { return op.Info{Verbatim: true} }

func (c environmentChanges) Edits(context.Context, op.Input) (*op.Result, error) {
	return &op.Result{Result: draft.Result{Files: c}}, nil
}

func environmentJudge(t *testing.T, f st.Files, changes []model.FileChange) (*plan.Plan, error) {
	t.Helper()
	return plan.Make(t.Context(), plan.Input{Input: op.Input{Snapshot: f.Open(t), Request: op.Request{Operation: environmentChanges(changes)}}, Caller: access.Owner()})
}

func TestBreakingAnEnvironmentsBuildIsRefused(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{"production/kustomization.yaml": st.Locking, "production/lock.yaml": st.LockPatch, "dev/kustomization.yaml": st.OnBase + "- gone.yaml\n"})
	_, err := environmentJudge(t, f, f.Edit(t, "base/web.yaml", "name: web", "name: site"))
	st.WantRefusal(t, err, model.ReasonBreaksBuild, "production", "no resource matches")
	_, err = environmentJudge(t, f, []model.FileChange{{Path: "base/web.yaml", Before: []byte(f["base/web.yaml"])}})
	st.WantRefusal(t, err, model.ReasonBreaksBuild, "base/kustomization.yaml: line 2")

	// One that was broken blocks nothing, and a lock in an overlay is seen.
	release := f.Edit(t, "base/web.yaml", "1.0", "1.1")
	_, err = environmentJudge(t, f, release)
	st.WantRefusal(t, err, model.ReasonLocked, "locked in production by ops")
	f["production/kustomization.yaml"] = st.OnBase
	st.WantPhrases(t, fmt.Sprint(st.OK(environmentJudge(t, f, release))(t).Effect.Cautions), "dev does not build")

	f = st.Shop().With(st.Files{"flux.yaml": st.FluxKustomization("a", "dev", "---\n") + st.FluxKustomization("b", "staging", "")})
	for _, broken := range []string{"path: typo", "path: [dev"} {
		_, err := environmentJudge(t, f, f.Edit(t, "flux.yaml", "path: dev", broken))
		st.WantRefusal(t, err, model.ReasonBreaksBuild, "flux.yaml")
	}
}

func TestALockCountsWhereNoEnvironmentRendersIt(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{"production/kustomization.yaml": st.Locking, "production/lock.yaml": st.LockPatch})
	release := f.Edit(t, "base/web.yaml", "1.0", "1.1")
	_, err := environmentJudge(t, f.With(st.Files{".intact.yaml": "environments: [{name: dev, path: dev}]"}), release)
	st.WantRefusal(t, err, model.ReasonLocked, "production/lock.yaml: line 6", "locked in production")
	_, err = environmentJudge(t, f.With(st.Files{"production/kustomization.yaml": st.Locking + "helmCharts: [{name: a}]"}), release)
	st.WantRefusal(t, err, model.ReasonLocked, "production/lock.yaml: line 6", "production does not build")
}
