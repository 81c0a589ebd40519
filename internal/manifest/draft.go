package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/intact/intact/editor"
)

// draft is a file with the changes that are wanted of it. They are held back as
// values, so that later operations can read them, and a file is edited once
// however many operations touch it.
type draft struct {
	// summary describes src, without the pending changes.
	summary       *summary
	original, src []byte
	loaded, isNew bool

	pending []*pendingWrite
	bySlot  map[slot]*pendingWrite
	states  []*stateDraft
	byOwner map[stateOwner]*stateDraft
	// pausing is the edit of automation.paused, if one is wanted.
	pausing []editor.Edit
	// Built on demand from summary.
	readers map[slot][]container
	byName  map[containerKey]*site
}

// slot is where a value is, or would be, written. Aliases share their anchor's.
type slot struct {
	origin     int
	missingKey string
}

// slots lists where f's value may come from, its own place first.
func (f *field) slots() []slot {
	if f.exists {
		return []slot{{origin: f.origin}}
	}
	key := f.path[len(f.path)-1].key
	slots := []slot{{f.origin, key}}
	for _, origin := range f.merges {
		slots = append(slots, slot{origin, key})
	}
	return slots
}

type pendingWrite struct {
	write
	remove bool
	effect *effect
}

func (d *draft) pendingAt(f *field) *pendingWrite {
	if f == nil || len(d.bySlot) == 0 {
		return nil
	}
	for _, s := range f.slots() {
		if w := d.bySlot[s]; w != nil {
			return w
		}
	}
	return nil
}

func (d *draft) read(f *field) string {
	if w := d.pendingAt(f); w != nil {
		return w.value
	}
	return asWritten(f)
}

func (d *draft) put(w write, remove bool, e *effect) {
	own := w.field.slots()[0]
	if earlier := d.bySlot[own]; earlier != nil {
		// A write that an earlier operation insists on stays required.
		e.optional = e.optional && earlier.effect.optional
		*earlier = pendingWrite{w, remove, e}
		return
	}
	if d.bySlot == nil {
		d.bySlot = map[slot]*pendingWrite{}
	}
	d.bySlot[own] = &pendingWrite{w, remove, e}
	d.pending = append(d.pending, d.bySlot[own])
}

// followers returns the other containers that the writes reach through aliases.
func (d *draft) followers(c container, writes []write) []container {
	if d.readers == nil {
		d.readers = map[slot][]container{}
		for _, r := range d.summary.resources {
			for _, x := range r.sites {
				for _, f := range x.fields() {
					for i, s := range f.slots() {
						if f.borrowed || i > 0 {
							d.readers[s] = append(d.readers[s], container{r, x})
						}
					}
				}
			}
		}
	}
	var found []container
	for _, w := range writes {
		if !w.field.borrowed {
			found = append(found, d.readers[w.field.slots()[0]]...)
		}
	}
	return slices.DeleteFunc(distinct(found), func(other container) bool { return other == c })
}

type containerKey struct {
	resource *resource
	name     string
}

func (d *draft) container(r *resource, name string) (*site, error) {
	if d.byName == nil {
		d.byName = map[containerKey]*site{}
		for _, each := range d.summary.resources {
			for _, x := range each.sites {
				d.byName[containerKey{each, x.name}] = x
			}
		}
	}
	if x := d.byName[containerKey{r, name}]; x != nil {
		return x, nil
	}
	if name == "" && len(r.sites) == 1 {
		return r.sites[0], nil
	}
	var names []string
	var marked []*site
	for _, x := range r.sites {
		names = append(names, x.name)
		if name != "" && x.policyName() == name {
			marked = append(marked, x)
		}
	}
	if len(marked) == 1 {
		return marked[0], nil
	}
	if name == "" {
		return nil, &Error{Reason: ReasonAmbiguous, File: r.file, Line: r.line, Candidates: names,
			Message: fmt.Sprintf("%s has several containers; pick one with --container: %s", r.id, listed(names))}
	}
	near := nearest(name, names)
	return nil, &Error{Reason: ReasonNotFound, File: r.file, Line: r.line, Candidates: near, Problems: d.summary.problems,
		Message: fmt.Sprintf("container %s not found in %s, which has %s%s", name, r.id, listed(names), suggestion(near, ""))}
}

// stateDraft is the annotations of one resource, as they are and as wanted.
type stateDraft struct {
	file     *draft
	document int
	path     location
	// settingsEntry is the workload's path when its state is in the settings file.
	settingsEntry     string
	original, current annotationSet
	// keys lists the ones that were changed, in order.
	keys []string
}

// stateOwner is an object or, since edits replace summaries, the path of a file.
type stateOwner struct {
	resource *resource
	file     string
}

func (p *planner) state(r *resource) *stateDraft {
	d, owner := p.draft(r.file), stateOwner{resource: r}
	if r.isFile {
		d, owner = p.draft(SettingsFile), stateOwner{file: r.file}
	}
	if state := d.byOwner[owner]; state != nil {
		return state
	}
	list := stateOf(r, d.summary)
	state := &stateDraft{file: d, original: list.set(), current: list.set(), document: r.document, path: r.path.with("metadata", "annotations")}
	if r.isFile {
		state.settingsEntry, state.path = r.file, settingsLocation(r.file)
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
		if now, wanted := s.current[key]; wanted && !now.bare && s.original[key].bare {
			edits = append(edits, editor.Set(s.path.with(key).forEditor(), editor.String(s.original[key].Value)).InDocument(s.document))
		}
	}
	return edits
}

func (s *stateDraft) edits() []editor.Edit {
	// Removals go last, or the first could prune the block that the rest belong in.
	var sets, removals []editor.Edit
	for _, key := range distinct(slices.Clone(s.keys)) {
		path := s.path.with(key).forEditor()
		was, existed := s.original[key]
		now, wanted := s.current[key]
		switch {
		case !wanted && existed:
			removals = append(removals, editor.Delete(path).Prune().InDocument(s.document))
		case wanted && (!existed || was != now):
			sets = append(sets, editor.Set(path, editor.Quoted(now.Value)).InDocument(s.document))
		}
	}
	if len(removals) > 0 && len(s.current) == 0 && s.file.summary.plainEntries[s.settingsEntry] {
		return []editor.Edit{editor.Delete(s.path[:len(s.path)-1].forEditor()).Prune()}
	}
	return append(sets, removals...)
}

func (l location) forEditor() editor.Path {
	path := make(editor.Path, len(l))
	for i, s := range l {
		if path[i] = editor.Key(s.key); s.item {
			path[i] = editor.Index(s.index)
		}
	}
	return path
}

func (w *pendingWrite) edit() editor.Edit {
	path := w.field.path.forEditor()
	if w.remove {
		return editor.Delete(path).InDocument(w.field.document)
	}
	return editor.Set(path, editor.String(w.value)).InDocument(w.field.document)
}

// flush makes a draft's pending changes, which outdates its summary.
func (p *planner) flush(d *draft) error {
	var quotings []editor.Edit
	required := slices.Clone(d.pausing)
	var optional []*effect
	edits := map[*effect][]editor.Edit{}
	for _, w := range d.pending {
		if !w.effect.optional {
			required = append(required, w.edit())
			continue
		}
		if edits[w.effect] == nil {
			optional = append(optional, w.effect)
		}
		edits[w.effect] = append(edits[w.effect], w.edit())
	}
	for _, state := range d.states {
		quotings, required = append(quotings, state.quotings()...), append(required, state.edits()...)
	}
	if len(required)+len(optional) == 0 {
		return nil
	}
	if err := p.load(d); err != nil {
		return err
	}
	if len(quotings) > 0 {
		quoted, err := editor.Apply(d.src, quotings...)
		if err != nil {
			return refusalIn(d.summary.path, err)
		}
		d.src = quoted.Bytes
	}
	apply := func(first []editor.Edit, effects []*effect) ([]byte, error) {
		all := slices.Clip(first)
		for _, e := range effects {
			if !e.dropped {
				all = append(all, edits[e]...)
			}
		}
		result, err := editor.Apply(d.src, all...)
		return result.Bytes, refusalIn(d.summary.path, err)
	}
	src, err := apply(required, optional)
	if err != nil && len(optional) > 0 {
		p.dropRefused(optional, func(effects []*effect) error { _, err := apply(nil, effects); return err })
		src, err = apply(required, optional)
	}
	if err != nil {
		return err
	}
	*d = draft{summary: summarize(d.summary.path, src), original: d.original, src: src, loaded: true}
	p.images = nil
	return nil
}

// dropRefused finds the effects that cannot be made, by halving.
func (p *planner) dropRefused(effects []*effect, try func([]*effect) error) {
	refusal, refused := errors.AsType[*Error](try(effects))
	switch {
	case !refused:
	case len(effects) == 1:
		e := effects[0]
		e.dropped = true
		p.skipped = append(p.skipped, Skip{File: e.file, Line: e.line, Resource: e.target.Workload, Reason: refusal.Message})
	default:
		p.dropRefused(effects[:len(effects)/2], try)
		p.dropRefused(effects[len(effects)/2:], try)
	}
}

func (p *planner) load(d *draft) error {
	if d.loaded {
		return nil
	}
	path := d.summary.path
	src, err := p.tree.Read(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && d.isNew:
		d.src = []byte(settingsHeader)
	case err != nil && !missing:
		return &Error{Reason: ReasonRefused, File: path, Message: "cannot be read: " + err.Error(), Err: err}
	case missing || checksum(src) != d.summary.checksum:
		return &Error{Reason: ReasonRefused, File: path, Message: "the file changed while it was being read; try again"}
	default:
		// An empty file must not look like a missing one.
		d.original = append([]byte{}, src...)
		d.src = d.original
	}
	d.loaded = true
	return nil
}

func refusalIn(file string, err error) error {
	if refusal, ok := errors.AsType[*editor.Error](err); ok {
		return &Error{Reason: ReasonRefused, File: file, Line: refusal.Line, Message: refusal.Message, Err: err}
	}
	return err
}

func (p *Problem) refusal() *Error {
	return &Error{Reason: ReasonRefused, File: p.File, Line: p.Line, Message: p.Message}
}
