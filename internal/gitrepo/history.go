package gitrepo

import (
	"errors"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// CommitInfo describes a commit. Time is when it was committed, in UTC. Message keeps its final newline.
type CommitInfo struct {
	Hash    string
	Parents []string
	Author  Person
	Time    time.Time
	Message string
}

// Commit describes a commit that was fetched or built. Any other is ErrNoCommit.
func (r *Repository) Commit(hash string) (CommitInfo, error) {
	o, err := r.clone.open()
	if err != nil {
		return CommitInfo{}, err
	}
	defer o.close()
	commit, err := o.commitNamed(hash)
	if err != nil {
		return CommitInfo{}, err
	}
	return describeCommit(commit), nil
}

func describeCommit(commit *object.Commit) CommitInfo {
	info := CommitInfo{
		Hash:    commit.Hash.String(),
		Author:  Person{commit.Author.Name, commit.Author.Email},
		Time:    commit.Committer.When.UTC(),
		Message: commit.Message,
	}
	for _, parent := range commit.ParentHashes {
		info.Parents = append(info.Parents, parent.String())
	}
	return info
}

// Contains reports whether commit is tip or one of its ancestors. An unknown commit is not; an unknown tip is
// ErrNoCommit. The search does not go behind parent, which is commit's parent or "". It never relies on dates.
func (r *Repository) Contains(tip, commit, parent string) (bool, error) {
	o, err := r.clone.open()
	if err != nil {
		return false, err
	}
	defer o.close()
	start, err := o.commitNamed(tip)
	if err != nil {
		return false, err
	}
	wanted, err := o.commitNamed(commit)
	if errors.Is(err, ErrNoCommit) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	seen := map[plumbing.Hash]bool{}
	for _, hash := range wanted.ParentHashes {
		seen[hash] = hash.String() == parent
	}
	for queue := []plumbing.Hash{start.Hash}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		if hash == wanted.Hash {
			return true, nil
		}
		// A commit is missing only behind the end of a shallow repository's history.
		if seen[hash] || o.find(hash) == nil {
			continue
		}
		seen[hash] = true
		next, err := o.commit(hash)
		if err != nil {
			return false, err
		}
		queue = append(queue, next.ParentHashes...)
	}
	return false, nil
}
