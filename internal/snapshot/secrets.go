package snapshot

import (
	"context"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/secret"
)

// Secrets returns the secret values of a tree, such as an earlier commit's.
func (c *Cache) Secrets(ctx context.Context, tree filetree.Tree) (*secret.Values, error) {
	index, err := c.indexer.Index(ctx, tree)
	if err != nil {
		return nil, err
	}
	return index.Secrets, nil
}
