package editor

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// resolvedPath is as much of a path as exists in the draft.
type resolvedPath struct {
	path    Path
	nodes   []*node    // from the root on, with aliases resolved
	entries []*entry   // entries[i] leads from nodes[i] to nodes[i+1]
	at      *yaml.Node // the last of the nodes that has a place in the source

	// shared is the first alias or merge crossed, on the way to nodes[sharedAt].
	// Beyond it the resolved path can be read but not changed.
	shared   *Error
	sharedAt int
}

func (t *resolvedPath) last() *node    { return t.nodes[len(t.entries)] }
func (t *resolvedPath) complete() bool { return len(t.entries) == len(t.path) }

// owns reports whether the resolved path reaches depth without an alias or a merge.
func (t *resolvedPath) owns(depth int) bool { return t.shared == nil && len(t.entries) >= depth }

func (t *resolvedPath) share(err *Error) {
	if t.shared == nil {
		t.shared, t.sharedAt = err, len(t.nodes)
	}
}

func (d *draft) find(root *node, path Path) (*resolvedPath, *Error) {
	t := &resolvedPath{path: path}
	for n, depth := root, 0; ; depth++ {
		if n.src != nil {
			t.at = n.src
		}
		if n.isAlias() {
			t.share(aliasError(n.src, path[:depth]))
			n = d.resolve(n)
		}
		t.nodes = append(t.nodes, n)
		if !n.replaced && yamlsrc.IsTemplate(n.src) {
			return nil, templateError(n.src, path[:depth])
		}
		if depth == len(path) {
			return t, nil
		}
		e, err := d.step(t, path[:depth+1])
		if e == nil {
			return t, err
		}
		n.touched(e)
		t.entries, n = append(t.entries, e), e.value
	}
}

// step takes the last step of path from the end of the resolved path.
func (d *draft) step(t *resolvedPath, path Path) (*entry, *Error) {
	n, step := t.last(), path[len(path)-1]
	entries := d.open(n)
	switch {
	case step.kind == keyStep:
		own := n.byKey[step.key]
		if len(own) > 1 {
			return nil, duplicateError(own, path)
		}
		if len(own) == 1 {
			return own[0], nil
		}
		e, mergeKey := d.merged(n, step.key)
		if e != nil {
			t.share(refuse(mergeKey, ErrMerge, "%s comes only from this merge key (<<); edit it at its anchor, or write it out here", path))
		}
		return e, nil
	case step.kind == occurrenceStep:
		if own := n.byKey[step.key]; 0 <= step.index && step.index < len(own) {
			return own[step.index], nil
		}
	case n.kind != KindList:
	case step.kind == matchStep:
		return d.match(t, path)
	default:
		return entries.at(step.index), nil
	}
	return nil, nil
}

// lookup reads a key as an application would.
func (d *draft) lookup(n *node, name string) *entry {
	n = d.resolve(n)
	d.open(n)
	if own := n.byKey[name]; len(own) > 0 {
		return own[len(own)-1]
	}
	e, _ := d.merged(n, name)
	return e
}

// merged returns the entry that a merge key of n supplies, and that merge key.
func (d *draft) merged(n *node, name string) (*entry, *yaml.Node) {
	for _, merge := range n.byKey["<<"] {
		if !yamlsrc.IsMergeKey(merge.key) {
			continue
		}
		sources := []*entry{merge}
		if list := d.resolve(merge.value); list.kind == KindList {
			sources = d.open(list).all()
		}
		for _, source := range sources {
			if e := d.lookup(source.value, name); e != nil {
				return e, merge.key
			}
		}
	}
	return nil, nil
}

// isTemplate reports whether n is still an unquoted template from the source.
func (n *node) isTemplate() bool {
	if n.replaced {
		return false
	}
	_, rest, opens := strings.Cut(n.text, "{{")
	return yamlsrc.IsTemplate(n.src) || yamlsrc.IsPlain(n.src) && opens && strings.Contains(rest, "}}")
}

func aliasError(alias *yaml.Node, path Path) *Error {
	return refuse(alias, ErrAlias, "%s is an alias; edit its anchor &%s on line %d, or write the value out here",
		path.describe(), alias.Value, alias.Alias.Line)
}

func templateError(at *yaml.Node, path Path) *Error {
	return refuse(at, ErrTemplate, "%s contains an unquoted template; change what fills it in, or put it in quotes", path.describe())
}

func duplicateError(entries []*entry, path Path) *Error {
	return refuse(entries[1].key, ErrDuplicate, "%s is a duplicate key, also on line %d; remove one of the two", path, entries[0].key.Line)
}

func ambiguous(second *yaml.Node, path Path) *Error {
	return refuse(second, ErrDuplicate, "%s selects duplicate items; make them differ, or select one by its index", path)
}

func notFound(at *yaml.Node, path Path) *Error {
	return refuse(at, ErrNotFound, "%s does not exist; check the path against the file", path)
}
