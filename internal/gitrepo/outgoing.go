package gitrepo

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
)

// outgoing is a commit packed for a repository that has its parent.
type outgoing struct {
	commit, parent plumbing.Hash
	pack           []byte
	// touched has each changed path's versions.
	touched map[string]versions
}

// versions are a file's blobs before and after a commit. The zero hash is absence.
type versions struct {
	before, after plumbing.Hash
}

// prepare compares the commit with its parent alone, so the cost does not grow with the history.
func (r *Repository) prepare(hash string) (outgoing, error) {
	o, err := r.clone.open()
	if err != nil {
		return outgoing{}, err
	}
	defer o.close()
	commit, err := o.commitNamed(hash)
	if err != nil {
		return outgoing{}, err
	}
	if len(commit.ParentHashes) != 1 {
		return outgoing{}, fmt.Errorf("cannot push %s: it has %d parents, not one", hash, len(commit.ParentHashes))
	}
	parent, err := o.commit(commit.ParentHashes[0])
	if err != nil {
		return outgoing{}, err
	}
	d := difference{o, batch{memory.NewStorage()}, map[string]versions{}}
	if err := d.include(commit.Hash); err != nil {
		return outgoing{}, err
	}
	if err := d.compare("", parent.TreeHash, commit.TreeHash); err != nil {
		return outgoing{}, err
	}
	var pack bytes.Buffer
	if err := d.added.writePack(&pack); err != nil {
		return outgoing{}, err
	}
	return outgoing{commit.Hash, parent.Hash, pack.Bytes(), d.touched}, nil
}

// packBeyond packs what a repository that has tip needs in order to have the commit too.
func (r *Repository) packBeyond(tip, commit string) (plumbing.Hash, []byte, error) {
	history, err := r.History()
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	defer history.Close()
	wanted, err := history.Commit(commit)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	there := map[string]bool{}
	for known, err := range history.All(tip) {
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		there[known.Hash] = true
		// The parent is nearly always the tip or close to it, and then the rest of the history does not matter.
		if slices.Equal(wanted.Parents, []string{known.Hash}) {
			break
		}
	}
	d := difference{history.objects, batch{memory.NewStorage()}, map[string]versions{}}
	for queue := []string{wanted.Hash}; len(queue) > 0; queue = queue[1:] {
		if there[queue[0]] {
			continue
		}
		there[queue[0]] = true
		lacking, err := history.Commit(queue[0])
		if err == nil {
			err = d.includeCommit(history, lacking)
		}
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		queue = append(queue, lacking.Parents...)
	}
	var pack bytes.Buffer
	err = d.added.writePack(&pack)
	return plumbing.NewHash(wanted.Hash), pack.Bytes(), err
}

// difference gathers what one tree has that another lacks.
type difference struct {
	objects *objects
	added   batch
	touched map[string]versions
}

func (d difference) include(hash plumbing.Hash) error {
	if hash.IsZero() {
		return nil
	}
	encoded, err := d.objects.get(hash)
	if err == nil {
		_, err = d.added.storage.SetEncodedObject(encoded)
	}
	return err
}

// includeCommit adds a commit with what it has and its first parent lacks.
func (d difference) includeCommit(history *History, commit CommitInfo) error {
	roots, err := history.roots(commit)
	if err != nil {
		return err
	}
	if err := d.include(plumbing.NewHash(commit.Hash)); err != nil {
		return err
	}
	return d.compare("", roots[0], roots[1])
}

func (d difference) compare(prefix string, before, after plumbing.Hash) error {
	if before == after {
		return nil
	}
	if err := d.include(after); err != nil {
		return err
	}
	oldEntries, err := d.objects.tree(before)
	if err != nil {
		return err
	}
	newEntries, err := d.objects.tree(after)
	if err != nil {
		return err
	}
	for _, entry := range newEntries {
		if err := d.compareEntries(prefix+entry.Name, entryNamed(oldEntries, entry.Name), entry); err != nil {
			return err
		}
	}
	for _, entry := range oldEntries {
		if gone := entryNamed(newEntries, entry.Name); gone.Name == "" {
			if err := d.compareEntries(prefix+entry.Name, entry, gone); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d difference) compareEntries(path string, before, after object.TreeEntry) error {
	if before == after {
		return nil
	}
	oldTree, oldBlob := treeOrBlob(before)
	newTree, newBlob := treeOrBlob(after)
	if oldBlob != newBlob {
		d.touched[path] = versions{oldBlob, newBlob}
		if err := d.include(newBlob); err != nil {
			return err
		}
	}
	return d.compare(path+"/", oldTree, newTree)
}

// treeOrBlob returns the entry's hash as the one that it is. A submodule's commit is neither.
func treeOrBlob(entry object.TreeEntry) (tree, blob plumbing.Hash) {
	if entry.Mode == filemode.Dir {
		tree = entry.Hash
	} else if entry.Mode != filemode.Submodule {
		blob = entry.Hash
	}
	return tree, blob
}
