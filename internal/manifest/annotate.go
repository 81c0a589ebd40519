package manifest

import (
	"fmt"
	"strings"
)

// stateEdit changes one resource's annotations on behalf of one operation.
type stateEdit struct {
	*stateDraft
	effect  *effect
	changed bool
}

func (p *planner) editState(r *resource, action Action) (*stateEdit, error) {
	state := p.state(r)
	if problem := state.file.summary.unreadable; problem != nil {
		return nil, problem.refusal()
	}
	return &stateEdit{stateDraft: state, effect: &effect{
		action: action, target: r.target(), line: r.line, file: state.file.summary.path,
	}}, nil
}

func (p *planner) record(e *stateEdit) {
	if e.changed {
		p.effects = append(p.effects, e.effect)
	}
}

func (e *stateEdit) put(key, value string) {
	if now, ok := e.current[key]; ok && now.Value == value && !now.bare && !now.repeated {
		return
	}
	e.current[key] = annotation{Annotation: Annotation{Key: key, Value: value}}
	e.keys, e.changed = append(e.keys, key), true
}

func (e *stateEdit) remove(key string) {
	if _, ok := e.current[key]; ok {
		delete(e.current, key)
		e.keys, e.changed = append(e.keys, key), true
		e.effect.removed = append(e.effect.removed, key)
	}
}

// set writes every spelling that is there, so that none disagrees, or else a
// new one. An empty value removes them all.
func (e *stateEdit) set(setting, value string) {
	present := e.current.all(setting)
	if len(present) == 0 && value != "" {
		e.put(prefixFlux+setting, value)
	}
	for _, a := range present {
		if value == "" {
			e.remove(a.Key)
		} else {
			e.put(a.Key, value)
		}
	}
}

func (p *planner) setState(op Operation) error {
	r, err := p.find(op.Workload, op.File, onlyWorkloads)
	if err != nil {
		return err
	}
	e, err := p.editState(r, op.Action)
	if err != nil {
		return err
	}
	e.effect.detail = fmt.Sprintf("%s %s (%s)", verb(op.Action), r.id, r.file)
	switch op.Action {
	case ActionAutomate:
		e.set(settingAutomated, "true")
	case ActionDeautomate:
		if r.hasMarker() || r.keel.works() {
			e.set(settingAutomated, "false")
		} else {
			e.set(settingAutomated, "")
		}
	case ActionLock:
		if err := checkAnnotationValue("the user or the message", op.User+" "+op.Message); err != nil {
			return err
		}
		// Locking again without a word keeps who locked, and why.
		keepsReason := e.current.locked() && op.User+op.Message == ""
		e.set(settingLocked, "true")
		if !keepsReason {
			e.set(settingLockedUser, op.User)
			e.set(settingLockedMsg, op.Message)
		}
		if caveat := p.index.lockCaveat(r); caveat != "" {
			e.effect.cautions = []Caution{{Kind: CautionLock, File: r.file, Line: r.line, Text: caveat}}
		}
	default:
		e.set(settingLocked, "")
		e.set(settingLockedUser, "")
		e.set(settingLockedMsg, "")
	}
	p.record(e)
	return nil
}

func (p *planner) annotate(op Operation) error {
	r, err := p.find(op.Workload, op.File, anyResource)
	if err != nil {
		return err
	}
	// The preferred spelling of a filter stands for all of its spellings.
	key, isFilter := r.containerKey(op.Key), strings.HasPrefix(op.Key, prefixFlux+settingTag)
	e, err := p.editState(r, op.Action)
	if err != nil {
		return err
	}
	if err := checkAnnotation(key, op); err != nil {
		return err
	}
	switch {
	case isFilter && (op.Remove || op.Value != ""):
		e.set(strings.TrimPrefix(key, prefixFlux), op.Value)
	case op.Remove:
		e.remove(key)
	default:
		e.put(key, op.Value)
	}
	// The value stays out of the commit message: on a Secret it may be secret.
	if e.effect.object = "Set " + key + " on"; op.Remove {
		e.effect.object = "Remove " + key + " from"
	}
	e.effect.detail = fmt.Sprintf("%s %s (%s)", e.effect.object, r.id, r.file)
	p.record(e)
	if e.changed && isMappingKey(key) {
		p.outdated = append(p.outdated, e.file)
	}
	return nil
}

func checkAnnotation(key string, op Operation) error {
	if op.Remove && op.Value != "" {
		return invalid("%s cannot be both set and removed", key)
	}
	if op.Remove && key != "" {
		return nil // a key that Kubernetes would reject can still be removed
	}
	if err := checkAnnotationKey(key); err != nil {
		return err
	}
	for _, prefix := range spellings(settingTag) {
		if strings.HasPrefix(key, prefix) {
			if _, err := ParseFilter(op.Value); err != nil {
				return err
			}
		}
	}
	if err := checkIntactValue(annotation{Annotation: Annotation{Key: key, Value: op.Value}}); err != nil {
		return err
	}
	return checkAnnotationValue("the value", op.Value)
}
