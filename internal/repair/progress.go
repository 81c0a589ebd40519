package repair

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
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
	p := &plan{files: slices.Clone(files), losses: byFile(losses)}
	for i, f := range files {
		p.files[i].Current = f.gathered()
	}
	jobs := slices.DeleteFunc(p.jobs(), func(j *job) bool { return len(p.losses[j.origin]) == 0 && !j.gainedObjects() })
	if !slices.ContainsFunc(jobs, func(j *job) bool { return !model.SameContent(j.Damaged, j.Current) }) {
		return Progress{Remaining: len(losses)}
	}
	now := compareWith(jobs, func(j *job) []byte { return j.Current })
	lostNow := byFile(now.Losses)
	// A loss also vanishes with its line. It is restored only if it would still be there in the damaged layout.
	unrepaired := sync.OnceValue(func() map[diff.Loss]bool { return lossKeys(compareWith(jobs, (*job).inDamagedLayout).Losses) })
	for _, j := range jobs {
		if len(p.losses[j.origin]) == 0 || j.Current == nil && j.Damaged != nil {
			continue
		}
		stillLost, changed := j.stillLost(lostNow[j.origin]), changedRows(now, j.origin)
		restyled := sync.OnceValue(func() bool {
			return slices.ContainsFunc(lostNow[j.origin], func(loss diff.Loss) bool {
				return IsExpected(loss) && stillLost[lossKey(loss)] && !unrepaired()[lossKey(loss)]
			})
		})
		// Damage on top of damage can hide the first from the comparison.
		buried := len(j.Later) > 0 && slices.ContainsFunc(lostNow[j.origin], isLayoutLoss)
		progress.begun = progress.begun || j.hasOldSpelling()
		for _, loss := range p.losses[j.origin] {
			switch row, isChanged := changed[loss.Line]; {
			case stillLost[lossKey(loss)]:
				progress.Remaining++
			case hasOtherValue(now, loss):
				// Someone has decided anew, which does not bring back what was lost.
			case IsExpected(loss) && isChanged && unrepaired()[lossKey(loss)] && restyled():
				progress.Remaining++ // a third layout has taken the damaged one's place
			case isChanged && row.New == nil && isBlank([]byte(row.Old.Text)):
				// The blank line is still gone, and so is what it set apart.
			case isLayoutLoss(loss) && unrepaired()[lossKey(loss)], !isLayoutLoss(loss) && j.Current != nil && (!isChanged || keepsKey(row)):
				progress.Restored++
			case buried:
				progress.Remaining++
			}
		}
	}
	return progress
}

// compareWith compares each file before the damage with another version.
func compareWith(jobs []*job, version func(*job) []byte) diff.Report {
	var versions []model.FileChange
	for _, j := range jobs {
		versions = append(versions, model.FileChange{Path: j.origin, Before: j.Before, After: version(j)})
	}
	return diff.Compare(versions)
}

func lossKeys(losses []diff.Loss) map[diff.Loss]bool {
	keys := map[diff.Loss]bool{}
	for _, loss := range losses {
		keys[lossKey(loss)] = true
	}
	return keys
}

// inDamagedLayout is what the file means now, in the layout that the damage left, and with no comment that has come back.
func (j *job) inDamagedLayout() []byte {
	reverse := &job{plan: &plan{offered: map[string]bool{}}, File: File{Path: j.Path, Before: j.Damaged, Damaged: j.Current, Current: j.Current}}
	if j.Damaged == nil || j.Current == nil || bytes.Equal(j.Damaged, j.Current) || !reverse.read() {
		return j.Current
	}
	draft, err := yamlsrc.Parse(reverse.assemble(reverse.arrange()))
	if err != nil {
		return j.Current
	}
	kept, w := map[string]bool{}, newCommentWriter(draft)
	for _, c := range reverse.current.Comments() {
		kept[commentText(c)] = true
	}
	for _, c := range draft.Comments() {
		if !kept[commentText(c)] {
			w.remove(&note{Comment: c})
		}
	}
	return spliced(draft.Source, w.splices)
}

// gainedObjects reports whether the damage may have moved something into the file.
func (j *job) gainedObjects() bool {
	return j.Damaged != nil && (j.Before == nil || objectNames(j.Before) != objectNames(j.Damaged))
}

// stillLost keys the losses between Before and Current, less those that come from a repair of earlier damage.
func (j *job) stillLost(lostNow []diff.Loss) map[diff.Loss]bool {
	if !slices.ContainsFunc(lostNow, IsExpected) {
		return lossKeys(lostNow)
	}
	baseline := j.baseline()
	if bytes.Equal(baseline, j.Before) {
		return lossKeys(lostNow)
	}
	lost := map[diff.Loss]bool{}
	for _, loss := range diff.Compare([]model.FileChange{{Path: j.origin, Before: baseline, After: j.Current}}).Losses {
		lost[Likeness(loss)] = true
	}
	return lossKeys(slices.DeleteFunc(slices.Clone(lostNow), func(loss diff.Loss) bool { return IsExpected(loss) && !lost[Likeness(loss)] }))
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

// changedRows returns the rows of a file's old lines that differ, by number.
func changedRows(report diff.Report, name string) map[int]diff.Row {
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

// hasOtherValue reports whether a lost annotation or label is back with another value.
func hasOtherValue(now diff.Report, loss diff.Loss) bool {
	_, object, _ := strings.Cut(loss.Resource, ":")
	return (loss.Kind == diff.LossAnnotation || loss.Kind == diff.LossLabel) && slices.ContainsFunc(now.Changes, func(change diff.Change) bool {
		return change.Kind == diff.Changed && change.File == loss.File && change.Path == loss.Path && strings.HasSuffix(change.Resource, ":"+object)
	})
}

func keepsKey(row diff.Row) bool {
	key, _, _ := strings.Cut(code(row.Old.Text), ":")
	return row.New != nil && strings.HasPrefix(code(row.New.Text), key+":")
}
