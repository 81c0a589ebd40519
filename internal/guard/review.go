package guard

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/snapshot"
)

// Review asks for a second person where a review rule covers a file or a root that the change reaches.
func Review(c *Change) Verdict {
	return Verdict{Needs: NeedsOf(c.Before.Settings.Review, c.Result.Paths(), c.Effect)}
}

// NeedsOf is [Review] for a change that was planned earlier. effect may be nil.
func NeedsOf(review settings.Review, files []string, effect *snapshot.Effect) (needs []Need) {
	if effect != nil {
		files = slices.Concat(files, effect.Roots, effect.Through)
	}
	if review.Fault != nil && len(files) > 0 {
		needs = append(needs, Need{File: files[0], Fault: review.Fault.String()})
	}
	for _, rule := range review.Rules {
		if at := slices.IndexFunc(files, rule.Paths.Covers); at >= 0 {
			needs = append(needs, Need{File: files[at], Groups: rule.Groups})
		}
	}
	return needs
}

// Need is a review rule that a change has yet to meet.
type Need struct {
	// File is the first that the rule covers.
	File string `json:"file"`
	// Groups, if any, are those that the second person must be in one of.
	Groups []string `json:"groups,omitempty"`
	// Fault is given when the rules cannot be read, so that everything needs approval.
	Fault string `json:"fault,omitempty"`
}

// String is a sentence.
func (n Need) String() string {
	switch {
	case n.Fault != "":
		return "Every change needs a second person until the review rules can be read: " + n.Fault + "."
	case len(n.Groups) > 0:
		return n.File + " needs a second person from " + strings.Join(n.Groups, " or ") + "."
	}
	return n.File + " needs a second person."
}

// IsMetBy reports whether the approval of someone in some groups would do.
func (n Need) IsMetBy(groups []string) bool {
	return len(n.Groups) == 0 || slices.ContainsFunc(n.Groups, func(group string) bool { return slices.Contains(groups, group) })
}
