package diff

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// follows reports whether two aliases stand for the same anchor in its two versions.
// The walk is in the new order, so an anchor has been seen before its aliases.
func (w *walker) follows(older, newer *yaml.Node) bool {
	return older.Kind == yaml.AliasNode && newer.Kind == yaml.AliasNode && w.successors[older.Alias] == newer.Alias
}

// aliases compares two values of which at least one is an alias.
func (w *walker) aliases(older, newer *yaml.Node, at *path, how reach) {
	expanded := older.Kind == yaml.AliasNode && newer.Kind != yaml.AliasNode
	if expanded && how == written {
		w.reportLoss(Loss{Kind: LossAnchor, Text: fmt.Sprintf("the alias *%s was replaced by a value", older.Value)}, older, at)
	}
	// A renamed anchor is one loss, at the anchor.
	follows := w.follows(older, newer)
	if expanded || follows || !w.hashes.same(older, newer) {
		w.cutValues(older, newer, how)
	}
	how = max(how, borrowed)
	if follows {
		how = followed
	}
	w.values(yamlsrc.Resolve(older), yamlsrc.Resolve(newer), at, how)
}

// mergeChange says what became of a mapping's "<<" entries.
type mergeChange struct{ unchanged, lost bool }

func (w *walker) merges(older, newer *yaml.Node, at *path, how reach, gone accounted) mergeChange {
	oldKeys, oldSources := mergesOf(older)
	newKeys, newSources := mergesOf(newer)
	if slices.EqualFunc(oldSources, newSources, w.follows) {
		return mergeChange{unchanged: true}
	}
	var result mergeChange
	if how != written {
		return result
	}
	names := map[string]bool{}
	for _, source := range newSources {
		names[source.Value] = true
	}
	for _, source := range oldSources {
		if source.Kind == yaml.AliasNode && !names[source.Value] {
			result.lost = true
			w.reportLoss(Loss{Kind: LossAnchor, Text: fmt.Sprintf("the merge of *%s was removed", source.Value)}, source, at)
		}
	}
	if result.lost || !slices.EqualFunc(oldSources, newSources, w.hashes.same) && !w.hashes.same(older, newer) {
		for _, key := range slices.Concat(oldKeys, newKeys) {
			gone[key] = true
		}
	}
	return result
}

// mergesOf returns a mapping's "<<" keys, and the aliases or mappings that they name.
func mergesOf(mapping *yaml.Node) (keys, sources []*yaml.Node) {
	for entry := range slices.Chunk(mapping.Content, 2) {
		key, value := entry[0], entry[1]
		if !yamlsrc.IsMergeKey(key) || len(yamlsrc.MergeSources(value)) == 0 {
			continue
		}
		keys = append(keys, key)
		if value.Kind == yaml.SequenceNode {
			sources = append(sources, value.Content...)
		} else {
			sources = append(sources, value)
		}
	}
	return keys, sources
}

// compareAnchors reports the anchors that a document no longer has.
func (c *comparison) compareAnchors(older, newer *document) {
	used := map[*yaml.Node]bool{}
	anchorsOf := func(d *document) (anchored []*yaml.Node) {
		walk(d.root, func(n *yaml.Node) {
			if n.Anchor != "" {
				anchored = append(anchored, n)
			}
			if n.Alias != nil {
				used[n.Alias] = true
			}
		})
		return anchored
	}
	lost, added := link(anchorsOf(older), anchorsOf(newer),
		func(n *yaml.Node) (string, bool) { return n.Anchor, true }, func(_, _ *yaml.Node) {})
	for _, n := range lost {
		if start := older.in.yaml.Layout(n).Outer; !older.in.isRemoved(start) {
			c.lose(Loss{Kind: LossAnchor, File: older.in.file.path, Line: older.in.lineAt(start), Resource: older.resource(),
				Text: fmt.Sprintf("the anchor &%s was removed", n.Anchor)})
		}
		older.in.cutProperties(n)
	}
	for _, n := range added {
		// What a new anchor is used for shows at its aliases.
		if used[n] {
			newer.in.cutProperties(n)
		}
	}
}

func (v *version) cutProperties(n *yaml.Node) {
	layout := v.yaml.Layout(n)
	v.cutWithBlanksBefore(layout.Outer, layout.Opening)
}

// cautionAliases names each alias whose value changed although its own line need not have.
func (c *comparison) cautionAliases(f *filePair) {
	if !f.parsed() || !f.newer.yaml.HasAliases() {
		return
	}
	changed := map[*yaml.Node]bool{}
	for _, d := range f.newer.documents {
		if d.unmatched() {
			continue
		}
		walk(d.partner.root, func(older *yaml.Node) {
			if newer := c.successors[older]; newer != nil && older.Anchor != "" && !c.hashes.same(older, newer) {
				changed[newer] = true
			}
		})
	}
	for _, d := range f.newer.documents {
		items := map[*yaml.Node]bool{}
		if d.isList() {
			for _, item := range itemsOf(yamlsrc.Entries(d.root), "items") {
				items[item] = true
			}
		}
		resource := d.resource()
		walk(d.root, func(n *yaml.Node) {
			if items[n] {
				resource = newDocument(d.in, n, d.itemKind()).resource()
			}
			if changed[n.Alias] {
				line := f.newer.lineOf(n)
				c.caution(model.Caution{Kind: CautionAlias, File: f.path, Line: line, Text: fmt.Sprintf(
					"The alias *%s on line %d (%s) follows the value anchored on line %d, so it changes too.",
					n.Value, line, resource, f.newer.lineAt(f.newer.yaml.Layout(n.Alias).Outer))})
			}
		})
	}
}
