package folder

import (
	"context"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
)

// secretsWith returns the secret values of the work tree, and of both versions of some files.
func (f *Folder) secretsWith(ctx context.Context, files []model.FileChange) (*secret.Values, error) {
	tree := filetree.DirWith(f.root, f.prefix)
	index, err := (&catalog.Indexer{Within: f.prefix}).Index(ctx, tree)
	if err != nil {
		return nil, err
	}
	return index.SecretsWith(tree, files)
}
