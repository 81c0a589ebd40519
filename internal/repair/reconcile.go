package repair

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/yamlsrc"
)

// maxRounds bounds the passes over one document. Most need one. Each level of
// reordered lists, or of aliases inside anchors, needs another.
const maxRounds = 16

// lostAlias is an alias that had to be written out.
type lostAlias struct{ name, why string }

// reconcile edits the text of one document until it means want.
func (j *job) reconcile(text []byte, want *yaml.Node, eol string) ([]byte, []lostAlias, error) {
	var lost []lostAlias
	for range maxRounds {
		file, err := yamlsrc.Parse(text)
		if err != nil || len(file.Documents) != 1 {
			return nil, nil, errors.New("the old text cannot be edited apart from the other documents")
		}
		root := file.Documents[0]
		if j.same(root, want) {
			return text, lost, nil
		}
		r := &round{
			sums: j.sums, file: file, grafts: newGrafts(j.current.File, !isFlow(want) && !j.current.json, j.before.json, eol),
			unsettled: map[*yaml.Node]bool{}, removed: map[*yaml.Node]bool{},
		}
		r.value(root, want, nil, false)
		r.blankOrphanedAliases(root)
		lost = append(lost, r.lost...)
		// Splices move and blank out old text, which the edits of the next round then fill in.
		if len(r.splices) > 0 {
			text = spliced(text, r.splices)
			continue
		}
		result, err := editor.Apply(text, r.edits...)
		if refusal, ok := errors.AsType[*editor.Error](err); ok {
			return nil, nil, fmt.Errorf("one of its changes is refused in the old text (%s)", string(refusal.Reason))
		}
		if len(result.Spans) == 0 {
			break
		}
		if text, err = r.grafts.fill(result.Bytes); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, errors.New("its changes cannot be made in the old text")
}

// round finds the next changes that bring a text closer to the wanted meaning.
type round struct {
	sums
	file    *yamlsrc.File
	grafts  *grafts
	edits   []editor.Edit
	splices []splice
	lost    []lostAlias
	// unsettled contains the anchored nodes that are about to change. Their aliases
	// wait for the next round, and postponed counts those.
	unsettled map[*yaml.Node]bool
	postponed int
	removed   map[*yaml.Node]bool // anchored nodes that the edits take away
}

func (r *round) work() int { return len(r.edits) + len(r.splices) + r.postponed }

// value makes have, at path, mean want. inFlow says that it is inside brackets.
func (r *round) value(have, want *yaml.Node, path editor.Path, inFlow bool) {
	if r.unsettled[have.Alias] {
		r.postponed++
		return
	}
	// Even an equal value can contain an alias of something that is about to change.
	if r.same(have, want) && (len(r.unsettled) == 0 || len(have.Content) == 0) {
		return
	}
	before := r.work()
	switch want = yamlsrc.Resolve(want); {
	case have.Kind == yaml.AliasNode:
		r.blankOut(have, "its value now differs from its anchor's")
	case have.Kind == yaml.MappingNode && want.Kind == yaml.MappingNode && len(have.Content) > 0:
		r.mapping(have, want, path, inFlow || isFlow(have))
	case have.Kind == yaml.SequenceNode && want.Kind == yaml.SequenceNode && len(have.Content) > 0:
		r.list(have, want, path, inFlow || isFlow(have))
	case isString(have) && isString(want) && (isBlockScalar(have) || !isBlockScalar(want)):
		r.edits = append(r.edits, editor.Set(path, editor.String(want.Value)))
	default:
		for _, child := range have.Content {
			r.remove(child)
		}
		r.edits = append(r.edits, editor.Set(path, r.grafts.value(want, inFlow || isFlow(have) && have.Kind == want.Kind)))
	}
	if have.Anchor != "" && r.work() > before {
		r.unsettled[have] = true
	}
}

func (r *round) mapping(have, want *yaml.Node, path editor.Path, inFlow bool) {
	olds, news := r.fields(have), r.fields(want)
	old, wanted := byName(olds), byName(news)
	if r.rename(olds, news, old, wanted) {
		return
	}
	waits := false
	for entry := range slices.Chunk(have.Content, 2) {
		if yamlsrc.IsMergeKey(entry[0]) {
			waits = waits || slices.ContainsFunc(yamlsrc.MergeSources(entry[1]), func(n *yaml.Node) bool { return r.unsettled[n] })
		}
	}
	var deletions []editor.Edit
	overridden := map[fieldName]bool{}
	for _, f := range olds {
		target, kept := wanted[f.name]
		step := editor.Occurrence(f.name.key, f.name.occurrence)
		switch {
		case f.Merged && waits:
		case f.Merged && !kept:
			r.dropMerges(have, path)
			return
		case f.Merged:
			overridden[f.name] = !r.same(f.Value, target.Value)
		case kept:
			r.value(f.Value, target.Value, append(path, step), inFlow)
		case mergesKey(have, f.name.key):
			r.dropMerges(have, path)
			return
		default:
			r.remove(f.Value)
			deletions = append(deletions, editor.Delete(append(path, step)))
		}
	}
	if waits {
		r.postponed++
	}
	next := successors(olds, news)
	for _, f := range news {
		if _, exists := old[f.name]; !exists && !waits || overridden[f.name] {
			r.edits = append(r.edits, editor.Place(path, editor.Field{Key: r.grafts.key(f.Key, inFlow), Value: r.grafts.value(f.Value, inFlow)}, next[f.name]))
		}
	}
	slices.Reverse(deletions) // or a repeated key's occurrences would shift
	r.edits = append(r.edits, deletions...)
}

// rename respells the keys whose whole collection is now under a new one, as when
// kustomize makes resources of bases. It reports whether there were any.
func (r *round) rename(olds, news []field, old, wanted map[fieldName]field) bool {
	alone := func(fields []field, others map[fieldName]field) (keys, values []*yaml.Node) {
		for _, f := range fields {
			_, shared := others[f.name]
			if !shared && !f.Merged && f.name.occurrence == 0 && len(f.Value.Content) > 0 && isWord(f.Key) {
				keys, values = append(keys, f.Key), append(values, f.Value)
			}
		}
		return keys, values
	}
	oldKeys, oldValues := alone(olds, wanted)
	newKeys, newValues := alone(news, old)
	p, known := newPairing(oldValues, newValues), len(r.splices)
	pairBy(p, r.sum, nil)
	for i, k := range p.newOf {
		if k != none {
			span := r.file.Span(oldKeys[i])
			r.splices = append(r.splices, splice{span.Start, span.End, newKeys[k].Value})
		}
	}
	return len(r.splices) > known
}

// isWord reports whether a key is written the same in any mapping.
func isWord(key *yaml.Node) bool {
	return key.Style == 0 && key.Anchor == "" && isString(key) && !strings.ContainsAny(key.Value, " ,:[]{}")
}

// successors gives each new key the old one that it comes before. If the old
// keys were shuffled, as by sorting, a new key's place says nothing and it goes last.
func successors(olds, news []field) map[fieldName]editor.Step {
	position := map[fieldName]int{}
	for i, f := range olds {
		if !f.Merged {
			position[f.name] = i
		}
	}
	next, bound := map[fieldName]editor.Step{}, len(olds)
	for _, f := range slices.Backward(news) {
		switch at, isOld := position[f.name]; {
		case isOld && at > bound:
			return nil
		case isOld:
			bound = at
		case bound < len(olds):
			next[f.name] = editor.Occurrence(olds[bound].name.key, olds[bound].name.occurrence)
		}
	}
	return next
}

// mergesKey reports whether a merge would supply key if the mapping did not have it.
func mergesKey(mapping *yaml.Node, key string) bool {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if yamlsrc.IsMergeKey(entry[0]) && slices.ContainsFunc(yamlsrc.MergeSources(entry[1]), func(n *yaml.Node) bool { return yamlsrc.Lookup(n, key) != nil }) {
			return true
		}
	}
	return false
}

// dropMerges removes a mapping's "<<", so that the next round writes its keys out.
func (r *round) dropMerges(mapping *yaml.Node, path editor.Path) {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if yamlsrc.IsMergeKey(entry[0]) {
			walk(entry[1], func(n *yaml.Node) {
				if n.Kind == yaml.AliasNode {
					r.lost = append(r.lost, lostAlias{n.Value, "its merge would bring back a key that was removed"})
				}
			})
		}
	}
	r.edits = append(r.edits, editor.Delete(append(path, editor.Key("<<"))))
}

func (r *round) list(have, want *yaml.Node, path editor.Path, inFlow bool) {
	p := r.pairItems(have.Content, want.Content)
	if !p.inOrder() {
		if moves := reorder(r.file, have, p.oldOf); moves != nil {
			r.splices = append(r.splices, moves...)
			return
		}
		p.keepInOrder()
	}
	for i, k := range p.newOf {
		if k != none {
			r.value(have.Content[i], want.Content[k], append(path, editor.Index(i)), inFlow)
		}
	}
	for i, k := range slices.Backward(p.newOf) {
		if k == none {
			r.remove(have.Content[i])
			r.edits = append(r.edits, editor.Delete(append(path, editor.Index(i))))
		}
	}
	for k, i := range p.oldOf {
		if i == none {
			r.edits = append(r.edits, editor.Insert(append(path, editor.Index(k)), r.grafts.value(want.Content[k], inFlow)))
		}
	}
}

// keepInOrder splits the pairs that are out of order, so that they are written anew.
func (p *pairing) keepInOrder() {
	last := none
	for k, i := range p.oldOf {
		if i != none && i < last {
			p.oldOf[k], p.newOf[i] = none, none
		}
		last = max(last, i)
	}
}

// remove notes that n goes, with the anchors and aliases in it.
func (r *round) remove(n *yaml.Node) {
	walk(n, func(n *yaml.Node) {
		if n.Anchor != "" || n.Kind == yaml.AliasNode {
			r.removed[n] = true
		}
	})
}

// blankOrphanedAliases blanks out the aliases whose anchor is about to go.
func (r *round) blankOrphanedAliases(root *yaml.Node) {
	if len(r.splices) > 0 || len(r.removed) == 0 {
		return
	}
	walk(root, func(n *yaml.Node) {
		if r.removed[n.Alias] && !r.removed[n] {
			r.blankOut(n, "its anchor was removed")
		}
	})
}

func (r *round) blankOut(alias *yaml.Node, why string) {
	span := r.file.Span(alias)
	r.splices = append(r.splices, splice{span.Start, span.End, "null"})
	r.lost = append(r.lost, lostAlias{alias.Value, why})
}
