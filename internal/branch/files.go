package branch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// Tree is a commit's files. The caller closes it.
type Tree struct{ *gitrepo.Snapshot }

// Tree opens a commit that has been fetched.
func (b *Branch) Tree(commit string) (Tree, error) {
	opened, err := b.git.Snapshot(commit)
	if errors.Is(err, gitrepo.ErrNoCommit) {
		err = model.Refused(model.Location{}, "commit %.7s is no longer in the repository; its history may have been rewritten", commit)
	}
	return Tree{Snapshot: opened}, err
}

// Files implements [filetree.Tree].
func (t Tree) Files() ([]filetree.File, error) {
	entries, err := t.Snapshot.Files()
	files := make([]filetree.File, len(entries))
	for i, entry := range entries {
		files[i] = filetree.File{Path: entry.Path, Version: entry.Blob}
	}
	linked, linkErr := t.IsLink(model.SettingsFile)
	if linked {
		files = append(files, filetree.File{Path: model.SettingsFile, Link: true})
	}
	return files, cmp.Or(err, linkErr)
}

// Read implements [filetree.Tree].
func (t Tree) Read(path string) ([]byte, error) {
	content, err := t.Snapshot.Read(path, yamlsrc.MaxFileSize)
	if errors.Is(err, gitrepo.ErrTooLarge) {
		return nil, filetree.ErrTooLarge
	}
	return content, err
}

// ReadAt returns a file that is expected to exist in a commit.
func (b *Branch) ReadAt(commit, path string) ([]byte, error) {
	tree, err := b.Tree(commit)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	content, err := filetree.ReadIfExists(tree, path)
	if err == nil && content == nil {
		return nil, &model.Refusal{Reason: model.ReasonNotFound, File: path, Message: fmt.Sprintf("there is no such file in commit %.7s", commit)}
	}
	return content, err
}

// ReadMasked returns a manifest as it is in view, with secret values hidden.
func (b *Branch) ReadMasked(view View, path string) (text []byte, masked bool, err error) {
	if err := view.RequireManifest(path); err != nil {
		return nil, false, err
	}
	source, err := b.ReadAt(view.Tip, path)
	if err != nil {
		return nil, false, err
	}
	text, masked = diff.MaskFile(path, source, view.Index.Secrets)
	return text, masked, nil
}

// ReadForEditing is [Branch.ReadMasked] as text for a person to edit. It refuses a file that would not come back whole.
func (b *Branch) ReadForEditing(view View, path string) (text string, masked bool, err error) {
	source, masked, err := b.ReadMasked(view, path)
	if err != nil {
		return "", false, err
	}
	// Bad YAML is no reason: fixing it is one of the things that the editor is for.
	if _, err := editor.Rewrite(source, ""); err != nil {
		return "", false, model.RefusalIn(path, err)
	}
	return strings.TrimPrefix(string(source), "\uFEFF"), masked, nil
}
