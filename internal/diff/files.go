package diff

import "slices"

// reportExistence reports a file that came or went, where its documents do not say so.
func (c *comparison) reportExistence(f *filePair) {
	whole := Change{File: f.path, Resource: fileResource(f.path)}
	switch f.status() {
	case StatusAdded:
		if len(f.newer.documents) == 0 {
			whole.Kind, whole.New = Added, lineCount(len(f.newer.lines))
			c.change(whole)
		}
	case StatusDeleted:
		if len(f.older.documents) == 0 {
			whole.Kind, whole.Old = Removed, lineCount(len(f.older.lines))
			c.change(whole)
		}
		if !f.renamed() {
			c.lose(Loss{Kind: LossFile, File: f.path, Line: min(1, len(f.older.lines)), Resource: whole.Resource, Text: f.path})
		}
	}
}

// renamed reports whether all that a deleted file contained is now in other files.
func (f *filePair) renamed() bool {
	return f.copied || len(f.older.documents) > 0 && !slices.ContainsFunc(f.older.documents, (*document).unmatched)
}

// accountForTheRest keeps the package's promise whatever the finer checks let pass:
// a file with no finding has gained a comment, and has lost no byte.
func (c *comparison) accountForTheRest() {
	explained := map[string]bool{}
	for _, change := range c.report.Changes {
		explained[change.File] = true
	}
	for _, loss := range c.report.Losses {
		explained[loss.File] = true
	}
	for _, f := range c.files {
		onlyGained := isSubsequence(f.older.src, f.newer.src)
		if explained[f.path] || f.commentsEdited || slices.ContainsFunc(f.older.documents, (*document).moved) || onlyGained && len(f.newer.comments) > len(f.older.comments) {
			continue
		}
		first := f.rows[slices.IndexFunc(f.rows, f.rowChanged)]
		loss := Loss{Kind: LossFormat, File: f.path, Line: first.older + 1, Text: string(rewritten)}
		if first.older == absent {
			loss.Line = first.newer + 1
			if onlyGained && trim(f.newer.lines[first.newer]) == "" {
				loss.Text = string(blanksAdded)
			}
		}
		c.lose(loss)
	}
}

func isSubsequence[T comparable](part, whole []T) bool {
	return missingFrom(whole, part) == 0
}

// missingFrom counts the items of part that are left when whole has been searched in order.
func missingFrom[T comparable](whole, part []T) int {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part)
}
