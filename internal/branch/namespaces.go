package branch

import (
	"context"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/snapshot"
)

// withGivenNamespaces lets a commit's index find where its roots put the objects that name no namespace. Only a limited role needs that.
func (b *Branch) withGivenNamespaces(commit string, index *catalog.Index) *catalog.Index {
	if !snapshot.HasRoots(index) {
		return index
	}
	index = index.WithGivenNamespaces(func() (given map[string][]string, err error) {
		err = b.WithSnapshot(context.Background(), View{Tip: commit, Index: index, written: index}, func(s *snapshot.Snapshot) error {
			given, err = s.GivenNamespaces()
			return err
		})
		return given, err
	})
	return index
}
