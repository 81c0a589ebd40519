package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/store"
)

// pastVersions is the [op.History] of one request. It opens each commit once.
type pastVersions struct {
	service *Service
	index   *catalog.Index
	trees   map[string]branch.Tree
}

func (p *pastVersions) tree(commit string) (tree branch.Tree, err error) {
	tree, open := p.trees[commit]
	if !open {
		if tree, err = p.service.Tree(commit); err == nil {
			p.trees[commit] = tree
		}
	}
	return tree, err
}

func (p *pastVersions) close() {
	for _, tree := range p.trees {
		_ = tree.Close() // it was only read
	}
}

func (p *pastVersions) Read(commit, path string) ([]byte, error) {
	tree, err := p.tree(commit)
	if err != nil {
		return nil, err
	}
	return filetree.ReadIfExists(tree, path)
}

func (p *pastVersions) Has(commit, path string) (bool, error) {
	tree, err := p.tree(commit)
	if err != nil {
		return false, err
	}
	blob, err := tree.Blob(path)
	return blob != "", err
}

func (p *pastVersions) Commit(hash string) (string, []model.FileChange, error) {
	history, err := p.service.History()
	if err != nil {
		return "", nil, err
	}
	defer history.Close()
	commit, files, err := branch.ReadCommit(history, p.index, hash)
	return commit.Hash, files, err
}

func (p *pastVersions) Change(ctx context.Context, id string) (op.Committed, error) {
	past, err := p.service.Change(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		err = &model.Refusal{Reason: model.ReasonNotFound, Message: fmt.Sprintf("this repository has no change %q", shorten.Bytes(id, 40))}
	case err == nil && past.State != model.StateCommitted:
		err = model.Refused(model.Location{}, "change %s is %s, and only a committed change can be reverted", past.ID, past.State)
	}
	committed := op.Committed{Summary: past.Summary, Commit: past.CommitHash, Parent: past.ParentHash}
	for _, file := range past.Preview.Files {
		committed.Files = append(committed.Files, file.Path)
	}
	return committed, err
}
