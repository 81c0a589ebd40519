package op

import (
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

func init() {
	registerStep(model.ActionLock, "Lock", lock)
	registerStep(model.ActionUnlock, "Unlock", unlock)
}

func lock(p *draft.Draft, step Step) error {
	if err := model.CheckAnnotationValue("the user or the message", step.User+" "+step.Message); err != nil {
		return err
	}
	return editState(p, step, func(r *manifest.Resource, e *draft.StateEdit) {
		// Locking again with no user or message keeps who locked, and why.
		keepsReason := e.Locked() && step.User+step.Message == ""
		e.Set(model.SettingLocked, "true")
		if !keepsReason {
			e.Set(model.SettingLockedUser, step.User)
			e.Set(model.SettingLockedMsg, step.Message)
		}
		if caveat := p.Index.LockCaveat(r); caveat != "" {
			e.Cautions = []model.Caution{{Kind: model.CautionLock, File: r.File, Line: r.Line, Text: caveat}}
		}
	})
}

func unlock(p *draft.Draft, step Step) error {
	return editState(p, step, func(_ *manifest.Resource, e *draft.StateEdit) {
		for _, setting := range []string{model.SettingLocked, model.SettingLockedUser, model.SettingLockedMsg} {
			e.Set(setting, "")
		}
	})
}
