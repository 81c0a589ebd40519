package yamlsrc

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, depth int }

// expansion measures a file without expanding it: an anchor always comes
// before its aliases, so each anchored node is measured once.
type expansion struct {
	file     *File
	anchored map[*yaml.Node]extent
	visits   int
}

// check measures the next documents, which can use only one another's anchors.
func (e *expansion) check(roots ...*yaml.Node) error {
	if !e.file.aliased {
		return nil
	}
	e.anchored = map[*yaml.Node]extent{}
	for _, root := range roots {
		if _, err := e.measure(root, 0); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) measure(n *yaml.Node, depth int) (extent, error) {
	if n.Kind == yaml.AliasNode {
		return e.follow(n, depth)
	}
	total := extent{nodes: 1}
	for _, child := range n.Content {
		size, err := e.measure(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{total.nodes + size.nodes, max(total.depth, size.depth)}
	}
	if n.Kind != yaml.ScalarNode {
		total.depth++
	}
	if n.Anchor != "" {
		e.anchored[n] = total
	}
	return total, nil
}

func (e *expansion) follow(alias *yaml.Node, depth int) (extent, error) {
	size, complete := e.anchored[alias.Alias]
	e.visits += size.nodes
	var message string
	switch {
	case !complete && e.file.Streamed():
		return extent{}, errSharedAnchor
	case !complete:
		message = fmt.Sprintf("this alias is inside its own anchor (line %d), so it would expand for ever; write the value out", alias.Alias.Line)
	case e.visits > MaxAliasVisits:
		message = "aliases expand to more than the limit of 1,000,000 values; use fewer aliases of aliases"
	case depth+size.depth > MaxDepth:
		message = fmt.Sprintf("with this alias followed, nesting is deeper than the limit of %d levels; flatten it", MaxDepth)
	default:
		return size, nil
	}
	return extent{}, e.file.errorAt(e.file.Span(alias).Start, ReasonLimit, message)
}
