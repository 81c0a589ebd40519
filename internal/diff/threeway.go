package diff

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/yamlsrc"
)

// Combines reports whether merged has the changes that ours and theirs made to base, each in the list item or under
// the key where it was made. Lines cannot show that: two items that change places look like two small edits.
// A value that a version lacks is nil.
func Combines(base, ours, theirs, merged *yaml.Node) bool {
	return newThreeWay().combines(base, ours, theirs, merged)
}

// misplaced returns the line of base at which a merge of lines has put a change in the wrong place, or 0.
func misplaced(base, ours, theirs, merged string) int {
	w := newThreeWay()
	w.unmasking = strings.Count(base, Placeholder) > strings.Count(ours, Placeholder)
	if w.combinesTexts(base, ours, theirs, merged) {
		return 0
	}
	return max(1, w.line)
}

type threeWay struct {
	seed maphash.Seed
	sums map[*yaml.Node]uint64
	// unmasking is set if ours only puts hidden values back, which stay on their lines when what is around them is renamed.
	unmasking bool
	// line is that of the innermost value of base that failed.
	line int
}

func newThreeWay() *threeWay {
	return &threeWay{seed: maphash.MakeSeed(), sums: map[*yaml.Node]uint64{}}
}

// sum is the same for equal values, whatever the order of their keys, and 0 for none.
func (w *threeWay) sum(n *yaml.Node) uint64 {
	if n == nil {
		return 0
	}
	sum, known := w.sums[n]
	if known {
		return sum
	}
	sum = maphash.Comparable(w.seed, [2]string{n.ShortTag(), n.Value})
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode {
			sum = maphash.Comparable(w.seed, [2]uint64{sum, w.sum(child)})
		} else if i%2 == 1 {
			sum += maphash.Comparable(w.seed, [2]uint64{w.sum(n.Content[i-1]), w.sum(child)})
		}
	}
	w.sums[n] = sum
	return sum
}

// combinesTexts takes the documents of base, ours, theirs and merged as lists. What is not YAML has only its lines to go by.
func (w *threeWay) combinesTexts(texts ...string) bool {
	var lists []*yaml.Node
	for _, text := range withoutCommonDocuments(texts) {
		file, err := yamlsrc.Parse([]byte(text))
		if err != nil {
			return true
		}
		documents := slices.DeleteFunc(slices.Clone(file.Documents), holdsNothing)
		if slices.ContainsFunc(documents, func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode }) {
			return true
		}
		lists = append(lists, &yaml.Node{Kind: yaml.SequenceNode, Content: documents})
	}
	if !slices.ContainsFunc(lists, func(list *yaml.Node) bool { return len(list.Content) > 1 }) {
		for i, list := range lists {
			if lists[i] = nil; len(list.Content) > 0 {
				lists[i] = list.Content[0]
			}
		}
	}
	return w.combines(lists[0], lists[1], lists[2], lists[3])
}

// withoutCommonDocuments blanks the documents that every text has once, so that little of a large file is parsed.
func withoutCommonDocuments(texts []string) (rest []string) {
	documents, counts := make([][]string, len(texts)), map[string][4]int{}
	for i, text := range texts {
		documents[i] = strings.SplitAfter(text, "\n---")
		for _, document := range documents[i] {
			count := counts[document]
			count[i]++
			counts[document] = count
		}
	}
	for _, parts := range documents {
		for i, document := range parts {
			if body, more := strings.CutSuffix(document, "---"); counts[document] == [4]int{1, 1, 1, 1} {
				if parts[i] = strings.Repeat("\n", strings.Count(body, "\n")); more {
					parts[i] += "---"
				}
			}
		}
		rest = append(rest, strings.Join(parts, ""))
	}
	return rest
}

func holdsNothing(n *yaml.Node) bool {
	return n == nil || n.ShortTag() == yaml.NodeTagNull || len(n.Content) == 0 && (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode)
}

func contentOf(n *yaml.Node) []*yaml.Node {
	if n == nil {
		return nil
	}
	return n.Content
}

func (w *threeWay) combines(base, ours, theirs, merged *yaml.Node) (ok bool) {
	all := []*yaml.Node{base, ours, theirs, merged}
	are := func(kind yaml.Kind) bool {
		return !slices.ContainsFunc(all, func(n *yaml.Node) bool { return !holdsNothing(n) && n.Kind != kind })
	}
	switch want, oneSided := pick(w.sum(base), w.sum(ours), w.sum(theirs)); {
	case oneSided && want == w.sum(merged):
		return true
	case are(yaml.MappingNode):
		ok = w.combinesEntries(all)
	case (!oneSided || w.unmasking) && are(yaml.SequenceNode):
		ok = w.combinesItems(contentOf(base), contentOf(ours), contentOf(theirs), contentOf(merged))
	case w.unmasking:
		return true
	case !oneSided && are(yaml.ScalarNode) && !slices.Contains(all, nil):
		// Only a text of several lines can take two changes, and it may be YAML itself.
		line := w.line
		ok, w.line = w.combinesTexts(base.Value, ours.Value, theirs.Value, merged.Value), line
	}
	if !ok && w.line == 0 && base != nil {
		w.line = base.Line
	}
	return ok
}

func (w *threeWay) combinesEntries(versions []*yaml.Node) bool {
	var keys []uint64
	entries := map[uint64][4]*yaml.Node{}
	for i, version := range versions {
		for entry := range slices.Chunk(contentOf(version), 2) {
			key := w.sum(entry[0])
			values := entries[key]
			values[i] = entry[1]
			keys, entries[key] = append(keys, key), values
		}
	}
	return !slices.ContainsFunc(sets.Distinct(keys), func(key uint64) bool {
		values := entries[key]
		return (!w.unmasking || !slices.Contains(values[:], nil)) && !w.combines(values[0], values[1], values[2], values[3])
	})
}

// combinesItems wants each item of merged accounted for. Their order is the lines' business.
func (w *threeWay) combinesItems(base, ours, theirs, merged []*yaml.Node) bool {
	inOurs, ourNew := w.pairItems(base, ours)
	inTheirs, theirNew := w.pairItems(base, theirs)
	if w.unmasking && (slices.Contains(inOurs, nil) || slices.Contains(inTheirs, nil)) {
		return true
	}
	left := map[uint64]int{}
	for _, item := range merged {
		left[w.sum(item)]++
	}
	take := func(sum uint64) bool {
		if left[sum] == 0 {
			return false
		}
		left[sum]--
		return true
	}
	var changedTwice []int
	for i, item := range base {
		if want, oneSided := pick(w.sum(item), w.sum(inOurs[i]), w.sum(inTheirs[i])); !oneSided && inOurs[i] != nil && inTheirs[i] != nil {
			changedTwice = append(changedTwice, i)
		} else if !oneSided || want != 0 && !take(want) {
			w.line = cmp.Or(w.line, item.Line)
			return false
		}
	}
	added := map[uint64]bool{}
	for _, item := range ourNew {
		if added[w.sum(item)] = true; !take(w.sum(item)) {
			return false
		}
	}
	for _, item := range theirNew {
		// What both have added is there once, except that a word such as "--set" may well be repeated.
		if sum := w.sum(item); (!added[sum] || item.Kind == yaml.ScalarNode) && !take(sum) && !added[sum] {
			return false
		}
	}
	rest := slices.DeleteFunc(slices.Clone(merged), func(item *yaml.Node) bool { return !take(w.sum(item)) })
	for _, i := range changedTwice {
		line := w.line
		at := slices.IndexFunc(rest, func(item *yaml.Node) bool { return w.combines(base[i], inOurs[i], inTheirs[i], item) })
		if at < 0 {
			w.line = cmp.Or(w.line, base[i].Line)
			return false
		}
		rest, w.line = slices.Delete(rest, at, at+1), line
	}
	return len(rest) == 0
}
