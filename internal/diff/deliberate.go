package diff

import (
	"slices"

	"github.com/intact/intact/internal/model"
)

// Damage compares as [Compare] does, and takes out of the report the losses that were the point of the edit.
func Damage(files []model.FileChange) (report Report, deliberate []Loss) {
	c := compare(files)
	deleted := map[string]bool{}
	for _, f := range c.files {
		deleted[f.path] = f.status() == StatusDeleted
	}
	c.report.Losses = slices.DeleteFunc(c.report.Losses, func(loss Loss) bool {
		if deleted[loss.File] {
			deliberate = append(deliberate, loss)
		}
		return deleted[loss.File]
	})
	return c.report, deliberate
}
