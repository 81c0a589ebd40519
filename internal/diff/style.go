package diff

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// styleChange is what became of a file's style. An encoder treats a whole file alike, so
// what is left of a style, or is new in it, shows whether one was at work.
type styleChange struct {
	keepsComments, writesComments, keepsAliases, sortsKeys bool
	// keepsLayout is set by spacing that encoders drop.
	keepsLayout bool
	// explains is set by new comments among the entries. A script can print one above or below its
	// output, or one beside the value that it sets, so those that take the place of many do not count.
	explains bool
	// handWritten is set by what no encoder adds: such comments, an anchor, an alias or another mix of flow and block style.
	handWritten bool
}

func (f *filePair) styleChange() (s styleChange) {
	var was, now styleCounts
	for _, d := range f.older.documents {
		if d.unmatched() {
			continue
		}
		newer := d.partner
		was.add(d.root)
		now.add(newer.root)
		s.keepsLayout = s.keepsLayout || newer.in.hasOwnLayout(newer.root)
		for _, order := range keyOrders {
			s.sortsKeys = s.sortsKeys || keysAreSorted(newer.root, order) && !keysAreSorted(d.root, order)
		}
	}
	s.keepsAliases = now.aliases > 0
	s.keepsComments = slices.ContainsFunc(f.older.comments, func(x *comment) bool { return x.partner != nil })
	s.writesComments = slices.ContainsFunc(f.newer.comments, (*comment).isNewlyWritten)
	written := f.newer.countBlocks(func(x *comment) bool { return x.isNewlyWritten() && x.isAmongEntries() })
	s.explains = written > 0 && (s.keepsComments || written >= f.older.countBlocks((*comment).isGone))
	s.handWritten = s.explains || now.aliases > was.aliases || now.anchors > was.anchors || now.flows > 0 && now.flows != was.flows
	return s
}

// isNewlyWritten leaves out a tool's own banner.
func (c *comment) isNewlyWritten() bool {
	return c.partner == nil && c.words() != "" && !warning.MatchString(c.Text)
}

func (c *comment) isGone() bool { return c.partner == nil && !c.released && !c.reworded }

func (c *comment) isAmongEntries() bool {
	return c.document != nil && c.Span.Start > c.in.yaml.Layout(c.document.root).Outer && c.subject < c.document.region.end
}

// countBlocks counts the blocks that have a comment of some kind.
func (v *version) countBlocks(is func(*comment) bool) (count int) {
	for _, block := range v.commentBlocks() {
		if slices.ContainsFunc(block, is) {
			count++
		}
	}
	return count
}

type styleCounts struct{ anchors, aliases, flows int }

func (s *styleCounts) add(root *yaml.Node) {
	walk(root, func(n *yaml.Node) {
		if n.Anchor != "" {
			s.anchors++
		}
		if n.Kind == yaml.AliasNode {
			s.aliases++
		}
		if n.Style&yaml.FlowStyle != 0 && len(n.Content) > 0 && !yamlsrc.IsTemplate(n) {
			s.flows++
		}
	})
}

// hasOwnLayout looks for spaces inside brackets, and for a blank line between entries.
// One beside a comment or a block scalar does not count, since encoders keep it.
func (v *version) hasOwnLayout(n *yaml.Node) bool {
	children := v.children(n, nil)
	if len(children) > 0 && n.Style&yaml.FlowStyle != 0 {
		if opening := string(v.src[max(0, children[0].start-2):children[0].start]); opening == "{ " || opening == "[ " {
			return true
		}
	}
	for i := 1; i < len(children); i++ {
		last := n.Content[i*len(n.Content)/len(children)-1]
		for len(last.Content) > 0 {
			last = last.Content[len(last.Content)-1]
		}
		gap := string(v.src[children[i-1].end:max(children[i-1].end, children[i].start)])
		if strings.Count(gap, "\n") > 1 && trim(gap) == "" && !isBlockScalar(last) {
			return true
		}
	}
	return slices.ContainsFunc(n.Content, v.hasOwnLayout)
}

// keyOrders are those that encoders write: the alphabet's, and kyaml's, which starts with the fields that it knows.
var keyOrders = []func(a, b string) int{strings.Compare, func(a, b string) int {
	return cmp.Or(cmp.Compare(cmp.Or(yaml.FieldOrder[a], math.MaxInt), cmp.Or(yaml.FieldOrder[b], math.MaxInt)), strings.Compare(a, b))
}}

func keysAreSorted(n *yaml.Node, order func(a, b string) int) bool {
	for i := 2; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if order(n.Content[i-2].Value, n.Content[i].Value) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !keysAreSorted(child, order) })
}
