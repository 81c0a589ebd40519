package overlay

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

// transformationsKey is where "buildMetadata" lists a build's steps, of which an override is one more.
const transformationsKey = "alpha.config.kubernetes.io/transformations"

// valuesOf has an object's scalars by path. The items of a list go by name
// where they have one, since a patch moves those that it touches to the front.
func valuesOf(src []byte) map[string]string {
	values := map[string]string{}
	for _, l := range leavesOf(src) {
		if l.keys[len(l.keys)-1] == transformationsKey {
			continue
		}
		keys := slices.Clone(l.keys)
		for i, name := range l.names {
			if name != notAnItem && name != "" {
				keys[i] = name
			}
		}
		values[strings.Join(keys, "\x00")] += l.text + "\x00"
	}
	return values
}

// verify renders the plan. The environment must be as wanted, and nothing else may
// have moved but what reads a line that was edited, in the same environment.
func (p *planner) verify(ctx context.Context) error {
	transitions, err := p.transitions(ctx, p.result.Files)
	if err != nil {
		return err
	}
	var at Place
	if len(p.result.Files) > 0 {
		at.File = p.result.Files[0].Path
	}
	granted := 0
	for _, t := range transitions {
		if !t.builds() {
			continue
		}
		declaring := map[string]bool{}
		for _, o := range t.after.objects {
			declaring[o.file] = o.declares()
		}
		for _, changed := range t.changed() {
			if declaring[changed.Path] {
				continue
			}
			if others := slices.DeleteFunc(slices.Clone(t.environments), func(name string) bool { return name == p.environment }); len(others) > 0 {
				return refuse(at, "this edit would change %s too; give %s an overlay of its own, or leave out the environment", listed(others), p.environment)
			}
			object := builtObject{t.root().key(), changed.Path}
			if p.wanted[object] != nil {
				granted++
			}
			if err := p.verifyObject(object, changed.Before, changed.After, at); err != nil {
				return err
			}
		}
	}
	if granted < len(p.wanted) {
		return refuse(at, "this edit would have no effect in %s, because a later step of the build overrides it; edit the files", p.environment)
	}
	if err := manifest.CheckLocks(p.index, p.result.Files); err != nil && !p.forced {
		return err
	}
	return nil
}

func (p *planner) verifyObject(object builtObject, before, after []byte, at Place) error {
	old, actual := valuesOf(before), valuesOf(after)
	wanted, name, w := old, object.file, p.workloads[object]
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
				return refuse(at, "this edit would not give %s in %s what was asked, because another line of the build has a say; edit the files", name, p.environment)
			}
		}
	}
	line := p.followers[object]
	if line == nil {
		return refuse(at, "this edit would change more of %s in %s than was asked; edit the files", name, p.environment)
	}
	if w != nil && w.Locked && !p.forced && !maps.EqualFunc(imagesOf(indexOf(memory{object.file: before})), imagesOf(indexOf(memory{object.file: after})), slices.Equal) {
		refusal := w.lock().refusal()
		refusal.File, refusal.Line, refusal.Message = line.File, line.Line, "this line is shared, and "+refusal.Message
		return refusal
	}
	p.caution(CautionReach, line.Place, "More than was asked follows this line in %s: see %s.", p.environment, name)
	return nil
}
