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

// leftBehind warns of containers that stay on an image which a rollback takes from another of their workload.
func leftBehind(index *catalog.Index, steps []Step) (cautions []model.Caution) {
	type container struct {
		workload model.Target
		name     string
	}
	moved := map[container]bool{}
	for _, step := range steps {
		if step.Action == model.ActionSetImage {
			moved[container{step.Target(), step.Container}] = true
			continue
		}
		// The locks come last, and their workloads have been found already.
		w, _ := index.Find(step.Workload, step.File)
		left := map[string]bool{}
		for _, c := range w.Containers {
			left[c.Image] = left[c.Image] || moved[container{step.Target(), c.Name}]
		}
		for _, c := range w.Containers {
			if left[c.Image] && !moved[container{step.Target(), c.Name}] {
				cautions = append(cautions, model.Caution{
					Kind: model.CautionLeftBehind, File: w.File, Line: c.Line,
					Text: fmt.Sprintf("%s runs the same image, and stays on %s under the lock. Roll it back too if they belong together.", c.Name, c.Image),
				})
			}
		}
	}
	return cautions
}
