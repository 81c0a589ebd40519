package op

import (
	"context"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

// ActionIgnoreDrift is the action of an [IgnoreDrift].
const ActionIgnoreDrift model.Action = "ignore-drift"

func init() { register[IgnoreDrift](Kind{Key: "ignore"}, ActionIgnoreDrift) }

// IgnoreDrift adds a rule that hides a difference to the settings.
type IgnoreDrift settings.IgnoreRule

// Describe implements [Operation].
func (IgnoreDrift) Describe(bool) Info {
	return Info{Action: ActionIgnoreDrift, Title: "Ignore drift in", Verbatim: true}
}

// Edits implements [Operation].
func (i IgnoreDrift) Edits(_ context.Context, in Input) (*Result, error) {
	return resultOf(drift.PlanIgnore(in.Tree, in.Index, settings.IgnoreRule(i)))
}
