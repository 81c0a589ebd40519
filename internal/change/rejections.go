package change

import (
	"context"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// rejections is what turning a release down rules out.
func (r Request) rejections() (rejections []store.Rejection) {
	if r.Release == nil {
		return nil
	}
	for _, u := range r.Release.Updates {
		rejections = append(rejections, store.Rejection{Workload: u.Workload, File: u.File, Container: u.Container, Image: u.To})
	}
	return rejections
}

// Rejections returns what was rejected in the inbox. A rejection follows its
// workload to another file, if only one file has that ID.
func (s *Service) Rejections(ctx context.Context, index *manifest.Index) (map[store.Rejection]bool, error) {
	stored, err := s.store.Rejections(ctx, s.repository.ID)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	rejected := make(map[store.Rejection]bool, len(stored))
	for _, rejection := range stored {
		rejected[rejection] = true
		if namesakes := index.WithID(rejection.Workload); len(namesakes) == 1 {
			rejection.File = namesakes[0].File
			rejected[rejection] = true
		}
	}
	return rejected, nil
}
