package live

import (
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
)

// For returns the comparisons without what they say of files that the reader may not see.
func (s *State) For(reader *change.Reader) []Comparison {
	if reader.SeesAll() {
		return s.Comparisons
	}
	narrowed := make([]Comparison, len(s.Comparisons))
	for i, c := range s.Comparisons {
		c.Warnings, c.Limited = nil, true
		c.Report = c.Only(func(t model.Target) bool { return reader.Sees(t.File) })
		c.TakenFor = nil
		narrowed[i] = c
	}
	return narrowed
}

// ClusterErrorFor is [Tracker.ClusterError] without the namespaces and kinds that the reader may not see.
func (t *Tracker) ClusterErrorFor(reader *change.Reader) string {
	if t.ClusterError() != "" && !reader.SeesAll() {
		return "a viewer of the whole repository can see why"
	}
	return t.ClusterError()
}
