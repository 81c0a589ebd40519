package op

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/yamlsrc"
)

// undoDocument returns the document now without the change from before to after. It takes the lines back, and checks
// by the values that no more and no less is undone. Where later work shares those lines, it sets the values.
// In a sparse document, a mapping comes and goes with its entries. A [*diff.Conflict] has a line of now.
func undoDocument(before, after, now string, sparse bool) (string, error) {
	if now == after || now == before {
		return before, nil
	}
	undone, err := diff.Undo(before, after, now)
	was, done, current := valuesOf(before), valuesOf(after), valuesOf(now)
	if was == nil || done == nil || current == nil {
		if _, mergeErr := diff.Merge([]byte(after), []byte(now), []byte(before)); mergeErr != nil {
			return "", cmp.Or(err, mergeErr)
		}
		return undone, err
	}
	wanted, conflict := undoValues(was, done, current, sparse)
	if conflict != nil {
		return "", conflict
	}
	if err == nil && wanted.matches(valuesOf(undone), current) {
		return undone, nil
	}
	// Setting values would leave the change's comments and layout as they are.
	if replayed, ok := was.writeOver(after, done); ok && slices.Equal(tokens(replayed), tokens(before)) && len(wanted.open) == 0 {
		if written, ok := wanted.writeOver(now, current); ok {
			// What is left of the change is order, quotes, blank lines and line ends.
			if undone, err := diff.Undo(before, replayed, written); err == nil && wanted.matches(valuesOf(undone), current) {
				return undone, nil
			}
			if differsOnlyWhereWritten(replayed, before, after) {
				return written, nil
			}
		}
	}
	if _, named := errors.AsType[*diff.Conflict](err); !named {
		err = &diff.Conflict{Line: firstDifference(after, now)}
	}
	return "", err
}

// differsOnlyWhereWritten reports whether replayed, which was made from after, has before's lines but for those that were written.
func differsOnlyWhereWritten(replayed, before, after string) bool {
	return slices.EqualFunc(slices.Collect(strings.Lines(replayed)), slices.Collect(strings.Lines(before)), func(got, want string) bool {
		return got == want || !strings.Contains("\n"+after, "\n"+got)
	})
}

// tokens is a text's entries and comments, whatever their order and their quotes.
func tokens(text string) []string {
	parts := strings.FieldsFunc(strings.NewReplacer(`"`, "", `'`, "", ", ", ",").Replace(text), func(r rune) bool { return strings.ContainsRune("{},\r\n", r) })
	return slices.Sorted(slices.Values(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })))
}

func firstDifference(a, b string) int {
	same := 0
	for same < min(len(a), len(b)-1) && a[same] == b[same] {
		same++
	}
	return 1 + strings.Count(b[:same], "\n")
}

// values is a document as its leaves, by a key that stays the same while their neighbours come and go.
type values struct {
	leaves map[string]*field
	order  []*field
	// branches has what the leaves are in.
	branches map[string]*field
	// open has the lists and texts that two changes are in, which are merged by their lines and checked afterwards.
	open map[string]twoChanges
}

// twoChanges is a value before a change, after it, and now. Where there was none, it is nil.
type twoChanges struct{ before, after, now *yaml.Node }

type field struct {
	key    string
	parent *field
	// step leads here from the parent. It is zero for an item of a list of scalars.
	step editor.Step
	node *yaml.Node
	// text is the same for equal values.
	text string
}

func newValues() *values {
	return &values{leaves: map[string]*field{}, branches: map[string]*field{}, open: map[string]twoChanges{}}
}

// valuesOf is nil for a text that is not one document.
func valuesOf(text string) *values {
	file, err := yamlsrc.Parse([]byte(text))
	if err != nil || len(file.Documents) > 1 {
		return nil
	}
	v := newValues()
	for _, root := range file.Documents {
		v.read(&field{node: root})
	}
	return v
}

func (v *values) read(f *field) {
	n, seen := f.node, map[string]int{}
	child := func(name string, step editor.Step, value *yaml.Node) {
		seen[name]++
		v.read(&field{key: fmt.Sprintf("%s/%q%d", f.key, name, seen[name]), parent: f, step: step, node: value})
	}
	all := func(is func(*yaml.Node) bool) bool {
		return len(n.Content) > 0 && !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return !is(item) })
	}
	switch {
	case n.Kind == yaml.MappingNode && len(n.Content) > 0:
		for entry := range slices.Chunk(n.Content, 2) {
			child(entry[0].Value, editor.Key(entry[0].Value), entry[1])
		}
	case hasUniqueNames(n.Content):
		for _, item := range n.Content {
			name := yamlsrc.Lookup(item, "name").Value
			child(name, editor.Match("name", name), item)
		}
	case all(func(item *yaml.Node) bool { return item.Kind == yaml.ScalarNode && !strings.Contains(item.Value, "\n") }):
		for _, item := range n.Content {
			child(item.Value, editor.Step{}, item)
		}
	case f.parent != nil || !f.isVacant():
		f.text = canonical(n)
		v.add(f)
	}
}

// hasUniqueNames reports whether a list's items can be told by their names. Two mounts of one volume cannot.
func hasUniqueNames(items []*yaml.Node) bool {
	names := map[string]bool{}
	for _, item := range items {
		if name := yamlsrc.Lookup(item, "name"); name != nil {
			names[name.Value] = true
		}
	}
	return len(items) > 0 && len(names) == len(items)
}

func canonical(n *yaml.Node) string {
	if n.ShortTag() == yaml.NodeTagNull {
		return "null"
	}
	parts := []string{n.ShortTag(), strconv.Quote(n.Value)}
	for _, child := range n.Content {
		parts = append(parts, canonical(child))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func (v *values) add(leaf *field) {
	v.leaves[leaf.key], v.order = leaf, append(v.order, leaf)
	for f := leaf.parent; f != nil && v.branches[f.key] == nil; f = f.parent {
		v.branches[f.key] = f
	}
}

func (v *values) has(f *field) bool { return v.leaves[f.key] != nil || v.branches[f.key] != nil }

// nodeAt is nil if the document has nothing under the key.
func (v *values) nodeAt(key string) *yaml.Node {
	if f := cmp.Or(v.leaves[key], v.branches[key]); f != nil {
		return f.node
	}
	return nil
}

// lineOf is where a document has a field, or the nearest of its parents.
func (v *values) lineOf(f *field) int {
	for ; f != nil; f = f.parent {
		if own := v.nodeAt(f.key); own != nil {
			return own.Line
		}
	}
	return 1
}

func (f *field) isVacant() bool {
	return f.node.ShortTag() == yaml.NodeTagNull || f.node.Kind != yaml.ScalarNode && f.node.Kind != yaml.AliasNode && len(f.node.Content) == 0
}

func (f *field) equals(other *field) bool {
	return f == other || f != nil && other != nil && f.text == other.text
}

func (f *field) path() editor.Path {
	if f.parent == nil {
		return nil
	}
	return f.parent.path().Join(f.step)
}

// undoValues works out what a document should mean once a change is taken back.
func undoValues(before, after, now *values, sparse bool) (*values, *diff.Conflict) {
	if line := cmp.Or(newerLock(before, after, now), renamedSince(before, after, now)); line > 0 {
		return nil, &diff.Conflict{Line: line}
	}
	var kept []*field
	seen, wanted := map[string]bool{}, newValues()
	for _, f := range slices.Concat(now.order, before.order) {
		if seen[f.key] {
			continue
		}
		seen[f.key] = true
		switch was, done, is := before.leaves[f.key], after.leaves[f.key], now.leaves[f.key]; {
		case was.equals(done) || was.equals(is):
			kept = append(kept, is)
		case done.equals(is) && (is != nil || sparse || hasPlace(was, after, now)):
			kept = append(kept, was)
		case is != nil && is.isVacant() && was == nil:
		case is != nil && (len(is.node.Content) > 0 || strings.Contains(is.node.Value, "\n")):
			kept, wanted.open[f.key] = append(kept, is), twoChanges{before.nodeAt(f.key), after.nodeAt(f.key), is.node}
		default:
			return nil, &diff.Conflict{Line: now.lineOf(f)}
		}
	}
	kept = slices.DeleteFunc(kept, func(f *field) bool { return f == nil })
	for _, f := range kept {
		if !f.isVacant() {
			wanted.add(f)
		}
	}
	// An empty mapping gives way to the entries that have come since.
	for _, f := range kept {
		if f.isVacant() && !wanted.has(f) {
			wanted.add(f)
		}
	}
	return wanted, nil
}

// hasPlace reports whether what a value was removed from is still there. Annotations and labels need no other.
func hasPlace(removed *field, after, now *values) bool {
	for f := removed.parent; f != nil; f = f.parent {
		if name, _ := f.step.Key(); after.has(f) && name != "annotations" && name != "labels" {
			return now.has(f)
		}
	}
	return true
}

// matches reports whether got, which was made from now, has the wanted values. A key that was emptied may have stayed for its comment.
func (v *values) matches(got, now *values) bool {
	if got == nil {
		return false
	}
	for key, value := range v.open {
		if !diff.Combines(value.after, value.now, value.before, got.nodeAt(key)) {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(v.order, got.order), func(f *field) bool {
		_, open := v.open[f.key]
		want, has := v.leaves[f.key], got.leaves[f.key]
		return !want.equals(has) && !open && (want != nil || !has.isVacant() || now.branches[f.key] == nil)
	})
}

// writeOver has the editor give these values to a text, which has those of now.
func (v *values) writeOver(text string, now *values) (string, bool) {
	var sets, deletions []editor.Edit
	for _, f := range v.order {
		if !f.equals(now.leaves[f.key]) {
			sets = append(sets, editor.Set(f.path(), f.value()))
		}
	}
	deleted := map[*field]bool{}
	for _, f := range now.order {
		if v.has(f) {
			continue
		}
		for f.parent != nil && f.parent.parent != nil && !v.has(f.parent) {
			f = f.parent
		}
		if !deleted[f] {
			deleted[f], deletions = true, append(deletions, editor.Delete(f.path()))
		}
	}
	result, err := editor.Apply([]byte(text), append(sets, deletions...)...)
	return string(result.Bytes), err == nil && v.matches(valuesOf(string(result.Bytes)), now)
}

// value is a leaf for the editor. One that it cannot write is found out by [values.matches].
func (f *field) value() editor.Value {
	n := f.node
	number, err := strconv.ParseInt(n.Value, 10, 64)
	switch tag := n.ShortTag(); {
	case tag == yaml.NodeTagNull:
		return editor.Null()
	case n.Kind == yaml.MappingNode:
		return editor.Mapping()
	case n.Kind == yaml.SequenceNode:
		return editor.List()
	case tag == yaml.NodeTagBool:
		return editor.Bool(strings.EqualFold(n.Value, "true"))
	case tag == yaml.NodeTagInt && err == nil:
		return editor.Int(number)
	case yamlsrc.IsPlain(n):
		return editor.String(n.Value)
	}
	return editor.Quoted(n.Value)
}
