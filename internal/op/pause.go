package op

import (
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
)

func init() {
	registerStep(model.ActionPause, "Pause", setPaused)
	registerStep(model.ActionResume, "Resume", setPaused)
}

func setPaused(p *draft.Draft, step Step) error {
	return p.SetPaused(step.Action == model.ActionPause, &draft.Outcome{Action: step.Action, Detail: stepKinds[step.Action].title + " automation"})
}
