package overlay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
)

// imagesOf has the images of the workloads among some objects, by object.
func imagesOf(index *manifest.Index) map[string][]string {
	images := map[string][]string{}
	for _, w := range index.Workloads {
		for _, c := range w.Containers {
			images[w.File] = append(images[w.File], c.Name+" "+c.Image)
		}
		slices.Sort(images[w.File])
	}
	return images
}

// noteImages finds out whether a root's changed objects get other images, and whether they may.
func (e *Effect) noteImages(t *transition, objects []diff.File, files []manifest.FileChange) {
	before, after := memory{}, memory{}
	for _, o := range objects {
		before[o.Path], after[o.Path] = o.Before, o.After
	}
	was, is := indexOf(before), indexOf(after)
	old, updated := imagesOf(was), imagesOf(is)
	// One that only moves to another namespace or name keeps its images.
	var arrived [][]string
	for name, images := range updated {
		if old[name] == nil {
			arrived = append(arrived, images)
		}
	}
	released := false
	for _, w := range was.Workloads {
		images := old[w.File]
		if moved := slices.IndexFunc(arrived, func(other []string) bool { return slices.Equal(other, images) }); moved >= 0 && updated[w.File] == nil {
			arrived = slices.Delete(arrived, moved, moved+1)
		} else if !slices.Equal(images, updated[w.File]) {
			if released = true; w.Locked {
				e.Locks = append(e.Locks, Lock{listed(t.environments), w.ID, w.LockedBy, w.LockReason})
			}
		}
	}
	if !released && len(arrived) == 0 {
		return
	}
	e.noteRelease(t.root())
	for _, file := range files {
		if t.reads(file.Path) {
			e.Releases = append(e.Releases, file.Path)
		}
	}
}

// noteUnseenImages goes by the images as they are written, where a rendering cannot show
// them: in a root that does not build, or in Helm values that end up inside a ConfigMap.
func (e *Effect) noteUnseenImages(t *transition, files []manifest.FileChange, hidden func(*inputs, string) bool, released func(manifest.FileChange) bool) {
	if slices.ContainsFunc(files, func(f manifest.FileChange) bool { return t.anySide(hidden, f.Path) && released(f) }) {
		e.noteRelease(t.root())
	}
}

// releasesAsWritten tells whether a file's own images change. It parses each file once, however many roots ask.
func (v *View) releasesAsWritten() func(manifest.FileChange) bool {
	known := map[string]bool{}
	return func(f manifest.FileChange) bool {
		if _, asked := known[f.Path]; !asked {
			known[f.Path] = len(manifest.ChangedImages(v.index, []manifest.FileChange{f})) > 0
		}
		return known[f.Path]
	}
}

func (e *Effect) noteRelease(root Root) {
	e.Releases = append(e.Releases, root.Path, cmp.Or(root.File, root.Path))
}

// noteOverridden cautions about each edit that does not show in an environment which reads it:
// the one in view, or else any.
func (e *Effect) noteOverridden(transitions []*transition, files []manifest.FileChange, inView string) {
	shown := map[string][]diff.Change{}
	for _, reach := range e.Environments {
		shown[reach.Name] = reach.Changes
	}
	for _, file := range files {
		var readers []string
		for _, t := range transitions {
			// Most of a declaration is for its controller, and a file of data is no YAML.
			if in := t.inputs[1]; in != nil && t.builds() && in.roles[file.Path]&(asManifest|asKustomization) != 0 {
				readers = append(readers, t.environments...)
			}
		}
		readers = slices.DeleteFunc(distinct(readers), func(name string) bool { return inView != "" && name != inView })
		if len(readers) == 0 || file.Before == nil {
			continue
		}
		noted := map[string]bool{}
		for _, change := range diff.Compare([]diff.File{diff.File(file)}).Changes {
			hiding := slices.DeleteFunc(slices.Clone(readers), func(name string) bool { return !hides(shown[name], change) })
			if key := change.Resource + listed(hiding); len(hiding) > 0 && !noted[key] {
				noted[key] = true
				e.caution(CautionNoEffect, Place{change.File, change.Line}, "This edit of %s has no effect in %s: an overlay overrides it, or nothing there uses it.", change.Resource, listed(hiding))
			}
		}
	}
}

// hides reports whether an environment's changes surely lack an edit's: there are none, or none has its new version.
func hides(shown []diff.Change, edit diff.Change) bool {
	if len(shown) == 0 {
		return true
	}
	key := edit.Path[strings.LastIndex(edit.Path, ".")+1:]
	if edit.Kind != diff.Changed || key != "image" && key != "tag" && key != "newTag" {
		return false
	}
	version := edit.New
	if key == "image" {
		version = manifest.SplitImage(edit.New).Tag
	}
	return !slices.ContainsFunc(shown, func(c diff.Change) bool {
		return c.Path == "" || strings.Contains(c.New, strings.Trim(version, `"`))
	})
}
