package op

import (
	"context"
	"encoding/json"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
)

// ActionAdopt is the action of an [Adopt].
const ActionAdopt model.Action = "adopt"

func init() { register[Adopt](Kind{Key: "adopt"}, ActionAdopt) }

// Adopt writes a live value into git.
type Adopt drift.Adoption

// Describe implements [Operation].
func (Adopt) Describe(forced bool) Info {
	return Info{Action: ActionAdopt, Title: "Adopt", Force: model.ForceAll(forced), Verbatim: true}
}

// Edits implements [Operation].
func (a Adopt) Edits(_ context.Context, in Input) (*Result, error) {
	if a.Container == "" {
		return resultOf(drift.PlanAdopt(in.Tree, in.Index, drift.Adoption(a)))
	}
	release := Step{Action: model.ActionSetImage, Workload: a.Workload, File: a.File, Container: a.Container}
	if a.Workload == "" || json.Unmarshal(a.Value, &release.Image) != nil {
		return nil, model.Invalid("the adoption of an image needs a workload, and a JSON string for its value")
	}
	return resultOf(apply(in.Tree, in.Index, Steps{release}))
}
