package op

import (
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

func init() {
	registerStep(model.ActionAutomate, "Automate", automate)
	registerStep(model.ActionDeautomate, "Deautomate", deautomate)
}

func automate(p *draft.Draft, step Step) error {
	return editState(p, step, func(_ *manifest.Resource, e *draft.StateEdit) { e.Set(model.SettingAutomated, "true") })
}

func deautomate(p *draft.Draft, step Step) error {
	return editState(p, step, func(r *manifest.Resource, e *draft.StateEdit) {
		// A marker or a Keel policy automates it unless the annotation says no.
		if r.HasMarker() || r.Keel.Works() {
			e.Set(model.SettingAutomated, "false")
		} else {
			e.Set(model.SettingAutomated, "")
		}
	})
}
