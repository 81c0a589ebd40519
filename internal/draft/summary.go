package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
)

// Outcome is what one operation does to one resource or container.
type Outcome struct {
	Action model.Action
	Target model.Target
	Line   int
	// File is where the bytes change, which for state may be the settings file.
	File string
	// Object is the image, annotation key or namespace.
	Object   string
	Detail   string
	removed  []string
	Cautions []model.Caution
	// replaced is the image that a container had before.
	replaced model.ImageRef
	// FormerID is set when the resource's ID changes.
	FormerID string
	// optional effects are skipped, and then dropped, if the editor refuses them.
	optional, dropped bool
	// forced is set for an image that may pass a lock.
	forced bool
}

func (p *Draft) result() *Result {
	result := &Result{Skipped: p.Skipped}
	changed := map[string]bool{}
	for path, d := range p.files {
		after := d.src
		if path == model.SettingsFile && settings.IsEmpty(after) {
			after = nil
		}
		if d.loaded && !bytes.Equal(d.original, after) && !bytes.Equal(d.original, d.src) {
			changed[path] = true
			result.Files = append(result.Files, model.FileChange{Path: path, Before: d.original, After: after})
		}
	}
	slices.SortFunc(result.Files, func(a, b model.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(result.Skipped, func(a, b model.Skip) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })

	effects := slices.DeleteFunc(p.Outcomes, func(e *Outcome) bool { return e.dropped || !changed[e.File] })
	for _, e := range effects {
		if e.Target != (model.Target{}) {
			result.Touched = append(result.Touched, e.Target)
		}
		result.Cautions = append(result.Cautions, e.Cautions...)
		if e.forced {
			result.Forced = append(result.Forced, e.Target)
		}
		for _, key := range e.removed {
			result.Removed = append(result.Removed, Removal{File: e.File, Resource: e.Target.Workload, Key: key})
		}
		if e.FormerID != "" {
			result.Moved = append(result.Moved, Move{File: e.File, From: e.FormerID, To: e.Target.Workload})
		}
		if len(effects) > 1 {
			result.Details = append(result.Details, phrase.OneLine(e.Detail))
		}
	}
	result.Touched, result.Cautions = sets.Distinct(result.Touched), sets.Distinct(result.Cautions)
	result.Summary = phrase.OneLine(subject(effects, result.Touched))
	return result
}

func subject(effects []*Outcome, touched []model.Target) string {
	if len(effects) == 0 {
		return "Nothing to change"
	}
	whom := func(noun string) string {
		if len(touched) == 1 {
			return touched[0].Workload
		}
		return fmt.Sprintf("%d %ss", len(touched), noun)
	}
	first, last := effects[0], effects[len(effects)-1]
	if len(touched) == 0 {
		return last.Detail
	}
	if releases := effects[:len(effects)-1]; last.Action == model.ActionLock && len(touched) == 1 && len(releases) > 0 &&
		!slices.ContainsFunc(releases, func(e *Outcome) bool { return e.Action != model.ActionSetImage }) {
		return lockedReleaseSubject(releases, touched[0].Workload)
	}
	objects := map[string]bool{}
	for _, e := range effects {
		if objects[e.Object] = true; e.Action != first.Action {
			return "Update " + whom("resource")
		}
	}
	switch {
	case first.Action == model.ActionSetImage && len(objects) == 1:
		return fmt.Sprintf("Release %s to %s", shortImage(first.Object), whom("workload"))
	case first.Action == model.ActionSetImage:
		return fmt.Sprintf("Release %d images to %s", len(objects), whom("workload"))
	case first.Action == model.ActionSetNamespace && len(objects) == 1:
		return fmt.Sprintf("Set namespace %s on %s", first.Object, cmp.Or(soleFormerID(effects), whom("resource")))
	case first.Action == model.ActionSetNamespace:
		return "Set the namespaces of " + whom("resource")
	case first.Action == model.ActionAnnotate && len(objects) == 1:
		return fmt.Sprintf("%s %s", first.Object, whom("resource"))
	case first.Action == model.ActionAnnotate:
		return "Annotate " + whom("resource")
	default:
		return Verb(first.Action) + " " + whom("workload")
	}
}

// lockedReleaseSubject calls a release that ends in a lock a rollback, unless
// its tags show that it goes up.
func lockedReleaseSubject(releases []*Outcome, workload string) string {
	goesUp := true
	for _, e := range releases {
		goesUp = goesUp && model.IsHigherVersion(e.replaced.Tag, model.SplitImage(e.Object).Tag)
	}
	image := model.SplitImage(shortImage(releases[0].Object))
	switch {
	case len(releases) > 1 && goesUp:
		return fmt.Sprintf("Release %d images to %s and lock it", len(releases), workload)
	case len(releases) > 1:
		return fmt.Sprintf("Roll back %d images of %s and lock it", len(releases), workload)
	case goesUp:
		return fmt.Sprintf("Release %s to %s and lock it", image, workload)
	case image.Tag == releases[0].replaced.Tag && image.Digest != "":
		return fmt.Sprintf("Roll back %s to %s and lock it", workload, strings.TrimLeft(image.Version(), ":@"))
	default:
		return fmt.Sprintf("Roll back %s to %s and lock it", workload, cmp.Or(image.Tag, image.Digest, image.Name))
	}
}

func soleFormerID(effects []*Outcome) string {
	if len(effects) > 1 {
		return ""
	}
	return effects[0].FormerID
}

func Verb(action model.Action) string {
	return strings.ToUpper(string(action[:1])) + string(action[1:])
}

// shortImage drops the registry and folders, and shortens a digest.
func shortImage(ref string) string {
	image := model.SplitImage(ref)
	image.Name = path.Base(image.Name)
	image.Digest = image.Digest[:min(len(image.Digest), len(manifest.DigestPrefix)+12)]
	return image.String()
}
