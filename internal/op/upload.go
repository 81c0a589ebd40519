package op

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
)

// ActionUpload is the action of an [Upload].
const ActionUpload model.Action = "upload"

func init() { register[Upload](Kind{Key: "upload"}, ActionUpload) }

// Upload is whole files as some other tool wrote them, byte for byte.
type Upload struct {
	// Base is the commit that the tool started from. Later commits are merged, and never overwritten.
	Base  string         `json:"base"`
	Files []UploadedFile `json:"files"`
	// Repair keeps what the files mean and gives them back the base's bytes, with the offers in Restore.
	Repair  bool     `json:"repair,omitempty"`
	Restore []string `json:"restore,omitempty"`
}

// UploadedFile has either content, or is to be deleted.
type UploadedFile struct {
	Path    string  `json:"path"`
	Content *string `json:"content,omitempty"`
	Delete  bool    `json:"delete,omitempty"`
}

func (u Upload) validate() error {
	if len(u.Files) == 0 || len(u.Files) > MaxItems {
		return cmp.Or[error](CheckBase(u.Base), model.Invalid("an upload has from 1 to %d files", MaxItems))
	}
	seen := map[string]bool{}
	for _, file := range u.Files {
		if !fs.ValidPath(file.Path) || seen[file.Path] || file.Delete == (file.Content != nil) {
			return model.Invalid(`%.512q must be a path from the repository's root, given once, with either "content" or "delete"`, file.Path)
		}
		seen[file.Path] = true
	}
	return CheckBase(u.Base)
}

func (u Upload) amend(amendment Amendment) Operation {
	if amendment.Restore != nil {
		u.Repair, u.Restore = true, *amendment.Restore
	}
	return u
}

// Describe implements [Operation].
func (u Upload) Describe(forced bool) Info {
	info := Info{Action: ActionUpload, Title: "Upload", Force: model.ForceAll(forced), Verbatim: true, Base: u.Base}
	for _, file := range u.Files {
		info.Files = append(info.Files, file.Path)
	}
	return info
}

// Edits implements [Operation].
func (u Upload) Edits(_ context.Context, in Input) (*Result, error) {
	files, err := u.versions(in)
	if err != nil {
		return nil, err
	}
	var report *RepairReport
	wanted := map[string][]byte{}
	for _, file := range files {
		wanted[file.Path] = file.Current
	}
	if u.Repair {
		var repaired []model.FileChange
		if repaired, report, err = repairFiles(files, u.Restore); err != nil {
			return nil, err
		}
		for _, file := range repaired {
			wanted[file.Path] = file.After
		}
	}
	changes := make([]model.FileChange, len(files))
	for i, file := range files {
		change := &changes[i]
		change.Path = file.Path
		if change.Before, err = filetree.ReadIfExists(in.Tree, file.Path); err == nil {
			change.After, err = carryOver(file.Path, file.Before, change.Before, wanted[file.Path])
		}
		if err != nil {
			return nil, err
		}
	}
	result := verbatim(fmt.Sprintf("Update %d files", len(files)), changes...)
	if result.Repair, result.Repairable = report, !u.Repair; len(files) == 1 {
		result.Summary = "Update " + files[0].Path
	}
	return result, nil
}

// versions pairs each file with its version in the base, by path.
func (u Upload) versions(in Input) (files []repair.File, err error) {
	for _, uploaded := range u.Files {
		if !in.Reads(uploaded.Path) {
			return nil, refused(uploaded.Path, 0, "only manifests can be uploaded: YAML or JSON, outside dot-folders and chart templates")
		}
		file := repair.File{Path: uploaded.Path}
		if file.Before, err = in.History.Read(u.Base, file.Path); err != nil {
			return nil, err
		}
		if uploaded.Content != nil {
			file.Damaged = append([]byte{}, *uploaded.Content...)
			if err := checkRewrite(file.Path, file.Before, file.Damaged); err != nil {
				return nil, err
			}
			if line := firstCopiedPlaceholder(file.Before, file.Damaged); line > 0 {
				return nil, refused(file.Path, line, diff.Placeholder+" only stands for a Secret's value, and would be committed as that word; upload the file as git has it, or send an edit")
			}
		}
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			if isFile, err := in.History.Has(u.Base, dir); err != nil || isFile {
				return nil, cmp.Or(err, refused(file.Path, 0, dir+" is a file, so nothing can be put inside it"))
			}
		}
		file.Current = file.Damaged
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b repair.File) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}

// carryOver makes to current the change from base to wanted. A nil version does not exist.
func carryOver(path string, base, current, wanted []byte) ([]byte, error) {
	switch {
	case model.SameContent(base, current), model.SameContent(current, wanted):
		return wanted, nil
	case model.SameContent(base, wanted):
		return current, nil
	case base == nil || current == nil || wanted == nil:
		return nil, refused(path, 0, "someone else has added, changed or deleted this file since the base commit; start again from the branch's tip")
	}
	return merge(path, base, current, wanted, "someone else has changed this line since the base commit; start again from the branch's tip")
}
