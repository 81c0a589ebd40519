package op

import (
	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

func init() {
	registerStep(model.ActionPause, "Pause", setPaused)
	registerStep(model.ActionResume, "Resume", setPaused)
}

// setPaused writes or removes automation.paused. A fault elsewhere in the section does not stand in its way.
func setPaused(p *draft.Draft, step Step) error {
	d := p.File(model.SettingsFile)
	if problem := d.Scanned.Unreadable; problem != nil {
		return problem.Refusal()
	}
	now := d.Scanned.Settings.Automation
	switch d.Direct = nil; {
	case step.Action == model.ActionPause && !now.Paused:
		d.Direct = []editor.Edit{editor.Set(settings.PausedPath, editor.Bool(true))}
	case step.Action == model.ActionResume && now.HasPausedKey:
		d.Direct = []editor.Edit{editor.Delete(settings.PausedPath).Prune()}
	default:
		return nil
	}
	p.Outcomes = append(p.Outcomes, &draft.Outcome{Action: step.Action, File: model.SettingsFile, Detail: draft.Verb(step.Action) + " automation"})
	return nil
}
