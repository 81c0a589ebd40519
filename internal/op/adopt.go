package op

import (
	"context"
	"encoding/json"

	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
)

// ActionAdopt is the action of an [Adopt].
const ActionAdopt model.Action = "adopt"

func init() { register[Adopt](Kind{Key: "adopt"}, ActionAdopt) }

// Adopt writes a live value into git. It is refused if the roots that read the file would render the same.
type Adopt drift.Adoption

// Describe implements [Operation].
func (Adopt) Describe(forced bool) Info {
	return Info{Action: ActionAdopt, Title: "Adopt", Force: model.ForceAll(forced), Verbatim: true}
}

// Edits implements [Operation].
func (a Adopt) Edits(ctx context.Context, in Input) (*Result, error) {
	result, err := resultOf(a.edits(in))
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	comparison, err := in.Compare(ctx, result.Files)
	if err != nil {
		return nil, err
	}
	file, overriding := result.Files[0].Path, []string{}
	for _, t := range comparison.Transitions {
		if !t.Builds() || len(t.Objects) > 0 {
			return result, nil
		}
		// A declaration's own fields are in no output of the root that it declares.
		if t.Role(file)&render.AsResource != 0 || a.Container != "" {
			overriding = append(overriding, t.Root().Path)
		}
	}
	if len(overriding) > 0 {
		return nil, model.Refused(model.Location{File: file}, "this edit would have no effect, since the build of %s sets the value; edit the kustomization or patch that does",
			phrase.List(sets.Sorted(overriding)))
	}
	return result, nil
}

func (a Adopt) edits(in Input) (*draft.Result, error) {
	if a.Container == "" {
		return drift.PlanAdopt(in.Tree, in.Index, drift.Adoption(a))
	}
	release := Step{Action: model.ActionSetImage, Workload: a.Workload, File: a.File, Container: a.Container}
	if a.Workload == "" || json.Unmarshal(a.Value, &release.Image) != nil {
		return nil, model.Invalid("the adoption of an image needs a workload, and a JSON string for its value")
	}
	return apply(in.Tree, in.Index, Steps{release})
}
