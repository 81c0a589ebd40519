package filetree

import (
	"slices"

	"github.com/intact/intact/internal/model"
)

// mount is another tree, at a folder of a listing.
type mount struct {
	folder string
	files  *Listing
}

// Mounted returns the listing with another one at a folder. Those files can be read and looked for, and are not among its Paths.
func (s *Listing) Mounted(folder string, files *Listing) *Listing {
	next := *s
	next.mounts = append(slices.Clip(s.mounts), mount{folder, files})
	return &next
}

// mountOf returns the mount that has a path, or nil, and the path within it.
func (s *Listing) mountOf(name string) (*mount, string) {
	for i, m := range s.mounts {
		if model.Within(name, m.folder) {
			return &s.mounts[i], model.CleanPath(name[len(m.folder):])
		}
	}
	return nil, ""
}

func (m *mount) below(folder string) (paths []string) {
	for _, name := range m.files.Below(folder) {
		paths = append(paths, m.folder+"/"+name)
	}
	return paths
}
