package live

import (
	"slices"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
)

// For returns the comparisons without what they say of files that the reader may not see.
func (s *State) For(reader *change.Reader) []Comparison {
	if reader.SeesAll() {
		return s.Comparisons
	}
	hidden := func(d drift.Difference) bool { return !reader.Sees(d.File) }
	hiddenTarget := func(t model.Target) bool { return !reader.Sees(t.File) }
	narrowed := make([]Comparison, len(s.Comparisons))
	for i, c := range s.Comparisons {
		c.Warnings = nil
		c.Report = &drift.Report{
			Compared:    c.Compared,
			Differences: slices.DeleteFunc(slices.Clone(c.Differences), hidden),
			Ignored:     slices.DeleteFunc(slices.Clone(c.Ignored), hidden),
			Missing:     slices.DeleteFunc(slices.Clone(c.Missing), hiddenTarget),
			Skipped:     slices.DeleteFunc(slices.Clone(c.Skipped), hiddenTarget),
		}
		narrowed[i] = c
	}
	return narrowed
}
