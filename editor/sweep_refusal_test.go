package editor_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
)

// The editor verifies its results, so most of its faults surface as refusals.
// A sweep therefore accepts only the refusals that it can explain.

// layoutRefusals are the edits of the suite that the editor cannot make safely.
var layoutRefusals = []string{
	`8KB6.yaml: set [1]["multi line"]`,
	`9BXH.yaml: set [1]["multi line"]`,
	`DK95-05.yaml: delete foo`,
	`JEF9-02.yaml: set [0]`,
	`MUS6-01.yaml: set `,
	`S98Z.yaml: set ["empty block scalar"]`,
	`Y2GN.yaml: set key`,
}

// mayBeUnreadable reports whether the bare parser rejects src too, or the refusal points at a template.
func mayBeUnreadable(src []byte, refusal *editor.Error) bool {
	_, err := decodeTrees(src)
	return err != nil || refusal.Reason == editor.ErrTemplate && bytes.Contains(src, []byte("{{"))
}

func (s *sweep) mayRefuse(c trial, refusal *editor.Error) bool {
	switch refusal.Reason {
	case editor.ErrAlias:
		return anyNode(c.nodes, func(n *yaml.Node) bool {
			return c.kind == "set" && n.Kind == yaml.AliasNode || n.Anchor != "" && s.hasAlias(n.Anchor)
		})
	case editor.ErrTemplate:
		return strings.Contains(s.text(refusal.Line), "{{")
	case editor.ErrType:
		return c.kind == "set" && c.nodes[0].Style&yaml.TaggedStyle != 0 && c.nodes[0].Tag != yaml.NodeTagString
	case editor.ErrLayout:
		return slices.Contains(layoutRefusals, fmt.Sprintf("%s: %s %s", s.name, c.kind, c.exact))
	}
	return false
}

func (s *sweep) hasAlias(anchor string) bool {
	return anyNode(s.roots, func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode && n.Value == anchor })
}

// anyNode reports whether one of nodes, or a node below them, matches.
func anyNode(nodes []*yaml.Node, matches func(*yaml.Node) bool) bool {
	return slices.ContainsFunc(nodes, func(n *yaml.Node) bool { return matches(n) || anyNode(n.Content, matches) })
}
