package change

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/repair"
)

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
	if !fullHash.MatchString(u.Base) {
		return invalid(`an upload needs "base", the full hash of the commit that the files were made from`)
	}
	if len(u.Files) == 0 || len(u.Files) > MaxOperations {
		return invalid(fmt.Sprintf("an upload has from 1 to %d files", MaxOperations))
	}
	seen := map[string]bool{}
	for _, file := range u.Files {
		if !fs.ValidPath(file.Path) || seen[file.Path] || file.Delete == (file.Content != nil) {
			return invalid(fmt.Sprintf(`%q must be a path from the repository's root, given once, with either "content" or "delete"`, shorten(file.Path, maxNameSize)))
		}
		seen[file.Path] = true
	}
	return nil
}

func (s *Service) planUpload(view View, tip commitTree, upload Upload) (*plan, error) {
	files, err := s.uploadedVersions(view.Index, upload)
	if err != nil {
		return nil, err
	}
	result := &plan{Result: &manifest.Result{Summary: fmt.Sprintf("Update %d files", len(files))}}
	if len(files) == 1 {
		result.Summary = "Update " + files[0].Path
	}
	repaired := map[string][]byte{}
	if upload.Repair {
		outcome, err := repairFiles(files, upload.Restore)
		if err != nil {
			return nil, err
		}
		result.repair = &RepairReport{Offers: outcome.Offers, Gaps: outcome.Gaps}
		for _, file := range outcome.Files {
			repaired[file.Path] = file.After
		}
	}
	for _, file := range files {
		wanted, found := repaired[file.Path]
		if !found {
			wanted = file.Current
		}
		current, err := tip.readIfExists(file.Path)
		if err != nil {
			return nil, err
		}
		if wanted, err = carryOver(file.Path, file.Before, current, wanted); err != nil {
			return nil, err
		}
		if !sameContent(current, wanted) {
			result.Files = append(result.Files, manifest.FileChange{Path: file.Path, Before: current, After: wanted})
		}
	}
	return result, nil
}

// uploadedVersions pairs each file with its version in the base, by path.
func (s *Service) uploadedVersions(index *manifest.Index, upload Upload) ([]repair.File, error) {
	base, err := s.tree(upload.Base)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	files := make([]repair.File, len(upload.Files))
	for i, uploaded := range upload.Files {
		if !index.Reads(uploaded.Path) {
			return nil, refusal(uploaded.Path, 0, "only manifests can be uploaded: YAML or JSON, outside dot-folders and chart templates")
		}
		file := repair.File{Path: uploaded.Path}
		if file.Before, err = base.readIfExists(file.Path); err != nil {
			return nil, err
		}
		if uploaded.Content != nil {
			file.Damaged = append([]byte{}, *uploaded.Content...)
			if err := checkRewrite(file.Path, file.Before, file.Damaged); err != nil {
				return nil, err
			}
			if line := firstCopiedPlaceholder(file.Before, file.Damaged); line > 0 {
				return nil, refusal(file.Path, line, diff.Placeholder+" only stands for a Secret's value, and would be committed as that word; upload the file as git has it, or send an edit")
			}
		}
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			if blob, err := base.Blob(dir); err != nil || blob != "" {
				return nil, cmp.Or(err, refusal(file.Path, 0, dir+" is a file, so nothing can be put inside it"))
			}
		}
		file.Current = file.Damaged
		files[i] = file
	}
	slices.SortFunc(files, func(a, b repair.File) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}

// carryOver makes to current the change from base to wanted. A nil version does not exist.
func carryOver(path string, base, current, wanted []byte) ([]byte, error) {
	switch {
	case sameContent(base, current), sameContent(current, wanted):
		return wanted, nil
	case sameContent(base, wanted):
		return current, nil
	case base == nil || current == nil || wanted == nil:
		return nil, refusal(path, 0, "someone else has added, changed or deleted this file since the base commit; start again from the branch's tip")
	}
	merged, err := diff.Merge(base, current, wanted)
	if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
		return nil, refusal(path, conflict.Line, "someone else has changed this line since the base commit; start again from the branch's tip")
	}
	if err != nil {
		return nil, err
	}
	return merged, checkRewrite(path, current, merged)
}
