package diff

import (
	"hash/maphash"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// maxItemPairs bounds the changed items without names that are compared with each other.
const maxItemPairs = 40_000

// pairItems gives each item of base as a side has it, or nil if that is not certain, and lists the side's other items.
func (w *threeWay) pairItems(base, side []*yaml.Node) (paired, added []*yaml.Node) {
	paired, taken := make([]*yaml.Node, len(base)), map[*yaml.Node]bool{}
	join := func(i int, item *yaml.Node) { paired[i], taken[item] = item, true }
	unpaired := func() (olds []int, news []*yaml.Node) {
		for i := range base {
			if paired[i] == nil {
				olds = append(olds, i)
			}
		}
		return olds, slices.DeleteFunc(slices.Clone(side), func(item *yaml.Node) bool { return taken[item] })
	}
	byKey := func(key func(*yaml.Node) uint64, mayRepeat bool) {
		olds, news := unpaired()
		counts, found := map[uint64]int{}, map[uint64][]*yaml.Node{}
		for _, i := range olds {
			counts[key(base[i])]++
		}
		for _, item := range news {
			found[key(item)] = append(found[key(item)], item)
		}
		for _, i := range olds {
			if k := key(base[i]); k != 0 && len(found[k]) > 0 && (mayRepeat || counts[k] == 1 && len(found[k]) == 1) {
				join(i, found[k][0])
				found[k] = found[k][1:]
			}
		}
	}
	for i := range min(len(base), len(side)) {
		if w.sum(base[i]) == w.sum(side[i]) {
			join(i, side[i])
		}
	}
	byKey(w.sum, true)
	byKey(w.nameOf, false)
	if olds, news := unpaired(); len(olds) > 0 && len(olds)*len(news) <= maxItemPairs {
		for k, item := range w.pairAlike(base, olds, news) {
			if item != nil {
				join(olds[k], item)
			}
		}
	}
	// An item with one value has nothing else to be known by than its place.
	if olds, news := unpaired(); len(olds) == 1 && len(news) == 1 && side[olds[0]] == news[0] && !w.areDistinct(base[olds[0]], news[0]) &&
		min(len(base[olds[0]].Content), len(news[0].Content)) <= 2 {
		join(olds[0], news[0])
	}
	_, added = unpaired()
	return paired, added
}

// nameOf is 0 for what is neither an object nor a named item.
func (w *threeWay) nameOf(n *yaml.Node) uint64 {
	if name := yamlsrc.Lookup(n, "metadata", "name"); name != nil {
		return w.sum(name) + w.sum(yamlsrc.Lookup(n, "kind"))
	}
	return w.sum(yamlsrc.Lookup(n, "name"))
}

// pairAlike gives for each of olds the one of news that is its only best match, both ways, and that
// has at least half of the values that set it apart from the other items.
func (w *threeWay) pairAlike(base []*yaml.Node, olds []int, news []*yaml.Node) []*yaml.Node {
	holders, newLeaves := map[uint64]int{}, mapped(news, w.leaves)
	for _, item := range base {
		for leaf := range w.leaves(item) {
			holders[leaf]++
		}
	}
	scores, needed := make([][]int, len(olds)), make([]int, len(olds))
	for k, i := range olds {
		scores[k] = make([]int, len(news))
		for leaf := range w.leaves(base[i]) {
			if holders[leaf] == len(base) && len(base) > 1 {
				continue
			}
			needed[k]++
			for j := range news {
				if newLeaves[j][leaf] {
					scores[k][j] += 2
				}
			}
		}
	}
	paired := make([]*yaml.Node, len(olds))
	for k, row := range scores {
		for j, score := range row {
			if score < max(1, needed[k]) || w.areDistinct(base[olds[k]], news[j]) {
				continue
			}
			if isOnlyBest(row, j) && isOnlyBest(mapped(scores, func(other []int) int { return other[j] }), k) {
				paired[k] = news[j]
			}
		}
	}
	return paired
}

func isOnlyBest(scores []int, at int) bool {
	for i, score := range scores {
		if i != at && score >= scores[at] {
			return false
		}
	}
	return true
}

// areDistinct reports whether two items have nothing in common in a field that says what an item is about.
func (w *threeWay) areDistinct(a, b *yaml.Node) bool {
	return slices.ContainsFunc([]string{"name", "host", "key", "mountPath", "resources"}, func(key string) bool {
		ofA, ofB := yamlsrc.Lookup(a, key), yamlsrc.Lookup(b, key)
		if ofA == nil || ofB == nil || ofA.Kind == yaml.MappingNode {
			return false
		}
		inB := w.leaves(ofB)
		for leaf := range w.leaves(ofA) {
			if inB[leaf] {
				return false
			}
		}
		return true
	})
}

// leaves has each line of each scalar of a value, with the keys that lead to it.
func (w *threeWay) leaves(root *yaml.Node) map[uint64]bool {
	found := map[uint64]bool{}
	var visit func(n *yaml.Node, keys uint64)
	visit = func(n *yaml.Node, keys uint64) {
		for line := range strings.Lines(n.Value) {
			found[keys+maphash.String(w.seed, line)] = true
		}
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode {
				visit(child, keys)
			} else if i%2 == 1 {
				visit(child, keys+w.sum(n.Content[i-1]))
			}
		}
	}
	visit(root, 0)
	return found
}
