package op_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/snapshot"
)

// stepsTree is a tree in memory to plan steps on.
type stepsTree fixture.Files

func (f stepsTree) Files() ([]filetree.File, error)  { return fixture.Files(f).Files() }
func (f stepsTree) Read(path string) ([]byte, error) { return fixture.Files(f).Read(path) }

func (f stepsTree) saved(save func(string) string) stepsTree {
	return stepsTree(fixture.Files(f).Saved(save))
}

func (f stepsTree) open(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	opened, err := snapshot.NewCache(snapshot.Options{}).Open(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func stepsPlan(t testing.TB, on *snapshot.Snapshot, operation op.Operation) (*plan.Plan, error) {
	return plan.Make(t.Context(), plan.Input{Input: op.Input{Snapshot: on, Request: op.Request{Operation: operation}}, Caller: access.Owner()})
}

// try plans the steps and returns the tree that they lead to.
func (f stepsTree) try(t testing.TB, steps ...op.Step) (stepsTree, *plan.Plan, error) {
	t.Helper()
	result, err := stepsPlan(t, f.open(t), op.Steps(steps))
	if err != nil {
		return nil, nil, err
	}
	stepsWantNoLoss(t, result)
	after := maps.Clone(f)
	for _, change := range result.Files {
		if before, existed := f[change.Path]; string(change.Before) != before || existed != (change.Before != nil) {
			t.Fatalf("%s: Before is %q, want %q", change.Path, change.Before, before)
		}
		if after[change.Path] = string(change.After); change.After == nil {
			delete(after, change.Path)
		}
	}
	return after, result, nil
}

// stepsWantNoLoss has the preview judge a plan: it may lose only what was asked for,
// and the comments on those lines.
func stepsWantNoLoss(t testing.TB, result *plan.Plan) {
	t.Helper()
	versions := result.Files
	report := diff.Compare(versions)
	removedAt := 0
	for _, loss := range report.Losses {
		switch {
		case loss.Kind == diff.LossAnnotation && slices.Contains(result.Removed, draft.Removal{File: loss.File, Resource: loss.Resource, Key: loss.Key}):
			removedAt = loss.Line
		case loss.Kind == diff.LossComment && loss.Line == removedAt:
		// A switch saves the spelling of its own annotations, and gives it back.
		case (loss.Kind == diff.LossType || loss.Kind == diff.LossBlockScalar) && bytes.Contains(diff.Patch(versions), []byte("intact/before-")):
		case loss.Kind == diff.LossFile && loss.File == model.SettingsFile:
		default:
			t.Fatalf("a loss is reported: %+v\n%s", loss, diff.Patch(versions))
		}
	}
	edited := slices.ContainsFunc(report.Cautions, func(c model.Caution) bool { return c.Kind == diff.CautionComment })
	if edited || len(versions) > 0 && len(report.Changes) == 0 {
		t.Fatalf("the preview has the changes %v and the cautions %v\n%s", report.Changes, report.Cautions, diff.Patch(versions))
	}
}

// apply is try for steps that must succeed, and do nothing the second time.
func (f stepsTree) apply(t testing.TB, steps ...op.Step) (stepsTree, *plan.Plan) {
	t.Helper()
	after, result, err := f.try(t, steps...)
	if err != nil {
		t.Fatal(err)
	}
	if first := steps[0]; len(steps) == 1 && (first.Action != model.ActionSetNamespace || first.Selection == nil) {
		if _, again, err := after.try(t, first); err != nil || len(again.Files) > 0 {
			t.Fatalf("the second run changed something or failed: %v, %s", err, after)
		}
	}
	return after, result
}

func (f stepsTree) refuses(t *testing.T, reason model.Reason, phrase string, steps ...op.Step) {
	t.Helper()
	_, _, err := f.try(t, steps...)
	fixture.WantRefusal(t, err, reason, phrase)
}

func stepsWantFiles(t testing.TB, got, want stepsTree) {
	t.Helper()
	for _, side := range []stepsTree{got, want} {
		for path := range side {
			if got[path] != want[path] || len(got) != len(want) && got[path] == "" {
				t.Fatalf("%s is:\n%s\nwant:\n%s", path, got[path], want[path])
			}
		}
	}
}

func (f stepsTree) sides() (before, after stepsTree) {
	before, after = stepsTree{}, stepsTree{}
	for path, text := range f {
		before[path], after[path] = fixture.Sides(text)
	}
	return before, after
}

// change checks that the steps make just the changes marked in f.
func (f stepsTree) change(t *testing.T, steps ...op.Step) *plan.Plan {
	t.Helper()
	before, want := f.sides()
	got, result := before.apply(t, steps...)
	stepsWantFiles(t, got, want)
	return result
}

func stepsRelease(workload, container, image string) op.Step {
	return op.Step{Action: model.ActionSetImage, Workload: workload, Container: container, Image: image}
}
