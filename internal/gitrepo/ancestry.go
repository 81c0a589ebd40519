package gitrepo

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// History reads many commits through one handle. It is for one goroutine, does not see later fetches, and keeps
// every tree that it has read until Close.
type History struct {
	objects *objects
}

// ChangedFile is a file's blob before and after a commit. An absent side is "".
type ChangedFile struct {
	Path, Before, After string
}

// History opens the commits that were fetched or built.
func (r *Repository) History() (*History, error) {
	o, err := r.clone.open()
	return &History{objects: o}, err
}

// Close releases the history's files.
func (h *History) Close() error { return h.objects.close() }

// Commit describes a commit, leaving out parents that lie behind the end of a shallow history.
func (h *History) Commit(hash string) (CommitInfo, error) {
	commit, err := h.objects.commitNamed(hash)
	if err != nil {
		return CommitInfo{}, err
	}
	info := describeCommit(commit)
	info.Parents = slices.DeleteFunc(info.Parents, func(parent string) bool { return h.objects.find(plumbing.NewHash(parent)) == nil })
	return info, nil
}

// All yields every commit that tip reaches through any parent, once each, nearest first. An error ends the walk.
// It keeps only the hashes that it has met.
func (h *History) All(tip string) iter.Seq2[CommitInfo, error] {
	return func(yield func(CommitInfo, error) bool) {
		seen := map[plumbing.Hash]bool{}
		for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
			commit, err := h.Commit(queue[0])
			for _, parent := range commit.Parents {
				if hash := plumbing.NewHash(parent); !seen[hash] {
					seen[hash] = true
					queue = append(queue, parent)
				}
			}
			if !yield(commit, err) || err != nil {
				return
			}
		}
	}
}

// Changes lists, by path, the regular files that differ between a commit and its first parent. It opens only the
// folders that differ.
func (h *History) Changes(commit CommitInfo) ([]ChangedFile, error) {
	roots, err := h.roots(commit)
	if err != nil {
		return nil, err
	}
	walk := treeDiff{objects: h.objects}
	err = walk.compare("", roots, 0)
	return walk.files, err
}

// roots are the trees of a commit's first parent, which is zero if it has none, and of the commit.
func (h *History) roots(commit CommitInfo) (roots [2]plumbing.Hash, err error) {
	for i, hash := range append([]string{commit.Hash}, commit.Parents[:min(1, len(commit.Parents))]...) {
		found, err := h.objects.commitNamed(hash)
		if err != nil {
			return roots, err
		}
		roots[1-i] = found.TreeHash
	}
	return roots, nil
}

// Read returns a blob, or nil for "". One of more than limit bytes is ErrTooLarge.
func (h *History) Read(blob string, limit int64) ([]byte, error) {
	if blob == "" {
		return nil, nil
	}
	size, err := h.objects.size(plumbing.NewHash(blob))
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	return h.objects.content(plumbing.NewHash(blob))
}

type treeDiff struct {
	objects *objects
	files   []ChangedFile
	visited int
}

// compare takes a folder before and after. The zero hash is a folder that is not there.
func (d *treeDiff) compare(prefix string, trees [2]plumbing.Hash, depth int) error {
	if trees[0] == trees[1] {
		return nil
	}
	byName := map[string][2]object.TreeEntry{}
	for side, tree := range trees {
		if tree.IsZero() {
			continue
		}
		entries, err := d.objects.tree(tree)
		if err != nil {
			return err
		}
		d.visited += len(entries)
		for _, entry := range entries {
			pair := byName[entry.Name]
			pair[side] = entry
			byName[entry.Name] = pair
		}
	}
	if d.visited > maxEntries || depth > maxDepth {
		return fmt.Errorf("%w: the commit has too many files, or folders nested too deep", ErrTooLarge)
	}
	maps.DeleteFunc(byName, func(_ string, pair [2]object.TreeEntry) bool { return pair[0] == pair[1] })
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		var folders [2]plumbing.Hash
		var blobs [2]string
		for side, entry := range byName[name] {
			if entry.Mode == filemode.Dir {
				folders[side] = entry.Hash
			} else if isFile(entry) {
				blobs[side] = entry.Hash.String()
			}
		}
		if blobs[0] != blobs[1] {
			d.files = append(d.files, ChangedFile{Path: prefix + name, Before: blobs[0], After: blobs[1]})
		}
		if err := d.compare(prefix+name+"/", folders, depth+1); err != nil {
			return err
		}
	}
	return nil
}
