package drift

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
)

// Goal is what a root must render once an adoption is made.
type Goal struct {
	// Root tells the root from any other, and Object the object's file in its rendering.
	Root   string `json:"root"`
	Object string `json:"object"`
	Path   string `json:"path"`
	// Value is empty for a field that must be gone.
	Value json.RawMessage `json:"value,omitempty"`
	// Environment is set for a value that a chart or a variable decides. The edit is then made at the deciding line.
	Environment string `json:"environment,omitempty"`
}

// goalRoot is the root's key without the NUL bytes, which Postgres cannot store.
func goalRoot(root render.Root) string { return strings.ReplaceAll(root.Key(), "\x00", ":") }

// Prove refuses an adoption's files unless its root then renders the adopted value. An
// adoption with no goal names no root, so every root that gives its object must.
func Prove(ctx context.Context, s *snapshot.Snapshot, a Adoption, files []model.FileChange) error {
	for _, file := range files {
		if len(namesIn(string(file.After))) < len(namesIn(string(file.Before))) {
			return model.Refused(model.Location{File: file.Path}, "this edit would overwrite a variable; edit the line that sets it instead")
		}
	}
	comparison, err := s.Compare(ctx, files)
	if err != nil {
		return err
	}
	repo, err := newRepository(ctx, s)
	if err != nil {
		return err
	}
	if found, err := s.Names().Find(a.Workload, a.File, catalog.AnyResource); err == nil {
		a.Workload = found.ID // a request may shorten it
	}
	file, proved := files[0].Path, false
	var unchanged []string
	for _, t := range comparison.Transitions {
		// A declaration's own fields are in no output of the root that it declares.
		reads := t.Role(file)&(render.AsResource|render.AsPatch) != 0 || a.Container != ""
		if t.Inputs[0] == nil || a.Goal == nil && !reads || a.Goal != nil && a.Goal.Root != goalRoot(t.Inputs[0].Root) {
			continue
		}
		if fault := cmp.Or(t.Before.Fault, t.After.Fault); fault != nil {
			return model.Refused(fault.Location(), "the effect of this edit cannot be checked, since %s does not build: %s", t.Root().Path, fault.Message)
		}
		objects, err := repo.adopting(ctx, &snapshot.Build{In: t.Inputs[0], Rendering: t.Before}, a, file)
		if err != nil {
			return err
		}
		for _, d := range objects {
			if err := repo.reaches(d, t.After, *cmp.Or(a.Goal, &Goal{Path: a.Path, Value: a.Value})); err != nil {
				return err
			}
		}
		if proved = proved || len(t.Objects) > 0 && (a.Goal == nil || len(objects) > 0); len(t.Objects) == 0 {
			unchanged = append(unchanged, t.Root().Path)
		}
	}
	switch {
	case !proved && a.Goal != nil:
		return model.Refused(model.Location{File: file}, "this file no longer goes into the object that differs; compare again")
	case !proved && len(unchanged) > 0:
		return model.Refused(model.Location{File: file}, noEffect, phrase.List(sets.Sorted(unchanged)))
	}
	return nil
}

const noEffect = "this edit would have no effect, since the build of %s sets the value; edit the kustomization or patch that does"

// adopting returns the objects of a build that an adoption into a file is for.
func (r *repository) adopting(ctx context.Context, b *snapshot.Build, a Adoption, file string) ([]*desired, error) {
	r.desired = nil
	r.addBuild(b)
	if err := r.locate(ctx, r.desired); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(r.desired, func(d *desired) bool {
		if a.Goal != nil {
			return d.rendered.Key != a.Goal.Object || d.id.isSecret()
		}
		return a.Container != "" || d.source.File != file || d.source.ID != a.Workload
	}), nil
}

// reaches refuses, at the line that is in the way, unless an object has a goal's value in a later rendering.
func (r *repository) reaches(d *desired, later *snapshot.Rendering, goal Goal) error {
	path, want, err := parseAdopted(goal.Path, goal.Value, len(goal.Value) == 0)
	if err != nil {
		return err
	}
	before, err := r.read(d)
	if err != nil {
		return err
	}
	documents, err := decodeYAML(later.Tree()[d.rendered.Key])
	if err != nil || len(documents) == 0 {
		return model.Refused(model.Location{File: d.source.File, Line: d.source.Line}, "with this edit the build of %s would no longer give %s", d.build.In.Root.Path, d.id)
	}
	after, parent, key := documents[0], path[:len(path)-1], keyOf(path)
	was, got := before.get(path), after.get(path)
	reached := equal(got, want) && !equal(was, want)
	if _, isIndex := path[len(path)-1].Index(); isIndex && want == nil {
		reached = len(after.get(parent).list()) < len(before.get(parent).list())
	}
	if !reached {
		return model.Refused(r.setter(d, key, got.str()), noEffect, d.build.In.Root.Path)
	}
	if _, isKey := path[len(path)-1].Key(); isKey && want != nil {
		if others := displaced(keyOf(parent), after.get(parent), key, want); len(others) > 0 {
			return model.Refused(r.setter(d, others[0], ""), "the build of %s would have %s beside %s, and only one is allowed; remove it first", d.build.In.Root.Path, others[0], key)
		}
	}
	if r.substitutesIn(d, before, nil) && addsDollars(was, want) {
		return model.Refused(model.Location{File: d.source.File, Line: d.source.Line}, "%s", substitutedNote)
	}
	return nil
}

const substitutedNote = "Flux would substitute the $ in this value; edit the file, and write it as $$"

// addsDollars reports whether want has a text that was lacks, and that Flux would change.
func addsDollars(was, want *value) bool {
	known := scalarsOf(was)
	return want.any(func(v *value) bool { return !known[v.str()] && variable.MatchString(v.str()) })
}

func equal(a, b *value) bool {
	return a == nil && b == nil || a != nil && b != nil && bytes.Equal(a.json(), b.json())
}

// keyOf is the last key of a path, passing over list items.
func keyOf(path editor.Path) string {
	for _, s := range slices.Backward(path) {
		if key, ok := s.Key(); ok {
			return key
		}
	}
	return ""
}

func (v *value) get(path editor.Path) *value {
	for _, s := range path {
		key, isKey := s.Key()
		index, isIndex := s.Index()
		if isKey {
			v = v.at(key)
			continue
		}
		if !isIndex {
			index = slices.IndexFunc(v.list(), func(item *value) bool {
				return slices.ContainsFunc(keysOf(item), func(key string) bool { return editor.Match(key, item.str(key)) == s })
			})
		}
		if index < 0 || index >= len(v.list()) {
			return nil
		}
		v = v.items[index]
	}
	return v
}
