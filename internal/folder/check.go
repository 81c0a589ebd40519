package folder

import (
	"context"
	"slices"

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
	report, tooLarge, err := v.compare(ctx, v.from, v.to)
	if err != nil {
		return Findings{}, err
	}
	found := Findings{Losses: []diff.Loss{}, Passed: []diff.Loss{}, Problems: f.problemsOf(report, tooLarge)}
	for _, file := range report.Files {
		if f.covers(file.Path) {
			found.Files++
		}
	}
	accepted := make([]bool, len(report.Losses))
	if slices.ContainsFunc(report.Losses, func(l diff.Loss) bool { return f.covers(l.File) && !slices.Contains(allowed, l.Kind) }) {
		steps, err := v.lossesByStep(ctx, r.To == "")
		if err != nil {
			return Findings{}, err
		}
		accepted = trace(report.Losses, steps)
	}
	for i, loss := range report.Losses {
		switch {
		case !f.covers(loss.File):
		case accepted[i] || slices.Contains(allowed, loss.Kind):
			found.Passed = append(found.Passed, loss)
		default:
			found.Losses = append(found.Losses, loss)
		}
	}
	return found, nil
}

func (v *versions) compare(ctx context.Context, from, to gitrepo.Version) (_ diff.Report, tooLarge []string, err error) {
	changed, tooLarge, err := v.changed(ctx, from, to)
	files := make([]model.FileChange, len(changed))
	for i, file := range changed {
		files[i] = file.FileChange
	}
	return diff.Compare(files), tooLarge, err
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
