package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
)

// effect is what one operation does to one resource or container.
type effect struct {
	action Action
	target Target
	line   int
	// file is where the bytes change, which for state may be the settings file.
	file string
	// object is the image, annotation key or namespace.
	object   string
	detail   string
	removed  []string
	cautions []Caution
	// released is the new image of a container, which a kustomization may override.
	released Image
	// replaced is the image that a container had before.
	replaced Image
	// formerID is set when the resource's ID changes.
	formerID string
	// optional effects are skipped, and then dropped, if the editor refuses them.
	optional, dropped bool
}

func (p *planner) result() *Result {
	result := &Result{Skipped: p.skipped}
	changed := map[string]bool{}
	for path, d := range p.drafts {
		after := d.src
		if path == SettingsFile && isEmptySettings(after) {
			after = nil
		}
		if d.loaded && !bytes.Equal(d.original, after) && !bytes.Equal(d.original, d.src) {
			changed[path] = true
			result.Files = append(result.Files, FileChange{Path: path, Before: d.original, After: after})
		}
	}
	slices.SortFunc(result.Files, func(a, b FileChange) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(result.Skipped, func(a, b Skip) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })

	effects := slices.DeleteFunc(p.effects, func(e *effect) bool { return e.dropped || !changed[e.file] })
	overrides := sync.OnceValue(func() *overrides { return newOverrides(p.summaries()) })
	for _, e := range effects {
		if e.target != (Target{}) {
			result.Touched = append(result.Touched, e.target)
		}
		result.Cautions = append(result.Cautions, e.cautions...)
		if e.released.Name != "" {
			result.Cautions = append(result.Cautions, overrides().cautions(e)...)
		}
		for _, key := range e.removed {
			result.Removed = append(result.Removed, Removal{File: e.file, Resource: e.target.Workload, Key: key})
		}
		if e.formerID != "" {
			result.Moved = append(result.Moved, Move{File: e.file, From: e.formerID, To: e.target.Workload})
		}
		if len(effects) > 1 {
			result.Details = append(result.Details, oneLine(e.detail))
		}
	}
	result.Touched, result.Cautions = distinct(result.Touched), distinct(result.Cautions)
	result.Summary = oneLine(subject(effects, result.Touched))
	return result
}

func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

func subject(effects []*effect, touched []Target) string {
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
		return last.detail
	}
	if releases := effects[:len(effects)-1]; last.action == ActionLock && len(touched) == 1 && len(releases) > 0 &&
		!slices.ContainsFunc(releases, func(e *effect) bool { return e.action != ActionSetImage }) {
		return lockedReleaseSubject(releases, touched[0].Workload)
	}
	objects := map[string]bool{}
	for _, e := range effects {
		if objects[e.object] = true; e.action != first.action {
			return "Update " + whom("resource")
		}
	}
	switch {
	case first.action == ActionSetImage && len(objects) == 1:
		return fmt.Sprintf("Release %s to %s", shortImage(first.object), whom("workload"))
	case first.action == ActionSetImage:
		return fmt.Sprintf("Release %d images to %s", len(objects), whom("workload"))
	case first.action == ActionSetNamespace && len(objects) == 1:
		return fmt.Sprintf("Set namespace %s on %s", first.object, cmp.Or(soleFormerID(effects), whom("resource")))
	case first.action == ActionSetNamespace:
		return "Set the namespaces of " + whom("resource")
	case first.action == ActionAnnotate && len(objects) == 1:
		return fmt.Sprintf("%s %s", first.object, whom("resource"))
	case first.action == ActionAnnotate:
		return "Annotate " + whom("resource")
	default:
		return verb(first.action) + " " + whom("workload")
	}
}

// lockedReleaseSubject calls a release that ends in a lock a rollback, unless
// its tags show that it goes up.
func lockedReleaseSubject(releases []*effect, workload string) string {
	goesUp := true
	for _, e := range releases {
		goesUp = goesUp && isUpgrade(e.replaced.Tag, splitImage(e.object).Tag)
	}
	image := splitImage(shortImage(releases[0].object))
	switch {
	case len(releases) > 1 && goesUp:
		return fmt.Sprintf("Release %d images to %s and lock it", len(releases), workload)
	case len(releases) > 1:
		return fmt.Sprintf("Roll back %d images of %s and lock it", len(releases), workload)
	case goesUp:
		return fmt.Sprintf("Release %s to %s and lock it", image, workload)
	case image.Tag == releases[0].replaced.Tag && image.Digest != "":
		return fmt.Sprintf("Roll back %s to %s and lock it", workload, strings.TrimLeft(image.version(), ":@"))
	default:
		return fmt.Sprintf("Roll back %s to %s and lock it", workload, cmp.Or(image.Tag, image.Digest, image.Name))
	}
}

func soleFormerID(effects []*effect) string {
	if len(effects) > 1 {
		return ""
	}
	return effects[0].formerID
}

func verb(action Action) string { return strings.ToUpper(string(action[:1])) + string(action[1:]) }

// shortImage drops the registry and folders, and shortens a digest.
func shortImage(ref string) string {
	image := splitImage(ref)
	image.Name = path.Base(image.Name)
	image.Digest = image.Digest[:min(len(image.Digest), len(digestPrefix)+12)]
	return image.String()
}
