package guard

import (
	"github.com/intact/intact/internal/model"
)

// Settings refuses an image change while a fault in the settings may hide a freeze or a window.
// Other changes, such as a lock or the one that fixes the settings, go ahead.
func Settings(c *Change) (v Verdict) {
	fault := c.Before.Settings.ReleaseFault(c.Now)
	if fault != nil && len(c.releasePaths()) > 0 {
		v.refuse(&model.Refusal{Reason: model.ReasonFrozen, File: fault.File, Line: fault.Line, Message: "a fault here may hide a freeze (" + fault.Message + ")"},
			c.Request.Force.Calendar, "fix the settings", "this change goes ahead all the same")
	}
	if fault != nil || model.IndexOfFile(c.Files, model.SettingsFile) < 0 {
		return v
	}
	if fault := c.Before.Index.With(c.Files).Settings.ReleaseFault(c.Now); fault != nil {
		v.Cautions = append(v.Cautions, model.Caution{Kind: model.CautionSettings, File: fault.File, Line: fault.Line,
			Text: "After this change every release is refused, because of a fault in the settings: " + fault.Message})
	}
	return v
}
