package diff

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// NewDuplicates lists the keys that a mapping has twice only in the new version.
func NewDuplicates(files []model.FileChange) []Loss {
	// Most changes have no duplicate at all, and are spared the comparison.
	if !slices.ContainsFunc(files, func(file model.FileChange) bool {
		found := false
		_, err := yamlsrc.Stream(file.After, func(*yamlsrc.File) yamlsrc.Visitor {
			return func(_ int, root *yaml.Node) { found = found || hasDuplicate(root) }
		})
		return err == nil && found
	}) {
		return nil
	}
	return slices.DeleteFunc(Compare(files).Losses, func(loss Loss) bool { return loss.Kind != LossDuplicate })
}

// duplicate is a key that hides an earlier entry of its mapping.
type duplicate struct {
	key    *yaml.Node
	hidden yamlsrc.Entry
	at     *path
}

// ownDuplicates leaves merged entries out, since overriding one is what merging is for.
func ownDuplicates(n *yaml.Node) (found []duplicate) {
	if n.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]yamlsrc.Entry{}
	for entry := range slices.Chunk(n.Content, 2) {
		key := yamlsrc.Resolve(entry[0])
		if key.Kind != yaml.ScalarNode || yamlsrc.IsMergeKey(key) {
			continue
		}
		if earlier, ok := seen[key.Value]; ok {
			found = append(found, duplicate{key: entry[0], hidden: earlier})
		}
		seen[key.Value] = yamlsrc.Entry{Key: entry[0], Value: entry[1]}
	}
	return found
}

func hasDuplicate(n *yaml.Node) bool {
	return len(ownDuplicates(n)) > 0 || slices.ContainsFunc(n.Content, hasDuplicate)
}

func (v *version) duplicatesUnder(n *yaml.Node, at *path) []duplicate {
	found := ownDuplicates(n)
	for i := range found {
		found[i].at = at.withKey(v.keyText(found[i].key))
	}
	switch n.Kind {
	case yaml.MappingNode:
		for entry := range slices.Chunk(n.Content, 2) {
			found = append(found, v.duplicatesUnder(entry[1], at.withKey(v.keyText(entry[0])))...)
		}
	case yaml.SequenceNode:
		names := v.itemNames(n)
		for i, item := range n.Content {
			found = append(found, v.duplicatesUnder(item, at.withItem(itemStep(names, i)))...)
		}
	}
	return found
}

// reportDuplicates reports those of a new document that its old version did not have.
// One that was there is known by its place or, if that has moved, by what it hides.
func (c *comparison) reportDuplicates(d *document) {
	if !hasDuplicate(d.root) {
		return
	}
	var olds []duplicate
	if !d.unmatched() {
		olds = d.partner.in.duplicatesUnder(d.partner.root, nil)
	}
	keep := func(_, _ duplicate) {}
	olds, news := link(olds, d.in.duplicatesUnder(d.root, nil), func(x duplicate) (string, bool) { return x.at.String(), true }, keep)
	_, news = link(olds, news, func(x duplicate) (uint64, bool) {
		return c.hashes.mix(c.hashes.keySum(x.key), c.hashes.sum(x.hidden.Value)), true
	}, keep)
	for _, x := range news {
		c.lose(Loss{Kind: LossDuplicate, File: d.in.file.path, Line: d.in.lineOf(x.key), Resource: d.resource(), Path: x.at.String(),
			Text: fmt.Sprintf("the duplicate key %s hides the one on line %d", x.at, d.in.lineOf(x.hidden.Key))})
	}
}
