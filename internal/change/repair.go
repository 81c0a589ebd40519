package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/repair"
)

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

// RepairOutlook works out, at the last fetch, what repairing a commit would do. It stores nothing.
func (s *Service) RepairOutlook(commit string) (report *RepairReport, changesFiles bool, err error) {
	view := s.View()
	tree, err := s.tree(view.Tip)
	if err != nil {
		return nil, false, err
	}
	defer tree.Close()
	p, err := s.planRepair(view, tree, Repair{Commit: commit})
	if err != nil {
		return nil, false, err
	}
	return p.repair, len(p.Files) > 0, nil
}

func (s *Service) planRepair(view View, tree commitTree, request Repair) (*plan, error) {
	history, err := s.git.History()
	if err != nil {
		return nil, err
	}
	defer history.Close()
	commit, changed, err := ReadCommit(history, view.Index, request.Commit)
	if err != nil {
		return nil, err
	}
	files := make([]repair.File, len(changed))
	for i, file := range changed {
		files[i] = repair.File{Path: file.Path, Before: file.Before, Damaged: file.After}
		if files[i].Current, err = tree.readIfExists(file.Path); err != nil {
			return nil, err
		}
		if files[i].Current == nil && file.Before != nil && file.After != nil {
			if err := s.followRename(view.Index, tree, commit.Hash, &files[i]); err != nil {
				return nil, err
			}
		}
	}
	result, err := repairFiles(files, request.Restore)
	if err != nil {
		return nil, err
	}
	return &plan{
		Result: &manifest.Result{
			Files:   result.Files,
			Summary: fmt.Sprintf("Restore what commit %.7s lost", commit.Hash),
			Details: []string{"This repairs commit " + commit.Hash + ", and keeps the values that it set."},
		},
		repair: &RepairReport{Offers: result.Offers, Gaps: result.Gaps},
	}, nil
}

// followRename points a damaged file that has gone at the one newer file which has its objects.
func (s *Service) followRename(index *manifest.Index, tip commitTree, commit string, file *repair.File) error {
	then, err := s.tree(commit)
	if err != nil {
		return err
	}
	defer then.Close()
	heirs := slices.DeleteFunc(index.FilesLike(file.Path, file.Damaged), func(path string) bool {
		blob, err := then.Blob(path)
		return err != nil || blob != ""
	})
	if len(heirs) == 1 {
		file.Path = heirs[0]
		file.Current, err = tip.readIfExists(file.Path)
	}
	return err
}

func repairFiles(files []repair.File, restore []string) (*repair.Result, error) {
	result, err := repair.Plan(files, restore)
	if err != nil {
		return nil, invalid(err.Error())
	}
	slices.SortFunc(result.Files, func(a, b manifest.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return result, nil
}

// excuseRepair moves to Intended the losses that are only the old formatting coming back.
func (p *Preview) excuseRepair() {
	p.Losses = slices.DeleteFunc(p.Losses, func(loss diff.Loss) bool {
		if repair.IsExpected(loss) {
			p.Intended = append(p.Intended, loss)
		}
		return repair.IsExpected(loss)
	})
}
