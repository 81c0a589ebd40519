package draft

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
)

// Result is what a list of steps would do.
type Result struct {
	// Files has the files that change, by path. Empty means nothing to do.
	Files []model.FileChange
	// Touched lists the resources that change, by the IDs that they end up with.
	Touched []model.Target
	// Moved lists the resources whose ID changes.
	Moved []Move
	// Removed lists the annotations whose removal was asked for.
	Removed []Removal
	// Forced lists the workloads whose images were changed by a step that may pass their locks.
	Forced []model.Target
	// Unlocked lists the workloads that a step unlocks, even if a later one locks them again.
	Unlocked []model.Target
	Cautions []model.Caution
	Skipped  []model.Skip
	// Summary is a commit subject, and Details the body lines of a bulk change.
	Summary string
	Details []string
}

// Move is a resource that set-namespace gives a new ID.
type Move struct {
	File, From, To string
}

// Removal is an annotation that a step removes on purpose. For a "file:"
// workload, File is [model.SettingsFile].
type Removal struct {
	File, Resource, Key string
}

// Append adds a result that was planned on this one's files. The summary stays.
func (r *Result) Append(next *Result) {
	for _, file := range next.Files {
		if at := model.IndexOfFile(r.Files, file.Path); at >= 0 {
			r.Files[at].After = file.After
		} else {
			r.Files = append(r.Files, file)
		}
	}
	slices.SortFunc(r.Files, func(a, b model.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	r.Touched, r.Forced = sets.Distinct(append(r.Touched, next.Touched...)), append(r.Forced, next.Forced...)
	r.Unlocked = append(r.Unlocked, next.Unlocked...)
	r.Moved, r.Removed = append(r.Moved, next.Moved...), append(r.Removed, next.Removed...)
	r.Cautions, r.Skipped = sets.Distinct(append(r.Cautions, next.Cautions...)), sets.Distinct(append(r.Skipped, next.Skipped...))
	r.Details = append(r.Details, next.Details...)
}

// Paths lists the files that change, and those whose state changes in the settings.
func (r *Result) Paths() (paths []string) {
	for _, target := range r.Touched {
		paths = append(paths, target.File)
	}
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	return sets.Sorted(paths)
}
