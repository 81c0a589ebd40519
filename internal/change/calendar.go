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

// cautionCalendar is for a release while the freezes and windows cannot all be read.
const cautionCalendar = "calendar"

// CheckCalendar refuses a plan that changes an image while releases to its file
// are closed. If the request is forced, it adds a caution to the plan instead.
func CheckCalendar(index *manifest.Index, request Request, plan *manifest.Result, now time.Time) error {
	for file := range slices.Chunk(plan.Files, 1) {
		path := file[0].Path
		why, _ := policy.Closed(index, path, now)
		if why == "" || len(manifest.ChangedImages(index, file)) == 0 {
			continue
		}
		if err := refuseClosed(request, plan, path, why); err != nil {
			return err
		}
	}
	if fault := index.Automation().Fault; fault != nil && len(manifest.ChangedImages(index, plan.Files)) > 0 {
		plan.Cautions = append(plan.Cautions, manifest.Caution{Kind: cautionCalendar, File: fault.File, Line: fault.Line,
			Text: "A freeze or a window may be missed, since the settings have a fault: " + fault.Message + "."})
	}
	return nil
}

func refuseClosed(request Request, plan *manifest.Result, path, why string) error {
	why = strings.TrimSuffix(why, ".")
	if !request.forced() {
		return &manifest.Error{Reason: ReasonFrozen, File: path, Message: why + "; wait, or use --force"}
	}
	plan.Cautions = append(plan.Cautions, manifest.Caution{Kind: manifest.CautionForced, File: path, Text: why + "; this change goes ahead all the same."})
	return nil
}
