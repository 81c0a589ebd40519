package snapshot

import (
	"cmp"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
)

// findPaths works out what rules with paths are matched against, and the roots that could not be followed.
func (c *Comparison) findPaths() error {
	all, err := c.Before.AllInputs()
	if err != nil {
		return err
	}
	c.declarers = map[string][]*render.Inputs{}
	compared := map[*render.Inputs]bool{}
	for _, t := range c.Transitions {
		compared[t.Inputs[0]] = true
	}
	declarations := map[string]bool{}
	for _, root := range slices.Concat(c.Before.declared, c.Before.unknown) {
		declarations[root.File] = true
		if root.Open {
			in := render.NewInputs(c.Before.files, root)
			in.Add(root.File, render.AsDeclaration)
			in.Fault = &model.Problem{File: root.File, Line: root.Line, Message: root.Unknown}
			c.Unfollowed = append(c.Unfollowed, in)
		}
	}
	for _, in := range all {
		if in.Open && !compared[in] {
			c.Unfollowed = append(c.Unfollowed, in)
		}
		for file, role := range in.Roles {
			if declarations[file] && role&render.AsResource != 0 && in.Root.Declared != nil {
				c.declarers[file] = append(c.declarers[file], in)
			}
		}
	}
	for _, t := range c.Transitions {
		in := cmp.Or(t.Inputs[1], t.Inputs[0])
		var changed []string
		for _, file := range c.Files {
			if t.Role(file.Path) != 0 {
				changed, t.Through = append(changed, file.Path), append(t.Through, in.Through(file.Path)...)
			}
		}
		if t.Through = sets.Distinct(t.Through); len(t.Images) == 0 {
			changed = t.Unseen
		}
		if len(t.Images)+len(t.Unseen) > 0 {
			t.Releases = sets.Distinct(slices.Concat(c.PathsOf(in), changed, t.Through))
		}
	}
	return nil
}

// PathsOf lists the paths that stand for all of a root: its folder, its kustomization and its
// declaration, then those of the root that applies that declaration, and so on up.
func (c *Comparison) PathsOf(in *render.Inputs) (paths []string) {
	seen := map[*render.Inputs]bool{in: true}
	for queue := []*render.Inputs{in}; len(queue) > 0; queue = queue[1:] {
		root := queue[0].Root
		paths = append(paths, root.Path, root.File, queue[0].Own)
		for _, above := range c.declarers[root.File] {
			if paths = append(paths, above.Through(root.File)...); !seen[above] {
				seen[above], queue = true, append(queue, above)
			}
		}
	}
	return slices.DeleteFunc(sets.Distinct(paths), func(path string) bool { return path == "" })
}
