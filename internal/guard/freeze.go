package guard

import (
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/policy"
)

// Freeze refuses an image change during a freeze, or outside the release windows.
func Freeze(c *Change) (v Verdict) {
	for _, path := range c.releasePaths() {
		if why, _ := policy.Closed(c.Before.Index, path, c.Now); why != "" {
			refusal := &model.Refusal{Reason: model.ReasonFrozen, File: path, Message: strings.TrimSuffix(why, ".")}
			v.refuse(refusal, c.Request.Force.Calendar, "wait", "this change goes ahead all the same")
		}
	}
	return v
}
