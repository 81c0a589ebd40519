package op

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// ActionRevert is the action of a [Revert].
const ActionRevert model.Action = "revert"

func init() { register[Revert](Kind{Key: "revert"}, ActionRevert) }

// Revert is the ID of a committed change to undo. All that came after it is kept.
type Revert string

// Describe implements [Operation].
func (r Revert) Describe(forced bool) Info {
	return Info{Action: ActionRevert, Title: "Revert a change to", Force: model.ForceAll(forced), Verbatim: true, Follows: string(r)}
}

// Edits implements [Operation].
func (r Revert) Edits(ctx context.Context, in Input) (*Result, error) {
	past, err := in.History.Change(ctx, string(r))
	if err != nil {
		return nil, err
	}
	var files []model.FileChange
	for _, path := range past.Files {
		// The entry for the settings file comes and goes with that.
		if path == flux.IgnoreFile && len(past.Files) > 1 {
			continue
		}
		before, beforeErr := in.History.Read(past.Parent, path)
		after, afterErr := in.History.Read(past.Commit, path)
		current, currentErr := filetree.ReadIfExists(in.Tree, path)
		if err := cmp.Or(beforeErr, afterErr, currentErr); err != nil {
			return nil, err
		}
		reverted, err := revertFile(in.Tree, in.Index, model.FileChange{Path: path, Before: before, After: after}, current)
		if err != nil {
			return nil, err
		}
		files = append(files, model.FileChange{Path: path, Before: current, After: reverted})
	}
	result := verbatim(`Revert "`+past.Summary+`"`, files...)
	result.Details, result.KnownImages = []string{"This reverts commit " + past.Commit + "."}, true
	// Every file was checked to undo just what was done, so these removals were asked for.
	result.Expected = func(loss diff.Loss) bool { return loss.Kind == diff.LossAnnotation }
	return result, nil
}

// revertFile returns current with the difference that done made taken back.
func revertFile(tree filetree.Tree, index *catalog.Index, done model.FileChange, current []byte) ([]byte, error) {
	if model.SameContent(current, done.Before) {
		return current, nil
	}
	if model.SameContent(current, done.After) {
		if done.Before == nil || !index.Reads(done.Path) {
			return done.Before, nil
		}
		err := checkRewrite(done.Path, current, done.Before)
		if refusal, ok := errors.AsType[*model.Refusal](err); ok {
			refusal.Message = "the revert would bring back a fault: " + refusal.Message
		}
		return done.Before, err
	}
	// Annotations go by name first: by lines, taking back the first would take
	// with it the "annotations:" that later ones need.
	if reverted, ok := undoAnnotations(tree, index, done, current); ok {
		return reverted, nil
	}
	if current == nil {
		return nil, refused(done.Path, 0, "the file has been deleted or moved since, so the change cannot be reverted")
	}
	reverted, err := diff.Merge(done.After, current, done.Before)
	if err == nil && checkRewrite(done.Path, current, reverted) == nil && onlyUndoes(done, current, reverted) {
		return reverted, nil
	}
	return nil, refused(done.Path, 0, "what this change touched has changed again since; revert the later change first, or set the value directly")
}

// onlyUndoes reports whether each change from current to reverted takes back one that done made.
func onlyUndoes(done model.FileChange, current, reverted []byte) bool {
	allowed := map[diff.Change]int{}
	for _, change := range compare(done.Path, done.After, done.Before).Changes {
		change.Line = 0
		allowed[change]++
	}
	for _, change := range compare(done.Path, current, reverted).Changes {
		change.Line = 0
		if allowed[change]--; allowed[change] < 0 {
			return false
		}
	}
	return true
}

// undoAnnotations takes back a change that was to annotations only, none of
// which has since been given another value.
func undoAnnotations(tree filetree.Tree, index *catalog.Index, done model.FileChange, current []byte) (reverted []byte, ok bool) {
	undo := annotationSteps(done.Path, done.After, done.Before)
	if len(undo) == 0 || !changesOnly(done, undo) {
		return nil, false
	}
	type annotation struct{ workload, key string }
	since := map[annotation]Step{}
	for _, step := range annotationSteps(done.Path, done.After, current) {
		since[annotation{step.Workload, step.Key}] = step
	}
	for _, step := range undo {
		if later, changed := since[annotation{step.Workload, step.Key}]; changed && (later.Value != step.Value || later.Remove != step.Remove) {
			return nil, false
		}
	}
	plan, err := apply(tree, index, undo)
	switch {
	case err != nil || len(plan.Files) > 1:
		return nil, false
	case len(plan.Files) == 0:
		return current, true
	}
	reverted = plan.Files[0].After
	// Setting one spelling of a filter sets them all, which may be more than was asked.
	return reverted, len(annotationSteps(done.Path, current, reverted)) <= len(undo)
}

// changesOnly reports whether the annotations that undo sets are all that done changed.
func changesOnly(done model.FileChange, undo []Step) bool {
	// The settings file comes and goes with its first and last annotation.
	if done.Before == nil || done.After == nil {
		return true
	}
	forward, inverse := compare(done.Path, done.Before, done.After), compare(done.Path, done.After, done.Before)
	otherField := func(change diff.Change) bool { return !strings.Contains(change.Path, ".annotations") }
	otherLoss := func(loss diff.Loss) bool { return loss.Kind != diff.LossAnnotation }
	// More changes than operations means annotations that no operation reaches, such as a pod template's.
	return len(inverse.Changes) <= len(undo) && !slices.ContainsFunc(inverse.Changes, otherField) &&
		!slices.ContainsFunc(slices.Concat(forward.Losses, inverse.Losses), otherLoss)
}

func compare(path string, before, after []byte) diff.Report {
	return diff.Compare([]model.FileChange{{Path: path, Before: before, After: after}})
}

// annotationSteps returns the steps that give each resource of a
// file, as it is in from, the annotations that it has in to. A resource that is
// not in both exactly once is left out.
func annotationSteps(path string, from, to []byte) []Step {
	var operations []Step
	add := func(id, file string, have, want model.Annotations) {
		had, wanted := have.Set(), want.Set()
		// Removals go first, or a filter would be written to the spelling that is leaving.
		for _, a := range have {
			if _, kept := wanted[a.Key]; !kept {
				operations = append(operations, Step{Action: model.ActionAnnotate, Workload: id, File: file, Key: a.Key, Remove: true})
			}
		}
		for _, a := range want {
			if old, present := had[a.Key]; !present || old.Value != a.Value {
				operations = append(operations, Step{Action: model.ActionAnnotate, Workload: id, File: file, Key: a.Key, Value: a.Value})
			}
		}
	}
	before, after := manifest.Scan(path, from), manifest.Scan(path, to)
	if before.Unreadable != nil || after.Unreadable != nil {
		return nil
	}
	old, updated := catalog.ByID(before), catalog.ByID(after)
	for _, r := range before.Resources {
		if len(old[r.ID]) == 1 && len(updated[r.ID]) == 1 {
			add(r.ID, path, r.Annotations, updated[r.ID][0].Annotations)
		}
	}
	for _, file := range catalog.ChangedStates(before, after) {
		add(model.FilePrefix+file, file, before.Settings.Files[file].Annotations, after.Settings.Files[file].Annotations)
	}
	return operations
}
