package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
)

// Comparison is what changing some files does to a repository.
type Comparison struct {
	Before *Snapshot
	// After is nil where neither version has a root.
	After *Snapshot
	Files []model.FileChange
	// Images has the workloads whose images change as they are written.
	Images []catalog.ImageChange
	// Transitions has the roots that the files can reach.
	Transitions []*Transition
	// Unfollowed has the other roots that they may reach, since what those read is not known. Each has a Fault that says why.
	Unfollowed []*render.Inputs

	// declarers has, by the file of a declaration, the roots that apply it.
	declarers map[string][]*render.Inputs
	// lines is worked out once for all roots, and only if one has a lock.
	lines func() map[model.Location][]writtenContainer
}

// Transition is a root before and after a change.
type Transition struct {
	// Environments is empty for a root that belongs to none.
	Environments []string
	// Inputs are nil, and the rendering is empty, on a side where the root does not exist.
	Inputs        [2]*render.Inputs
	Before, After *Rendering
	// Objects has those that differ, and Images the workloads among them whose images do.
	Objects []model.FileChange
	Images  []catalog.ImageChange
	// Locks has the workloads of Images that are locked as rendered.
	Locks []RenderedLock
	// Unseen has the changed files that may alter an image where no rendering shows it: in
	// a root that does not build, or in Helm values that end up inside a ConfigMap.
	Unseen []string
	// Through has the kustomizations by way of which the files go into it.
	Through []string
	// Releases are the paths that freezes and windows are matched against, if its images change or may.
	Releases []string
	// Broken is why a root that built no longer does.
	Broken *model.Problem
}

// RenderedLock is a lock on a rendered workload.
type RenderedLock struct {
	model.Lock
	At model.Location
	// Written is the document that defines the workload.
	Written model.Target
}

// Root is the root as it will be or, if it is gone, as it was.
func (t *Transition) Root() render.Root { return cmp.Or(t.Inputs[1], t.Inputs[0]).Root }

// Name is what people know the root by: its environments, or else its folder.
func (t *Transition) Name() string { return cmp.Or(phrase.List(t.Environments), t.Root().Path) }

// Builds reports whether both sides do.
func (t *Transition) Builds() bool { return t.Before.Fault == nil && t.After.Fault == nil }

// Role is how either side reads a file, and 0 if neither does.
func (t *Transition) Role(file string) (role render.Role) {
	for _, in := range t.Inputs {
		if in != nil {
			role |= in.Roles[file]
		}
	}
	return role
}

// reaches reports whether a file can change either side.
func (t *Transition) reaches(file string) bool {
	return slices.ContainsFunc(t.Inputs[:], func(in *render.Inputs) bool { return in != nil && in.Reaches(file) })
}

// CopiesValues reports whether any value of either side may end up in an image.
func (t *Transition) CopiesValues() bool {
	return slices.ContainsFunc(t.Inputs[:], func(in *render.Inputs) bool { return in != nil && in.CopiesValues })
}

// Compare renders the roots that some files can reach, before and after they change.
func (s *Snapshot) Compare(ctx context.Context, files []model.FileChange) (_ *Comparison, err error) {
	c := &Comparison{Before: s, Files: files}
	c.lines = sync.OnceValue(func() map[model.Location][]writtenContainer { return containersByLine(s.Whole()) })
	written := filetree.Memory{}
	manifests := slices.DeleteFunc(slices.Clone(files), func(f model.FileChange) bool { return !s.Reads(f.Path) })
	for _, file := range manifests {
		written[file.Path] = file.After
	}
	if c.Images = catalog.CompareImages(manifests); len(files) == 0 || s.files == nil && !HasRoots(catalog.Of(written)) {
		return c, nil
	}
	if c.After, err = s.With(files); err != nil {
		return nil, err
	}
	if c.Transitions, err = c.pair(ctx); err != nil {
		return nil, err
	}
	var renders []func() error
	for _, t := range c.Transitions {
		for side, built := range []**Rendering{&t.Before, &t.After} {
			if *built = newRendering(nil, nil); t.Inputs[side] != nil {
				renders = append(renders, func() (err error) {
					*built, err = []*Snapshot{s, c.After}[side].Render(ctx, t.Inputs[side])
					return err
				})
			}
		}
	}
	if err := cores.Each(ctx, renders, func(render func() error) error { return render() }); err != nil {
		return nil, err
	}
	if err := cores.Each(ctx, c.Transitions, func(t *Transition) error { return c.examine(ctx, t) }); err != nil {
		return nil, err
	}
	return c, c.findPaths()
}

// pair matches the roots of both versions, and keeps those that the files can reach.
func (c *Comparison) pair(ctx context.Context) ([]*Transition, error) {
	before, beforeErr := c.Before.allRoots()
	after, afterErr := c.After.allRoots()
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	type pairing struct {
		roots   [2]*rootIn
		reached *Transition
	}
	pairings := make([]*pairing, len(before))
	byKey, stays := map[string]*pairing{}, map[string]bool{}
	for i := range before {
		pairings[i] = &pairing{roots: [2]*rootIn{&before[i]}}
		byKey[before[i].Key()] = pairings[i]
	}
	for _, root := range after {
		stays[root.Key()] = true
	}
	for i, root := range after {
		p := byKey[root.Key()]
		// Its declaration may have been given another path.
		for j := 0; p == nil && root.Declared != nil && j < len(before); j++ {
			if was := before[j]; pairings[j].roots[1] == nil && was.File == root.File && was.Name == root.Name && !stays[was.Key()] {
				p = pairings[j]
			}
		}
		if p == nil {
			p = &pairing{}
			pairings = append(pairings, p)
		}
		p.roots[1] = &after[i]
	}
	reached := func(t *Transition) bool {
		return slices.ContainsFunc(c.Files, func(f model.FileChange) bool { return t.reaches(f.Path) })
	}
	err := cores.Each(ctx, pairings, func(p *pairing) (err error) {
		t, was, is := &Transition{}, p.roots[0], p.roots[1]
		if was != nil {
			t.Environments = was.environments
			if t.Inputs[0], err = c.Before.Inputs(was.Root); err != nil {
				return err
			}
		}
		moved := was != nil && is != nil && was.Path != is.Path
		if is != nil && (was == nil || moved || reached(t)) {
			t.Environments = is.environments
			if t.Inputs[1], err = c.After.Inputs(is.Root); err != nil {
				return err
			}
		}
		// A root that only starts or stops counting as one, as when the settings name others, changes no cluster.
		if moved || reached(t) {
			p.reached = t
		}
		return nil
	})
	var transitions []*Transition
	for _, p := range pairings {
		if p.reached != nil {
			transitions = append(transitions, p.reached)
		}
	}
	return transitions, err
}

// examine fills in what the two renderings of a root show, and what they cannot.
func (c *Comparison) examine(ctx context.Context, t *Transition) error {
	if t.Inputs[0] != nil && t.Before.Fault == nil {
		t.Broken = cmp.Or(t.After.Fault, c.whyGone(t))
	}
	if t.After.Fault == nil {
		t.Objects = changedObjects(t.Before.Tree(), t.After.Tree())
	}
	for _, file := range c.Files {
		embedded := t.Role(file.Path)&render.AsData != 0 && len(t.Objects) > 0
		if embedded && c.releasesAsWritten(file.Path) || !t.Builds() && (t.Broken == nil || len(t.Environments) == 0) && t.reaches(file.Path) && c.mayRelease(t, file) {
			t.Unseen = append(t.Unseen, file.Path)
		}
	}
	if !t.Builds() {
		return nil
	}
	t.Images = slices.DeleteFunc(catalog.CompareImages(t.Objects), func(change catalog.ImageChange) bool { return !change.IsRelease(true) })
	return c.findLocks(ctx, t)
}

func changedObjects(before, after filetree.Memory) (objects []model.FileChange) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !bytes.Equal(before[key], after[key]) {
			objects = append(objects, model.FileChange{Path: key, Before: before[key], After: after[key]})
		}
	}
	return objects
}

// whyGone tells a root that was lost by accident from one that was removed.
func (c *Comparison) whyGone(t *Transition) *model.Problem {
	root := t.Root()
	if t.Inputs[1] != nil || root.Declared == nil {
		return nil
	}
	for _, lost := range c.After.unknown {
		if lost.File == root.File && lost.Name == root.Name && lost.Declared.Source == root.Declared.Source {
			return &model.Problem{File: lost.File, Line: lost.Line, Message: lost.Unknown}
		}
	}
	if file := c.After.File(root.File); file != nil {
		return file.Unreadable
	}
	return nil
}

func (c *Comparison) releasesAsWritten(file string) bool {
	return slices.ContainsFunc(c.Images, func(change catalog.ImageChange) bool {
		return change.IsRelease(false) && (change.Resource().File == file || change.After != nil && change.After.File == file)
	})
}

// mayRelease reports whether a file's change could alter an image of a root, judging by the text alone.
func (c *Comparison) mayRelease(t *Transition, file model.FileChange) bool {
	if c.releasesAsWritten(file.Path) {
		return true
	}
	if t.Role(file.Path)&^(render.AsResource|render.AsData) == 0 && !t.CopiesValues() {
		return false
	}
	report := diff.Compare([]model.FileChange{file})
	return slices.ContainsFunc(report.Cautions, func(caution model.Caution) bool { return caution.Kind == diff.CautionUnparsed }) ||
		slices.ContainsFunc(report.Changes, func(change diff.Change) bool { return !strings.Contains(strings.ToLower(change.Path), "annotations") })
}

// findLocks traces the root only if there can be a lock: on an object, or on a kustomization that sets its image.
func (c *Comparison) findLocks(ctx context.Context, t *Transition) error {
	index := c.Before.Whole()
	isLocked := func(r *manifest.Resource) bool { return r != nil && r.State(index.Settings).Set().Locked() }
	if len(t.Images) == 0 || t.Inputs[0] == nil || !slices.ContainsFunc(t.Images, func(change catalog.ImageChange) bool { return isLocked(change.Before) }) &&
		!slices.ContainsFunc(t.Inputs[0].Order, func(file string) bool {
			return index.File(file) != nil && slices.ContainsFunc(index.File(file).Resources, func(r *manifest.Resource) bool { return r.Kind == "Kustomization" && isLocked(r) })
		}) {
		return nil
	}
	b := &Build{Environment: t.Name(), In: t.Inputs[0]}
	if err := c.Before.complete(ctx, b); err != nil {
		return err
	}
	for _, change := range t.Images {
		if change.Before == nil || !change.Before.IsWorkload() {
			continue
		}
		if w := b.describe(b.Index().Describe(change.Before), c.lines()); w.Locked {
			t.Locks = append(t.Locks, RenderedLock{Lock: w.Lock(), At: w.LockedAt, Written: w.Written()})
		}
	}
	return nil
}
