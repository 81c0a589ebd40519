package change

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/yamlsrc"
	"github.com/intact/intact/store"
)

// maxArrivals bounds the commits that are read for one workload's former IDs.
const maxArrivals = 50

// FormerIDs returns the IDs that a workload had in other namespaces, as far as the reader may see them. An empty file means any.
func (r *Reader) FormerIDs(ctx context.Context, id, file string) (former []store.FormerID, err error) {
	s, left := r.service, maxArrivals
	var search func(id, file string, below int64) error
	search = func(id, file string, below int64) error {
		arrivals, err := s.store.Arrivals(ctx, s.repository.ID, id, file, below, max(0, left))
		left -= len(arrivals)
		for _, arrival := range arrivals {
			was, err := s.versionBefore(arrival, id)
			if err != nil {
				return err
			}
			if was.ID != "" && was.ID != id && r.seesWorkloads([]string{was.ID}) && r.Sees(was.File) {
				former = append(former, store.FormerID{RepositoryID: s.repository.ID, Workload: was.ID, File: was.File, Commit: arrival.Hash, Position: arrival.Position})
				if err := search(was.ID, was.File, arrival.Position); err != nil {
					return err
				}
			}
		}
		return err
	}
	err = search(id, file, math.MaxInt64)
	return former, err
}

// versionBefore returns what a workload was before a commit. It is zero for one that the commit added.
func (s *Service) versionBefore(arrival store.Arrival, id string) (catalog.Version, error) {
	history, err := s.History()
	if err != nil {
		return catalog.Version{}, err
	}
	defer history.Close()
	commit, err := history.Commit(arrival.Hash)
	var changed []gitrepo.ChangedFile
	if err == nil {
		changed, err = history.Changes(commit)
	}
	read := func(path, blob string) []catalog.Version {
		var src []byte
		if err == nil {
			src, err = history.Read(blob, yamlsrc.MaxFileSize)
		}
		versions, _ := catalog.Versions(path, src)
		return versions
	}
	var before, after []catalog.Version
	if at := slices.IndexFunc(changed, func(file gitrepo.ChangedFile) bool { return file.Path == arrival.File }); at >= 0 {
		for _, file := range changed {
			// A new file may be one that was renamed too.
			if file == changed[at] || changed[at].Before == "" && file.After == "" && s.View().Index.Reads(file.Path) {
				before = append(before, read(file.Path, file.Before)...)
			}
		}
		if len(before) > 0 {
			after = read(arrival.File, changed[at].After)
		}
	}
	// Another replica may have indexed a commit that this one has yet to fetch.
	if errors.Is(err, gitrepo.ErrNoCommit) || errors.Is(err, gitrepo.ErrTooLarge) {
		return catalog.Version{}, nil
	}
	for i, j := range catalog.Follow(before, after) {
		if j >= 0 && after[j].ID == id {
			return before[i], err
		}
	}
	return catalog.Version{}, err
}
