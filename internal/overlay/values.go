package overlay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/trace"
)

// desiredValue is one value of a rendered workload that should change.
type desiredValue struct {
	workload *snapshot.Workload
	trace.Leaf
	old    string
	remove bool
	// from is the line that decides it now, if one is known.
	from *trace.Origin
}

func (w *desiredValue) isAnnotation() bool {
	return len(w.Path) == 3 && w.Key(0) == "metadata" && w.Key(1) == "annotations"
}

func (w *desiredValue) value() editor.Value {
	switch {
	case w.remove:
		return editor.Null()
	case w.isAnnotation():
		return editor.Quoted(w.Text)
	}
	return editor.String(w.Text)
}

func desiredValuesOf(w *snapshot.Workload, file model.FileChange) []*desiredValue {
	before, old := trace.LeavesOf(file.Before), map[string]string{}
	for _, l := range before {
		old[l.Path.String()] = l.Text
	}
	var values []*desiredValue
	for _, l := range trace.LeavesOf(file.After) {
		key := l.Path.String()
		if text, present := old[key]; !present || text != l.Text {
			values = append(values, &desiredValue{workload: w, Leaf: l, old: text, from: w.Provenance().Values[key]})
		}
		delete(old, key)
	}
	for _, l := range before {
		if _, gone := old[l.Path.String()]; gone {
			values = append(values, &desiredValue{workload: w, Leaf: l, old: l.Text, remove: true, from: w.Provenance().Values[l.Path.String()]})
		}
	}
	return values
}

// editSources edits the deciding line of each value, or a document that is the environment's own, or else adds an override.
func (p *planner) editSources(ctx context.Context, values []*desiredValue) error {
	others := slices.DeleteFunc(slices.Clone(p.Environments()), func(e snapshot.Environment) bool { return e.Name == p.environment })
	readers, err := p.Readers(others)
	if err != nil {
		return err
	}
	neighbours, err := p.Build(ctx, others, func(in *render.Inputs) bool {
		return slices.ContainsFunc(values, func(w *desiredValue) bool { return w.from != nil && in.Reads(w.from.File) })
	})
	if err != nil {
		return err
	}
	var overrides []*desiredValue
	for _, w := range values {
		sharing, at := sharers(w.from, neighbours), w.workload.Defined()
		if w.from != nil {
			at = w.from.Location
		} else {
			sharing = readers[at.File]
		}
		own := ownDocument(w, readers)
		switch {
		case w.from != nil && len(sharing) == 0 && !p.keep[w.from.Key()]:
			err = p.editLine(w)
		case w.from == nil && own != nil && (!w.remove || p.drafts.node(own.File, own.Join(w.Path...)).Kind() != editor.KindNull):
			p.write(w, own.File, own.Join(w.Path...))
		case !p.override:
			err = p.refuseShared(w, at, sharing)
		case own != nil && (w.from == nil || w.from.Kind != trace.FromEntry):
			p.noteOverride(w, at, sharing, own.File)
			p.drafts.set(own.File, own.Join(w.Path...), w.value())
		default:
			var file string
			file, _, err = p.overlayOf(w.workload, readers)
			p.noteOverride(w, at, sharing, file)
			overrides = append(overrides, w)
		}
		if err != nil {
			return err
		}
		if len(w.workload.Sources) > 0 {
			p.result.Touched = append(p.result.Touched, w.workload.Written())
		}
	}
	return p.addOverrides(overrides, readers)
}

// sharers names the environments in which a line decides something, or may.
func sharers(from *trace.Origin, neighbours []*snapshot.Build) []string {
	var names []string
	for _, b := range neighbours {
		if from == nil || !b.In.Reads(from.File) {
			continue
		}
		unknown := b.Fault != nil || len(b.Trace.Objects) == 0 && slices.ContainsFunc(b.Index().Workloads, snapshot.Runs)
		if unknown || len(b.Trace.Users[from.Key()]) > 0 {
			names = append(names, b.Environment)
		}
	}
	return sets.Distinct(names)
}

// ownDocument returns the last document that makes up the workload, if it goes into nothing else.
// The items of a list have other places in a patch, so a value in one has no such document.
func ownDocument(w *desiredValue, readers map[string][]string) *trace.Origin {
	documents := w.workload.Provenance().Documents
	if len(documents) == 0 || slices.ContainsFunc(w.Path, trace.IsItem) {
		return nil
	}
	for _, document := range slices.Backward(documents) {
		if len(readers[document.File]) == 0 && len(w.workload.Build.Trace.Users[document.Key()]) == 1 {
			return document
		}
		if w.from != nil && w.from.File == document.File {
			break // anything earlier is overridden by the deciding line
		}
	}
	return nil
}

func (p *planner) refuseShared(w *desiredValue, at model.Location, sharing []string) error {
	why := fmt.Sprintf("no line of %s's own sets %s of %s", p.environment, w.Path, w.workload.ID)
	if len(sharing) > 0 {
		why = fmt.Sprintf("%s comes from here in %s too", w.workload.ID, phrase.List(sharing))
	}
	return &model.Refusal{Reason: model.ReasonShared, File: at.File, Line: at.Line, Candidates: sharing,
		Remedy: model.RemedyOverride, Message: why}
}

func (p *planner) noteOverride(w *desiredValue, at model.Location, sharing []string, file string) {
	text := fmt.Sprintf("%s gets an override in %s", w.workload.ID, p.environment)
	if len(sharing) > 0 {
		text += fmt.Sprintf(", since %s is shared with %s", at.File, phrase.List(sharing))
	}
	if w.from != nil && slices.ContainsFunc(w.workload.Containers, func(c model.Container) bool { return c.At == w.from.Location && c.Policy != "" }) {
		text += "; the override has no $imagepolicy marker, so automation will not update it"
	}
	p.caution(model.CautionOverride, model.Location{File: file}, "%s.", text)
}

// write sets or removes a value at one place.
func (p *planner) write(w *desiredValue, file string, at trace.Address) {
	if !w.remove {
		p.drafts.set(file, at, w.value())
		return
	}
	if p.drafts.isFirst(file, at) {
		p.drafts.edit(file, at, editor.Delete(at.Path).Prune())
	}
	for _, source := range w.workload.Sources {
		if w.isAnnotation() && source.File == file {
			p.result.Removed = append(p.result.Removed, draft.Removal{File: file, Resource: source.ID, Key: w.Key(2)})
		}
	}
}

func (p *planner) editLine(w *desiredValue) error {
	from, b := w.from, w.workload.Build
	for _, other := range p.state.Builds {
		if other.Environment != p.environment || other.Trace == nil {
			continue
		}
		if users := other.Trace.Users[from.Key()]; len(users) > 1 || other != b {
			for _, file := range users {
				p.followers[other.Object(file)] = from
			}
		}
	}
	old, want := model.SplitImage(w.old), model.SplitImage(w.Text)
	oldVersion, newVersion := strings.TrimLeft(w.old[len(old.Name):], ":@"), strings.TrimLeft(w.Text[len(want.Name):], ":@")
	switch written := model.SplitImage(from.Value); {
	case w.remove && from.Kind == trace.FromOperation:
		p.write(w, from.File, from.Parent())
	case w.remove:
		p.write(w, from.File, from.Address)
	case from.Kind == trace.FromData:
		return model.Refused(from.Location, "the image of %s comes from this line, which is no YAML; edit the file", w.workload.ID)
	case from.Kind == trace.FromEntry:
		p.editEntry(from.File, from.Address, old, want)
	case from.Value == w.old || w.isAnnotation() || !slices.Contains(trace.NameKeys, w.Key(-1)):
		p.write(w, from.File, from.Address)
	case old.Name == want.Name && written.Tag == old.Tag && written.Digest == old.Digest:
		// An overlay renames the image.
		want.Name = written.Name
		p.drafts.set(from.File, from.Address, editor.String(want.String()))
	case old.Name == want.Name && oldVersion != "" && strings.HasSuffix(from.Value, oldVersion):
		// A replacement copies the version from here.
		p.drafts.set(from.File, from.Address, editor.String(strings.TrimSuffix(from.Value, oldVersion)+newVersion))
	default:
		return model.Refused(from.Location, "the image of %s is put together from this line and others; give it the name %s, or edit the files", w.workload.ID, old.Name)
	}
	return nil
}

// editEntry makes an entry of "images" turn old into want.
func (p *planner) editEntry(file string, entry trace.Address, old, want model.ImageRef) {
	set := func(key, text string) {
		if at := entry.Join(editor.Key(key)); text == "" {
			p.drafts.edit(file, at, editor.Delete(at.Path))
		} else {
			p.drafts.set(file, at, editor.String(text))
		}
	}
	if old.Name != want.Name {
		set("newName", want.Name)
	}
	set("newTag", want.Tag)
	set("digest", want.Digest)
	set("tagSuffix", "")
}
