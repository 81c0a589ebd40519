package change

import (
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
)

// ReasonFrozen refuses an image change during a freeze, or outside the release windows.
const ReasonFrozen manifest.Reason = "frozen"

// CheckCalendar refuses a plan that changes an image while releases to its file
// are closed. If the request is forced, it adds a caution to the plan instead.
func CheckCalendar(index *manifest.Index, request Request, plan *manifest.Result, now time.Time) error {
	forced := request.Force || slices.ContainsFunc(request.Operations, func(op manifest.Operation) bool { return op.Force })
	for file := range slices.Chunk(plan.Files, 1) {
		path := file[0].Path
		why, _ := policy.Closed(index, path, now)
		if why == "" || len(manifest.ChangedImages(index, file)) == 0 {
			continue
		}
		why = strings.TrimSuffix(why, ".")
		if !forced {
			return &manifest.Error{Reason: ReasonFrozen, File: path, Message: why + "; wait, or use --force"}
		}
		plan.Cautions = append(plan.Cautions, manifest.Caution{Kind: manifest.CautionForced, File: path, Text: why + "; this change goes ahead all the same."})
	}
	return nil
}
