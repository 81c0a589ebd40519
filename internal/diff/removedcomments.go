package diff

import "github.com/intact/intact/internal/model"

// CompareStrictly is [Compare] for bytes that nobody typed: a comment that goes with its entry is lost too.
func CompareStrictly(files []model.FileChange) Report {
	c := compare(files)
	for _, f := range c.files {
		for _, removed := range f.older.removals {
			for _, x := range f.older.commentsOf(removed.span) {
				if !x.released || x.partner != nil || x.reworded || c.successors[x.steers] != nil {
					continue
				}
				x.released = false // it may be beside two entries
				loss := Loss{Kind: LossComment, File: f.path, Line: x.line(), Text: trim(x.shown())}
				if x.document != nil {
					loss.Resource = x.document.resource()
				}
				c.lose(loss)
			}
		}
	}
	c.sortFindings()
	return c.report
}
