package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// ImageChange is a workload whose images differ between two versions of some files, or that changes its ID.
type ImageChange struct {
	// Before is nil for a new workload, and After for one that is gone.
	Before, After *manifest.Resource
}

// ContainerChange is one container's image in both versions. It is zero where there is no such container.
type ContainerChange struct {
	Name     string
	Line     int
	From, To model.ImageRef
}

// CompareImages pairs the workloads of both versions of some manifests, and returns those that differ.
func CompareImages(files []model.FileChange) (changes []ImageChange) {
	var gone, added []*manifest.Resource
	for _, file := range files {
		before, after := manifest.Scan(file.Path, file.Before), manifest.Scan(file.Path, file.After)
		updated := ByID(after)
		paired := map[*manifest.Resource]bool{}
		for _, was := range before.Resources {
			// Objects with one ID may have changed places.
			candidates := slices.DeleteFunc(slices.Clone(updated[was.ID]), func(r *manifest.Resource) bool { return paired[r] })
			if len(candidates) == 0 {
				gone = append(gone, was)
				continue
			}
			same := slices.IndexFunc(candidates, func(r *manifest.Resource) bool { return fingerprint(r) == fingerprint(was) })
			if paired[candidates[max(same, 0)]] = true; same < 0 {
				changes = append(changes, ImageChange{was, candidates[0]})
			}
		}
		added = append(added, slices.DeleteFunc(slices.Clone(after.Resources), func(r *manifest.Resource) bool { return paired[r] })...)
	}
	return append(changes, pairMoved(gone, added)...)
}

// pairMoved pairs a workload that is gone with a new one that has its images.
func pairMoved(gone, added []*manifest.Resource) (changes []ImageChange) {
	arrived, paired := map[string][]*manifest.Resource{}, map[*manifest.Resource]bool{}
	for _, r := range added {
		arrived[r.Kind+fingerprint(r)] = append(arrived[r.Kind+fingerprint(r)], r)
	}
	for _, was := range gone {
		change := ImageChange{Before: was}
		if alike := arrived[was.Kind+fingerprint(was)]; len(alike) > 0 {
			change.After, paired[alike[0]], arrived[was.Kind+fingerprint(was)] = alike[0], true, alike[1:]
		}
		changes = append(changes, change)
	}
	for _, r := range added {
		if !paired[r] {
			changes = append(changes, ImageChange{After: r})
		}
	}
	return slices.DeleteFunc(changes, func(c ImageChange) bool { return len(c.Resource().Sites) == 0 })
}

// fingerprint is a form of a resource's images that their order does not alter.
func fingerprint(r *manifest.Resource) string {
	return strings.Join(ImageList([]*manifest.Resource{r}), "\n")
}

// Resource is the workload as it was or, if it is new, as it is.
func (c ImageChange) Resource() *manifest.Resource { return cmp.Or(c.Before, c.After) }

// Moves reports whether the workload keeps its images under another ID, or in another file.
func (c ImageChange) Moves() bool {
	return c.Before != nil && c.After != nil && fingerprint(c.Before) == fingerprint(c.After)
}

// IsRelease reports whether other images would run where they did not, or stop running. A copy in another file or under another name does.
func (c ImageChange) IsRelease(rendered bool) bool {
	return !c.Moves() || !rendered && (c.Before.File != c.After.File || c.Before.Name != c.After.Name)
}

// Containers lists those that are new or have another image.
func (c ImageChange) Containers() (changes []ContainerChange) {
	if c.After == nil {
		return nil
	}
	old := map[string]model.ImageRef{}
	if c.Before != nil {
		for _, site := range c.Before.Sites {
			old[site.Name] = site.Image(manifest.AsWritten)
		}
	}
	for _, site := range c.After.Sites {
		if image := site.Image(manifest.AsWritten); image != old[site.Name] && !site.Template {
			changes = append(changes, ContainerChange{Name: site.Name, Line: site.Line, From: old[site.Name], To: image})
		}
	}
	return changes
}
