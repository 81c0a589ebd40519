package guard

import (
	"cmp"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
)

// Digest refuses a new tag beside the old digest. The digest decides what is pulled, so the old image would keep running under the new name.
func Digest(c *Change) (v Verdict) {
	if c.Result.KnownImages {
		return v
	}
	check := func(changes []catalog.ImageChange, where func(catalog.ImageChange, int) model.Location) {
		for _, change := range changes {
			for _, container := range change.Containers() {
				from, to := container.From, container.To
				if to.Digest == "" || to.Digest != from.Digest || to.Tag == from.Tag || to.Tag == "" || from.Tag == "" || c.InRegistry(to) {
					continue
				}
				v.refuse(model.Refused(where(change, container.Line), "%s gets the tag %s beside the digest of %s, so the old image would keep running", container.Name, to.Tag, from.Tag),
					c.Request.Force.Policy, "give the new tag's own digest", "this change goes ahead all the same")
			}
		}
	}
	check(c.Images, func(change catalog.ImageChange, line int) model.Location {
		return model.Location{File: change.After.File, Line: line}
	})
	for _, t := range c.Transitions {
		check(t.Images, func(catalog.ImageChange, int) model.Location {
			return model.Location{File: cmp.Or(t.Root().Path, t.Root().File)}
		})
	}
	return v
}
