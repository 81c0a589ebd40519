package op

import (
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
)

func init() { registerStep(model.ActionAnnotate, "Annotate", annotate) }

func annotate(p *draft.Draft, step Step) error {
	r, err := p.Find(step.Workload, step.File, catalog.AnyResource)
	if err != nil {
		return err
	}
	// The preferred spelling of a filter stands for all of its spellings.
	key, isFilter := r.ContainerKey(step.Key), strings.HasPrefix(step.Key, model.PrefixFlux+model.SettingTag)
	// The value stays out of the commit message: on a Secret it may be secret.
	words := "Set " + key + " on"
	if step.Remove {
		words = "Remove " + key + " from"
	}
	e, err := p.EditState(r, stateOutcome(step, words, r))
	if err != nil {
		return err
	}
	if err := checkAnnotation(key, step); err != nil {
		return err
	}
	switch {
	case isFilter && (step.Remove || step.Value != ""):
		e.Set(strings.TrimPrefix(key, model.PrefixFlux), step.Value)
	case step.Remove:
		e.Remove(key)
	default:
		e.Put(key, step.Value)
	}
	return nil
}

func checkAnnotation(key string, step Step) error {
	if step.Remove && step.Value != "" {
		return model.Invalid("%s cannot be both set and removed", key)
	}
	if step.Remove && key != "" {
		return nil // a key that Kubernetes would reject can still be removed
	}
	if err := model.CheckAnnotationKey(key); err != nil {
		return err
	}
	for _, prefix := range model.Spellings(model.SettingTag) {
		if strings.HasPrefix(key, prefix) {
			if _, err := model.ParseFilter(step.Value); err != nil {
				return err
			}
		}
	}
	if err := model.CheckIntactValue(model.Annotation{Key: key, Value: step.Value}); err != nil {
		return err
	}
	return model.CheckAnnotationValue("the value", step.Value)
}
