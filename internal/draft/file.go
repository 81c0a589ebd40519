package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
)

// FileDraft is a file with the changes that are wanted of it. They are held back as
// values, so that later operations can read them, and a file is edited once
// however many operations touch it.
type FileDraft struct {
	// Scanned describes src, without the pending changes.
	Scanned       *manifest.File
	original, src []byte
	loaded, isNew bool

	pending []*pendingWrite
	bySlot  map[slot]*pendingWrite
	states  []*StateDraft
	byOwner map[stateOwner]*StateDraft
	// Direct is the edit of automation.paused, if one is wanted.
	Direct []editor.Edit
	// Built on demand from summary.
	readers map[slot][]Container
	byName  map[containerKey]*manifest.Site
}

// slot is where a value is, or would be, written. Aliases share their anchor's.
type slot struct {
	origin     int
	missingKey string
}

// slots lists where f's value may come from, its own place first.
func slots(f *manifest.Field) []slot {
	if f.Exists {
		return []slot{{origin: f.Origin}}
	}
	key, _ := f.Path[len(f.Path)-1].Key()
	slots := []slot{{f.Origin, key}}
	for _, origin := range f.Merges {
		slots = append(slots, slot{origin, key})
	}
	return slots
}

type pendingWrite struct {
	manifest.Write
	remove bool
	effect *Outcome
}

func (d *FileDraft) pendingAt(f *manifest.Field) *pendingWrite {
	if f == nil || len(d.bySlot) == 0 {
		return nil
	}
	for _, s := range slots(f) {
		if w := d.bySlot[s]; w != nil {
			return w
		}
	}
	return nil
}

func (d *FileDraft) Read(f *manifest.Field) string {
	if w := d.pendingAt(f); w != nil {
		return w.Value
	}
	return manifest.AsWritten(f)
}

func (d *FileDraft) Put(w manifest.Write, remove bool, e *Outcome) {
	own := slots(w.Field)[0]
	if earlier := d.bySlot[own]; earlier != nil {
		// A write that an earlier operation insists on stays required.
		e.optional = e.optional && earlier.effect.optional
		*earlier = pendingWrite{Write: w, remove: remove, effect: e}
		return
	}
	if d.bySlot == nil {
		d.bySlot = map[slot]*pendingWrite{}
	}
	d.bySlot[own] = &pendingWrite{Write: w, remove: remove, effect: e}
	d.pending = append(d.pending, d.bySlot[own])
}

// followers returns the other containers that the writes reach through aliases.
func (d *FileDraft) followers(c Container, writes []manifest.Write) []Container {
	if d.readers == nil {
		d.readers = map[slot][]Container{}
		for _, r := range d.Scanned.Resources {
			for _, x := range r.Sites {
				for _, f := range x.Fields() {
					for i, s := range slots(f) {
						if f.Borrowed || i > 0 {
							d.readers[s] = append(d.readers[s], Container{r, x})
						}
					}
				}
			}
		}
	}
	var found []Container
	for _, w := range writes {
		if !w.Field.Borrowed {
			found = append(found, d.readers[slots(w.Field)[0]]...)
		}
	}
	return slices.DeleteFunc(sets.Distinct(found), func(other Container) bool { return other == c })
}

type containerKey struct {
	resource *manifest.Resource
	name     string
}

func (d *FileDraft) Container(r *manifest.Resource, name string) (*manifest.Site, error) {
	if d.byName == nil {
		d.byName = map[containerKey]*manifest.Site{}
		for _, each := range d.Scanned.Resources {
			for _, x := range each.Sites {
				d.byName[containerKey{each, x.Name}] = x
			}
		}
	}
	if x := d.byName[containerKey{r, name}]; x != nil {
		return x, nil
	}
	if name == "" && len(r.Sites) == 1 {
		return r.Sites[0], nil
	}
	var names []string
	var marked []*manifest.Site
	for _, x := range r.Sites {
		names = append(names, x.Name)
		if name != "" && x.PolicyName() == name {
			marked = append(marked, x)
		}
	}
	if len(marked) == 1 {
		return marked[0], nil
	}
	if name == "" {
		return nil, &model.Refusal{Reason: model.ReasonAmbiguous, File: r.File, Line: r.Line, Candidates: names,
			Remedy: model.RemedyPickContainer, Message: fmt.Sprintf("%s has several containers: %s", r.ID, phrase.List(names))}
	}
	near := phrase.Nearest(name, names)
	return nil, &model.Refusal{Reason: model.ReasonNotFound, File: r.File, Line: r.Line, Candidates: near, Problems: d.Scanned.Problems,
		Message: fmt.Sprintf("container %s not found in %s, which has %s%s", name, r.ID, phrase.List(names), phrase.Suggest(near, ""))}
}

func (w *pendingWrite) edit() editor.Edit {
	path := w.Field.Path
	if w.remove {
		return editor.Delete(path).InDocument(w.Field.Document)
	}
	return editor.Set(path, editor.String(w.Value)).InDocument(w.Field.Document)
}

// flush makes a draft's pending changes, which outdates its summary.
func (p *Draft) flush(d *FileDraft) error {
	var quotings []editor.Edit
	required := slices.Clone(d.Direct)
	var optional []*Outcome
	edits := map[*Outcome][]editor.Edit{}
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
			return model.RefusalIn(d.Scanned.Path, err)
		}
		d.src = quoted.Bytes
	}
	apply := func(first []editor.Edit, effects []*Outcome) ([]byte, error) {
		all := slices.Clip(first)
		for _, e := range effects {
			if !e.dropped {
				all = append(all, edits[e]...)
			}
		}
		result, err := editor.Apply(d.src, all...)
		return result.Bytes, model.RefusalIn(d.Scanned.Path, err)
	}
	src, err := apply(required, optional)
	if err != nil && len(optional) > 0 {
		p.dropRefused(optional, func(effects []*Outcome) error { _, err := apply(nil, effects); return err })
		src, err = apply(required, optional)
	}
	if err != nil {
		return err
	}
	*d = FileDraft{Scanned: manifest.Scan(d.Scanned.Path, src), original: d.original, src: src, loaded: true}
	p.images = nil
	return nil
}

// dropRefused finds the effects that cannot be made, by halving.
func (p *Draft) dropRefused(effects []*Outcome, try func([]*Outcome) error) {
	refusal, refused := errors.AsType[*model.Refusal](try(effects))
	switch {
	case !refused:
	case len(effects) == 1:
		e := effects[0]
		e.dropped = true
		p.Skipped = append(p.Skipped, model.Skip{File: e.File, Line: e.Line, Resource: e.Target.Workload, Reason: refusal.Message})
	default:
		p.dropRefused(effects[:len(effects)/2], try)
		p.dropRefused(effects[len(effects)/2:], try)
	}
}

func (p *Draft) load(d *FileDraft) error {
	if d.loaded {
		return nil
	}
	path := d.Scanned.Path
	src, err := p.Tree.Read(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && d.isNew:
		d.src = []byte(settings.Header)
	case err != nil && !missing:
		return &model.Refusal{Reason: model.ReasonRefused, File: path, Message: "cannot be read: " + err.Error(), Err: err}
	case missing || manifest.Checksum(src) != d.Scanned.Checksum:
		return &model.Refusal{Reason: model.ReasonRefused, File: path, Message: "the file changed while it was being read; try again"}
	default:
		// An empty file must not look like a missing one.
		d.original = append([]byte{}, src...)
		d.src = d.original
	}
	d.loaded = true
	return nil
}
