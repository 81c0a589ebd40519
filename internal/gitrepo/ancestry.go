package gitrepo

import (
	"errors"
	"iter"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// Contains reports whether commit is tip or one of its ancestors. An unknown commit is not; an unknown tip is
// ErrNoCommit. The search does not go behind parent, which is commit's parent or "". It never relies on dates.
func (r *Repository) Contains(tip, commit, parent string) (bool, error) {
	o, err := r.clone.open()
	if err != nil {
		return false, err
	}
	defer o.close()
	if _, err := o.commitNamed(tip); err != nil {
		return false, err
	}
	wanted, err := o.commitNamed(commit)
	if errors.Is(err, ErrNoCommit) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	excluded := map[plumbing.Hash]bool{}
	for _, hash := range wanted.ParentHashes {
		excluded[hash] = hash.String() == parent
	}
	for ancestor, err := range o.ancestors(tip, excluded) {
		if err != nil || ancestor.Hash == wanted.Hash {
			return err == nil, err
		}
	}
	return false, nil
}

// ancestors yields tip and the commits behind it, nearest first. It neither yields nor passes the excluded ones.
func (o *objects) ancestors(tip string, excluded map[plumbing.Hash]bool) iter.Seq2[*object.Commit, error] {
	included := object.CommitFilter(func(commit *object.Commit) bool { return !excluded[commit.Hash] })
	// go-git calls this before it loads a commit's parents, and would fail on a missing one.
	isLimit := object.CommitFilter(func(commit *object.Commit) bool {
		o.dropMissingParents(commit)
		return excluded[commit.Hash]
	})
	return func(yield func(*object.Commit, error) bool) {
		start, err := o.commitNamed(tip)
		if err == nil {
			err = object.NewFilterCommitIter(start, &included, &isLimit).ForEach(func(commit *object.Commit) error {
				if !yield(commit, nil) {
					return storer.ErrStop
				}
				return nil
			})
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// dropMissingParents makes the last commit of a shallow history a root.
func (o *objects) dropMissingParents(commit *object.Commit) {
	commit.ParentHashes = slices.DeleteFunc(commit.ParentHashes, func(parent plumbing.Hash) bool { return o.find(parent) == nil })
}

// recentCommits is what to tell a remote that we have. Reaching back keeps the download small after a force-push.
func (c *clone) recentCommits() ([]plumbing.Hash, error) {
	const count = 64
	o, err := c.open()
	if err != nil {
		return nil, err
	}
	defer o.close()
	tip := c.tip()
	if o.find(tip) == nil {
		return nil, nil
	}
	var hashes []plumbing.Hash
	for commit, err := range o.ancestors(tip.String(), nil) {
		if err != nil {
			return nil, err
		}
		if hashes = append(hashes, commit.Hash); len(hashes) == count {
			break
		}
	}
	return hashes, nil
}
