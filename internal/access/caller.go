package access

import (
	"fmt"
	"slices"

	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/model"
)

// Caller is someone at work on one repository.
type Caller struct {
	Name string
	// Token names the API token that they act through, if any.
	Token      string
	Rights     Rights
	Repository string
}

// Owner is whoever can write to the files anyway, as in a folder on disk.
func Owner() Caller { return Caller{Rights: Everything()} }

// Area is where the caller has a role.
func (c Caller) Area(role Role) Area { return c.Rights.Area(role, c.Repository) }

// Forbidden is the refusal of something that needs a role which the caller lacks. what continues "needed to".
func (c Caller) Forbidden(role Role, what string) *model.Refusal {
	who := c.Name
	if c.Token != "" {
		who = fmt.Sprintf("the token %q of %s", c.Token, c.Name)
	}
	return &model.Refusal{Reason: model.ReasonForbidden, Message: fmt.Sprintf("the %s role is needed to %s, and %s does not have it; ask an admin of Intact", role, what, who)}
}

// Shows reports whether a viewer of the area may read a file, given the places of all that it contains.
func (a Area) Shows(file string, places func() []model.Place) bool {
	// The settings have the rules that bind everyone, and the locks of files that cannot carry their own.
	return a.Whole() || (file == model.SettingsFile || file == flux.IgnoreFile) && !a.Empty() || a.Covers(model.Place{File: file}) ||
		places != nil && !slices.ContainsFunc(places(), func(place model.Place) bool { return !a.Covers(place) })
}
