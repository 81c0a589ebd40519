package editor

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// verifier compares a parsed result with the draft. It knows nothing of how
// the result was made, so a fault in the renderer becomes a refusal.
type verifier struct {
	text
	removed map[int]bool // the comments, by offset, that may go with their entries
	after   *yamlsrc.File
	aliases *[]Alias // collects those inside strings
}

func (d *draft) verify(result Result) (*yamlsrc.File, *Error) {
	line := 1
	if len(result.Spans) > 0 {
		line = d.text.Line(result.Spans[0].Old.Start)
	}
	unsafe := func(line int, what string) *Error {
		return &Error{Line: line, Column: 1, Reason: ErrLayout,
			Message: "as the file is laid out here, the edit would " + what + "; make this change by hand"}
	}
	var v verifier
	var differs *node // the first document that does
	after, err := yamlsrc.Stream(result.Bytes, func(after *yamlsrc.File) yamlsrc.Visitor {
		v = verifier{text: d.text, removed: map[int]bool{}, after: after, aliases: &d.embeddedAliases}
		differs, d.embeddedAliases = nil, nil
		return func(i int, got *yaml.Node) {
			if i >= len(d.roots) || differs != nil {
				return
			}
			want, dropped := d.dropped[i]
			if dropped && want != digestOf(got) || !dropped && !v.matches(d.roots[i], got) {
				differs = d.roots[i]
			}
			if !dropped && d.text.HasAliases() {
				after.KeepDocument()
			}
		}
	})
	if err != nil {
		if e := unreadable(err); e.Reason == ErrLimit {
			return nil, &Error{Line: line, Column: 1, Reason: ErrLimit, Message: "after the edit, " + e.Message}
		}
		return nil, unsafe(line, "leave invalid YAML")
	}
	if after.Lenient() && !d.text.Lenient() {
		return nil, &Error{Line: line, Column: 1, Reason: ErrLayout,
			Message: "after the edit, kyaml would reject a tab on a comment or empty line near here; replace that tab with spaces first"}
	}
	if isJSON(d.text.Source) && d.roots[0].kind.isCollection() && !isJSON(result.Bytes) {
		return nil, unsafe(line, "leave invalid JSON")
	}
	if max(1, len(after.Documents)) != len(d.roots) {
		return nil, unsafe(line, "change the number of documents")
	}
	if len(after.Documents) == 0 && !v.matches(d.roots[0], &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull}) {
		differs = d.roots[0]
	}
	if differs != nil {
		return nil, unsafe(v.firstLineIn(differs.src, result.Spans, line), "change another value")
	}
	if line, ok := v.keptComments(result.Spans, after.Comments()); !ok {
		return nil, unsafe(line, "drop or change a comment")
	}
	return after, nil
}

func isJSON(src []byte) bool { return yamlsrc.IsJSON(bytes.TrimPrefix(src, []byte(yamlsrc.BOM))) }

// firstLineIn returns the line of the first change in a document.
func (v verifier) firstLineIn(root *yaml.Node, spans []Span, otherwise int) int {
	for _, span := range spans {
		if root != nil && span.Old.End >= v.Span(root).Start {
			return v.Line(span.Old.Start)
		}
	}
	return otherwise
}

func (v verifier) matches(want *node, got *yaml.Node) bool {
	src := cmp.Or(want.src, &yaml.Node{})
	if want.src != nil && !want.opened {
		return sameTree(src, got)
	}
	if got.Kind == yaml.AliasNode || got.Anchor != src.Anchor || isTagged(got) != isTagged(src) || isTagged(src) && got.Tag != src.Tag {
		return false
	}
	if want.src != nil && (want.replaced || want.reshaped) {
		v.noteRemoved(want)
	}
	if want.embedded != nil {
		for _, alias := range want.embedded.aliases {
			alias.Line, _ = originOf(v.after, got).position(alias.Line, 0)
			*v.aliases = append(*v.aliases, alias)
		}
	}
	if !want.kind.isCollection() {
		ownTag := isTagged(src) && !strings.HasPrefix(src.Tag, "!!")
		return got.Kind == yaml.ScalarNode && (ownTag || kindOf(got) == want.kind) && (want.kind == KindNull || got.Value == want.text)
	}
	if kindOf(got) != want.kind || slotCount(got) != want.entries.count {
		return false
	}
	for i, e := range want.entries.all() {
		key, value := slotNodes(got, i)
		if key != nil && !sameKey(e, key) || !v.matches(e.value, value) {
			return false
		}
	}
	return true
}

func sameKey(want *entry, got *yaml.Node) bool {
	if want.key != nil {
		return sameTree(want.key, got)
	}
	return got.Tag == yaml.NodeTagString && got.Value == want.name
}

// sameTree compares two nodes without following aliases.
func sameTree(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Style == b.Style && a.Tag == b.Tag && a.Value == b.Value && a.Anchor == b.Anchor &&
		slices.EqualFunc(a.Content, b.Content, sameTree)
}

func (v verifier) noteRemoved(n *node) {
	note := func(span yamlsrc.Span) {
		for _, comment := range v.CommentsIn(span) {
			v.removed[comment.Span.Start] = true
		}
	}
	if n.replaced && isFlow(n.src) {
		note(v.Span(n.src))
	}
	for i, kept := range n.survivors() {
		if !kept {
			note(v.withComment(v.slot(n.src, i)))
		}
	}
}

// keptComments checks that got is the source's comments, less only some that
// went with their entries. If not, it returns the line where they part.
func (v verifier) keptComments(spans []Span, got []yamlsrc.Comment) (line int, ok bool) {
	line = 1
	for _, comment := range v.Comments() {
		line = comment.Line
		for len(spans) > 0 && spans[0].Old.End <= comment.Span.Start {
			spans = spans[1:]
		}
		if cut := len(spans) > 0 && spans[0].Old.Start <= comment.Span.Start; cut && v.removed[comment.Span.Start] {
			continue
		}
		if len(got) == 0 || got[0].Text != comment.Text {
			return line, false
		}
		got = got[1:]
	}
	return line, len(got) == 0
}
