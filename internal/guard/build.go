package guard

import (
	"fmt"

	"github.com/intact/intact/internal/model"
)

// Build refuses a change after which a root of an environment no longer builds. No force passes it.
func Build(c *Change) Verdict {
	for _, t := range c.Transitions {
		if cause := t.Broken; cause != nil && len(t.Environments) > 0 {
			return Verdict{Refusal: &model.Refusal{Reason: model.ReasonBreaksBuild, File: cause.File, Line: cause.Line, Message: fmt.Sprintf(
				"this change would break the build of %s for %s: %s", t.Root().Title(), t.Name(), cause.Message)}}
		}
	}
	return Verdict{}
}
