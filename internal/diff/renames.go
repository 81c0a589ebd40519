package diff

import (
	"cmp"
	"slices"
)

// matchRenamedFiles pairs what is left of deleted files with what is new in added ones: a file
// is often edited, or its object renamed, in the commit that renames it.
func (c *comparison) matchRenamedFiles(olds, news []*document) {
	c.matchCopies()
	olds, news = link(olds, news, func(d *document) (identity, bool) {
		return identity{kind: d.id.kind, name: d.id.name}, d.id != identity{}
	}, linkDocuments)
	olds = slices.DeleteFunc(olds, func(d *document) bool { return d.in.file.status() != StatusDeleted })
	news = slices.DeleteFunc(news, func(d *document) bool { return d.in.file.status() != StatusAdded })
	if len(olds)*len(news) > maxScored {
		return
	}
	type candidate struct {
		older, newer *document
		similarity   float64
	}
	var candidates []candidate
	newContents := mapped(news, c.contents)
	for _, older := range olds {
		contents := c.contents(older)
		// Objects of one kind look much alike, so under another name they need more in common.
		least := minRenameSimilarity
		if older.id != (identity{}) {
			least = minRenamedObjectSimilarity
		}
		for j, newer := range news {
			similarity := overlap(contents, newContents[j])
			if len(contents) > 0 && similarity >= least && textAt(older.root, "kind") == textAt(newer.root, "kind") {
				candidates = append(candidates, candidate{older, newer, similarity})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, best := range candidates {
		if best.older.unmatched() && best.newer.unmatched() {
			linkDocuments(best.older, best.newer)
		}
	}
}

const minRenamedObjectSimilarity = 0.9

// matchCopies finds the renamed files that have no document to be known by.
func (c *comparison) matchCopies() {
	var deleted, added []*version
	for _, f := range c.files {
		if f.status() == StatusDeleted {
			deleted = append(deleted, f.older)
		} else if f.status() == StatusAdded {
			added = append(added, f.newer)
		}
	}
	link(deleted, added, func(v *version) (string, bool) { return string(v.src), len(v.documents) == 0 },
		func(older, _ *version) { older.file.copied = true })
}
