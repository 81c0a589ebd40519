package draft

import (
	"slices"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
)

// StateEdit changes one resource's annotations on behalf of one operation.
type StateEdit struct {
	*StateDraft
	Outcome *Outcome
	Changed bool
}

func (p *Draft) EditState(r *manifest.Resource, action model.Action) (*StateEdit, error) {
	state := p.State(r)
	if problem := state.File.Scanned.Unreadable; problem != nil {
		return nil, problem.Refusal()
	}
	return &StateEdit{StateDraft: state, Outcome: &Outcome{
		Action: action, Target: r.Target(), Line: r.Line, File: state.File.Scanned.Path,
	}}, nil
}

func (p *Draft) Record(e *StateEdit) {
	if e.Changed {
		p.Outcomes = append(p.Outcomes, e.Outcome)
	}
}

func (e *StateEdit) Put(key, value string) {
	if now, ok := e.Current[key]; ok && now.Value == value && !now.Bare && !now.Repeated {
		return
	}
	e.Current[key] = model.Annotation{Key: key, Value: value}
	e.keys, e.Changed = append(e.keys, key), true
}

func (e *StateEdit) Remove(key string) {
	if _, ok := e.Current[key]; ok {
		delete(e.Current, key)
		e.keys, e.Changed = append(e.keys, key), true
		e.Outcome.removed = append(e.Outcome.removed, key)
	}
}

// Set writes every spelling that is there, so that none disagrees, or else a
// new one. An empty value removes them all.
func (e *StateEdit) Set(setting, value string) {
	present := e.Current.All(setting)
	if len(present) == 0 && value != "" {
		e.Put(model.PrefixFlux+setting, value)
	}
	for _, a := range present {
		if value == "" {
			e.Remove(a.Key)
		} else {
			e.Put(a.Key, value)
		}
	}
}

// StateDraft is the annotations of one resource, as they are and as wanted.
type StateDraft struct {
	File     *FileDraft
	document int
	path     editor.Path
	// settingsEntry is the workload's path when its state is in the settings file.
	settingsEntry     string
	original, Current model.AnnotationSet
	// keys lists the ones that were changed, in order.
	keys []string
}

// stateOwner is an object or, since edits replace summaries, the path of a file.
type stateOwner struct {
	resource *manifest.Resource
	file     string
}

func (p *Draft) State(r *manifest.Resource) *StateDraft {
	d, owner := p.File(r.File), stateOwner{resource: r}
	if r.IsFile {
		d, owner = p.File(model.SettingsFile), stateOwner{file: r.File}
	}
	if state := d.byOwner[owner]; state != nil {
		return state
	}
	list := r.State(d.Scanned.Settings)
	state := &StateDraft{File: d, original: list.Set(), Current: list.Set(), document: r.Document, path: r.Path.Join(editor.Keys("metadata", "annotations")...)}
	if r.IsFile {
		state.settingsEntry, state.path = r.File, settings.AnnotationsPath(r.File)
	}
	if d.byOwner == nil {
		d.byOwner = map[stateOwner]*StateDraft{}
	}
	d.byOwner[owner], d.states = state, append(d.states, state)
	return state
}

// quotings turn the bare booleans and numbers that are being set into quoted
// strings, a style that the editor then keeps whatever the new value is.
func (s *StateDraft) quotings() []editor.Edit {
	var edits []editor.Edit
	for _, key := range s.keys {
		if now, wanted := s.Current[key]; wanted && !now.Bare && s.original[key].Bare {
			edits = append(edits, editor.Set(s.path.Join(editor.Key(key)), editor.String(s.original[key].Value)).InDocument(s.document))
		}
	}
	return edits
}

func (s *StateDraft) edits() []editor.Edit {
	// Removals go last, or the first could prune the block that the rest belong in.
	var additions, removals []editor.Edit
	for _, key := range sets.Distinct(slices.Clone(s.keys)) {
		path := s.path.Join(editor.Key(key))
		was, existed := s.original[key]
		now, wanted := s.Current[key]
		switch {
		case !wanted && existed:
			removals = append(removals, editor.Delete(path).Prune().InDocument(s.document))
		case wanted && (!existed || was != now):
			additions = append(additions, editor.Set(path, editor.Quoted(now.Value)).InDocument(s.document))
		}
	}
	if len(removals) > 0 && len(s.Current) == 0 && s.settingsEntry != "" && s.File.Scanned.Settings.Files[s.settingsEntry].Plain {
		return []editor.Edit{editor.Delete(s.path[:len(s.path)-1]).Prune()}
	}
	return append(additions, removals...)
}
