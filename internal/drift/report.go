package drift

import (
	"slices"

	"github.com/intact/intact/internal/phrase"

	"github.com/intact/intact/internal/model"
)

// Report is the result of [Compare]. Only its TakenFor may be nil.
type Report struct {
	Differences []Difference `json:"differences"`
	Ignored     []Difference `json:"ignored"`
	// NotCompared has what git or a stored source cannot know. It is no drift.
	NotCompared []Unknown   `json:"not_compared"`
	Unmatched   []Unmatched `json:"unmatched"`
	// Problems are malformed rules, which hide nothing, and roots that do not build.
	Problems []model.Problem `json:"problems"`
	// Compared counts the live objects that git has too.
	Compared int `json:"compared"`
	// Missing are in git but not live, though their kind and namespace were looked through.
	Missing []model.Target `json:"missing"`
	// Skipped are live objects that were not compared, since a root that does not build may give them.
	Skipped []model.Target `json:"skipped"`

	// TakenFor has the environments, or else the files, whose versions were compared because they are the closest of several.
	TakenFor []string `json:"taken_for,omitempty"`

	// objects names each compared object.
	objects []Unknown
}

// Unknown is a field that was not compared or, with no Path, a whole object. It is named as a [Difference] is.
type Unknown struct {
	ID       string `json:"id"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	LiveID   string `json:"liveId,omitempty"`
	Location string `json:"location,omitempty"`
	Path     string `json:"path,omitempty"`
	Cause    string `json:"cause"`
	// Unrendered is set when it stands for all that the object deploys, since its chart or its source is not available.
	Unrendered bool `json:"unrendered,omitempty"`
}

// IsComplete reports whether nothing stands in the way of "no drift" but the differences.
func (r *Report) IsComplete() bool {
	return len(r.NotCompared)+len(r.Missing)+len(r.Skipped) == 0 &&
		!slices.ContainsFunc(r.Problems, func(p model.Problem) bool { return p.File != model.SettingsFile })
}

// Against says, after "No drift", what the live objects were taken for where git has several versions of them.
func (r *Report) Against() string {
	if len(r.TakenFor) == 0 {
		return ""
	}
	return " from " + phrase.List(r.TakenFor)
}

// Only returns what the report says of some objects, and nothing of the rules and roots.
// An object is kept by its ID in git, or by its live one.
func (r *Report) Only(keep func(model.Target) bool) *Report {
	other := func(t model.Target) bool { return !keep(t) }
	otherObject := func(u Unknown) bool {
		return other(model.Target{Workload: u.ID, File: u.File}) && other(model.Target{Workload: u.LiveID, File: u.File})
	}
	otherDifference := func(d Difference) bool { return otherObject(Unknown{ID: d.ID, LiveID: d.LiveID, File: d.File}) }
	part := &Report{
		Differences: slices.DeleteFunc(slices.Clone(r.Differences), otherDifference),
		Ignored:     slices.DeleteFunc(slices.Clone(r.Ignored), otherDifference),
		NotCompared: slices.DeleteFunc(slices.Clone(r.NotCompared), otherObject),
		Missing:     slices.DeleteFunc(slices.Clone(r.Missing), other),
		Skipped:     slices.DeleteFunc(slices.Clone(r.Skipped), other),
		Unmatched:   []Unmatched{}, Problems: []model.Problem{}, TakenFor: r.TakenFor,
		objects: slices.DeleteFunc(slices.Clone(r.objects), otherObject),
	}
	part.Compared = len(part.objects)
	return part
}
