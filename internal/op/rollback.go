package op

import (
	"cmp"
	"fmt"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
)

// Rollback returns the steps that set an image and lock its workload, so that automation does not undo it.
func Rollback(release Step, reason string) Steps {
	release.Action = model.ActionSetImage
	return Steps{release, {
		Action: model.ActionLock, Workload: release.Workload, File: release.File,
		Message: cmp.Or(reason, "Rolled back to "+release.Image),
	}}
}

func leftBehind(index *catalog.Index, steps []Step) (cautions []model.Caution) {
	moved := map[model.Target]map[string]bool{}
	for _, step := range steps {
		if target := (model.Target{Workload: step.Workload, File: step.File}); step.Action == model.ActionSetImage {
			if moved[target] == nil {
				moved[target] = map[string]bool{}
			}
			moved[target][step.Container] = true
		}
	}
	for _, step := range steps {
		if step.Action != model.ActionLock {
			continue
		}
		// The plan has found it already.
		w, _ := index.Find(step.Workload, step.File)
		names, abandoned := moved[model.Target{Workload: step.Workload, File: step.File}], map[string]bool{}
		for _, c := range w.Containers {
			abandoned[c.Image] = abandoned[c.Image] || names[c.Name]
		}
		for _, c := range w.Containers {
			if abandoned[c.Image] && !names[c.Name] {
				cautions = append(cautions, model.Caution{
					Kind: model.CautionLeftBehind, File: w.File, Line: c.Line,
					Text: fmt.Sprintf("%s runs the same image, and stays on %s under the lock. Roll it back too if they belong together.", c.Name, c.Image),
				})
			}
		}
	}
	return cautions
}
