package manifest

import "github.com/intact/intact/editor"

// setPaused writes or removes automation.paused. A fault elsewhere in the
// section does not stand in its way.
func (p *planner) setPaused(op Operation) error {
	d := p.draft(SettingsFile)
	if problem := d.summary.unreadable; problem != nil {
		return problem.refusal()
	}
	var now Automation
	if d.summary.automation != nil {
		now = *d.summary.automation
	}
	path := editor.Keys(automationKey, pausedKey)
	switch d.pausing = nil; {
	case op.Action == ActionPause && !now.Paused:
		d.pausing = []editor.Edit{editor.Set(path, editor.Bool(true))}
	case op.Action == ActionResume && now.pausedKey:
		d.pausing = []editor.Edit{editor.Delete(path).Prune()}
	default:
		return nil
	}
	p.effects = append(p.effects, &effect{action: op.Action, file: SettingsFile, detail: verb(op.Action) + " automation"})
	return nil
}
