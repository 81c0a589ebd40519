package repair

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

const none = -1

// pairing says which of the old items each new one is, and the reverse.
type pairing struct {
	olds, news   []*yaml.Node
	oldOf, newOf []int
}

func newPairing(olds, news []*yaml.Node) *pairing {
	return &pairing{olds, news, slices.Repeat([]int{none}, len(news)), slices.Repeat([]int{none}, len(olds))}
}

func (p *pairing) join(older, newer int) { p.oldOf[newer], p.newOf[older] = older, newer }

// pairBy joins free items that have the same key, first with first. The zero key
// takes no part, and nor does a pair that accept, if there is one, turns down.
func pairBy[K comparable](p *pairing, key func(*yaml.Node) K, accept func(older, newer *yaml.Node) bool) {
	var zero K
	waiting := map[K][]int{}
	for i, n := range p.olds {
		if p.newOf[i] == none {
			k := key(n)
			waiting[k] = append(waiting[k], i)
		}
	}
	delete(waiting, zero)
	for j, n := range p.news {
		if p.oldOf[j] != none || len(waiting) == 0 {
			continue
		}
		k := key(n)
		if queue := waiting[k]; len(queue) > 0 {
			waiting[k] = queue[1:]
			if accept == nil || accept(p.olds[queue[0]], n) {
				p.join(queue[0], j)
			}
		}
	}
}

// inOrder reports whether the paired items come in the same order on both sides.
func (p *pairing) inOrder() bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(p.oldOf), func(i int) bool { return i == none }))
}

// namingKeys are the fields that name a list item, strongest first.
var namingKeys = []string{"name", "mountPath", "containerPort", "port", "key", "host", "path"}

// itemName is what a list item is called, or "". That of --flag=value is --flag.
func itemName(n *yaml.Node) string {
	if n = yamlsrc.Resolve(n); n.Kind == yaml.ScalarNode {
		if name, _, found := strings.Cut(n.Value, "="); found {
			return name
		}
		return ""
	}
	if id := identify(n); id != (identity{}) {
		return id.String()
	}
	for _, key := range namingKeys {
		if name := textAt(n, key); name != "" {
			return key + "\n" + name
		}
	}
	return ""
}

// pairItems pairs the items of two lists: equal ones, then those of one name,
// then those that took another's place.
func (s sums) pairItems(olds, news []*yaml.Node) *pairing {
	p := newPairing(olds, news)
	if len(olds) == len(news) {
		for i := range olds {
			if s.same(olds[i], news[i]) {
				p.join(i, i)
			}
		}
	} else {
		head, shorter := 0, min(len(olds), len(news))
		for ; head < shorter && s.same(olds[head], news[head]); head++ {
			p.join(head, head)
		}
		for i, j := len(olds)-1, len(news)-1; min(i, j) >= head && s.same(olds[i], news[j]); i, j = i-1, j-1 {
			p.join(i, j)
		}
	}
	pairBy(p, s.sum, nil)
	pairBy(p, itemName, nil)
	for j, i := 0, 0; j < len(news); {
		if p.oldOf[j] != none {
			i, j = p.oldOf[j]+1, j+1
			continue
		}
		oldRun, newRun := freeRun(p.newOf[i:]), freeRun(p.oldOf[j:])
		for k := range min(oldRun, newRun) {
			older, newer := yamlsrc.Resolve(olds[i+k]), yamlsrc.Resolve(news[j+k])
			unnamed := older.Kind == newer.Kind && (older.Kind == yaml.ScalarNode || itemName(older) == "" && itemName(newer) == "")
			if unnamed && oldRun == newRun || s.similar(older, newer) {
				p.join(i+k, j+k)
			}
		}
		j += newRun
	}
	return p
}

// freeRun counts the unpaired items at the start.
func freeRun(partners []int) int {
	if i := slices.IndexFunc(partners, func(partner int) bool { return partner != none }); i >= 0 {
		return i
	}
	return len(partners)
}

// similar reports whether more than half of the values in two collections are common to both.
func (s sums) similar(a, b *yaml.Node) bool {
	type feature struct {
		key string
		sum uint64
	}
	var visit func(key string, n *yaml.Node, see func(feature))
	visit = func(key string, n *yaml.Node, see func(feature)) {
		switch n = yamlsrc.Resolve(n); n.Kind {
		case yaml.MappingNode:
			for _, e := range yamlsrc.Entries(n) {
				visit(e.Key.Value, e.Value, see)
			}
		case yaml.SequenceNode:
			for _, item := range n.Content {
				visit(key, item, see)
			}
		default:
			see(feature{key, s.sum(n)})
		}
	}
	count, total, common := map[feature]int{}, 0, 0
	visit("", a, func(f feature) { count[f]++; total++ })
	visit("", b, func(f feature) {
		if total++; count[f] > 0 {
			count[f]--
			common += 2
		}
	})
	return 2*common > total
}

// pairDocuments gives the documents of one version their counterparts in a later one.
func (s sums) pairDocuments(older, newer *version) map[*document]*document {
	olds, news := older.objects(), newer.objects()
	p := newPairing(roots(olds), roots(news))
	pairBy(p, s.sum, nil)
	pairBy(p, func(n *yaml.Node) (key [2]string) {
		if id := identify(n); id != (identity{}) {
			group, _, _ := strings.Cut(textAt(n, "apiVersion"), "/")
			key = [2]string{id.String(), group}
		}
		return key
	}, nil)
	pairBy(p, identify, nil)
	pairBy(p, func(n *yaml.Node) identity { id := identify(n); id.namespace = ""; return id }, nil)
	pairBy(p, func(n *yaml.Node) string { return "kind " + textAt(n, "kind") }, func(a, b *yaml.Node) bool {
		return identify(a) == identity{} && identify(b) == identity{} || s.similar(a, b)
	})
	pairBy(p, func(n *yaml.Node) string { return identify(n).name }, s.similar)
	// kustomize gives a kind to a kustomization that had none.
	pairBy(p, func(n *yaml.Node) bool { return identify(n) == identity{} }, func(a, b *yaml.Node) bool {
		return textAt(a, "kind") == "" || textAt(b, "kind") == "" || s.similar(a, b)
	})
	pairBy(p, func(*yaml.Node) bool { return true }, s.similar)
	partners := map[*document]*document{}
	for i, j := range p.newOf {
		if j != none {
			partners[olds[i]] = news[j]
		}
	}
	return partners
}

// pairNodes maps each node written in from to the node in its place in to.
func (s sums) pairNodes(from, to *yaml.Node, places map[*yaml.Node]*yaml.Node) {
	places[from] = to
	switch to = yamlsrc.Resolve(to); {
	case from.Kind != to.Kind:
	case from.Kind == yaml.MappingNode:
		others := byName(s.fields(to))
		for _, f := range s.fields(from) {
			if other, ok := others[f.name]; ok && !f.Merged {
				places[f.Key] = other.Key
				s.pairNodes(f.Value, other.Value, places)
			}
		}
	case from.Kind == yaml.SequenceNode:
		for i, j := range s.pairItems(from.Content, to.Content).newOf {
			if j != none {
				s.pairNodes(from.Content[i], to.Content[j], places)
			}
		}
	}
}
