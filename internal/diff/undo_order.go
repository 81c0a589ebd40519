package diff

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// inOrderOf gives the list items of before and after the order that they have now, so that the lines of one item meet in all three.
// A list that the change itself reordered stays as it is.
func inOrderOf(before, after, now string) (string, string) {
	var roots []*yaml.Node
	for _, text := range []string{before, after, now} {
		file, err := yamlsrc.Parse([]byte(text))
		if err != nil || len(file.Documents) != 1 || len(yamlLines([]string{text})) > 1 {
			return before, after
		}
		roots = append(roots, file.Documents[0])
	}
	r := reordering{newThreeWay(), splitLines([]byte(before)), splitLines([]byte(after))}
	r.visit(roots[0], roots[1], roots[2])
	return strings.Join(r.before, ""), strings.Join(r.after, "")
}

type reordering struct {
	*threeWay
	before, after []string
}

func (r reordering) visit(before, after, now *yaml.Node) {
	if before == nil || now == nil || before.Kind != after.Kind || now.Kind != after.Kind || r.sum(after) == r.sum(now) {
		return
	}
	if after.Kind == yaml.MappingNode {
		for entry := range slices.Chunk(after.Content, 2) {
			r.visit(ownValue(before, entry[0].Value), entry[1], ownValue(now, entry[0].Value))
		}
		return
	}
	was, _ := r.pairItems(after.Content, before.Content)
	is, _ := r.pairItems(after.Content, now.Content)
	// Inner lists go first: they move lines only within their item.
	var done, earlier, current []int
	inBefore, inNow := positions(before.Content), positions(now.Content)
	for i, item := range after.Content {
		if r.visit(was[i], item, is[i]); was[i] != nil && is[i] != nil {
			done, earlier, current = append(done, i), append(earlier, inBefore[was[i]]), append(current, inNow[is[i]])
		}
	}
	if slices.IsSorted(current) || !slices.IsSorted(earlier) {
		return
	}
	if inBefore, inAfter := itemLines(r.before, before), itemLines(r.after, after); inBefore != nil && inAfter != nil {
		sortItems(r.before, inBefore, earlier, current)
		sortItems(r.after, inAfter, done, current)
	}
}

// ownValue does not follow aliases, whose lines are elsewhere.
func ownValue(mapping *yaml.Node, key string) *yaml.Node {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == key {
			return entry[1]
		}
	}
	return nil
}

func positions(items []*yaml.Node) map[*yaml.Node]int {
	found := map[*yaml.Node]int{}
	for i, item := range items {
		found[item] = i
	}
	return found
}

// itemLines returns the lines of each item, with the comments right above it. It is nil unless each starts on the line of its dash.
func itemLines(lines []string, list *yaml.Node) (items []span) {
	if list.Style&yaml.FlowStyle != 0 {
		return nil
	}
	for _, item := range list.Content {
		at := item.Line - 1
		depth := indentOf(lines[at])
		if !strings.HasPrefix(trim(lines[at]), "- ") || strings.HasPrefix(trim(lines[at]), "- - ") {
			return nil
		}
		start, end := at, at+1
		for start > 0 && strings.HasPrefix(trim(lines[start-1]), "#") && indentOf(lines[start-1]) == depth {
			start--
		}
		for next := end; next < len(lines) && (trim(lines[next]) == "" || indentOf(lines[next]) > depth); next++ {
			if trim(lines[next]) != "" {
				end = next + 1
			}
		}
		items = append(items, span{start, end})
	}
	return items
}

// sortItems has the items at some positions change places, to be in the order of their ranks.
func sortItems(lines []string, items []span, at, ranks []int) {
	order := make([]int, len(at))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	var sorted []string
	next := items[at[0]].start
	for i, from := range order {
		place, item := items[at[i]], items[at[from]]
		sorted = append(append(sorted, lines[next:max(next, place.start)]...), lines[item.start:item.end]...)
		next = place.end
	}
	copy(lines[items[at[0]].start:], sorted)
}
