package folder

import (
	"context"
	"errors"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
)

// The losses of a range are those between its two ends, so one that was undone is not among them.
// Each is then traced to the commit that made it, whose trailers may accept it. That commit also
// tells whether it was deliberate: a person's work and a bot's are one edit between the two ends.

// lossesByStep lists the losses of each commit, oldest first, and then those of uncommitted work.
// It lists none where they would say no more than the range's own.
func (v *versions) lossesByStep(ctx context.Context, uncommitted bool) ([]judgedLoss, error) {
	commits, err := v.steps(ctx, uncommitted)
	if err != nil || len(commits) == 1 && len(commits[0].Accepts) == 0 {
		return nil, err
	}
	if err := v.acceptForMerged(ctx, commits); err != nil {
		return nil, err
	}
	var ofMerges, ofOthers []judgedLoss
	for _, commit := range commits {
		isMerge := len(commit.Parents) > 1
		if len(commit.Parents) == 0 || isMerge && len(commit.Accepts) == 0 {
			continue
		}
		files, _, err := v.changes(ctx, commit.Parents[0], commit.Version)
		if err != nil {
			return nil, err
		}
		_, losses := judge(files)
		for _, loss := range losses {
			if slices.Contains(commit.Accepts, string(loss.Kind)) {
				loss.verdict = accepted
			}
			if !isMerge {
				ofOthers = append(ofOthers, loss)
			} else if loss.verdict == accepted {
				ofMerges = append(ofMerges, loss)
			}
		}
	}
	// A merge repeats the losses of what it merged, so it answers only for what no other commit did.
	return append(ofMerges, ofOthers...), nil
}

// steps lists the range's commits, with uncommitted work as one more.
func (v *versions) steps(ctx context.Context, uncommitted bool) ([]gitrepo.LocalCommit, error) {
	if !uncommitted {
		return v.Log(ctx, v.from, v.to)
	}
	next := gitrepo.LocalCommit{Version: v.to}
	for _, name := range []string{"HEAD", "MERGE_HEAD"} {
		if parent, err := v.Resolve(ctx, name); err == nil {
			next.Parents = append(next.Parents, parent)
		} else if !errors.Is(err, gitrepo.ErrNoCommit) {
			return nil, err
		}
	}
	commits, err := v.Log(ctx, v.from, next.Parents...)
	return append(commits, next), err
}

// acceptForMerged lets the commits that a merge brought in accept what the merge accepts.
func (v *versions) acceptForMerged(ctx context.Context, commits []gitrepo.LocalCommit) error {
	inherited := map[gitrepo.Version][]string{}
	for _, commit := range commits {
		if len(commit.Parents) < 2 || len(commit.Accepts) == 0 {
			continue
		}
		merged, err := v.Log(ctx, commit.Parents[0], commit.Parents[1:]...)
		if err != nil {
			return err
		}
		for _, each := range merged {
			inherited[each.Version] = append(inherited[each.Version], commit.Accepts...)
		}
	}
	for i, commit := range commits {
		commits[i].Accepts = slices.Concat(commit.Accepts, inherited[commit.Version])
	}
	return nil
}

// likenesses reduce a loss to what must be equal for two to be the same, the surest first.
// Between the start of a range and a commit, lines shift, objects move and comments are reworded.
var likenesses = []func(diff.Loss) diff.Loss{
	func(l diff.Loss) diff.Loss {
		if l.Kind == diff.LossFormat {
			// One entry may tell of several objects, or of one, as the places add up.
			l.Resource = ""
		}
		return diff.Loss{Kind: l.Kind, Text: l.Subject(), File: l.File, Resource: l.Resource, Path: l.Path}
	},
	func(l diff.Loss) diff.Loss { return diff.Loss{Kind: l.Kind, Text: l.Subject(), File: l.File} },
	func(l diff.Loss) diff.Loss { return diff.Loss{Kind: l.Kind, Text: l.Subject()} },
	func(l diff.Loss) diff.Loss { return diff.Loss{Kind: l.Kind, File: l.File, Resource: l.Resource} },
}

// anyFile is the place in likenesses of the one that follows a loss to another file.
const anyFile = 2

// trace gives each loss of a range the verdict of the step that made it. One that no step explains keeps its own.
func trace(losses, steps []judgedLoss) {
	traced := make([]bool, len(losses))
	for tier, likeness := range likenesses {
		alike, causes := map[diff.Loss][]int{}, map[diff.Loss][]judgedLoss{}
		for i, loss := range losses {
			if !traced[i] {
				alike[likeness(loss.Loss)] = append(alike[likeness(loss.Loss)], i)
			}
		}
		for _, step := range steps {
			if key := likeness(step.Loss); alike[key] != nil {
				causes[key] = append(causes[key], step)
			}
		}
		for key, steps := range causes {
			// Equal losses are told apart by their order, which needs all of their causes at once.
			if tier < anyFile && key.Kind != diff.LossFormat && len(steps) < len(alike[key]) {
				delete(causes, key)
				continue
			}
			for n, verdict := range verdicts(key.Kind, len(alike[key]), steps) {
				losses[alike[key][n]].verdict, traced[alike[key][n]] = verdict, true
			}
		}
		steps = slices.DeleteFunc(steps, func(step judgedLoss) bool { return causes[likeness(step.Loss)] != nil })
	}
}

// verdicts pairs a number of like losses, in the order of their lines, with the steps that could have made them.
func verdicts(kind diff.LossKind, count int, steps []judgedLoss) []verdict {
	// Faults of format that lie close together are one entry, so the numbers need not agree.
	if kind == diff.LossFormat && count != len(steps) {
		worst := slices.MinFunc(steps, func(a, b judgedLoss) int { return int(a.verdict - b.verdict) })
		return slices.Repeat([]verdict{worst.verdict}, count)
	}
	// Where more was lost than is missing now, the earlier losses were undone.
	steps = steps[max(0, len(steps)-count):]
	slices.SortStableFunc(steps, func(a, b judgedLoss) int { return a.Line - b.Line })
	found := make([]verdict, len(steps))
	for i, step := range steps {
		found[i] = step.verdict
	}
	return found
}
