package diff

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/internal/yamlsrc"
)

// accounted contains the keys and items that a change or loss accounts for whole.
type accounted map[*yaml.Node]bool

func (w *walker) mappings(older, newer *yaml.Node, at *path, how reach) {
	olds, news := yamlsrc.Entries(older), yamlsrc.Entries(newer)
	gone := accounted{}
	merge := w.merges(older, newer, at, how, gone)
	// An entry that comes from the same merge on both sides is reported at its anchor.
	inherited := max(how, borrowed)
	if merge.unchanged {
		inherited = followed
	}
	reachOf := func(e yamlsrc.Entry) reach {
		if e.Merged {
			return inherited
		}
		return how
	}

	oldKeys := mapped(olds, func(e yamlsrc.Entry) uint64 { return w.hashes.keySum(e.Key) })
	newKeys := mapped(news, func(e yamlsrc.Entry) uint64 { return w.hashes.keySum(e.Key) })
	partners, removed := matchByKey(oldKeys, newKeys)
	lossless := accounted{}
	for _, i := range removed {
		e := olds[i]
		gone[e.Key] = true
		filler := reachOf(e) == written && w.loseFiller(older, e.Key, at)
		lossless[e.Key] = w.removed(e.Key, e.Value, at.withKey(w.older.keyText(e.Key)), reachOf(e)) && !filler
	}
	w.noteRemovals(older, how, lossless)
	for j, e := range news {
		here := at.withKey(w.newer.keyText(e.Key))
		if partners[j] == absent {
			gone[e.Key] = true
			w.added(e.Key, e.Value, here, reachOf(e))
			continue
		}
		was := olds[partners[j]]
		if was.Merged == e.Merged {
			w.values(was.Value, e.Value, here, reachOf(e))
			continue
		}
		if merge.lost || !w.hashes.same(was.Value, e.Value) {
			gone[was.Key], gone[e.Key] = true, true
		}
		w.values(was.Value, e.Value, here, max(how, borrowed))
	}
	w.cutChildren(older, newer, how, gone)
}

// matchByKey returns the old position for each new key, and the old positions left over.
func matchByKey[K comparable](olds, news []K) (partners, removed []int) {
	partners = make([]int, len(news))
	if slices.Equal(olds, news) {
		for i := range partners {
			partners[i] = i
		}
		return partners, nil
	}
	type item struct {
		key K
		at  int
	}
	number := func(keys []K) []item {
		items := make([]item, len(keys))
		for i, key := range keys {
			items[i] = item{key, i}
		}
		return items
	}
	oldRest, newRest := link(number(olds), number(news),
		func(x item) (K, bool) { return x.key, true },
		func(older, newer item) { partners[newer.at] = older.at })
	for _, x := range newRest {
		partners[x.at] = absent
	}
	return partners, mapped(oldRest, func(x item) int { return x.at })
}

func (w *walker) lists(older, newer *yaml.Node, at *path, how reach) {
	if w.list != nil && how == written && at != nil && at.parent == nil && at.key == "items" {
		w.listItems(older, newer)
		return
	}
	var partners, removed []int
	oldNames, newNames := w.older.itemNames(older), w.newer.itemNames(newer)
	if len(oldNames) == len(older.Content) && len(newNames) == len(newer.Content) {
		partners, removed = matchByKey(oldNames, newNames)
		w.reportOrder(newer, partners, newNames, at, how)
	} else {
		oldNames, newNames = nil, nil
		partners, removed = w.matchUnnamed(older.Content, newer.Content)
	}

	gone, lossless := accounted{}, accounted{}
	for _, i := range removed {
		item := older.Content[i]
		gone[item] = true
		lossless[item] = w.removed(item, item, at.withItem(itemStep(oldNames, i)), how)
	}
	w.noteRemovals(older, how, lossless)
	for j, item := range newer.Content {
		here := at.withItem(itemStep(newNames, j))
		if partners[j] == absent {
			gone[item] = true
			w.added(item, item, here, how)
		} else {
			w.values(older.Content[partners[j]], item, here, how)
		}
	}
	w.cutChildren(older, newer, how, gone)
}

// itemNames returns the name of each item, or nil unless each has one of its own.
func (v *version) itemNames(list *yaml.Node) []string {
	var names []string
	seen := map[string]bool{}
	for _, item := range list.Content {
		n := yamlsrc.Lookup(item, "name")
		if n == nil || n.Value == "" || v.secrets[n] != public || seen[n.Value] {
			return nil
		}
		names, seen[n.Value] = append(names, n.Value), true
	}
	return names
}

func itemStep(names []string, i int) string {
	if names == nil {
		return strconv.Itoa(i)
	}
	return "name=" + shorten.Bytes(names[i], maxQuoted)
}

// reportOrder reports named items that changed places, which matters for init containers and env.
func (w *walker) reportOrder(list *yaml.Node, partners []int, names []string, at *path, how reach) {
	var kept []int
	for j, i := range partners {
		if i != absent {
			kept = append(kept, j)
		}
	}
	byOldPlace := func(a, b int) int { return partners[a] - partners[b] }
	if slices.IsSortedFunc(kept, byOldPlace) {
		return
	}
	order := func() string {
		return "in the order " + strings.Join(mapped(kept, func(j int) string { return names[j] }), ", ")
	}
	now := order()
	slices.SortFunc(kept, byOldPlace)
	w.reportChange(Change{Kind: Changed, Old: order(), New: now, Line: w.newer.lineOf(list)}, at, how)
}

// matchUnnamed pairs equal items, then similar ones, then the rest by position.
func (w *walker) matchUnnamed(olds, news []*yaml.Node) (partners, removed []int) {
	features := func(n *yaml.Node) []uint64 {
		return w.features(yamlsrc.Resolve(n), func(value *yaml.Node) (string, bool) { return value.Value, true })
	}
	similar := func(out []pair, gap rangePair) []pair {
		if size := gap.oldLen() * gap.newLen(); size <= 1 || size > maxScored {
			return pairByPosition(out, gap)
		}
		a, b := olds[gap.oldStart:gap.oldEnd], news[gap.newStart:gap.newEnd]
		aFeatures, bFeatures := mapped(a, features), mapped(b, features)
		return fillGaps(out, gap, mostSimilar(rangePair{0, len(a), 0, len(b)}, func(i, j int) float64 {
			if a[i].Kind == yaml.ScalarNode && b[j].Kind == yaml.ScalarNode {
				return lineSimilarity(w.older.showScalar(a[i]), w.newer.showScalar(b[j]))
			}
			return overlap(aFeatures[i], bFeatures[j])
		}), pairByPosition)
	}
	equal := align(mapped(olds, w.hashes.sum), mapped(news, w.hashes.sum))
	for _, p := range fillGaps(nil, rangePair{0, len(olds), 0, len(news)}, equal, similar) {
		if p.newer == absent {
			removed = append(removed, p.older)
		} else {
			partners = append(partners, p.older)
		}
	}
	return partners, removed
}

// listItems compares the items of a List as the documents that they stand for.
func (w *walker) listItems(older, newer *yaml.Node) {
	olds := mapped(older.Content, func(n *yaml.Node) *document { return newDocument(w.older, n, w.list.itemKind()) })
	news := mapped(newer.Content, func(n *yaml.Node) *document { return newDocument(w.newer, n, w.list.partner.itemKind()) })
	w.matchDocuments(olds, news)
	gone := accounted{}
	for _, d := range olds {
		if d.unmatched() {
			gone[d.root] = true
			region := span{w.older.yaml.Layout(d.root).Outer, w.older.endOf(d.root)}
			if older.Style&yaml.FlowStyle == 0 {
				region.end = yamlsrc.LineEnd(w.older.src, region.end)
			}
			list := w.older.documentAt(w.older.yaml.Span(older).Start)
			// A List inside a List reports after the outer one has.
			at, _ := slices.BinarySearchFunc(list.removedItems, region, func(a, b span) int { return a.start - b.start })
			list.removedItems = slices.Insert(list.removedItems, at, region)
			w.removeDocument(d)
		}
	}
	for _, d := range news {
		if d.unmatched() {
			gone[d.root] = true
			w.addDocument(d)
		} else {
			w.newWalker(d.partner, d).values(d.partner.root, d.root, nil, written)
		}
	}
	w.cutChildren(older, newer, written, gone)
}

// cutChildren takes added and removed children out of the format comparison, with the
// commas, dashes and line ends that had to come or go with them.
func (w *walker) cutChildren(older, newer *yaml.Node, how reach, gone accounted) {
	if how != written || len(gone) == 0 {
		return
	}
	olds, news := w.older.children(older, gone), w.newer.children(newer, gone)
	if !slices.ContainsFunc(olds, child.kept) || !slices.ContainsFunc(news, child.kept) {
		w.cutValues(older, newer, how)
		return
	}
	w.older.cutChildren(olds, older.Style&yaml.FlowStyle != 0)
	w.newer.cutChildren(news, newer.Style&yaml.FlowStyle != 0)
}

// child is an entry or an item, from its key or dash to the end of its value.
type child struct {
	span
	gone bool
}

func (c child) kept() bool { return !c.gone }

func (v *version) children(n *yaml.Node, gone accounted) []child {
	width := 1
	if n.Kind == yaml.MappingNode {
		width = 2
	}
	children := make([]child, 0, len(n.Content)/width)
	for nodes := range slices.Chunk(n.Content, width) {
		head := v.yaml.Layout(nodes[0])
		c := child{span{head.Outer, max(head.End, v.endOf(nodes[width-1]))}, gone[nodes[0]]}
		if head.Indicator >= 0 {
			c.start = head.Indicator
		}
		children = append(children, c)
	}
	return children
}

func (v *version) cutChildren(children []child, flow bool) {
	firstKept := slices.IndexFunc(children, child.kept)
	// The first child that is kept moves up to the bracket or dash.
	movesUp := flow || yamlsrc.SkipBlanks(v.src, v.yaml.LineStart(children[0].start)) < children[0].start
	for i, c := range children {
		switch {
		case c.kept():
		case i < firstKept && movesUp:
			v.cut(c.start, children[i+1].start)
		case flow:
			v.cut(children[i-1].end, c.end)
		default:
			v.cut(c.start, yamlsrc.LineEnd(v.src, c.end))
		}
	}
}
