package diff

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// document is a YAML document, or an item of a List.
type document struct {
	in          *version
	root        *yaml.Node
	region      span // from its "---" to the next
	id          identity
	impliedKind string    // of an item that a typed List, such as a PodList, contains
	partner     *document // itself, in the other version

	removedItems []span // in order, if it is a List
}

// identity is zero for a document that is not a Kubernetes object.
type identity struct{ namespace, kind, name string }

func (d *document) identify(text func(n *yaml.Node, keys ...string) string) identity {
	root := d.root
	kind, name := cmp.Or(text(root, "kind"), d.impliedKind), cmp.Or(text(root, "metadata", "name"), text(root, "metadata", "generateName"))
	if kind == "" || name == "" || strings.HasPrefix(textAt(root, "apiVersion"), "kustomize.config.k8s.io/") {
		return identity{}
	}
	return identity{cmp.Or(text(root, "metadata", "namespace"), "default"), strings.ToLower(kind), name}
}

func newDocument(in *version, root *yaml.Node, impliedKind string) *document {
	d := &document{in: in, root: root, impliedKind: impliedKind}
	d.id = d.identify(textAt)
	return d
}

// isList tells a List from a named custom object, such as an AllowList.
func (d *document) isList() bool {
	kind := textAt(d.root, "kind")
	return kind == "List" || strings.HasSuffix(kind, "List") && d.id == identity{}
}

func (d *document) itemKind() string { return strings.TrimSuffix(textAt(d.root, "kind"), "List") }

func (d *document) unmatched() bool { return d.partner == nil }
func (d *document) moved() bool     { return d.partner != nil && d.partner.in.file != d.in.file }

// stays reports whether d is in the same file in both versions. What lies outside every
// document, for which d is nil, stays too.
func (d *document) stays() bool { return d == nil || !d.unmatched() && !d.moved() }

func fileResource(path string) string { return "file:" + path }

// resource masks a name that a Secret also uses as a value, through an alias.
func (d *document) resource() string {
	if d.id == (identity{}) {
		return fileResource(d.in.file.path)
	}
	id := d.identify(d.shownText)
	return id.namespace + ":" + id.kind + "/" + id.name
}

func (d *document) shownText(n *yaml.Node, keys ...string) string {
	if textAt(n, keys...) == "" {
		return ""
	}
	return d.in.show(yamlsrc.Lookup(n, keys...))
}

// summary names the document in a sentence.
func (d *document) summary() string {
	if d.id == (identity{}) {
		return d.in.show(d.root)
	}
	return cmp.Or(d.shownText(d.root, "kind"), d.impliedKind) + " " + d.identify(d.shownText).name
}

func (v *version) findDocuments() []*document {
	var documents []*document
	end := len(v.src)
	for i, root := range slices.Backward(v.yaml.Documents) {
		layout := v.yaml.Layout(root)
		start := layout.Indicator
		if start < 0 && i > 0 {
			start = layout.Outer
		}
		if start <= v.yaml.LineStart(0) {
			start = 0
		}
		// Some encoders write an empty document as "null".
		if !yamlsrc.IsEmpty(root) && !isNull(root) {
			d := newDocument(v, root, "")
			d.region = span{start, end}
			documents = append(documents, d)
		}
		end = start
	}
	slices.Reverse(documents)
	return documents
}

// documentAt returns the document whose region contains offset, or nil.
func (v *version) documentAt(offset int) *document {
	i := sort.Search(len(v.documents), func(i int) bool { return v.documents[i].region.end > offset })
	if i < len(v.documents) && v.documents[i].region.start <= offset {
		return v.documents[i]
	}
	return nil
}

// isRemoved reports whether offset is in a deleted document or List item, which is one
// loss with all that it contained.
func (v *version) isRemoved(offset int) bool {
	d := v.documentAt(offset)
	return d != nil && (d.unmatched() || covers(d.removedItems, offset))
}

// matchDocuments gives documents their partners, on the strongest evidence first.
// It returns those that are left without.
func (c *comparison) matchDocuments(olds, news []*document) (oldRest, newRest []*document) {
	type key struct {
		file  *filePair
		id    identity
		group string
		sum   uint64
	}
	named := func(d *document) bool { return d.id != identity{} }
	for _, evidence := range []func(d *document) (key, bool){
		func(d *document) (key, bool) { return key{file: d.in.file, sum: c.hashes.sum(d.root)}, true },
		func(d *document) (key, bool) {
			group, _, _ := strings.Cut(textAt(d.root, "apiVersion"), "/")
			return key{file: d.in.file, id: d.id, group: group}, named(d)
		},
		func(d *document) (key, bool) { return key{file: d.in.file, id: d.id}, named(d) },
		func(d *document) (key, bool) {
			return key{file: d.in.file, id: identity{kind: d.id.kind, name: d.id.name}}, named(d)
		},
		func(d *document) (key, bool) { return key{file: d.in.file}, !named(d) },
		func(d *document) (key, bool) { return key{sum: c.hashes.sum(d.root)}, true },
		func(d *document) (key, bool) { return key{id: d.id}, named(d) },
	} {
		olds, news = link(olds, news, evidence, linkDocuments)
	}

	leftOver := map[*filePair][2][]*document{}
	for side, documents := range [2][]*document{olds, news} {
		for _, d := range documents {
			both := leftOver[d.in.file]
			both[side] = append(both[side], d)
			leftOver[d.in.file] = both
		}
	}
	for _, both := range leftOver {
		c.matchRenamed(both[0], both[1])
	}
	matched := func(d *document) bool { return !d.unmatched() }
	return slices.DeleteFunc(slices.Clone(olds), matched), slices.DeleteFunc(slices.Clone(news), matched)
}

func linkDocuments(older, newer *document) { older.partner, newer.partner = newer, older }

// minRenameSimilarity parts a renamed document from one that was replaced by another.
const minRenameSimilarity = 0.5

// matchRenamed pairs documents of one file whose name or kind changed, by their contents.
func (c *comparison) matchRenamed(olds, news []*document) {
	if len(olds) == 0 || len(news) == 0 {
		return
	}
	a, b := mapped(olds, c.contents), mapped(news, c.contents)
	score := func(i, j int) float64 {
		older, newer := olds[i].id, news[j].id
		similarity := overlap(a[i], b[j])
		switch {
		case older.kind == "namespace" && newer.kind == "namespace":
			return minRenameSimilarity + similarity
		case older.kind != newer.kind && older.name != newer.name && (older.name != "" && newer.name != "" || len(a[i]) == 0):
			return 0
		case similarity < minRenameSimilarity:
			return 0
		default:
			return similarity
		}
	}
	all := rangePair{0, len(olds), 0, len(news)}
	for _, p := range fillGaps(nil, all, mostSimilar(all, score), pairByPosition) {
		if p.both() && score(p.older, p.newer) > 0 {
			linkDocuments(olds[p.older], news[p.newer])
		}
	}
}

// contents returns the document's features without its identity. A renamed object's name
// tends to change in its labels too, so the name is taken out of every value.
func (c *comparison) contents(d *document) []uint64 {
	skip := []*yaml.Node{
		yamlsrc.Lookup(d.root, "apiVersion"), yamlsrc.Lookup(d.root, "kind"),
		yamlsrc.Lookup(d.root, "metadata", "name"), yamlsrc.Lookup(d.root, "metadata", "namespace"),
	}
	return c.features(d.root, func(n *yaml.Node) (string, bool) {
		if n.Value == d.id.name {
			return "", !slices.Contains(skip, n)
		}
		return n.Value, !slices.Contains(skip, n)
	})
}

// features returns a sorted sum for each key and scalar value under n.
func (c *comparison) features(n *yaml.Node, text func(*yaml.Node) (string, bool)) []uint64 {
	var sums []uint64
	walkValues("", n, func(key string, value *yaml.Node) {
		if len(value.Content) > 0 {
			return
		}
		if s, ok := text(value); ok {
			sums = append(sums, maphash.Comparable(c.hashes.seed, [2]string{key, s}))
		}
	})
	slices.Sort(sums)
	return sums
}

// overlap is the share that two sorted multisets have in common, from 0 to 1.
func overlap(a, b []uint64) float64 {
	total, common := len(a)+len(b), 0
	if total == 0 {
		return 1
	}
	for len(a) > 0 && len(b) > 0 {
		order := cmp.Compare(a[0], b[0])
		if order == 0 {
			common += 2
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return float64(common) / float64(total)
}

func (c *comparison) compareDocuments(f *filePair) {
	for _, d := range f.older.documents {
		if d.unmatched() {
			c.removeDocument(d)
		}
	}
	for _, d := range f.newer.documents {
		c.reportDuplicates(d)
		if d.unmatched() {
			c.addDocument(d)
			continue
		}
		if d.moved() {
			c.change(Change{File: f.path, Resource: d.resource(), Kind: Changed, Line: d.in.lineOf(d.root),
				Old: "in " + d.partner.in.file.path, New: "in " + f.path})
		}
		c.newWalker(d.partner, d).values(d.partner.root, d.root, nil, written)
		c.compareAnchors(d.partner, d)
	}
}

func (c *comparison) addDocument(d *document) {
	c.change(Change{File: d.in.file.path, Resource: d.resource(), Kind: Added, New: d.summary(), Line: d.in.lineOf(d.root)})
}

func (c *comparison) removeDocument(d *document) {
	f, line := d.in.file, d.in.lineOf(d.root)
	c.change(Change{File: f.path, Resource: d.resource(), Kind: Removed, Old: d.summary(), Line: line})
	if f.status() != StatusDeleted {
		c.lose(Loss{Kind: LossDocument, File: f.path, Line: line, Resource: d.resource(), Text: d.summary()})
	}
}
