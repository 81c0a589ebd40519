package branch

import (
	"context"
	"errors"

	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
)

// Secrets returns the secret values of the branch as last fetched, and nil before that.
func (b *Branch) Secrets() *secret.Values {
	if index := b.view.Load().Index; index != nil {
		return index.Secrets
	}
	return nil
}

// SecretsAt adds those of some commits, since what was stored then may show a value that has since left
// the branch. It passes over an empty hash, and a commit that a rewrite of history has removed.
// Before the first fetch it knows none.
func (b *Branch) SecretsAt(ctx context.Context, commits ...string) (*secret.Values, error) {
	view := b.view.Load()
	if view.Index == nil {
		return nil, nil
	}
	known := view.Index.Secrets
	for _, commit := range commits {
		if commit == "" || commit == view.Tip {
			continue
		}
		then, err := b.secretsOf(ctx, commit)
		if err != nil {
			return nil, err
		}
		known = known.And(then)
	}
	return known, nil
}

func (b *Branch) secretsOf(ctx context.Context, commit string) (*secret.Values, error) {
	if known, ok := b.secrets.Get(commit); ok {
		return known, nil
	}
	opened, err := b.git.Snapshot(commit)
	if errors.Is(err, gitrepo.ErrNoCommit) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer opened.Close()
	known, err := b.cache.Secrets(ctx, Tree{opened})
	if err == nil {
		b.keepSecrets(commit, known)
	}
	return known, err
}

// SecretsIn adds to those of the branch the values in both versions of some files. Other files that they name are read in a commit.
func (b *Branch) SecretsIn(commit string, files []model.FileChange) (*secret.Values, error) {
	view := b.View()
	if view.Index == nil {
		return nil, ErrNotReady
	}
	tree, err := b.Tree(commit)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	return view.Index.SecretsWith(tree, files)
}

func (b *Branch) keepSecrets(commit string, known *secret.Values) {
	// With its names, a set takes up to about this much.
	const size = 1 << 20
	b.secrets.Put(commit, known, size)
}
