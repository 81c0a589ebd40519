package op_test

import (
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

func TestExcludedFilesAreReachedOnlyByName(t *testing.T) {
	t.Parallel()
	const stays, moves = "example.com/web:1.0", "example.com/web:«1.0|1.1»"
	tree := func(own, example string) stepsTree {
		return stepsTree{model.SettingsFile: `exclude: [docs, "**/testdata"]`, "web.yaml": st.Deployment("web", own), "docs/web.yaml": st.Deployment("web", example), "a/testdata/bad.yaml": "["}
	}
	if opened := tree(stays, stays).open(t); len(opened.Workloads) != 1 || len(opened.Problems) > 0 {
		t.Errorf("listed are %v and the problems %v", opened.Workloads, opened.Problems)
	}
	everywhere := stepsRelease("", "", "example.com/web:1.1")
	tree(moves, stays).change(t, everywhere)
	tree(moves, stays).change(t, stepsRelease("deployment/web", "", everywhere.Image))
	everywhere.Paths = []string{"."}
	tree(moves, stays).change(t, everywhere)
	everywhere.Paths = []string{"docs"}
	tree(stays, moves).change(t, everywhere)
	tree(stays, moves).change(t, op.Step{Action: model.ActionSetImage, Workload: "deployment/web", File: "docs/web.yaml", Image: everywhere.Image})
}

func TestExcludingAFileLiftsNoLock(t *testing.T) {
	t.Parallel()
	for _, lock := range []st.Files{
		{"production/kustomization.yaml": st.Locking, "production/lock.yaml": st.LockPatch, model.SettingsFile: "exclude: [production/lock.yaml]"},
		{"production/kustomization.yaml": st.Locking, "production/lock.yaml": st.LockPatch, model.SettingsFile: "exclude: [production, base]"},
	} {
		f := st.Shop().With(lock)
		_, err := environmentJudge(t, f, f.Edit(t, "base/web.yaml", "1.0", "1.1"))
		st.WantRefusal(t, err, model.ReasonLocked, "production/lock.yaml")
	}
}
