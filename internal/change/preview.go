package change

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
)

// Preview is what a person reads before confirming. Its JSON form is kept in
// the audit log and served by the API.
type Preview struct {
	diff.Report
	// Intended are the removals that were asked for, and so are no loss.
	Intended []diff.Loss     `json:"intended,omitempty"`
	Skipped  []manifest.Skip `json:"skipped,omitempty"`
}

// NewPreview compares both versions of a plan's files. The plan has one say in
// the verdict: it can name annotations that it was asked to remove.
func NewPreview(plan *manifest.Result) Preview {
	preview := Preview{Report: diff.Compare(versions(plan.Files)), Skipped: plan.Skipped}

	asked := map[manifest.Removal]bool{}
	for _, removal := range plan.Removed {
		asked[removal] = true
	}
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
		preview.Cautions = append(preview.Cautions,
			diff.Caution{Kind: diff.CautionKind(caution.Kind), File: caution.File, Line: caution.Line, Text: caution.Text})
	}
	return preview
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

func (p Preview) lossKinds() []diff.LossKind {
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
