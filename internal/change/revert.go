package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// planRevert undoes a committed change and keeps all that came after it.
func (s *Service) planRevert(ctx context.Context, view View, tree commitTree, id string) (*manifest.Result, error) {
	past, err := s.Change(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, &manifest.Error{Reason: manifest.ReasonNotFound, Message: fmt.Sprintf("this repository has no change %q", shorten(id, 40))}
	}
	if err != nil {
		return nil, err
	}
	if past.State != store.Committed {
		return nil, refusal("", 0, fmt.Sprintf("change %s is %s, and only a committed change can be reverted", past.ID, past.State))
	}
	plan := &manifest.Result{
		Summary: `Revert "` + past.Summary + `"`,
		Details: []string{"This reverts commit " + past.CommitHash + "."},
	}
	before, err := s.tree(past.ParentHash)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	after, err := s.tree(past.CommitHash)
	if err != nil {
		return nil, err
	}
	defer after.Close()
	for _, file := range past.Preview.Files {
		done := diff.File{Path: file.Path}
		if done.Before, err = before.readIfExists(file.Path); err != nil {
			return nil, err
		}
		if done.After, err = after.readIfExists(file.Path); err != nil {
			return nil, err
		}
		current, err := tree.readIfExists(file.Path)
		if err != nil {
			return nil, err
		}
		reverted, err := revertFile(tree, view.Index, done, current)
		if err != nil {
			return nil, err
		}
		if !sameContent(current, reverted) {
			plan.Files = append(plan.Files, manifest.FileChange{Path: file.Path, Before: current, After: reverted})
		}
	}
	// Every file was checked to undo just what was done, so these removals were asked for.
	for _, loss := range diff.Compare(versions(plan.Files)).Losses {
		if loss.Kind == diff.LossAnnotation {
			plan.Removed = append(plan.Removed, manifest.Removal{File: loss.File, Resource: loss.Resource, Key: loss.Key})
		}
	}
	return plan, nil
}

// revertFile returns current with the difference that done made taken back.
func revertFile(tree manifest.Tree, index *manifest.Index, done diff.File, current []byte) ([]byte, error) {
	if sameContent(current, done.Before) {
		return current, nil
	}
	if sameContent(current, done.After) {
		if done.Before == nil {
			return nil, nil
		}
		err := checkRewrite(done.Path, current, done.Before)
		if refused, ok := errors.AsType[*manifest.Error](err); ok {
			refused.Message = "the revert would bring back a fault: " + refused.Message
		}
		return done.Before, err
	}
	// Annotations go by name first: by lines, taking back the first would take
	// with it the "annotations:" that later ones need.
	if reverted, ok := undoAnnotations(tree, index, done, current); ok {
		return reverted, nil
	}
	if current == nil {
		return nil, refusal(done.Path, 0, "the file has been deleted or moved since, so the change cannot be reverted")
	}
	reverted, err := diff.Merge(done.After, current, done.Before)
	if err == nil && checkRewrite(done.Path, current, reverted) == nil && onlyUndoes(done, current, reverted) {
		return reverted, nil
	}
	return nil, refusal(done.Path, 0, "what this change touched has changed again since; revert the later change first, or set the value directly")
}

// onlyUndoes reports whether each change from current to reverted takes back one that done made.
func onlyUndoes(done diff.File, current, reverted []byte) bool {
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
func undoAnnotations(tree manifest.Tree, index *manifest.Index, done diff.File, current []byte) (reverted []byte, ok bool) {
	undo := manifest.AnnotationOperations(done.Path, done.After, done.Before)
	if len(undo) == 0 || !changesOnly(done, undo) {
		return nil, false
	}
	type annotation struct{ workload, key string }
	since := map[annotation]manifest.Operation{}
	for _, op := range manifest.AnnotationOperations(done.Path, done.After, current) {
		since[annotation{op.Workload, op.Key}] = op
	}
	for _, op := range undo {
		if later, changed := since[annotation{op.Workload, op.Key}]; changed && (later.Value != op.Value || later.Remove != op.Remove) {
			return nil, false
		}
	}
	plan, err := manifest.Plan(tree, index, undo)
	switch {
	case err != nil || len(plan.Files) > 1:
		return nil, false
	case len(plan.Files) == 0:
		return current, true
	}
	reverted = plan.Files[0].After
	// Setting one spelling of a filter sets them all, which may be more than was asked.
	return reverted, len(manifest.AnnotationOperations(done.Path, current, reverted)) <= len(undo)
}

// changesOnly reports whether the annotations that undo sets are all that done changed.
func changesOnly(done diff.File, undo []manifest.Operation) bool {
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
	return diff.Compare([]diff.File{{Path: path, Before: before, After: after}})
}

// sameContent tells an empty file from one that does not exist.
func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
