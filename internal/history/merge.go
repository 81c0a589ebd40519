package history

import (
	"context"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/repair"
)

// A merge's damage is traced through at most this many of the commits that it brought in.
const maxMergedCommits = 250

// traceMerge gives a damaging merge the authors of the commits that did the damage, and excuses what
// Intact's own commits among them lost. What none of them lost was lost in merging.
func (w *Watcher) traceMerge(ctx context.Context, history *gitrepo.History, j *Analysis) error {
	if len(j.Parents) < 2 || len(j.Preview.Losses) == 0 {
		return nil
	}
	merged, complete, err := w.mergedBy(ctx, history, j.CommitInfo)
	if err != nil {
		return err
	}
	authors, previewed := map[diff.Loss][]string{}, map[diff.Loss]bool{}
	// An inner merge repeats the losses of what it merged, so it answers only for what no other commit did.
	slices.SortStableFunc(merged, func(a, b gitrepo.CommitInfo) int { return len(a.Parents) - len(b.Parents) })
	for _, commit := range merged {
		step, err := w.read(history, commit.Hash)
		if err != nil {
			return err
		}
		own, err := w.ownershipOf(ctx, commit)
		if err != nil {
			return err
		}
		covers := own.covers(w.changes.Secrets())
		for _, loss := range diff.Compare(step.filesWith(j.Preview.Losses)).Losses {
			switch key := repair.Likeness(loss); {
			case covers(loss):
				previewed[key] = true
			case len(commit.Parents) < 2 || authors[key] == nil && !previewed[key]:
				authors[key] = append(authors[key], commit.Author.Name)
			}
		}
	}
	j.Previewed = append(j.Previewed, j.excuse(func(loss diff.Loss) bool {
		return previewed[repair.Likeness(loss)] && authors[repair.Likeness(loss)] == nil
	})...)
	var blamed []string
	for _, loss := range j.Preview.Losses {
		switch names := authors[repair.Likeness(loss)]; {
		case names != nil:
			blamed = append(blamed, names...)
		case complete:
			blamed = append(blamed, j.merger)
		default:
			blamed = append(blamed, unknownAuthor)
		}
	}
	if len(blamed) > 0 {
		j.Author = gitrepo.Person{Name: strings.Join(slices.Compact(slices.Sorted(slices.Values(blamed))), ", ")}
	}
	return nil
}

// mergedBy lists the commits that a merge brought to the branch, and whether those are all.
func (w *Watcher) mergedBy(ctx context.Context, history *gitrepo.History, merge gitrepo.CommitInfo) (merged []gitrepo.CommitInfo, complete bool, err error) {
	seen := map[string]bool{}
	for queue := slices.Clone(merge.Parents[1:]); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		_, _, onBranch, err := w.store.NewestKnown(ctx, w.changes.Repository().ID, queue[:1])
		if err != nil || len(merged) == maxMergedCommits {
			return merged, false, err
		}
		if onBranch == "" {
			commit, err := history.Commit(queue[0])
			if err != nil {
				return nil, false, err
			}
			merged, queue = append(merged, commit), append(queue, commit.Parents...)
		}
	}
	return merged, true, nil
}
