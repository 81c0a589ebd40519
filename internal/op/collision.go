package op

import (
	"cmp"
	"context"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
)

// collision refuses to give one ID to two objects. Those that share one already, as a patch and its base do, may go on so.
func collision(resources []*manifest.Resource, ids func(*manifest.Resource) (old, updated string), where string) *model.Refusal {
	taken := map[string]*manifest.Resource{}
	for _, r := range resources {
		if r.IsFile || r.Generated || isLeftAlone(r) && !r.Inventory {
			continue
		}
		old, id := ids(r)
		other := taken[id]
		if other == nil {
			taken[id] = r
		} else if otherOld, _ := ids(other); otherOld != old {
			return model.Refused(model.Location{File: r.File, Line: r.Line}, "%s and %s (%s, line %d) would both be %s in %s, a duplicate; rename one, or leave it out",
				old, otherOld, other.File, other.Line, id, where)
		}
	}
	return nil
}

// checkBuildsForCollisions refuses moves after which a root has two objects with one ID, and does not build.
// One that builds all the same tells them apart by a prefix or a namespace of its own.
func checkBuildsForCollisions(ctx context.Context, s *snapshot.Snapshot, result *Result) error {
	if len(result.Moved) == 0 {
		return nil
	}
	comparison, err := s.Compare(ctx, result.Files)
	if err != nil {
		return err
	}
	former := map[model.Target]string{}
	for _, move := range result.Moved {
		former[model.Target{Workload: move.To, File: move.File}] = move.From
	}
	for _, t := range comparison.Transitions {
		if t.After.Fault == nil {
			continue
		}
		var resources []*manifest.Resource
		for _, name := range t.Inputs[1].Order {
			if file := comparison.After.File(name); file != nil && t.Role(name)&render.AsResource != 0 {
				resources = append(resources, file.Resources...)
			}
		}
		if refusal := collision(resources, func(r *manifest.Resource) (string, string) { return cmp.Or(former[r.Target()], r.ID), r.ID }, "the build of "+t.Root().Path); refusal != nil {
			return refusal
		}
	}
	return nil
}
