package change

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

// plan is a request, worked out.
type plan struct {
	*manifest.Result
	repair *RepairReport
	// effect is nil in a repository with no environment.
	effect *overlay.Effect
	// locks has what the plan locks through an overlay.
	locks []manifest.Target
}

// planFor is plan for an actor: it refuses what their roles do not allow, and tells them of no file that they may not see.
func (s *Service) planFor(ctx context.Context, actor Actor, view View, request Request) (*plan, error) {
	if err := s.authorize(actor, view.Index, Request{}, nil); err != nil {
		return nil, err
	}
	reader := s.Reader(actor)
	if request.inView() != "" && !reader.SeesAll() {
		return nil, actor.Forbidden(access.Viewer, "see the environments of "+s.repository.Name+", with no limit to paths or namespaces")
	}
	outOfReach := actor.Forbidden(access.Operator, "change every file that this reaches")
	if base, files := request.wholeFiles(); len(files) > 0 {
		if seen, err := reader.seesAt(base, files...); !seen {
			return nil, cmp.Or[error](err, outOfReach)
		}
	}
	view, err := s.viewFor(ctx, view, request)
	if err != nil {
		return nil, err
	}
	p, err := s.plan(ctx, view, request)
	// "Nothing to do" would confirm a guess at a hidden value, as a refusal might quote it.
	if _, refused := errors.AsType[*manifest.Error](err); (refused || err == nil && len(p.Files) == 0) && !reader.SeesAll() {
		// The same request on their part of the repository gives the refusal, if it is theirs to know.
		_, err = s.plan(ctx, reader.narrow(view), request)
		if theirs, ok := errors.AsType[*manifest.Error](err); refused && err == nil || ok && theirs.File != "" && !reader.sees(view.Index, theirs.File) {
			err = outOfReach
		}
	}
	if err != nil {
		return nil, err
	}
	p.Skipped = slices.DeleteFunc(p.Skipped, func(skip manifest.Skip) bool { return !reader.sees(view.Index, skip.File) })
	return p, s.authorize(actor, view.Index, request, p.Files)
}

// plan works a request out at the view's tip, under the rules in force there and now.
func (s *Service) plan(ctx context.Context, view View, request Request) (*plan, error) {
	tree, err := s.tree(view.Tip)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	var environments *overlay.View
	if overlay.HasBuilds(view.written) || request.inView() != "" {
		if environments, err = s.renderer.Open(tree, view.written); err != nil {
			return nil, err
		}
	}
	var p *plan
	if request.inView() != "" {
		p, err = planInEnvironment(ctx, environments, request)
	} else {
		p, err = s.planFiles(ctx, view, tree, request)
	}
	if err != nil {
		return nil, err
	}
	if request.action() == ActionRollback {
		p.Cautions = append(p.Cautions, leftBehind(view.Index, request.Operations)...)
	}
	if !request.isOperations() {
		if err := checkLocks(view.Index, p.Result, request.Force); err != nil {
			return nil, err
		}
		p.Touched = append(p.Touched, manifest.Affected(view.Index, p.Files)...)
	}
	if err := CheckCalendar(view.Index, request, p.Result, time.Now()); err != nil || environments == nil || len(p.Files) == 0 {
		return p, err
	}
	if p.effect, err = environments.Effect(ctx, p.Files, request.inView()); err != nil {
		return nil, err
	}
	return p, CheckEffect(view.Index, request, p.Result, p.effect, time.Now())
}

func (s *Service) planFiles(ctx context.Context, view View, tree commitTree, request Request) (p *plan, err error) {
	p = &plan{}
	switch {
	case request.Repair != nil:
		return s.planRepair(view, tree, *request.Repair)
	case request.Upload != nil:
		return s.planUpload(view, tree, *request.Upload)
	case request.Edit != nil:
		p.Result, err = s.planEdit(view, *request.Edit)
	case request.Revert != "":
		p.Result, err = s.planRevert(ctx, view, tree, request.Revert)
	case request.Adopt != nil:
		p.Result, err = drift.PlanAdopt(tree, view.Index, *request.Adopt)
	case request.Ignore != nil:
		p.Result, err = drift.PlanIgnore(tree, view.Index, *request.Ignore)
	case request.Release != nil:
		p.Result, err = s.planUpdates(tree, view.Index, request.Release.Updates)
	default:
		p.Result, err = manifest.Plan(tree, view.Index, request.Operations)
	}
	return p, err
}

// checkLocks keeps a change that is no operation from getting round a lock that an operation would have met.
func checkLocks(index *manifest.Index, result *manifest.Result, force bool) error {
	for file := range slices.Chunk(result.Files, 1) {
		err := manifest.CheckLocks(index, file)
		if locked, ok := errors.AsType[*manifest.Error](err); ok && locked.Reason == manifest.ReasonLocked && force {
			result.Cautions = append(result.Cautions, manifest.Caution{
				Kind: manifest.CautionForced, File: locked.File, Line: locked.Line,
				Text: "This change overrides a lock: " + strings.TrimSuffix(locked.Message, "; unlock it first") + ".",
			})
		} else if err != nil {
			return err
		}
	}
	return nil
}
