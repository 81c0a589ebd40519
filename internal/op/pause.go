package op

import (
	"github.com/intact/intact/internal/diff"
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

// isPauseNote tells the comment that a pause wrote for the resume from any of a person's.
func isPauseNote(loss diff.Loss) bool {
	return loss.Kind == diff.LossComment && loss.File == model.SettingsFile && draft.IsPauseNote(loss.Text)
}
