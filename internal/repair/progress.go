package repair

import (
	"bytes"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
)

// State is what has become of a commit's damage.
type State string

// The states of damage.
const (
	NotRepaired    State = "not-repaired"
	PartlyRepaired State = "partly-repaired"
	Repaired       State = "repaired"
	Superseded     State = "superseded" // the damaged lines have been changed or removed since
)

// Progress counts a commit's losses. One whose line has been changed or removed since is in neither count.
type Progress struct {
	Restored, Remaining int
	// begun is set when a loss that remains has been mended in some of its places.
	begun bool
}

// State sums the counts up.
func (p Progress) State() State {
	switch {
	case p.Remaining > 0 && (p.Restored > 0 || p.begun):
		return PartlyRepaired
	case p.Restored > 0:
		return Repaired
	case p.Remaining > 0:
		return NotRepaired
	}
	return Superseded
}

// Measure looks in the current version of the files for what they lost between Before and Damaged.
func Measure(files []File, losses []diff.Loss) (progress Progress) {
	p := &plan{files: files, losses: byFile(losses)}
	jobs := slices.DeleteFunc(p.jobs(), func(j *job) bool { return len(p.losses[j.origin]) == 0 && !j.gainedObjects() })
	if !slices.ContainsFunc(jobs, func(j *job) bool { return !model.SameContent(j.Damaged, j.Current) }) {
		return Progress{Remaining: len(losses)}
	}
	var versions []model.FileChange
	for _, j := range jobs {
		versions = append(versions, model.FileChange{Path: j.origin, Before: j.Before, After: j.Current})
	}
	report := diff.Compare(versions)
	lostNow := byFile(report.Losses)
	for _, j := range jobs {
		if len(p.losses[j.origin]) == 0 || j.Current == nil && j.Damaged != nil {
			continue
		}
		stillLost, rebased := j.stillLost(lostNow[j.origin])
		// Damage on top of damage can hide the first from the comparison.
		buried := len(j.Later) > 0 && slices.ContainsFunc(lostNow[j.origin], isLayoutLoss)
		changed := changedLines(report, j.origin)
		progress.begun = progress.begun || j.hasOldSpelling()
		for _, loss := range p.losses[j.origin] {
			row, isChanged := changed[loss.Line]
			switch {
			case stillLost[lossKey(loss)]:
				progress.Remaining++
			case rebased || !isChanged || j.hasAgain(loss) || row.New != nil && shape(row.Old.Text) == shape(row.New.Text):
				progress.Restored++
			case buried:
				progress.Remaining++
			}
		}
	}
	return progress
}

// gainedObjects reports whether the damage may have moved something into the file.
func (j *job) gainedObjects() bool {
	return j.Damaged != nil && (j.Before == nil || objectNames(j.Before) != objectNames(j.Damaged))
}

// stillLost keys the losses between Before and Current, less those that come from a repair of earlier damage.
func (j *job) stillLost(lostNow []diff.Loss) (keys map[diff.Loss]bool, rebased bool) {
	if slices.ContainsFunc(lostNow, IsExpected) {
		baseline := j.baseline()
		if rebased = !bytes.Equal(baseline, j.Before); rebased {
			real := map[diff.Loss]bool{}
			for _, loss := range diff.Compare([]model.FileChange{{Path: j.origin, Before: baseline, After: j.Current}}).Losses {
				real[Likeness(loss)] = true
			}
			lostNow = slices.DeleteFunc(slices.Clone(lostNow), func(loss diff.Loss) bool { return IsExpected(loss) && !real[Likeness(loss)] })
		}
	}
	keys = map[diff.Loss]bool{}
	for _, loss := range lostNow {
		keys[lossKey(loss)] = true
	}
	return keys, rebased
}

// hasAgain reports whether the text of a comment, or the key of an entry, has come back.
func (j *job) hasAgain(loss diff.Loss) bool {
	text := []byte(loss.Subject())
	return bytes.Count(j.Current, text) > bytes.Count(j.Damaged, text)
}

// hasOldSpelling reports whether a line that the damage respelled is as it was before.
func (j *job) hasOldSpelling() bool {
	added := countCode(j.Current)
	for text, n := range countCode(j.Damaged) {
		added[text] -= n
	}
	damaged, current := countLines(j.Damaged), countLines(j.Current)
	for line, n := range countLines(j.Before) {
		if text := code(line); text != "" && added[text] == 0 && min(n, current[line]) > damaged[line] {
			return true
		}
	}
	return false
}

// changedLines returns the rows of a file's old lines that differ, by number.
func changedLines(report diff.Report, name string) map[int]diff.Row {
	rows := map[int]diff.Row{}
	for _, file := range report.Files {
		if file.Path != name {
			continue
		}
		for _, section := range file.Sections {
			for _, row := range section.Rows {
				if row.Changed && row.Old != nil {
					rows[row.Old.Number] = row
				}
			}
		}
	}
	return rows
}

// shape is a line's spacing, quotes and indicators, which a new value leaves as they are.
func shape(line string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\"'#|>&*[]{}", r) {
			return r
		}
		return -1
	}, line)
}
