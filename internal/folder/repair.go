package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/intact/intact/internal/op"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/repair"
)

// RestoreAll stands for the ID of every offer.
const RestoreAll = "all"

// Repair is a plan that brings back a revision's bytes. Its paths start at the checkout's root.
type Repair struct {
	*Plan
	// Undone are the losses since the base that the plan takes back.
	Undone []diff.Loss
	*op.RepairReport
	// Kept are the losses that stay because they look deliberate.
	Kept []diff.Loss
}

// RepairRequest says what to repair.
type RepairRequest struct {
	// Base is a revision, or "" for HEAD.
	Base string
	// Paths narrow it to some files and folders, and Restore has the IDs of the offers to take.
	Paths, Restore []string
	// Everything also undoes what looks deliberate.
	Everything bool
	Force      bool
}

// Repair works out how to give the work tree the bytes of the base, and keep its meaning. It writes nothing.
func (f *Folder) Repair(ctx context.Context, r RepairRequest) (*Repair, error) {
	v, err := f.openVersions(ctx, Range{From: r.Base})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	chosen, err := v.selection(r.Paths)
	if err != nil {
		return nil, err
	}
	// Files that were not chosen still tell an object that moved from one that was deleted.
	files, tooLarge, err := v.damaged(ctx)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].KeepDeliberate = !r.Everything
	}
	result, err := planRepair(files, r.Restore, chosen)
	if err != nil {
		return nil, err
	}
	for _, name := range tooLarge {
		result.Gaps = append(result.Gaps, repair.Gap{File: name, Text: "the " + filetree.ErrTooLarge.Error() + ", so it was left alone"})
	}
	changes := slices.DeleteFunc(result.Files, func(file model.FileChange) bool { return !chosen(file.Path) })
	planned, err := f.planFiles(ctx, changes, r.Force)
	if err != nil {
		return nil, err
	}
	versions := make([]model.FileChange, len(files))
	for i, file := range files {
		versions[i] = model.FileChange{Path: file.Path, Before: file.Before, After: file.Current}
	}
	known, err := f.secretsWith(ctx, versions)
	if err != nil {
		return nil, err
	}
	report := &op.RepairReport{Offers: result.Offers, Gaps: slices.DeleteFunc(result.Gaps, func(gap repair.Gap) bool { return !chosen(gap.File) })}
	return &Repair{
		Plan: planned, RepairReport: report.Masked(known), Undone: diff.MaskedLosses(undone(versions, changes), known),
		Kept: diff.MaskedLosses(slices.DeleteFunc(result.Kept, func(loss diff.Loss) bool { return !chosen(loss.File) }), known),
	}, nil
}

// planRepair offers, and takes, only what belongs in the chosen files.
func planRepair(files []repair.File, restore []string, chosen func(string) bool) (*repair.Result, error) {
	isOutside := func(offer repair.Offer) bool { return !chosen(offer.File) }
	result, err := repair.Plan(files, nil)
	if err != nil {
		return nil, err
	}
	var offered []string
	for _, offer := range slices.DeleteFunc(slices.Clone(result.Offers), isOutside) {
		offered = append(offered, offer.ID)
	}
	for _, id := range restore {
		if id != RestoreAll && !slices.Contains(offered, id) {
			return nil, fmt.Errorf("%q is not on offer, so no file was changed; 'intact repair --dry-run' lists the offers", id)
		}
	}
	if slices.Contains(restore, RestoreAll) {
		restore = offered
	}
	if len(restore) > 0 {
		if result, err = repair.Plan(files, restore); err != nil {
			return nil, err
		}
	}
	result.Offers = slices.DeleteFunc(result.Offers, isOutside)
	return result, nil
}

// undone measures the repair: the losses that there are without it, less those that there are with it.
func undone(without, changes []model.FileChange) []diff.Loss {
	repaired := map[string][]byte{}
	for _, change := range changes {
		repaired[change.Path] = change.After
	}
	with := slices.Clone(without)
	for i, file := range with {
		if after, ok := repaired[file.Path]; ok {
			with[i].After = after
		}
	}
	remaining := map[diff.Loss]bool{}
	for _, loss := range diff.Compare(with).Losses {
		remaining[loss] = true
	}
	return slices.DeleteFunc(diff.Compare(without).Losses, func(loss diff.Loss) bool { return remaining[loss] })
}

// selection tells the files at or below the paths, which start at the folder.
func (v *versions) selection(paths []string) (func(string) bool, error) {
	if len(paths) == 0 {
		return v.folder.covers, nil
	}
	rooted := make([]string, len(paths))
	for i, typed := range paths {
		rooted[i] = v.folder.rooted(v.folder.relative(typed))
		if !slices.ContainsFunc(v.paths, func(name string) bool { return model.Within(name, rooted[i]) }) {
			return nil, fmt.Errorf("git knows no file at %s, in the work tree or in the base", typed)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(rooted, func(folder string) bool { return model.Within(name, folder) })
	}, nil
}

// damaged reads the changed manifests as they are on disk, and as a checkout of the base would have them there.
func (v *versions) damaged(ctx context.Context) (files []repair.File, tooLarge []string, err error) {
	changed, tooLarge, err := v.changed(ctx, v.from, v.to)
	if err != nil {
		return nil, nil, err
	}
	disk := filetree.Dir(v.folder.root)
	for _, change := range changed {
		file := repair.File{Path: change.Path}
		if change.Before != nil {
			if file.Before, err = v.CheckedOut(ctx, change.Path, change.oldBlob); err != nil {
				return nil, nil, err
			}
		}
		if change.After != nil {
			// A sparse checkout has files that are not on disk.
			if file.Current, err = disk.Read(change.Path); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", change.Path, err)
			}
		}
		file.Damaged = file.Current
		files = append(files, file)
	}
	return files, tooLarge, nil
}

// Write is [Plan.Write], and first makes the folders that went with a file which comes back.
func (r *Repair) Write(ctx context.Context) error {
	root, err := os.OpenRoot(r.folder.root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range r.Files {
		if file.Before == nil {
			if err := root.MkdirAll(path.Dir(file.Path), 0o777); err != nil {
				return fmt.Errorf("cannot bring back %s, so no file was changed: %w", file.Path, cause(err))
			}
		}
	}
	return r.Plan.Write(ctx)
}

// planFiles puts repaired files through the guards, since taking an offer can bring an image back.
func (f *Folder) planFiles(ctx context.Context, files repairedFiles, force bool) (*Plan, error) {
	opened, err := f.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	request := op.Request{Operation: files, Options: op.Options{Force: force}}
	planned, err := plan.Make(ctx, plan.Input{Caller: access.Owner(), Input: op.Input{Snapshot: opened, Request: request, Now: time.Now()}})
	return &Plan{Plan: planned, folder: f}, err
}

// repairedFiles is the [op.Operation] of a repair in place, which compares the work tree and no commit.
type repairedFiles []model.FileChange

func (repairedFiles) Describe(forced bool) op.Info { return op.Repair{}.Describe(forced) }

func (r repairedFiles) Edits(context.Context, op.Input) (*op.Result, error) {
	return &op.Result{Result: draft.Result{Files: r}, Expected: repair.IsExpected, KnownImages: true}, nil
}
