package guard

import (
	"slices"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/settings"
)

// Role refuses what the caller's roles do not allow.
func Role(c *Change) Verdict {
	return Verdict{Refusal: Authorize(c.Caller, c.Before.Whole(), c.Request, c.Files)}
}

// Authorize is [Role] for files that were planned earlier. With no files, it asks only whether the caller may change anything, and needs no index.
func Authorize(caller access.Caller, index *catalog.Index, request op.Info, files []model.FileChange) *model.Refusal {
	if !caller.Area(access.Admin).Whole() && slices.ContainsFunc(files, func(file model.FileChange) bool {
		return file.Path == model.SettingsFile && settings.ChangesReview(file.Before, file.After)
	}) {
		return caller.Forbidden(access.Admin, "change the review rules of "+caller.Repository)
	}
	area, seen := caller.Area(access.Operator), caller.Area(access.Viewer)
	if area.Empty() {
		return caller.Forbidden(access.Operator, "change "+caller.Repository)
	}
	if area.Whole() || len(files) == 0 {
		return nil
	}
	for _, file := range files {
		if file.Before != nil && !seen.Shows(file.Path, func() []model.Place { return index.Places(file.Path) }) {
			return OutOfReach(caller)
		}
	}
	// Hiding the settings from Flux comes with creating them, for whoever may do that.
	manifests := slices.DeleteFunc(slices.Clone(files), func(file model.FileChange) bool { return file.Path == flux.IgnoreFile && len(files) > 1 })
	places := catalog.PlacesTouched(index, manifests, request.Verbatim)
	if request.Global {
		places = append(places, model.Place{File: model.SettingsFile})
	}
	for _, place := range places {
		if area.Covers(place) {
			continue
		}
		what := "change " + place.File
		if place.Namespace != "" {
			what += " in the namespace " + place.Namespace
		}
		return caller.Forbidden(access.Operator, what)
	}
	return nil
}

// OutOfReach refuses a change without naming the file, which the caller may not see.
func OutOfReach(caller access.Caller) *model.Refusal {
	return caller.Forbidden(access.Operator, "change every file that this reaches")
}
