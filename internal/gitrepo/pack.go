package gitrepo

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// packedCommit is a commit packed for a repository that has its parent.
type packedCommit struct {
	commit, parent plumbing.Hash
	pack           []byte
	// touched has each changed path's versions.
	touched map[string]versions
}

// versions are a file's blobs before and after a commit. The zero hash is absence.
type versions struct {
	before, after plumbing.Hash
}

// packCommit compares the commit with its parent alone, so the cost does not grow with the history.
func (r *Repository) packCommit(hash string) (packedCommit, error) {
	o, err := r.clone.open()
	if err != nil {
		return packedCommit{}, err
	}
	defer o.close()
	commit, err := o.commitNamed(hash)
	if err != nil {
		return packedCommit{}, err
	}
	if len(commit.ParentHashes) != 1 {
		return packedCommit{}, fmt.Errorf("cannot push %s: it has %d parents, not one", hash, len(commit.ParentHashes))
	}
	changes, err := o.diffCommit(commit)
	if err != nil {
		return packedCommit{}, err
	}
	touched := map[string]versions{}
	for _, change := range changes {
		if file := (versions{blobHash(change.before), blobHash(change.after)}); file.before != file.after {
			touched[change.path] = file
		}
	}
	var pack bytes.Buffer
	err = o.writePack(&pack, newObjects(commit, changes))
	return packedCommit{commit.Hash, commit.ParentHashes[0], pack.Bytes(), touched}, err
}

// packMissing packs what a repository that has tip needs in order to have the commit too.
func (r *Repository) packMissing(tip, commit string) (plumbing.Hash, []byte, error) {
	o, err := r.clone.open()
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	defer o.close()
	wanted, err := o.commitNamed(commit)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	onRemote := map[plumbing.Hash]bool{}
	for known, err := range o.ancestors(tip, nil) {
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		onRemote[known.Hash] = true
		// The parent is nearly always the tip or close to it, and then the rest of the history does not matter.
		if slices.Equal(wanted.ParentHashes, []plumbing.Hash{known.Hash}) {
			break
		}
	}
	var hashes []plumbing.Hash
	for missing, err := range o.ancestors(commit, onRemote) {
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		changes, err := o.diffCommit(missing)
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		hashes = append(hashes, newObjects(missing, changes)...)
	}
	var pack bytes.Buffer
	err = o.writePack(&pack, hashes)
	return wanted.Hash, pack.Bytes(), err
}

// newObjects lists a commit with the trees and blobs that its changes bring.
func newObjects(commit *object.Commit, changes []entryChange) []plumbing.Hash {
	hashes := []plumbing.Hash{commit.Hash}
	for _, change := range changes {
		if after := change.after; !after.Hash.IsZero() && after.Hash != change.before.Hash && after.Mode != filemode.Submodule {
			hashes = append(hashes, after.Hash)
		}
	}
	return hashes
}

// blobHash is zero for a folder or a submodule.
func blobHash(entry object.TreeEntry) plumbing.Hash {
	if !entry.Mode.IsFile() {
		return plumbing.ZeroHash
	}
	return entry.Hash
}
