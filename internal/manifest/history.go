package manifest

import (
	"cmp"
	"maps"
	"slices"
)

// Reads reports whether a file at this path would be indexed, whether or not there is one.
func (x *Index) Reads(path string) bool { return x.charts.reads(path) }

// ImageChange is a container getting an image. From is empty for a new container.
type ImageChange struct {
	Workload, File, Container, From, To string
}

// ImageChanges lists the containers whose image the changes set. One that only moves to another file is left out.
func ImageChanges(files []FileChange) []ImageChange {
	type place struct{ workload, file, container string }
	before, after := map[place]string{}, map[place]string{}
	note := func(images map[place]string, path string, content []byte) {
		for _, r := range summarize(path, content).resources {
			for _, s := range r.sites {
				if !s.template {
					images[place{r.id, path, s.name}] = s.image(asWritten).String()
				}
			}
		}
	}
	for _, file := range files {
		note(before, file.Path, file.Before)
		note(after, file.Path, file.After)
	}
	// What left one file is looked for by its ID alone.
	left := map[place]string{}
	for _, at := range slices.SortedFunc(maps.Keys(before), func(a, b place) int { return cmp.Compare(a.file, b.file) }) {
		if _, stays := after[at]; !stays {
			left[place{workload: at.workload, container: at.container}] = before[at]
		}
	}
	var changes []ImageChange
	for at, image := range after {
		if from := cmp.Or(before[at], left[place{workload: at.workload, container: at.container}]); from != image {
			changes = append(changes, ImageChange{Workload: at.workload, File: at.file, Container: at.container, From: from, To: image})
		}
	}
	slices.SortFunc(changes, func(a, b ImageChange) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Container, b.Container))
	})
	return changes
}

// FilesLike lists the files that have every object of a version of another file.
func (x *Index) FilesLike(path string, src []byte) (paths []string) {
	wanted := summarize(path, src).resources
	for _, s := range x.summaries {
		if len(wanted) == 0 || len(s.resources) < len(wanted) {
			continue
		}
		if has := byID(s); !slices.ContainsFunc(wanted, func(r *resource) bool { return has[r.id] == nil }) {
			paths = append(paths, s.path)
		}
	}
	return paths
}
