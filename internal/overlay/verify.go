package overlay

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/dialect"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/trace"
)

// transformationsKey is where "buildMetadata" lists a build's steps, of which an override is one more.
const transformationsKey = "alpha.config.kubernetes.io/transformations"

// valuesOf has an object's scalars by path. The items of a list go by name
// where they have one, since a patch moves those that it touches to the front.
func valuesOf(src []byte) map[string]string {
	values := map[string]string{}
	for _, l := range trace.LeavesOf(src) {
		if l.Key(-1) == transformationsKey {
			continue
		}
		keys := make([]string, len(l.Path))
		for i, step := range l.Path {
			keys[i] = cmp.Or(l.Names[i], step.String())
		}
		values[strings.Join(keys, "\x00")] += l.Text + "\x00"
	}
	return values
}

// verify renders the plan. The environment must be as wanted, and nothing else may
// have moved but what reads a line that was edited, in the same environment.
func (p *planner) verify(ctx context.Context) error {
	comparison, err := p.Compare(ctx, p.result.Files)
	if err != nil {
		return err
	}
	var at model.Location
	if len(p.result.Files) > 0 {
		at.File = p.result.Files[0].Path
	}
	reached := 0
	for _, t := range comparison.Transitions {
		if t.Broken != nil && len(t.Environments) > 0 {
			return nil // the guard says why
		}
		if !t.Builds() || len(t.Environments) == 0 {
			continue
		}
		declaring := map[string]bool{}
		for _, o := range t.After.Objects {
			declaring[o.Key] = dialect.Declares(o.APIVersion, o.Kind)
		}
		for _, changed := range t.Objects {
			if declaring[changed.Path] {
				continue
			}
			if others := slices.DeleteFunc(slices.Clone(t.Environments), func(name string) bool { return name == p.environment }); len(others) > 0 {
				return model.Refused(at, "this edit would change %s too; give %s an overlay of its own, or leave out the environment", phrase.List(others), p.environment)
			}
			object := snapshot.ObjectKey{Root: t.Root().Key(), File: changed.Path}
			if p.wanted[object] != nil {
				reached++
			}
			if err := p.verifyObject(object, changed.Before, changed.After, at); err != nil {
				return err
			}
		}
	}
	if reached < len(p.wanted) {
		return model.Refused(at, "this edit would have no effect in %s, because a later step of the build overrides it; edit the files", p.environment)
	}
	return nil
}

func (p *planner) verifyObject(object snapshot.ObjectKey, before, after []byte, at model.Location) error {
	old, actual := valuesOf(before), valuesOf(after)
	wanted, name, w := old, object.File, p.workloads[object]
	if p.wanted[object] != nil {
		wanted = valuesOf(p.wanted[object])
	}
	if w != nil {
		name = w.ID
	}
	if maps.Equal(wanted, actual) {
		return nil
	}
	for _, values := range []map[string]string{old, wanted} {
		for key := range values {
			if wanted[key] != old[key] && actual[key] != wanted[key] {
				return model.Refused(at, "this edit would not give %s in %s what was asked, because another line of the build has a say; edit the files", name, p.environment)
			}
		}
	}
	line := p.followers[object]
	if line == nil {
		return model.Refused(at, "this edit would change more of %s in %s than was asked; edit the files", name, p.environment)
	}
	p.caution(model.CautionReach, line.Location, "More than was asked follows this line in %s: see %s.", p.environment, name)
	return nil
}
