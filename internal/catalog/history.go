package catalog

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// FilesLike lists the files that have every object of a version of another file.
func (x *Index) FilesLike(path string, src []byte) (paths []string) {
	wanted := manifest.Scan(path, src).Resources
	for _, s := range x.Files {
		if len(wanted) == 0 || len(s.Resources) < len(wanted) {
			continue
		}
		if has := ByID(s); !slices.ContainsFunc(wanted, func(r *manifest.Resource) bool { return has[r.ID] == nil }) {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// Release is a container getting an image or, under [model.ChartLabel], a chart getting a version. From is empty for a new container.
type Release struct {
	Workload, File, Container, From, To string
}

// Releases lists the containers whose image the changes set. One that only moves to another file is left out.
func Releases(files []model.FileChange) (releases []Release) {
	changes := CompareImages(files)
	// What left one file is looked for by its ID alone.
	left := map[string]*manifest.Resource{}
	for _, change := range changes {
		if change.After == nil {
			left[change.Before.ID] = change.Before
		}
	}
	for _, change := range changes {
		if change.After != nil && (change.Before == nil || change.Before.ID != change.After.ID) {
			change.Before = left[change.After.ID]
		}
		for _, c := range change.Containers() {
			releases = append(releases, Release{Workload: change.After.ID, File: change.After.File, Container: c.Name, From: c.From.String(), To: c.To.String()})
		}
		old := chartsOf(change.Before)
		for key, chart := range chartsOf(change.After) {
			if chart != old[key] {
				releases = append(releases, Release{Workload: change.After.ID, File: change.After.File, Container: model.ChartLabel, From: old[key], To: chart})
			}
		}
	}
	slices.SortFunc(releases, func(a, b Release) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Container, b.Container), cmp.Compare(a.To, b.To))
	})
	return releases
}

// chartsOf has what a document says of the charts that it installs or offers, by name.
func chartsOf(r *manifest.Resource) map[string]string {
	if r == nil {
		return nil
	}
	charts := map[string]string{}
	for _, written := range append(slices.Clip(r.Charts), r.Offers) {
		if written != nil {
			name := cmp.Or(written.Alias, written.Name, written.Ref.Name)
			charts[name] = model.Chart{Name: name, Version: manifest.AsWritten(written.Deciding(manifest.AsWritten))}.String()
		}
	}
	return charts
}
