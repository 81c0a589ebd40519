package draft

import (
	"slices"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
)

// StateEdit changes one resource's annotations for one step. Its outcome is recorded with the first change.
type StateEdit struct {
	*Outcome
	*stateDraft
	draft    *Draft
	resource *manifest.Resource
}

// EditState refuses if the annotations are in a settings file that cannot be read.
func (p *Draft) EditState(r *manifest.Resource, o *Outcome) (*StateEdit, error) {
	state := p.state(r)
	if problem := state.owner.scanned.Unreadable; problem != nil {
		return nil, problem.Refusal()
	}
	return &StateEdit{o, state, p, r}, nil
}

// Current returns the annotations with the pending changes. Callers must not change them.
func (e *StateEdit) Current() model.AnnotationSet { return e.current }

func (e *StateEdit) changed(key string) {
	e.keys = append(e.keys, key)
	delete(e.spellings, key)
	e.draft.record(e.Outcome, e.resource, e.owner)
	if manifest.IsMappingKey(key) {
		e.draft.outdated = append(e.draft.outdated, e.owner)
	}
}

// Put sets the annotation with exactly this key.
func (e *StateEdit) Put(key, value string) {
	if now, ok := e.current[key]; !ok || now.Value != value || now.Bare || now.Repeated {
		e.current[key] = model.Annotation{Key: key, Value: value}
		e.changed(key)
	}
}

// Remove deletes the annotation with exactly this key.
func (e *StateEdit) Remove(key string) {
	if _, ok := e.current[key]; ok {
		delete(e.current, key)
		e.removed = append(e.removed, key)
		e.changed(key)
	}
}

// Set writes every spelling that is there, so that none disagrees, or else a
// new one. An empty value removes them all.
func (e *StateEdit) Set(setting, value string) {
	present := e.current.All(setting)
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

// stateDraft is the annotations of one resource, as they are and as wanted.
type stateDraft struct {
	owner    *fileDraft
	document int
	path     editor.Path
	// settingsEntry is the workload's path when its state is in the settings file.
	settingsEntry     string
	original, current model.AnnotationSet
	// keys lists the ones that were changed, in order.
	keys []string
	// spellings has the values that are restored as they were written, and vacant does for a block with none.
	spellings map[string]spelling
	vacant    *spelling
}

// stateOwner is an object or, since a flush replaces resources, the path of a file.
type stateOwner struct {
	resource *manifest.Resource
	file     string
}

func (p *Draft) state(r *manifest.Resource) *stateDraft {
	d, owner := p.file(r.File), stateOwner{resource: r}
	if r.IsFile {
		d, owner = p.file(model.SettingsFile), stateOwner{file: r.File}
	}
	if state := d.byOwner[owner]; state != nil {
		return state
	}
	list := r.State(d.scanned.Settings)
	state := &stateDraft{owner: d, original: list.Set(), current: list.Set(), document: r.Document, path: r.Path.Join(editor.Keys("metadata", "annotations")...)}
	state.spellings = map[string]spelling{}
	if r.IsFile {
		state.settingsEntry, state.path = r.File, settings.AnnotationsPath(r.File)
	}
	if d.byOwner == nil {
		d.byOwner = map[stateOwner]*stateDraft{}
	}
	d.byOwner[owner], d.states = state, append(d.states, state)
	return state
}

// quotings turn the bare booleans and numbers that are being set into quoted
// strings, a style that the editor then keeps whatever the new value is.
func (s *stateDraft) quotings() []editor.Edit {
	var edits []editor.Edit
	for _, key := range s.keys {
		if now, wanted := s.current[key]; wanted && !now.Bare && s.original[key].Bare {
			edits = append(edits, editor.Set(s.path.Join(editor.Key(key)), editor.String(s.original[key].Value)).InDocument(s.document))
		}
	}
	return edits
}

func (s *stateDraft) edits() []editor.Edit {
	// Removals go last, or the first could prune the block that the rest belong in.
	var additions, removals []editor.Edit
	for _, key := range sets.Distinct(slices.Clone(s.keys)) {
		path := s.path.Join(editor.Key(key))
		was, existed := s.original[key]
		now, wanted := s.current[key]
		switch {
		case !wanted && existed && s.vacant != nil:
			removals = append(removals, editor.Delete(path).InDocument(s.document))
		case !wanted && existed:
			removals = append(removals, editor.Delete(path).Prune().InDocument(s.document))
		case wanted && (!existed || was != now):
			additions = append(additions, editor.Set(path, editor.Quoted(now.Value)).InDocument(s.document))
		}
	}
	if len(removals) > 0 && len(s.current) == 0 && s.vacant == nil && s.settingsEntry != "" && s.owner.scanned.Settings.Files[s.settingsEntry].Plain {
		return []editor.Edit{editor.Delete(s.path[:len(s.path)-1]).Prune()}
	}
	return append(additions, removals...)
}

func (s *stateDraft) respellings() (all []respelling) {
	for key, was := range s.spellings {
		all = append(all, respelling{document: s.document, path: s.path.Join(editor.Key(key)), spelling: was})
	}
	if s.vacant != nil && len(s.current) == 0 {
		all = append(all, respelling{document: s.document, path: s.path, spelling: *s.vacant})
	}
	return all
}
