package change

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/manifest"
)

// plan works a request out at the view's tip, under the rules in force there and now.
func (s *Service) plan(ctx context.Context, view View, request Request) (*manifest.Result, error) {
	plan, err := s.planFiles(ctx, view, request)
	if err != nil {
		return nil, err
	}
	return plan, CheckCalendar(view.Index, request, plan, time.Now())
}

func (s *Service) planFiles(ctx context.Context, view View, request Request) (*manifest.Result, error) {
	tree, err := s.tree(view.Tip)
	if err != nil {
		return nil, err
	}
	defer tree.Close()

	var plan *manifest.Result
	switch {
	case request.Edit != nil:
		plan, err = s.planEdit(view, *request.Edit)
	case request.Revert != "":
		plan, err = s.planRevert(ctx, view, tree, request.Revert)
	case request.Release != nil:
		return planUpdates(tree, view.Index, request.Release.Updates)
	default:
		return manifest.Plan(tree, view.Index, request.Operations)
	}
	if err != nil {
		return nil, err
	}
	// Whole files could get round a lock that an operation would have met.
	for file := range slices.Chunk(plan.Files, 1) {
		err := manifest.CheckLocks(view.Index, file)
		if locked, ok := errors.AsType[*manifest.Error](err); ok && locked.Reason == manifest.ReasonLocked && request.Force {
			plan.Cautions = append(plan.Cautions, manifest.Caution{
				Kind: manifest.CautionForced, File: locked.File, Line: locked.Line,
				Text: "This change overrides a lock: " + strings.TrimSuffix(locked.Message, "; unlock it first") + ".",
			})
		} else if err != nil {
			return nil, err
		}
	}
	plan.Touched = manifest.Affected(view.Index, plan.Files)
	return plan, nil
}
