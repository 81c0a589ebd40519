package editor

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// walk calls visit for each node and then for its children. It does not follow
// aliases.
func walk(nodes []*yaml.Node, visit func(*yaml.Node)) {
	for _, n := range nodes {
		visit(n)
		walk(n.Content, visit)
	}
}

// walkKept calls visit, in order, for each node of the source that is still in
// the draft.
func (n *node) walkKept(visit func(*yaml.Node)) {
	if n.src == nil {
		return
	}
	visit(n.src)
	if !n.opened {
		walk(n.src.Content, visit)
	}
	for _, e := range n.entries.all() {
		if e.key != nil {
			walk([]*yaml.Node{e.key}, visit)
		}
		e.value.walkKept(visit)
	}
}

// checkAnchors refuses a draft in which an alias has lost its anchor.
func (d *draft) checkAnchors() (err *Error) {
	if !d.text.HasAliases() {
		return nil
	}
	kept := map[*yaml.Node]bool{}
	for i, root := range d.roots {
		if d.isDropped(i) {
			continue
		}
		root.walkKept(func(n *yaml.Node) {
			if n.Anchor != "" {
				kept[n] = true
			}
			if n.Kind == yaml.AliasNode && !kept[n.Alias] && err == nil {
				err = refuse(n.Alias, ErrAlias, "the edit removes the anchor &%s, which the alias on line %d still uses; remove that alias too, or move the anchor", n.Value, n.Line)
			}
		})
	}
	return err
}

// aliasesThatFollow lists the aliases in after whose anchor contains something
// else than it did in before, directly or through an alias inside it.
func aliasesThatFollow(before, after []*yaml.Node) []Alias {
	old := map[string][]*yaml.Node{} // a name may be used again
	walk(before, func(n *yaml.Node) {
		if n.Anchor != "" {
			old[n.Anchor] = append(old[n.Anchor], n)
		}
	})
	var aliases []Alias
	changed := map[*yaml.Node]bool{}
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		if n.Kind == yaml.AliasNode && changed[n.Alias] {
			aliases = append(aliases, Alias{Anchor: n.Value, Line: n.Line})
		}
		found, edited := len(aliases), false
		if earlier := old[n.Anchor]; len(earlier) > 0 {
			edited, old[n.Anchor] = !sameTree(earlier[0], n), earlier[1:]
		}
		for _, child := range n.Content {
			visit(child)
		}
		if n.Anchor != "" {
			changed[n] = edited || len(aliases) > found
		}
	}
	for _, root := range after {
		visit(root)
	}
	return aliases
}
