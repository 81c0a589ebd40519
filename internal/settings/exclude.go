package settings

import (
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// Excludes reports whether a file or folder is left out of lists and searches. Guards must not ask: a root may still read it.
func (s *Settings) Excludes(file string) bool {
	return s.exclude != nil && file != model.SettingsFile && s.exclude.Covers(file)
}

func (r *reader) exclude(section *yamlnav.Cursor) *model.Paths {
	if section.IsEmpty() || section.IsList() && len(section.Node.Content) == 0 {
		return nil
	}
	return new(r.paths(section).Paths)
}
