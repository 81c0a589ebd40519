package op

import (
	"context"
	"encoding/json"

	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
)

// ActionAdopt is the action of an [Adopt].
const ActionAdopt model.Action = "adopt"

func init() { register[Adopt](Kind{Key: "adopt"}, ActionAdopt) }

// Adopt writes a live value into git. It is refused unless its root then renders that value.
type Adopt drift.Adoption

// Describe implements [Operation].
func (Adopt) Describe(forced bool) Info {
	return Info{Action: ActionAdopt, Title: "Adopt", Force: model.ForceAll(forced), Verbatim: true}
}

// Edits implements [Operation].
func (a Adopt) Edits(ctx context.Context, in Input) (*Result, error) {
	result, err := resultOf(a.edits(ctx, in))
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	if err := drift.Prove(ctx, in.Snapshot, drift.Adoption(a), result.Files); err != nil {
		return nil, err
	}
	return result, nil
}

func (a Adopt) edits(ctx context.Context, in Input) (*draft.Result, error) {
	if a.Goal != nil && a.Goal.Environment != "" {
		return drift.PlanDecided(ctx, in.Snapshot, drift.Adoption(a))
	}
	if a.Container == "" {
		return drift.PlanAdopt(in.Snapshot, drift.Adoption(a))
	}
	release := Step{Action: model.ActionSetImage, Workload: a.Workload, File: a.File, Container: a.Container}
	if a.Workload == "" || json.Unmarshal(a.Value, &release.Image) != nil {
		return nil, model.Invalid("the adoption of an image needs a workload, and a JSON string for its value")
	}
	return apply(in.Tree, in.Index, Steps{release})
}
