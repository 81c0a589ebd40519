package editor

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

func (d *draft) delete(t *resolvedPath, prune bool) *Error {
	depth := len(t.path) - 1
	if t.complete() {
		parent, target := t.nodes[depth], t.entries[depth]
		// An entry whose value is an alias can go: nothing else changes with it.
		if t.shared != nil && (t.sharedAt <= depth || t.shared.Reason == ErrMerge) {
			return t.shared
		}
		if target.value.isTemplate() {
			return templateError(target.value.src, t.path)
		}
		parent.remove(target)
		if e, mergeKey := d.merged(parent, target.name); e != nil {
			return refuse(mergeKey, ErrMerge, "%s also comes from this merge key (<<), so it would stay; set it instead, or remove it at its anchor first", t.path)
		}
	} else if !t.owns(depth) {
		return nil // absent, with no parent of its own to prune
	}
	if parent := t.nodes[depth]; prune && parent.reshaped && parent.entries.count == 0 {
		d.prune(t, depth)
	}
	return nil
}

// prune removes the emptied collection at the resolved path's given depth, if it may go.
func (d *draft) prune(t *resolvedPath, depth int) {
	n := t.nodes[depth]
	if isTagged(n.src) || n.src != nil && n.src.Anchor != "" {
		return
	}
	if depth == 0 {
		// With other documents after it, a blank first one would not be counted.
		if len(d.roots) == 1 && !isFlow(n.src) {
			n.erase()
		}
		return
	}
	owner, e := t.nodes[depth-1], t.entries[depth-1]
	if hidden, _ := d.merged(owner, e.name); owner.kind == KindList || hidden != nil {
		return
	}
	switch commented := e.slot != added && d.text.containsComment(owner.src, e.slot); {
	case isFlow(n.src) && (commented || !d.text.looksCreated(owner.src, e.slot)):
	case commented && !isFlow(owner.src):
		n.erase()
	case !commented:
		owner.remove(e)
	}
}

func (n *node) erase() {
	n.setValue(Null())
	n.blank = true
}

// containsComment reports whether an entry has a comment that is not on the lines
// of one of its own entries.
func (t text) containsComment(owner *yaml.Node, i int) bool {
	s := t.slot(owner, i)
	whole := t.withComment(s)
	if !isFlow(owner) {
		whole.End = t.pastComments(t.linesEnd(s.value), t.Layout(owner).Indent)
	}
	count := len(t.CommentsIn(whole))
	for _, inner := range t.slots(s.value) {
		count -= len(t.CommentsIn(t.withComment(inner)))
	}
	return count > 0
}

// looksCreated tells a flow collection that an earlier edit may have created
// from a {} that it filled: a filled one is on one line, and a created one is
// inside another flow collection, last, and spread over lines if that one is.
func (t text) looksCreated(owner *yaml.Node, i int) bool {
	if !isFlow(owner) {
		return false
	}
	s := t.slot(owner, i)
	if value := t.Span(s.value); t.Line(value.Start) != t.Line(value.End) {
		return true
	}
	return i == slotCount(owner)-1 && !t.ownsLines(s)
}

// withComment returns the bytes of an entry and its trailing comment.
func (t text) withComment(s slot) yamlsrc.Span {
	if comment, ok := t.TrailingComment(s.value); ok {
		s.End = max(s.End, comment.Span.End)
	}
	return s.Span
}
