package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// planRevert undoes a committed change and keeps all that came after it.
func (s *Service) planRevert(ctx context.Context, view View, tree manifest.Tree, id string) (*manifest.Result, error) {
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
	for _, file := range past.Preview.Files {
		done := diff.File{Path: file.Path}
		if done.Before, err = s.readIfExists(past.ParentHash, file.Path); err != nil {
			return nil, err
		}
		if done.After, err = s.readIfExists(past.CommitHash, file.Path); err != nil {
			return nil, err
		}
		current, err := s.readIfExists(view.Tip, file.Path)
		if err != nil {
			return nil, err
		}
		reverted, err := revertFile(tree, view.Index, done, current)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(current, reverted) {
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
	if bytes.Equal(current, done.Before) {
		return current, nil
	}
	if bytes.Equal(current, done.After) {
		if done.Before == nil {
			return nil, nil
		}
		return done.Before, checkRewrite(done.Path, current, done.Before)
	}
	if current == nil {
		return nil, refusal(done.Path, 0, "the file has been deleted or moved since, so the change cannot be reverted")
	}

	inverse := diff.Compare([]diff.File{{Path: done.Path, Before: done.After, After: done.Before}})
	undoes := func(candidate []byte) bool {
		return candidate != nil && checkRewrite(done.Path, current, candidate) == nil && sameChanges(inverse.Changes,
			diff.Compare([]diff.File{{Path: done.Path, Before: current, After: candidate}}).Changes)
	}
	// Annotations go by name first: by lines, taking back the first would take
	// with it the "annotations:" that later ones need.
	if candidate := undoAnnotations(tree, index, done, inverse); undoes(candidate) {
		return candidate, nil
	}
	candidate, err := diff.Merge(done.After, current, done.Before)
	if err == nil && (bytes.Equal(candidate, current) || undoes(candidate)) {
		return candidate, nil
	}
	return nil, refusal(done.Path, 0, "what this change touched has changed again since; revert the later change first, or set the value directly")
}

// undoAnnotations takes back a change that was to annotations only, and returns nil for any other.
func undoAnnotations(tree manifest.Tree, index *manifest.Index, done diff.File, inverse diff.Report) []byte {
	for _, loss := range inverse.Losses {
		if loss.Kind != diff.LossAnnotation {
			return nil
		}
	}
	operations := manifest.AnnotationOperations(done.Path, done.After, done.Before)
	if len(operations) == 0 {
		return nil
	}
	plan, err := manifest.Plan(tree, index, operations)
	if err != nil || len(plan.Files) != 1 {
		return nil
	}
	return plan.Files[0].After
}

// sameChanges compares two lists whatever their order and line numbers.
func sameChanges(a, b []diff.Change) bool {
	count := func(changes []diff.Change) map[diff.Change]int {
		counts := map[diff.Change]int{}
		for _, change := range changes {
			change.Line = 0
			counts[change]++
		}
		return counts
	}
	return maps.Equal(count(a), count(b))
}
