package op_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

// TestStepsCorpusRoundTrips releases every container, and locks and automates every
// workload. Like every plan in these tests, each must pass the preview with no loss.
func TestStepsCorpusRoundTrips(t *testing.T) {
	t.Parallel()
	whole := stepsTree(fixture.Corpus(t))
	workloads := len(fixture.Index(t, whole).Workloads)
	for style, save := range fixture.SavedAs {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			restored, releases := 0, 0
			for name, text := range whole.saved(save) {
				tree := stepsTree{name: text}
				for _, w := range fixture.Index(t, tree).Workloads {
					stepsLockAndBack(t, tree, w)
					stepsAutomateAndBack(t, tree, w)
					restored++
					for _, c := range w.Containers {
						stepsReleaseAndBack(t, tree, w, c)
						releases++
					}
				}
			}
			t.Logf("%d workloads locked, automated and restored; %d containers released exactly and restored", restored, releases)
			if restored != workloads || releases == 0 {
				t.Errorf("want all %d workloads", workloads)
			}
		})
	}
}

// TestStepsCorpusMoves sets the namespace of each file's objects, and then another.
func TestStepsCorpusMoves(t *testing.T) {
	t.Parallel()
	counts := map[string]int{}
	for name, text := range stepsTree(fixture.Corpus(t)) {
		move := func(from, to string) op.Step {
			return op.Step{Action: model.ActionSetNamespace, From: from, Namespace: to}
		}
		tree := stepsTree{name: text}
		moved, result, err := tree.try(t, move("", "proof-one"))
		if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Reason == model.ReasonAmbiguous {
			moved, result, err = tree.try(t, move(refusal.Candidates[0], "proof-one"))
		}
		if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Reason == model.ReasonNotFound {
			counts["files with no object"]++
			continue
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if len(result.Moved) > 0 {
			again, _ := moved.apply(t, move("proof-one", "proof-two"))
			stepsWantFiles(t, again, stepsTree{name: strings.ReplaceAll(moved[name], "proof-one", "proof-two")})
		}
		counts["objects moved"] += len(result.Moved)
		counts["skips"] += len(result.Skipped)
	}
	if t.Log(counts); counts["objects moved"] == 0 {
		t.Error("nothing moved")
	}
}

func stepsAutomateAndBack(t *testing.T, tree stepsTree, w model.Workload) {
	on, off := op.Step{Action: model.ActionAutomate, Workload: w.ID, File: w.File}, op.Step{Action: model.ActionDeautomate, Workload: w.ID, File: w.File}
	tree, _ = tree.apply(t, off)
	automated, _ := tree.apply(t, on)
	if now, err := fixture.Index(t, automated).Find(w.ID, w.File); err != nil || !now.Automated {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := automated.apply(t, off)
	stepsWantFiles(t, back, tree)
}

func stepsLockAndBack(t *testing.T, tree stepsTree, w model.Workload) {
	lock := op.Step{Action: model.ActionLock, Workload: w.ID, File: w.File, User: "ops", Message: "freeze: #1"}
	unlock := op.Step{Action: model.ActionUnlock, Workload: w.ID, File: w.File}
	if w.Locked {
		tree, _ = tree.apply(t, unlock)
	}
	locked, _ := tree.apply(t, lock)
	if now, err := fixture.Index(t, locked).Find(w.ID, w.File); err != nil || !now.Locked || now.LockReason != lock.Message {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := locked.apply(t, unlock)
	stepsWantFiles(t, back, tree)
}

func stepsReleaseAndBack(t *testing.T, tree stepsTree, w model.Workload, c model.Container) {
	const tag = "v99.0.0-proof"
	to := func(image string) op.Step {
		return op.Step{Action: model.ActionSetImage, Workload: w.ID, File: w.File, Container: c.Name, Image: image, Force: true}
	}
	old, err := model.ParseImage(c.Image)
	if err != nil {
		old.Name = c.Image // the corpus's placeholders have no tag
	}
	from, target := strings.TrimPrefix(c.Image, old.Name+":"), old.Name+":"+tag
	written := tag
	if old.Tag == "" {
		from, written = c.Image, target
	}
	after, _ := tree.apply(t, to(target))
	// Undoing the change as text must give the file back. A kustomization's entry
	// may gain a newTag line instead.
	undone := strings.Replace(after[w.File], written, from, 1)
	if w.Kind == "Kustomization" && old.Tag == "" {
		undone = regexp.MustCompile(`\r?\n +newTag: `+tag).ReplaceAllString(undone, "")
	}
	stepsWantFiles(t, stepsTree{w.File: undone}, tree)
	now, err := fixture.Index(t, after).Find(w.ID, w.File)
	if err != nil || !slices.ContainsFunc(now.Containers, func(n model.Container) bool { return n.Name == c.Name && n.Image == target }) {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := after.apply(t, to(c.Image))
	stepsWantFiles(t, back, tree)
}
