package folder

import (
	"cmp"
	"context"
	"slices"

	"github.com/intact/intact/internal/secret"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
)

// Findings are what a folder's manifests lost between two versions.
type Findings struct {
	Losses []diff.Loss `json:"losses"`
	// Passed are the losses of an allowed kind, and those that their commit accepted.
	Passed []diff.Loss `json:"passed"`
	// Deliberate are the losses that were the point of their edit.
	Deliberate []diff.Loss `json:"deliberate"`
	// Problems name the files that were compared only by their text, or not at all.
	Problems []model.Problem `json:"problems"`
	// Files counts the manifests that differ.
	Files int `json:"files"`
}

// Check compares two versions of the folder. The paths in its findings start at the checkout's root.
func (f *Folder) Check(ctx context.Context, r Range, allowed []diff.LossKind) (Findings, error) {
	v, err := f.openVersions(ctx, r)
	if err != nil {
		return Findings{}, err
	}
	defer v.Close()
	files, tooLarge, err := v.changes(ctx, v.from, v.to)
	if err != nil {
		return Findings{}, err
	}
	report, losses := judge(files)
	found := Findings{Losses: []diff.Loss{}, Passed: []diff.Loss{}, Deliberate: []diff.Loss{}, Problems: f.problemsOf(report, tooLarge)}
	for _, file := range report.Files {
		if f.covers(file.Path) {
			found.Files++
		}
	}
	if slices.ContainsFunc(losses, func(l judgedLoss) bool { return f.covers(l.File) && !slices.Contains(allowed, l.Kind) }) {
		steps, err := v.lossesByStep(ctx, r.To == "")
		if err != nil {
			return Findings{}, err
		}
		trace(losses, steps)
	}
	var known *secret.Values
	if len(losses) > 0 {
		if known, err = f.secretsWith(ctx, files); err != nil {
			return Findings{}, err
		}
	}
	for _, loss := range losses {
		loss.Loss = loss.Masked(known)
		switch {
		case !f.covers(loss.File):
		case loss.verdict == accepted || slices.Contains(allowed, loss.Kind):
			found.Passed = append(found.Passed, loss.Loss)
		case loss.verdict == deliberate:
			found.Deliberate = append(found.Deliberate, loss.Loss)
		default:
			found.Losses = append(found.Losses, loss.Loss)
		}
	}
	return found, nil
}

// verdict is what a loss counts as, the worst first.
type verdict int

const (
	damage verdict = iota
	deliberate
	accepted
)

type judgedLoss struct {
	diff.Loss
	verdict verdict
}

// judge lists all that the files lost, in the order of the files and their lines.
func judge(files []model.FileChange) (report diff.Report, losses []judgedLoss) {
	report, onPurpose := diff.Damage(files)
	for _, loss := range report.Losses {
		losses = append(losses, judgedLoss{loss, damage})
	}
	for _, loss := range onPurpose {
		losses = append(losses, judgedLoss{loss, deliberate})
	}
	slices.SortStableFunc(losses, func(a, b judgedLoss) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return report, losses
}

func (v *versions) changes(ctx context.Context, from, to gitrepo.Version) (files []model.FileChange, tooLarge []string, err error) {
	changed, tooLarge, err := v.changed(ctx, from, to)
	for _, file := range changed {
		files = append(files, file.FileChange)
	}
	return files, tooLarge, err
}

func (f *Folder) problemsOf(report diff.Report, tooLarge []string) []model.Problem {
	problems := []model.Problem{}
	for _, name := range tooLarge {
		problems = append(problems, model.Problem{File: name, Message: "The " + filetree.ErrTooLarge.Error() + ", so it was not compared."})
	}
	for _, caution := range report.Cautions {
		if caution.Kind == diff.CautionUnparsed {
			problems = append(problems, model.Problem{File: caution.File, Line: caution.Line, Message: caution.Text})
		}
	}
	return slices.DeleteFunc(problems, func(p model.Problem) bool { return !f.covers(p.File) })
}
