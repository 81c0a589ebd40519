package history

import (
	"context"
	"errors"
	"slices"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/store"
)

// maxProofsSize bounds the memory of the states that are kept.
const maxProofsSize = 32 << 20

// Damage is a commit with what has become of its damage at the tip. State is empty if it did none.
type Damage struct {
	store.Commit
	State repair.State
}

// proof is a commit's state, which holds for as long as all that it was derived from stays the same.
type proof struct {
	state  repair.State
	losses int
	// blobs are the tip's versions of its files, by path.
	blobs map[string]string
	// indexed is set if all other damage to those files was known.
	indexed bool
}

func (p proof) holds(tip branch.Tree, commit store.Commit, indexed bool) bool {
	for path, was := range p.blobs {
		if now, err := tip.Blob(path); err != nil || now != was {
			return false
		}
	}
	return p.losses == commit.Losses && (p.indexed || !indexed)
}

// States looks at the tip for what each commit lost. It compares only those whose files have changed since it last did.
func (w *Watcher) States(ctx context.Context, commits []store.Commit) ([]Damage, error) {
	return w.states(ctx, commits, false)
}

// states, if thorough, also derives again what was derived before the index was complete.
func (w *Watcher) states(ctx context.Context, commits []store.Commit, thorough bool) ([]Damage, error) {
	view, list := w.changes.View(), make([]Damage, len(commits))
	if len(commits) == 0 {
		return list, nil
	}
	if view.Index == nil {
		return nil, branch.ErrNotReady
	}
	indexed, err := w.isIndexed(ctx, view.Tip)
	if err != nil {
		return nil, err
	}
	tip, err := w.changes.Tree(view.Tip)
	if err != nil {
		return nil, err
	}
	defer tip.Close()
	for i, commit := range commits {
		if list[i].Commit = commit; commit.Losses > 0 {
			if list[i].State, err = w.stateOf(ctx, view, tip, commit, indexed, thorough); err != nil {
				return nil, err
			}
		}
		if list[i].State != repair.Repaired {
			list[i].RepairedBy = ""
		}
	}
	return list, nil
}

func (w *Watcher) isIndexed(ctx context.Context, tip string) (bool, error) {
	id := w.changes.Repository().ID
	_, _, known, tipErr := w.store.NewestKnown(ctx, id, []string{tip})
	progress, err := w.store.HistoryProgress(ctx, id)
	return known != "" && progress.Indexed == progress.Total, errors.Join(tipErr, err)
}

func (w *Watcher) stateOf(ctx context.Context, view branch.View, tip branch.Tree, commit store.Commit, indexed, thorough bool) (repair.State, error) {
	if p, ok := w.proofs.Get(commit.Hash); ok && p.holds(tip, commit, indexed && thorough) {
		return p.state, nil
	}
	// One comparison at a time, however many people look.
	if err := w.proving.Lock(ctx); err != nil {
		return "", err
	}
	defer w.proving.Unlock()
	if p, ok := w.proofs.Get(commit.Hash); ok && p.holds(tip, commit, indexed && thorough) {
		return p.state, nil
	}
	j, err := w.analyze(ctx, commit.Hash)
	if refused, ok := model.AsRefusal(err); ok && refused.Reason == model.ReasonNotFound {
		// Another replica has fetched further than this one.
		return repair.NotRepaired, nil
	} else if err != nil {
		return "", err
	}
	changed := j.involvedFiles()
	files, err := w.changes.DamagedFiles(ctx, view, j.Hash, changed)
	if err != nil {
		return "", err
	}
	p, size := proof{losses: commit.Losses, blobs: map[string]string{}, indexed: indexed}, 0
	renamed := map[string]string{}
	for i, file := range files {
		renamed[changed[i].Path] = file.Path
		for _, path := range append(file.Homes(), changed[i].Path, file.Path) {
			if p.blobs[path], err = tip.Blob(path); err != nil {
				return "", err
			}
			size += len(path) + len(p.blobs[path])
		}
	}
	losses := j.Preview.Losses
	for i, loss := range losses {
		losses[i].File = renamed[loss.File]
	}
	p.state = repair.Measure(files, losses).State()
	w.proofs.Put(commit.Hash, p, size)
	return p.state, nil
}

// involvedFiles are the damaged ones or, if something has left one of those, all that it may have gone to.
func (j *Analysis) involvedFiles() []model.FileChange {
	damaged := j.filesWith(j.Preview.Losses)
	if slices.ContainsFunc(damaged, func(file model.FileChange) bool {
		return file.After == nil || repair.ObjectsKey(file.Before) != repair.ObjectsKey(file.After)
	}) {
		return j.files
	}
	return damaged
}

// deriveStates keeps the states ready, so that no page waits for them. It gives way when the branch moves.
func (w *Watcher) deriveStates(ctx context.Context) error {
	commits, err := w.store.DamagingCommits(ctx, w.changes.Repository().ID)
	tip := w.changes.View().Tip
	for batch := range slices.Chunk(commits, batchSize) {
		if _, err = w.states(ctx, batch, true); err != nil || w.changes.View().Tip != tip {
			break
		}
	}
	return err
}
