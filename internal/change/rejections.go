package change

import (
	"context"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/store"
)

// rejectionsOf is what turning a release down rules out.
func rejectionsOf(request op.Request) (rejections []store.Rejection) {
	for _, u := range updatesOf(request) {
		rejections = append(rejections, store.Rejection{Workload: u.Workload, File: u.File, Container: u.Container, Image: u.To})
	}
	return rejections
}

// Rejections returns what was rejected in the inbox. A rejection follows its
// workload to another file, if only one file has that ID.
func (s *Service) Rejections(ctx context.Context, index *catalog.Index) (map[store.Rejection]bool, error) {
	stored, err := s.store.Rejections(ctx, s.repository.ID)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	rejected := make(map[store.Rejection]bool, len(stored))
	for _, rejection := range stored {
		rejected[rejection] = true
		if same := index.WithID(rejection.Workload); len(same) == 1 {
			rejection.File = same[0].File
			rejected[rejection] = true
		}
	}
	return rejected, nil
}
