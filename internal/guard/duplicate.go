package guard

import (
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
)

// Duplicate refuses a change that gives a mapping a key twice. No force passes it.
func Duplicate(c *Change) Verdict {
	found := diff.NewDuplicates(c.Files)
	if len(found) == 0 {
		return Verdict{}
	}
	first := found[0]
	return Verdict{Refusal: model.Refused(model.Location{File: first.File, Line: first.Line}, "after this change %s; join the two, or remove one", first.Text)}
}
