package drift

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
)

// offerDecided is [repository.offer] for a value that a chart or a variable decides, and that so has no place in its object's own file.
func (r *repository) offerDecided(d *desired, t trail, live *value, adoption *Adoption, at model.Location) (_ *Adoption, note string) {
	git, environment := t.last().git, r.environments[d.build.In.Root.Key()]
	switch {
	case environment != "" && git.str() != "" && live.isScalar():
		adoption.Goal.Environment = environment
		return adoption, ""
	case d.build.In.Release != nil:
		return nil, "To adopt this, edit the values of the release at " + at.String() + "."
	}
	return nil, "To adopt this, edit the variable that " + at.String() + " uses."
}

// PlanDecided works out an adoption whose goal names an environment: an edit of the line that decides the value there, and in no other.
func PlanDecided(ctx context.Context, s *snapshot.Snapshot, a Adoption) (*draft.Result, error) {
	path, adopted, err := parseAdopted(a.Goal.Path, a.Goal.Value, false)
	if err != nil {
		return nil, err
	}
	state, err := s.State(ctx, a.Goal.Environment)
	if err != nil {
		return nil, err
	}
	w, object, err := goalObject(ctx, s, state, *a.Goal)
	if err != nil {
		return nil, err
	}
	documents, err := decodeYAML(object.Text)
	if err != nil {
		return nil, err
	}
	was := documents[0].get(path)
	if object.Kind == "Secret" || !was.isScalar() || !adopted.isScalar() || render.HasStandIn(was.str()) {
		return nil, model.Invalid("%s of %s is no plain value that a line decides; edit the files instead", subject(path), w.ID)
	}
	if err := checkAdopted(s.Secrets.Rendered(), documents[0], path, []*value{was}, adopted); err != nil {
		return nil, err
	}
	after, err := editor.Apply(object.Text, editor.Set(path, adopted.forEditor()))
	if err != nil {
		return nil, model.Invalid("%s of %s cannot be set: %v", subject(path), w.ID, err)
	}
	result := &draft.Result{Summary: fmt.Sprintf("Adopt the live %s of %s in %s", subject(path), w.ID, a.Goal.Environment)}
	if equal(was, adopted) {
		return result, nil
	}
	wanted := overlay.Desired{Workload: w, FileChange: model.FileChange{Path: object.Key, Before: object.Text, After: after.Bytes}}
	// A chart's values are made to be overridden. A patch over a variable would only hide it.
	goal := overlay.Goal{State: state, Environment: a.Goal.Environment, Objects: []overlay.Desired{wanted}, Override: w.Build.In.Release != nil}
	if _, err := overlay.Edit(ctx, s, goal, result); err != nil {
		return nil, err
	}
	for _, file := range result.Files {
		if w.Build.In.Roles[file.Path]&render.AsTemplate != 0 {
			return nil, model.Refused(firstChange(file), "this line of the chart's template sets %s of %s, and no value does; edit it yourself", subject(path), w.ID)
		}
	}
	return result, nil
}

func firstChange(file model.FileChange) model.Location {
	same := 0
	for same < min(len(file.Before), len(file.After)) && file.Before[same] == file.After[same] {
		same++
	}
	return model.Location{File: file.Path, Line: 1 + bytes.Count(file.Before[:same], []byte("\n"))}
}

func goalObject(ctx context.Context, s *snapshot.Snapshot, state *snapshot.State, goal Goal) (*snapshot.Workload, render.Object, error) {
	for _, b := range state.Builds {
		i := slices.IndexFunc(b.Objects, func(o render.Object) bool { return o.Key == goal.Object })
		if i < 0 || goalRoot(b.In.Root) != goal.Root {
			continue
		}
		if w := state.ByObject(goal.Environment)[b.Object(goal.Object)]; w != nil {
			return w, b.Objects[i], nil
		}
		// A root with no workload has not been traced.
		if err := s.Trace(ctx, []*snapshot.Build{b}); err != nil {
			return nil, render.Object{}, err
		}
		w := b.Describe(b.Objects[i])
		if j := slices.IndexFunc(state.Workloads, func(other snapshot.Workload) bool {
			root := b.In.Root
			return root.Kind == render.RootRelease && other.Kind == "HelmRelease" && other.Name == root.Name && other.Namespace == cmp.Or(root.Namespace, model.DefaultNamespace)
		}); j >= 0 {
			w.Release = &state.Workloads[j]
		}
		return w, b.Objects[i], nil
	}
	return nil, render.Object{}, model.Refused(model.Location{}, "%s no longer renders the object that differs; compare again", goal.Environment)
}
