package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// walker compares the two versions of one document, field by field.
type walker struct {
	*comparison
	old, new                 *version
	oldResource, newResource string
	isList                   bool
}

func (c *comparison) newWalker(old, new *document) *walker {
	return &walker{
		comparison: c, old: old.in, new: new.in, oldResource: old.resource(), newResource: new.resource(),
		isList: strings.HasSuffix(textAt(old.root, "kind"), "List") && strings.HasSuffix(textAt(new.root, "kind"), "List"),
	}
}

// reach says how the walk came to a pair of values.
type reach int

const (
	// written values are spelled out at this path in both versions.
	written reach = iota
	// borrowed values come, on one side at least, from an anchor elsewhere.
	borrowed
	// followed values come from the same anchor on both sides. Their changes are reported
	// there; here only an annotation or label can be lost.
	followed
)

func (w *walker) values(old, new *yaml.Node, at *path, how reach) {
	if how == written && (old.Anchor != "" || w.old.markers[old] != nil) {
		w.successors[old] = new
	}
	switch {
	case old.Kind == yaml.AliasNode || new.Kind == yaml.AliasNode:
		w.aliases(old, new, at, how)
	case how != written && w.hashes.same(old, new):
	case isLeaf(old) && isLeaf(new):
		w.leaves(old, new, at, how)
	case isLeaf(old) || isLeaf(new) || old.Kind != new.Kind:
		w.replaced(old, new, at, how)
	case old.Kind == yaml.MappingNode:
		w.mappings(old, new, at, how)
	default:
		w.lists(old, new, at, how)
	}
}

func (w *walker) reportChange(change Change, at *path, how reach) {
	if how == followed {
		return
	}
	change.File, change.Resource, change.Path = w.new.file.path, w.newResource, at.String()
	if change.Kind == Removed {
		change.File = w.old.file.path
	}
	w.change(change)
}

func (w *walker) reportLoss(loss Loss, n *yaml.Node, at *path) {
	loss.File, loss.Line, loss.Resource, loss.Path = w.old.file.path, w.old.lineOf(n), w.oldResource, at.String()
	w.lose(loss)
}

// cutValues takes both values out of the format comparison.
func (w *walker) cutValues(old, new *yaml.Node, how reach) {
	if how != written {
		return
	}
	inline := func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || isLeaf(n) && !yamlsrc.IsEmpty(n) }
	cut := func(v *version, n *yaml.Node) {
		layout := v.yaml.Layout(n)
		// A value of another shape starts in another place, so the space before it goes too.
		if sameShape := inline(old) && inline(new); !sameShape && layout.Indicator >= 0 && v.documentRoot(layout.Start) != n {
			layout.Outer = layout.Indicator + 1
		}
		v.cut(layout.Outer, v.endOf(n))
	}
	cut(w.old, old)
	cut(w.new, new)
}

func (v *version) documentRoot(offset int) *yaml.Node {
	if d := v.documentAt(offset); d != nil {
		return d.root
	}
	return nil
}

func (w *walker) leaves(old, new *yaml.Node, at *path, how reach) {
	same := w.hashes.same(old, new)
	collapsed := how == written && isBlockScalar(old) && !isBlockScalar(new)
	if same && !collapsed {
		return
	}
	w.cutValues(old, new, how)
	if collapsed {
		w.reportLoss(Loss{Kind: LossBlockScalar, Text: fmt.Sprintf("%s is no longer a block scalar", describe(at))}, old, at)
	}
	if same {
		return
	}
	change := Change{Kind: Changed, Old: w.old.show(old), New: w.new.show(new), Line: w.new.lineOf(new)}
	if old.Value == new.Value {
		change.Old, change.New = w.old.showTyped(old), w.new.showTyped(new)
	}
	w.reportChange(change, at, how)
	if became := lostType(old, new, at.lastKey()); became != "" && how != followed {
		w.reportLoss(Loss{Kind: LossType, Text: fmt.Sprintf("%s was the string %s and is now %s: %s",
			describe(at), w.old.showTyped(old), became, w.new.show(new))}, old, at)
	}
	if how == written && requoted(old, new) && !w.new.inFlow(new) {
		w.reportLoss(Loss{Kind: LossFormat, Text: string(quotesChanged)}, old, at)
	}
}

func describe(at *path) string {
	if at == nil {
		return "the document"
	}
	return at.String()
}

// numberOrString lists the fields in which Kubernetes takes either, as in "cpu: 500m".
var numberOrString = []string{"cpu", "memory", "port", "targetPort", "servicePort", "maxSurge", "maxUnavailable", "minAvailable"}

// lostType says what a string has turned into, or "". The other way round is how a value
// gets the quotes that it needed, and is a plain change.
func lostType(old, new *yaml.Node, key string) string {
	if old.Kind != yaml.ScalarNode || new.Kind != yaml.ScalarNode || meaningOf(old).tag != yaml.NodeTagString {
		return ""
	}
	switch tag := meaningOf(new).tag; {
	case tag == yaml.NodeTagBool:
		return "a boolean"
	case tag == yaml.NodeTagNull && old.Value == new.Value:
		return "null"
	case (tag == yaml.NodeTagInt || tag == yaml.NodeTagFloat) && (old.Value == new.Value || !slices.Contains(numberOrString, key)):
		return "a number"
	default:
		return ""
	}
}

// surelyPlain matches only strings that no YAML reader would need quotes for.
var surelyPlain = regexp.MustCompile(`^(?:[A-Za-z][\w./:@-]{4,}\w|\d+\.\d+\.\d+(?:-[\w.]+)?)$`)

// requoted reports whether a changed value also changed its quotes, with no need to.
func requoted(old, new *yaml.Node) bool {
	quotes := yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	return old.Style&quotes != new.Style&quotes && !isBlockScalar(old) && !isBlockScalar(new) &&
		surelyPlain.MatchString(old.Value) && surelyPlain.MatchString(new.Value)
}

// inFlow reports whether n is inside brackets or braces, where more values need quotes.
func (v *version) inFlow(n *yaml.Node) bool {
	layout := v.yaml.Layout(n)
	next := layout.End
	for next < len(v.src) && isSpace(v.src[next]) {
		next++
	}
	return layout.Comma >= 0 || next < len(v.src) && (v.src[next] == '}' || v.src[next] == ']')
}

// replaced handles values of different kinds. A null counts as an empty collection.
func (w *walker) replaced(old, new *yaml.Node, at *path, how reach) {
	w.cutValues(old, new, how)
	switch {
	case isNull(old) && len(new.Content) > 0:
		w.added(new, new, at, how)
	case isNull(new) && len(old.Content) > 0:
		w.removed(old, old, at, how)
	default:
		w.reportChange(Change{Kind: Changed, Old: w.old.show(old), New: w.new.show(new), Line: w.new.lineOf(new)}, at, how)
		w.loseMetadata(old, old, at)
	}
}

// added reports a new value. The head is its key, if it has one.
func (w *walker) added(head, n *yaml.Node, at *path, how reach) {
	w.new.eachPart(head, n, at, func(head, part *yaml.Node, at *path) {
		w.reportChange(Change{Kind: Added, New: w.new.show(part), Line: w.new.lineOf(head)}, at, how)
	})
}

func (w *walker) removed(head, n *yaml.Node, at *path, how reach) {
	w.old.eachPart(head, n, at, func(head, part *yaml.Node, at *path) {
		w.reportChange(Change{Kind: Removed, Old: w.old.show(part), Line: w.old.lineOf(head)}, at, how)
	})
	w.loseMetadata(head, n, at)
}

// maxLeaves is the size up to which an added or removed mapping is reported leaf by leaf.
const maxLeaves = 12

func isBranch(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content) > 0 && !yamlsrc.IsTemplate(n)
}

// eachPart visits the leaves of a small mapping, and anything else, or a list's item, whole.
func (v *version) eachPart(head, n *yaml.Node, at *path, visit func(head, part *yaml.Node, at *path)) {
	if !isBranch(n) || at != nil && at.item != "" || countLeaves(n, maxLeaves) > maxLeaves {
		visit(head, n, at)
		return
	}
	entries := yamlsrc.Entries(n)
	if len(entries) == 0 {
		visit(head, n, at)
	}
	for _, e := range entries {
		v.eachPart(e.Key, e.Value, at.withKey(v.keyText(e.Key)), visit)
	}
}

// countLeaves stops counting past limit.
func countLeaves(n *yaml.Node, limit int) int {
	if !isBranch(n) {
		return 1
	}
	total := 0
	for _, e := range yamlsrc.Entries(n) {
		if total += countLeaves(e.Value, limit-total); total > limit {
			break
		}
	}
	return total
}

func (v *version) keyText(key *yaml.Node) string {
	if key = yamlsrc.Resolve(key); key.Kind == yaml.ScalarNode && v.secrets[key] == public {
		return shorten(key.Value)
	}
	return v.show(key)
}

// metadataKind says whether the mapping at parent.key holds annotations or labels.
func metadataKind(parent, key string) LossKind {
	inMetadata := parent == "metadata" || strings.HasSuffix(parent, "Metadata")
	switch {
	case key == "annotations" && inMetadata, key == "commonAnnotations", key == "podAnnotations":
		return LossAnnotation
	case key == "labels" && inMetadata, key == "commonLabels", key == "podLabels":
		return LossLabel
	default:
		return ""
	}
}

// loseMetadata reports each annotation and label that went with a removed value.
func (w *walker) loseMetadata(head, n *yaml.Node, at *path) {
	if at != nil && at.item == "" && at.parent != nil && head != n {
		// In a schema, "properties" holds the definitions of such fields and not the fields.
		if holder := at.parent; holder.parent.lastKey() != "properties" {
			if kind := metadataKind(holder.parent.lastKey(), holder.key); kind != "" {
				w.reportLoss(Loss{Kind: kind, Key: at.key, Text: at.key + ": " + w.old.show(n)}, head, at)
				return
			}
		}
	}
	n = yamlsrc.Resolve(n)
	if n.Kind == yaml.SequenceNode {
		names := w.old.itemNames(n)
		for i, item := range n.Content {
			w.loseMetadata(item, item, at.withItem(itemStep(names, i)))
		}
	} else if isBranch(n) {
		for _, e := range yamlsrc.Entries(n) {
			w.loseMetadata(e.Key, e.Value, at.withKey(w.old.keyText(e.Key)))
		}
	}
}
