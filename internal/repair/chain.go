package repair

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
)

// Several commits can damage one file. Their repairs give the same bytes in any order, because
// each takes the later damage along, and none brings back earlier damage that has been repaired.

// ObjectsKey is the same for files with the same objects, and empty for one with none.
func ObjectsKey(src []byte) string {
	names := objectNames(src)
	if names == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(names))
	return hex.EncodeToString(sum[:])
}

// undo repairs in src what some commits did, newest first, and takes no offer.
func undo(name string, src []byte, commits ...model.FileChange) []byte {
	for _, commit := range commits {
		result, err := Plan([]File{{Path: name, Before: commit.Before, Damaged: commit.After, Current: src, KeepDeliberate: true}}, nil)
		if err == nil && len(result.Files) > 0 {
			src = result.Files[0].After
		}
	}
	return src
}

func (f File) hasAllVersions() bool { return f.Before != nil && f.Damaged != nil && f.Current != nil }

// layoutProgress is how much of the comments and layout that the file lost it has again.
func (f File) layoutProgress() Progress {
	report, _ := diff.Damage([]model.FileChange{{Path: f.Path, Before: f.Before, After: f.Damaged}})
	return Measure([]File{f}, slices.DeleteFunc(report.Losses, func(loss diff.Loss) bool { return !isLayoutLoss(loss) }))
}

// baseline is the version before the damage, less the earlier damage that has been repaired since.
func (f File) baseline() []byte {
	if !f.hasAllVersions() {
		return f.Before
	}
	for i, earlier := range slices.Backward(f.Earlier) {
		progressIn := func(src []byte) Progress {
			return File{Path: f.Path, Before: earlier.Before, Damaged: earlier.After, Current: src}.layoutProgress()
		}
		now := progressIn(f.Current)
		if now.Restored == 0 || now.Restored < now.Remaining || now.Restored <= progressIn(f.Before).Restored {
			continue
		}
		// A part that this commit happened to put right is no sign of a repair.
		if now.Remaining == 0 || now.Restored > progressIn(f.Damaged).Restored {
			return undo(f.Path, f.Before, f.Earlier[:i+1]...)
		}
	}
	return f.Before
}

// withoutLaterDamage is the current version with later damage undone, which would otherwise pass for edits to keep.
func (f File) withoutLaterDamage() []byte {
	if len(f.Later) == 0 || !f.hasAllVersions() || f.layoutProgress().Remaining == 0 {
		return f.Current
	}
	return undo(f.Path, f.Current, f.Later...)
}

// isRepair reports whether all that the file lost was earlier damage, which must not come back.
func (f File) isRepair() bool {
	commit := model.FileChange{Path: f.Path, Before: f.Before, After: f.Damaged}
	takenBack := TakenBack(commit, f.Earlier)
	return takenBack != nil && !slices.ContainsFunc(diff.Compare([]model.FileChange{commit}).Losses, func(loss diff.Loss) bool { return !takenBack(loss) })
}

// TakenBack tells which of a commit's losses in a file are only the undoing of earlier damage to it.
// It returns nil for a commit that is no repair, revert or step towards one.
func TakenBack(commit model.FileChange, earlier []model.FileChange) func(diff.Loss) bool {
	losses := func(before, after []byte) []diff.Loss {
		return diff.Compare([]model.FileChange{{Path: commit.Path, Before: before, After: after}}).Losses
	}
	for i, damage := range earlier {
		// A revert also removes what the damaging commit added.
		added := map[diff.Loss]bool{}
		for _, loss := range losses(damage.After, damage.Before) {
			added[Likeness(loss)] = !IsExpected(loss)
		}
		takenBack := func(loss diff.Loss) bool { return IsExpected(loss) || added[Likeness(loss)] }
		if bytes.Equal(commit.After, damage.Before) {
			return takenBack
		}
		repaired := undo(commit.Path, commit.Before, damage)
		if bytes.Equal(repaired, commit.Before) {
			continue
		}
		// The damage in between may or may not have been repaired along with it.
		for _, repaired := range [][]byte{repaired, undo(commit.Path, commit.Before, earlier[:i+1]...)}[:min(i+1, 2)] {
			stillLost := func(loss diff.Loss) bool { return isLayoutLoss(loss) && !added[Likeness(loss)] }
			if approaches(commit, repaired) || !slices.ContainsFunc(losses(repaired, commit.After), stillLost) {
				return takenBack
			}
		}
	}
	return nil
}

// Likeness is the same for one loss in comparisons of any versions of a file.
func Likeness(loss diff.Loss) diff.Loss {
	return diff.Loss{Kind: loss.Kind, File: loss.File, Text: loss.Subject()}
}

// approaches reports whether a commit gives a file lines of the target, and takes none of them away.
func approaches(commit model.FileChange, target []byte) bool {
	before, after, gained := countLines(commit.Before), countLines(commit.After), false
	for line, wanted := range countLines(target) {
		had, has := min(before[line], wanted), min(after[line], wanted)
		if has < had {
			return false
		}
		gained = gained || has > had
	}
	return gained
}

func countLines(src []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(src) {
		counts[string(line)]++
	}
	return counts
}
