package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/secret"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
)

// ActionRepair is the action of a [Repair].
const ActionRepair model.Action = "repair"

func init() { register[Repair](Kind{Key: "repair"}, ActionRepair) }

// Repair brings back the bytes that a commit lost, and keeps what the files now mean.
type Repair struct {
	Commit string `json:"commit"`
	// Restore has the IDs of the offers to take: lost things whose return changes meaning.
	Restore []string `json:"restore,omitempty"`
}

// RepairReport is the part of a preview that only a repair has.
type RepairReport struct {
	Offers []repair.Offer `json:"offers,omitempty"`
	Gaps   []repair.Gap   `json:"gaps,omitempty"`
}

// Masked returns the report without secret values. r may be nil.
func (r *RepairReport) Masked(known *secret.Values) *RepairReport {
	if r == nil {
		return nil
	}
	masked := &RepairReport{Offers: slices.Clone(r.Offers), Gaps: slices.Clone(r.Gaps)}
	for i, offer := range r.Offers {
		masked.Offers[i].Text = known.HideIn(offer.File, offer.Text)
	}
	for i, gap := range r.Gaps {
		masked.Gaps[i].Text = known.HideIn(gap.File, gap.Text)
	}
	return masked
}

// Chosen lists the IDs of the offers that are taken.
func (r *RepairReport) Chosen() []string {
	var ids []string
	for _, offer := range r.Offers {
		if offer.Chosen {
			ids = append(ids, offer.ID)
		}
	}
	return ids
}

func (r Repair) amend(amendment Amendment) Operation {
	if amendment.Restore != nil {
		r.Restore = *amendment.Restore
	}
	return r
}

// Describe implements [Operation].
func (r Repair) Describe(forced bool) Info {
	return Info{Action: ActionRepair, Title: "Repair", Force: model.ForceAll(forced), Verbatim: true, Base: r.Commit}
}

// DamagedFiles gives each file that a commit changed its present version, and its other damage.
func DamagedFiles(ctx context.Context, in Input, commit string, changed []model.FileChange) (files []repair.File, err error) {
	earlier, later, err := in.History.OtherDamage(ctx, commit, changed)
	if err != nil {
		return nil, err
	}
	files = make([]repair.File, len(changed))
	for i, file := range changed {
		files[i] = repair.File{Path: file.Path, Before: file.Before, Damaged: file.After, Earlier: earlier[file.Path], Later: later[file.Path], KeepDeliberate: true}
		if files[i].Current, err = filetree.ReadIfExists(in.Tree, file.Path); err == nil && files[i].Current == nil && file.Before != nil && file.After != nil {
			err = followRename(in, commit, &files[i])
		}
		if err == nil && file.Before != nil && !model.SameContent(file.After, files[i].Current) {
			err = followObjects(in, commit, &files[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Edits implements [Operation].
func (r Repair) Edits(ctx context.Context, in Input) (*Result, error) {
	commit, changed, err := in.History.Commit(r.Commit)
	if err != nil {
		return nil, err
	}
	files, err := DamagedFiles(ctx, in, commit, changed)
	if err != nil {
		return nil, err
	}
	repaired, report, err := repairFiles(files, r.Restore)
	if err != nil {
		return nil, err
	}
	result := verbatim(fmt.Sprintf("Restore what commit %.7s lost", commit), repaired...)
	result.Details = []string{"This repairs commit " + commit + ", and keeps the values that it set."}
	// What is lost then is only the old formatting coming back.
	result.Repair, result.Expected, result.KnownImages = report, repair.IsExpected, true
	return result, nil
}

// followRename points a damaged file that has gone at the one newer file which has its objects.
func followRename(in Input, commit string, file *repair.File) (err error) {
	newer := slices.DeleteFunc(in.FilesLike(file.Path, file.Damaged), func(path string) bool {
		existed, err := in.History.Has(commit, path)
		return err != nil || existed
	})
	if len(newer) == 1 {
		file.Path = newer[0]
		file.Current, err = filetree.ReadIfExists(in.Tree, file.Path)
	}
	return err
}

// followObjects finds the objects that have left a damaged file. A namesake that was there all along is another object.
func followObjects(in Input, commit string, file *repair.File) error {
	left := repair.Objects(file.Damaged)
	for name := range repair.Objects(file.Current) {
		delete(left, name)
	}
	if len(left) == 0 {
		return nil
	}
	file.Moved = map[string]repair.Home{}
	for _, object := range in.Objects() {
		name := repair.ObjectName(object.Kind, object.Name)
		if !left[name] || object.File == file.Path {
			continue
		}
		was, wasErr := in.History.Read(commit, object.File)
		now, nowErr := filetree.ReadIfExists(in.Tree, object.File)
		if err := errors.Join(wasErr, nowErr); err != nil {
			return err
		}
		if repair.Objects(was)[name] {
			continue
		}
		file.Moved[name] = repair.Home{Path: object.File, Content: now}
		delete(left, name)
	}
	return nil
}

func repairFiles(files []repair.File, restore []string) ([]model.FileChange, *RepairReport, error) {
	result, err := repair.Plan(files, restore)
	if err != nil {
		return nil, nil, model.Invalid("%v", err)
	}
	slices.SortFunc(result.Files, func(a, b model.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return result.Files, &RepairReport{Offers: result.Offers, Gaps: result.Gaps}, nil
}
