package change

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

// Preview is what a person reads before confirming. Its JSON form is kept in
// the audit log and served by the API.
type Preview struct {
	diff.Report
	// Intended are the removals that were asked for, and so are no loss.
	Intended  []diff.Loss     `json:"intended,omitempty"`
	Skipped   []manifest.Skip `json:"skipped,omitempty"`
	Forecasts []Forecast      `json:"forecasts,omitempty"`
	// Effect is what the change does to each environment, in a repository that has any.
	Effect *overlay.Effect `json:"effect,omitempty"`
	// Repair is set for a repair, and Repairable for uploaded files that could have one.
	Repair     *RepairReport `json:"repair,omitempty"`
	Repairable bool          `json:"repairable,omitempty"`
}

// NewPreview compares both versions of a plan's files. The plan has one say in
// the verdict: it can name annotations that it was asked to remove.
func NewPreview(plan *manifest.Result) Preview {
	preview := Preview{Report: diff.Compare(versions(plan.Files)), Skipped: plan.Skipped}

	asked := askedRemovals(plan)
	var losses []diff.Loss
	for _, loss := range preview.Losses {
		removal := manifest.Removal{File: loss.File, Resource: loss.Resource, Key: loss.Key}
		if loss.Kind == diff.LossAnnotation && asked[removal] || isEmptiedSettingsFile(loss) {
			preview.Intended = append(preview.Intended, loss)
		} else {
			losses = append(losses, loss)
		}
	}
	preview.Losses = losses

	for _, caution := range plan.Cautions {
		preview.Cautions = append(preview.Cautions, cautionOf(caution))
	}
	return preview
}

// askedRemovals names resources as losses do, by the IDs that they had before any move.
func askedRemovals(plan *manifest.Result) map[manifest.Removal]bool {
	formerID := map[manifest.Target]string{}
	for _, move := range plan.Moved {
		former := cmp.Or(formerID[manifest.Target{File: move.File, Workload: move.From}], move.From)
		formerID[manifest.Target{File: move.File, Workload: move.To}] = former
	}
	asked := map[manifest.Removal]bool{}
	for _, removal := range plan.Removed {
		asked[removal] = true
		removal.Resource = cmp.Or(formerID[manifest.Target{File: removal.File, Workload: removal.Resource}], removal.Resource)
		asked[removal] = true
	}
	return asked
}

// isEmptiedSettingsFile recognises Intact's own file going with its last entry.
// No plan deletes it while it holds anything else, a comment included.
func isEmptiedSettingsFile(loss diff.Loss) bool {
	return loss.Kind == diff.LossFile && loss.File == manifest.SettingsFile
}

// Patch returns a plan as a unified diff, with the values of Secrets hidden.
func Patch(plan *manifest.Result) []byte { return diff.Patch(versions(plan.Files)) }

// FoldedRows counts the unchanged rows that are folded away.
func (p Preview) FoldedRows() int {
	rows := 0
	for _, file := range p.Files {
		for _, section := range file.Sections {
			if section.Folded {
				rows += section.Count
			}
		}
	}
	return rows
}

// shows reports whether the preview has all of these cautions.
func (p Preview) shows(cautions []manifest.Caution) bool {
	shown := make(map[diff.Caution]bool, len(p.Cautions))
	for _, caution := range p.Cautions {
		shown[caution] = true
	}
	return !slices.ContainsFunc(cautions, func(caution manifest.Caution) bool { return !shown[cautionOf(caution)] })
}

func cautionOf(c manifest.Caution) diff.Caution {
	return diff.Caution{Kind: diff.CautionKind(c.Kind), File: c.File, Line: c.Line, Text: c.Text}
}

// LossKinds lists the kinds of the losses, each once.
func (p Preview) LossKinds() []diff.LossKind {
	kinds := make([]diff.LossKind, len(p.Losses))
	for i, loss := range p.Losses {
		kinds[i] = loss.Kind
	}
	slices.SortFunc(kinds, cmp.Compare)
	return slices.Compact(kinds)
}

func versions(files []manifest.FileChange) []diff.File {
	pairs := make([]diff.File, len(files))
	for i, file := range files {
		pairs[i] = diff.File(file)
	}
	return pairs
}
