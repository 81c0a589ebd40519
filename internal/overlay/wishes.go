package overlay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
)

// wish is one value of a rendered workload that should change.
type wish struct {
	workload *Workload
	leaf
	old    string
	remove bool
	// from is the line that decides it now, if one is known.
	from *origin
}

func (w *wish) isAnnotation() bool {
	return len(w.keys) == 3 && w.keys[0] == "metadata" && w.keys[1] == "annotations"
}

func (w *wish) value() editor.Value {
	switch {
	case w.remove:
		return editor.Null()
	case w.isAnnotation():
		return editor.Quoted(w.text)
	}
	return editor.String(w.text)
}

func (w *wish) String() string { return w.path.String() + " of " + w.workload.ID }

func (w *Workload) provenance() provenance { return w.build.trace.objects[w.rendered.File] }

func wishesOf(w *Workload, file manifest.FileChange) []*wish {
	before, old := leavesOf(file.Before), map[string]string{}
	for _, l := range before {
		old[l.path.String()] = l.text
	}
	var wishes []*wish
	for _, l := range leavesOf(file.After) {
		key := l.path.String()
		if text, present := old[key]; !present || text != l.text {
			wishes = append(wishes, &wish{workload: w, leaf: l, old: text, from: w.provenance().values[key]})
		}
		delete(old, key)
	}
	for _, l := range before {
		if _, gone := old[l.path.String()]; gone {
			wishes = append(wishes, &wish{workload: w, leaf: l, old: l.text, remove: true, from: w.provenance().values[l.path.String()]})
		}
	}
	return wishes
}

// grant edits the deciding line of each wish, or a document that is the environment's own, or else adds an override.
func (p *planner) grant(ctx context.Context, wishes []*wish) error {
	others := slices.DeleteFunc(slices.Clone(p.environments), func(e Environment) bool { return e.Name == p.environment })
	readers, err := p.readers(others)
	if err != nil {
		return err
	}
	neighbours, err := p.build(ctx, others, func(in *inputs) bool {
		return slices.ContainsFunc(wishes, func(w *wish) bool { return w.from != nil && in.roles[w.from.File] != 0 })
	})
	if err != nil {
		return err
	}
	var overrides []*wish
	for _, w := range wishes {
		sharing, at := sharers(w.from, neighbours), w.workload.defined()
		if w.from != nil {
			at = w.from.Place
		} else {
			sharing = readers[at.File]
		}
		own := ownDocument(w, readers)
		switch {
		case w.from != nil && len(sharing) == 0 && !p.contested[w.from.key()]:
			err = p.editLine(w)
		case w.from == nil && own != nil && (!w.remove || p.drafts.has(own.File, own.join(w.path...))):
			p.editDocument(w, own)
		case !p.override:
			err = p.refuseShared(w, at, sharing)
		case own != nil && (w.from == nil || w.from.kind != fromEntry):
			p.noteOverride(w, at, sharing, own.File)
			p.drafts.edit(own.File, own.join(w.path...), func(path editor.Path) editor.Edit { return editor.Set(path, w.value()) })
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
			p.result.Touched = append(p.result.Touched, manifest.Target{Workload: w.workload.Sources[0].ID, File: w.workload.Sources[0].File})
		}
	}
	return p.addOverrides(overrides, readers)
}

// sharers names the environments in which a line decides something, or may.
func sharers(from *origin, neighbours []*builtRoot) []string {
	var names []string
	for _, b := range neighbours {
		if from == nil || b.in.roles[from.File] == 0 {
			continue
		}
		unknown := b.fault != nil || len(b.trace.objects) == 0 && slices.ContainsFunc(b.index().Workloads, runs)
		if unknown || len(b.trace.users[from.key()]) > 0 {
			names = append(names, b.environment)
		}
	}
	return distinct(names)
}

// ownDocument returns the last document that makes up the workload, if it goes into nothing else.
// The items of a list have other places in a patch, so a value in one has no such document.
func ownDocument(w *wish, readers map[string][]string) *origin {
	documents := w.workload.provenance().documents
	if len(documents) == 0 || w.inList() {
		return nil
	}
	for _, document := range slices.Backward(documents) {
		if len(readers[document.File]) == 0 && len(w.workload.build.trace.users[document.key()]) == 1 {
			return document
		}
		if w.from != nil && w.from.File == document.File {
			break // anything earlier is overridden by the deciding line
		}
	}
	return nil
}

func (p *planner) refuseShared(w *wish, at Place, sharing []string) error {
	why := fmt.Sprintf("no line of %s's own sets %s", p.environment, w)
	if len(sharing) > 0 {
		why = fmt.Sprintf("%s comes from here in %s too", w.workload.ID, listed(sharing))
	}
	return &manifest.Error{Reason: ReasonShared, File: at.File, Line: at.Line, Candidates: sharing,
		Message: fmt.Sprintf("%s; use --override to change it in %s's own overlay", why, p.environment)}
}

func (p *planner) noteOverride(w *wish, at Place, sharing []string, file string) {
	text := fmt.Sprintf("%s gets an override in %s", w.workload.ID, p.environment)
	if len(sharing) > 0 {
		text += fmt.Sprintf(", since %s is shared with %s", at.File, listed(sharing))
	}
	if w.from != nil && slices.ContainsFunc(w.workload.Containers, func(c Container) bool { return c.At == w.from.Place && c.Policy != "" }) {
		text += "; the override has no $imagepolicy marker, so automation will not update it"
	}
	p.caution(CautionOverride, Place{File: file}, "%s.", text)
}

func (p *planner) editDocument(w *wish, document *origin) {
	p.drafts.edit(document.File, document.join(w.path...), func(path editor.Path) editor.Edit {
		if w.remove {
			return editor.Delete(path).Prune()
		}
		return editor.Set(path, w.value())
	})
	p.noteRemoval(w, document.File)
}

func (p *planner) noteRemoval(w *wish, file string) {
	for _, source := range w.workload.Sources {
		if w.remove && w.isAnnotation() && source.File == file {
			p.result.Removed = append(p.result.Removed, manifest.Removal{File: file, Resource: source.ID, Key: w.keys[2]})
		}
	}
}

func (p *planner) editLine(w *wish) error {
	from, b := w.from, w.workload.build
	for _, other := range p.state.builds {
		if other.environment != p.environment || other.trace == nil {
			continue
		}
		if users := other.trace.users[from.key()]; len(users) > 1 || other != b {
			for _, file := range users {
				p.followers[other.object(file)] = from
			}
		}
	}
	old, want := manifest.SplitImage(w.old), manifest.SplitImage(w.text)
	set := func(value editor.Value) {
		p.drafts.edit(from.File, from.address, func(path editor.Path) editor.Edit { return editor.Set(path, value) })
	}
	oldVersion, newVersion := strings.TrimLeft(w.old[len(old.Name):], ":@"), strings.TrimLeft(w.text[len(want.Name):], ":@")
	switch written := manifest.SplitImage(from.value); {
	case w.remove:
		at := from.address
		if from.kind == fromOperation {
			at = at.parent()
		}
		p.drafts.remove(from.File, at)
		p.noteRemoval(w, from.File)
	case from.kind == fromData:
		return refuse(from.Place, "the image of %s comes from this line, which is no YAML; edit the file", w.workload.ID)
	case from.kind == fromEntry:
		p.editEntry(from.File, from.address, old, want)
	case from.value == w.old || w.isAnnotation() || !slices.Contains(nameKeys, w.keys[len(w.keys)-1]):
		set(w.value())
	case old.Name == want.Name && written.Tag == old.Tag && written.Digest == old.Digest:
		// An overlay renames the image.
		want.Name = written.Name
		set(editor.String(want.String()))
	case old.Name == want.Name && oldVersion != "" && strings.HasSuffix(from.value, oldVersion):
		// A replacement copies the version from here.
		set(editor.String(strings.TrimSuffix(from.value, oldVersion) + newVersion))
	default:
		return refuse(from.Place, "the image of %s is put together from this line and others; give it the name %s, or edit the files", w.workload.ID, old.Name)
	}
	return nil
}

// editEntry makes an entry of "images" turn old into want.
func (p *planner) editEntry(file string, entry address, old, want manifest.Image) {
	set := func(key, text string) {
		p.drafts.edit(file, entry.join(editor.Key(key)), func(path editor.Path) editor.Edit {
			if text == "" {
				return editor.Delete(path)
			}
			return editor.Set(path, editor.String(text))
		})
	}
	if old.Name != want.Name {
		set("newName", want.Name)
	}
	set("newTag", want.Tag)
	set("digest", want.Digest)
	set("tagSuffix", "")
}

func refuse(at Place, format string, args ...any) error {
	return &manifest.Error{Reason: manifest.ReasonRefused, File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...)}
}
