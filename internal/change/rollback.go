package change

import (
	"cmp"
	"fmt"

	"github.com/intact/intact/internal/manifest"
)

// CautionLeftBehind is for a container that keeps the image which a rollback takes from another.
const CautionLeftBehind = "left-behind"

// Rollback returns the operations that set an image and lock its workload, so that automation does not undo it.
func Rollback(release manifest.Operation, reason string) []manifest.Operation {
	release.Action = manifest.ActionSetImage
	return []manifest.Operation{release, {
		Action: manifest.ActionLock, Workload: release.Workload, File: release.File,
		Message: cmp.Or(reason, "Rolled back to "+release.Image),
	}}
}

func leftBehind(index *manifest.Index, operations []manifest.Operation) (cautions []manifest.Caution) {
	moved := map[manifest.Target]map[string]bool{}
	for _, op := range operations {
		if target := (manifest.Target{Workload: op.Workload, File: op.File}); op.Action == manifest.ActionSetImage {
			if moved[target] == nil {
				moved[target] = map[string]bool{}
			}
			moved[target][op.Container] = true
		}
	}
	for _, op := range operations {
		if op.Action != manifest.ActionLock {
			continue
		}
		// The plan has found it already.
		w, _ := index.Find(op.Workload, op.File)
		names, abandoned := moved[manifest.Target{Workload: op.Workload, File: op.File}], map[string]bool{}
		for _, c := range w.Containers {
			abandoned[c.Image] = abandoned[c.Image] || names[c.Name]
		}
		for _, c := range w.Containers {
			if abandoned[c.Image] && !names[c.Name] {
				cautions = append(cautions, manifest.Caution{
					Kind: CautionLeftBehind, File: w.File, Line: c.Line,
					Text: fmt.Sprintf("%s runs the same image, and stays on %s under the lock. Roll it back too if they belong together.", c.Name, c.Image),
				})
			}
		}
	}
	return cautions
}
