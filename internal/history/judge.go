package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/intact/intact/internal/secret"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/store"
)

// ownership is how much of a commit is Intact's. Anyone can write a trailer, so only Intact's own rows tell.
type ownership struct {
	// whole is set if all of it is, and recorded if its change's events stand for it in the audit log.
	whole, recorded bool
	// previewed are the losses that its change's preview named.
	previewed []diff.Loss
}

func (w *Watcher) ownershipOf(ctx context.Context, commit gitrepo.CommitInfo) (ownership, error) {
	if merged, err := w.store.IsOwnMerge(ctx, commit.Hash); merged || err != nil {
		return ownership{whole: merged, recorded: merged}, err
	}
	ids := ChangeIDs(commit)
	own, err := w.store.OwnCommit(ctx, ids, commit.Hash)
	if errors.Is(err, store.ErrNotFound) {
		return ownership{}, nil
	} else if err != nil || !own.Shared {
		return ownership{whole: true, recorded: true}, err
	}
	var preview plan.Preview
	err = json.Unmarshal(own.PreviewJSON, &preview)
	return ownership{recorded: len(ids) > 0, previewed: slices.Concat(preview.Losses, preview.Intended)}, err
}

// covers returns a test that lets each previewed loss excuse one of the commit's.
// Both are masked, as the stored preview is.
func (o ownership) covers(known *secret.Values) func(diff.Loss) bool {
	left := map[diff.Loss]int{}
	for _, loss := range diff.MaskedLosses(o.previewed, known) {
		left[repair.Likeness(loss)]++
	}
	return func(loss diff.Loss) bool {
		loss = loss.Masked(known)
		left[repair.Likeness(loss)]--
		return o.whole || left[repair.Likeness(loss)] >= 0
	}
}

// judge compares a commit's files, and leaves in its Losses only the damage.
func (w *Watcher) judge(ctx context.Context, history *gitrepo.History, j *Analysis, own ownership) error {
	j.Preview.Report, j.Deliberate = diff.Damage(j.files)
	j.Previewed = j.excuse(own.covers(w.changes.Secrets()))
	if err := w.excuseRepairs(ctx, j); err != nil {
		return err
	}
	err := w.traceMerge(ctx, history, j)
	j.Preview.Intended = slices.Concat(j.Deliberate, j.Previewed, j.TakenBack)
	return err
}

// excuse takes some losses out of the damage, and returns them.
func (j *Analysis) excuse(excused func(diff.Loss) bool) (taken []diff.Loss) {
	j.Preview.Losses = slices.DeleteFunc(j.Preview.Losses, func(loss diff.Loss) bool {
		if !excused(loss) {
			return false
		}
		taken = append(taken, loss)
		return true
	})
	return taken
}

// filesWith returns the files that have any of the losses.
func (j *Analysis) filesWith(losses []diff.Loss) []model.FileChange {
	paths := map[string]bool{}
	for _, loss := range losses {
		paths[loss.File] = true
	}
	return slices.DeleteFunc(slices.Clone(j.files), func(file model.FileChange) bool { return !paths[file.Path] })
}

// excuseRepairs excuses the loss of a layout that was itself damage.
func (w *Watcher) excuseRepairs(ctx context.Context, j *Analysis) error {
	files := j.filesWith(j.Preview.Losses)
	if len(files) == 0 {
		return nil
	}
	earlier, _, err := w.changes.OtherDamage(ctx, j.Hash, files)
	takenBack := map[string]func(diff.Loss) bool{}
	for _, file := range files {
		takenBack[file.Path] = repair.TakenBack(file, earlier[file.Path])
	}
	j.TakenBack = j.excuse(func(loss diff.Loss) bool { return takenBack[loss.File] != nil && takenBack[loss.File](loss) })
	return err
}

// damagedFiles lists what the index keeps to relate the commit to others.
func (j *Analysis) damagedFiles() (files []store.DamagedFile) {
	damaged := map[string]bool{}
	for _, loss := range j.Preview.Losses {
		damaged[loss.File] = true
	}
	for _, file := range j.filesWith(slices.Concat(j.Preview.Losses, j.TakenBack)) {
		files = append(files, store.DamagedFile{Path: file.Path, Objects: repair.ObjectsKey(file.Before), Damaged: damaged[file.Path]})
	}
	return files
}
