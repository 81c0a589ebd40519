package change

import (
	"context"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// rejectionsOf is what discarding a change rules out: the images of an offer.
func rejectionsOf(record store.Change) ([]store.Rejection, error) {
	if !record.Offer || record.State != store.Proposed {
		return nil, nil
	}
	request, err := storedRequest(record, "")
	if err != nil {
		return nil, err
	}
	var rejections []store.Rejection
	for _, u := range request.Release.Updates {
		rejections = append(rejections, store.Rejection{Workload: u.Workload, File: u.File, Container: u.Container, Image: u.To})
	}
	return rejections, nil
}

// Rejections returns what was rejected in the inbox. A rejection follows its
// workload to another file, if only one file has that ID.
func (s *Service) Rejections(ctx context.Context, index *manifest.Index) (map[store.Rejection]bool, error) {
	stored, err := s.store.Rejections(ctx, s.repository.ID)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	filesOf := map[string][]string{}
	for _, w := range index.Workloads {
		filesOf[w.ID] = append(filesOf[w.ID], w.File)
	}
	rejected := make(map[store.Rejection]bool, len(stored))
	for _, rejection := range stored {
		rejected[rejection] = true
		if files := filesOf[rejection.Workload]; len(files) == 1 {
			rejection.File = files[0]
			rejected[rejection] = true
		}
	}
	return rejected, nil
}
