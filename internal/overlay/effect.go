package overlay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
)

// Effect is what a change does to the environments. Its JSON form is stored with previews.
type Effect struct {
	// Environments has those whose rendering changes.
	Environments []Reach `json:"environments,omitempty"`
	// Roots has the folders of the roots whose rendering changes, or may,
	// and the declaration of each that is an environment's by that alone.
	Roots    []string       `json:"roots,omitempty"`
	Cautions []diff.Caution `json:"cautions,omitempty"`
	// Locks has the workloads that are locked as rendered, and whose images change.
	Locks []Lock `json:"locks,omitempty"`
	// Releases lists the roots whose images change, their declarations, and the changed files that go into them.
	// Windows and freezes apply to these paths.
	Releases []string `json:"releases,omitempty"`
}

// Reach is one environment's rendered diff. It has a file for each object, under
// its root's folder; the values of Secrets are masked, and folded rows left out.
type Reach struct {
	Name string `json:"name"`
	diff.Report
}

// Lock is a lock that a change would get round.
type Lock struct {
	Environment string `json:"environment"`
	Workload    string `json:"workload"`
	By          string `json:"by,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

func (l Lock) String() string {
	text := l.Workload + " is locked in " + l.Environment
	if l.By != "" {
		text += " by " + l.By
	}
	if l.Reason != "" {
		text += " (" + l.Reason + ")"
	}
	return text
}

func (l Lock) refusal() *manifest.Error {
	return &manifest.Error{Reason: manifest.ReasonLocked, Message: l.String() + "; unlock it, or use --force"}
}

// CheckLocks refuses a change that has Locks, with a [*manifest.Error].
func (e *Effect) CheckLocks() error {
	if len(e.Locks) > 0 {
		return e.Locks[0].refusal()
	}
	return nil
}

// The kinds of caution that this package adds.
const (
	CautionNoEffect = "no-effect" // an environment reads the edit, and overrides it
	CautionReach    = "reach"     // more changes than what was in view, or asked for
	CautionUnbuilt  = "unbuilt"   // a root that the change reaches does not build, and did not before
	CautionOverride = "override"  // an override is added
)

// ReasonBreaksBuild refuses a change after which a root no longer builds.
const ReasonBreaksBuild manifest.Reason = "breaks-build"

// transition is a root before and after a change. A side is nil where the root does not exist.
type transition struct {
	environments  []string
	inputs        [2]*inputs
	before, after *rendering
}

func (t *transition) root() Root { return cmp.Or(t.inputs[1], t.inputs[0]).root }

func (t *transition) builds() bool { return t.before.fault == nil && t.after.fault == nil }

func (t *transition) reads(file string) bool {
	return t.anySide(func(in *inputs, file string) bool { return in.roles[file] != 0 }, file)
}

func (t *transition) anySide(holds func(*inputs, string) bool, file string) bool {
	return slices.ContainsFunc(t.inputs[:], func(in *inputs) bool { return in != nil && holds(in, file) })
}

// changed returns the objects that differ.
func (t *transition) changed() []diff.File {
	before, after := t.before.tree(), t.after.tree()
	all := maps.Clone(before)
	maps.Copy(all, after)
	var files []diff.File
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !bytes.Equal(before[name], after[name]) {
			files = append(files, diff.File{Path: name, Before: before[name], After: after[name]})
		}
	}
	return files
}

// Effect renders the roots that a change can reach, before and after it. inView
// names the environment that the person is looking at, and may be empty. A change
// that breaks a build which worked is refused with a [*manifest.Error].
func (v *View) Effect(ctx context.Context, files []manifest.FileChange, inView string) (*Effect, error) {
	if inView != "" {
		environment, err := v.Environment(inView)
		if err != nil {
			return nil, err
		}
		inView = environment.Name
	}
	transitions, err := v.transitions(ctx, files)
	if err != nil {
		return nil, err
	}
	effect := &Effect{}
	changed, shown := map[string][]diff.File{}, map[nameIn]diff.File{}
	var order []string
	released := v.releasesAsWritten()
	for _, t := range transitions {
		order = append(order, t.environments...)
		if t.after.fault != nil {
			problem := unbuilt(t.root(), listed(t.environments), t.after.fault)
			effect.caution(CautionUnbuilt, Place{problem.File, problem.Line}, "The effect is not known, since %s.", problem.Message)
			effect.Roots = append(effect.Roots, t.root().paths()...)
			effect.noteUnseenImages(t, files, (*inputs).reaches, released)
			continue
		}
		objects := t.changed()
		if len(objects) > 0 {
			effect.Roots = append(effect.Roots, t.root().paths()...)
			effect.noteUnseenImages(t, files, (*inputs).embeds, released)
		}
		effect.noteImages(t, objects, files)
		for _, o := range objects {
			for _, name := range t.environments {
				// Two clusters of an environment may build one folder.
				file := diff.File{Path: path.Join(t.root().Path, o.Path), Before: o.Before, After: o.After}
				switch twin, found := shown[nameIn{name, file.Path}]; {
				case !found:
					shown[nameIn{name, file.Path}] = file
				case bytes.Equal(twin.Before, o.Before) && bytes.Equal(twin.After, o.After):
					continue
				default:
					file.Path = path.Join(t.root().File, t.root().Name, o.Path)
				}
				changed[name] = append(changed[name], file)
			}
		}
	}
	var others []string
	for _, name := range distinct(order) {
		if len(changed[name]) == 0 {
			continue
		}
		report := diff.Compare(changed[name]).WithoutFoldedRows()
		effect.Environments = append(effect.Environments, Reach{name, diff.Report{Changes: report.Changes, Files: report.Files}})
		if inView != "" && name != inView {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		effect.caution(CautionReach, Place{}, "This change reaches %s, and %s is the environment in view.", listed(others), inView)
	}
	effect.noteOverridden(transitions, files, inView)
	effect.Roots, effect.Releases = distinct(effect.Roots), distinct(effect.Releases)
	return effect, nil
}

func (e *Effect) caution(kind diff.CautionKind, at Place, format string, args ...any) {
	e.Cautions = append(e.Cautions, diff.Caution{Kind: kind, File: at.File, Line: at.Line, Text: fmt.Sprintf(format, args...)})
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// transitions renders both sides of each root that the files can reach, and refuses a broken one.
func (v *View) transitions(ctx context.Context, files []manifest.FileChange) ([]*transition, error) {
	next, err := v.after(files)
	if err != nil {
		return nil, err
	}
	transitions, err := v.pair(ctx, next, files)
	if err != nil {
		return nil, err
	}
	var renders []func() error
	for _, t := range transitions {
		for side, built := range []**rendering{&t.before, &t.after} {
			if *built = newRendering("", nil, nil); t.inputs[side] != nil {
				renders = append(renders, func() (err error) {
					*built, err = v.renderer.render(ctx, []*View{v, next}[side].files, t.inputs[side])
					return err
				})
			}
		}
	}
	if err := cores.Each(ctx, renders, func(render func() error) error { return render() }); err != nil {
		return nil, err
	}
	for _, t := range transitions {
		if t.inputs[0] == nil || t.before.fault != nil {
			continue
		}
		if cause := cmp.Or(t.after.fault, next.whyGone(t)); cause != nil {
			return nil, &manifest.Error{Reason: ReasonBreaksBuild, File: cause.File, Line: cause.Line, Message: fmt.Sprintf(
				"this change would break the build of %s for %s: %s", t.root().Path, listed(t.environments), cause.Message)}
		}
	}
	return transitions, nil
}

// whyGone tells a root that was lost by accident from one that was removed.
func (v *View) whyGone(t *transition) *fault {
	if t.inputs[1] != nil {
		return nil
	}
	root := t.root()
	for _, absent := range v.absent {
		if absent.File == root.File && absent.Name == root.Name && absent.declared.sourceName == root.declared.sourceName {
			return &fault{File: absent.File, Line: absent.Line, Message: "there is no folder " + absent.Path}
		}
	}
	for _, problem := range v.problems {
		if problem.File == root.File {
			return (*fault)(&problem)
		}
	}
	return nil
}

// pair matches the roots of two views, and keeps those that the files can reach.
func (v *View) pair(ctx context.Context, next *View, files []manifest.FileChange) ([]*transition, error) {
	type pairing struct {
		roots [2]*Root
		names [2][]string
		// reached is set if the files can reach the root.
		reached *transition
	}
	var pairings []*pairing
	byKey := map[string]*pairing{}
	for side, view := range []*View{v, next} {
		for _, environment := range view.environments {
			for _, root := range environment.Roots {
				p := byKey[root.key()]
				if p == nil && side == 1 && root.declared != nil {
					// Its declaration may have been given another path.
					for _, old := range pairings {
						if was := old.roots[0]; was != nil && old.roots[1] == nil && was.File == root.File && was.Name == root.Name && next.gathered[was.key()] == nil {
							p = old
						}
					}
				}
				if p == nil {
					p = &pairing{}
					pairings = append(pairings, p)
				}
				byKey[root.key()], p.roots[side], p.names[side] = p, &root, append(p.names[side], environment.Name)
			}
		}
	}
	reached := func(in *inputs) bool {
		return in != nil && slices.ContainsFunc(files, func(f manifest.FileChange) bool { return in.reaches(f.Path) })
	}
	err := cores.Each(ctx, pairings, func(p *pairing) (err error) {
		t := &transition{environments: p.names[0]}
		if p.roots[0] != nil {
			if t.inputs[0], err = v.inputs(*p.roots[0]); err != nil {
				return err
			}
		}
		moved := p.roots[0] != nil && p.roots[1] != nil && p.roots[0].Path != p.roots[1].Path
		if p.roots[1] != nil && (p.roots[0] == nil || moved || reached(t.inputs[0])) {
			t.environments = p.names[1]
			if t.inputs[1], err = next.inputs(*p.roots[1]); err != nil {
				return err
			}
		}
		// A root that only starts or stops counting as one, as when the settings name others, changes no cluster.
		if moved || reached(t.inputs[0]) || reached(t.inputs[1]) {
			p.reached = t
		}
		return nil
	})
	var transitions []*transition
	for _, p := range pairings {
		if p.reached != nil {
			transitions = append(transitions, p.reached)
		}
	}
	return transitions, err
}
