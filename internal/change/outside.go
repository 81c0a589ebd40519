package change

import (
	"errors"
	"fmt"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// maxCommitSize bounds both versions of all the manifests of one commit together.
const maxCommitSize = 128 << 20

// ReadCommit returns a commit with the manifests that it changed against its
// first parent. A file past the size limit is left out. A commit past its own
// limit gives a refusal, with the commit.
func ReadCommit(history *gitrepo.History, index *manifest.Index, hash string) (gitrepo.CommitInfo, []manifest.FileChange, error) {
	commit, err := history.Commit(hash)
	if errors.Is(err, gitrepo.ErrNoCommit) {
		err = &manifest.Error{Reason: manifest.ReasonNotFound, Message: fmt.Sprintf("the repository has no commit %q", shorten(hash, 40))}
	}
	if err != nil {
		return commit, nil, err
	}
	tooLarge := refusal("", 0, fmt.Sprintf("commit %.7s changes more than the limit of %d MiB of manifests", hash, maxCommitSize>>20))
	changed, err := history.Changes(commit)
	if errors.Is(err, gitrepo.ErrTooLarge) {
		err = tooLarge
	}
	if err != nil {
		return commit, nil, err
	}
	var files []manifest.FileChange
	size := 0
	for _, file := range changed {
		if !index.Reads(file.Path) {
			continue
		}
		before, beforeErr := history.Read(file.Before, yamlsrc.MaxFileSize)
		after, afterErr := history.Read(file.After, yamlsrc.MaxFileSize)
		if err := errors.Join(beforeErr, afterErr); errors.Is(err, gitrepo.ErrTooLarge) {
			continue
		} else if err != nil {
			return commit, nil, err
		}
		if size += len(before) + len(after); size > maxCommitSize {
			return commit, nil, tooLarge
		}
		files = append(files, manifest.FileChange{Path: file.Path, Before: before, After: after})
	}
	return commit, files, nil
}

// History opens the commits that have been fetched. The caller closes it.
func (s *Service) History() (*gitrepo.History, error) { return s.git.History() }

// WithTree calls read with the files of a view.
func (s *Service) WithTree(view View, read func(manifest.Tree) error) error {
	if view.Index == nil {
		return ErrNotReady
	}
	tree, err := s.tree(view.Tip)
	if err != nil {
		return err
	}
	defer tree.Close()
	return read(tree)
}
