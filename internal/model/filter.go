package model

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Filter is one of Flux v1's tag patterns.
type Filter struct {
	constraint *semver.Constraints
	pattern    *regexp.Regexp
}

// ParseFilter reads "semver:RANGE", "regexp:PATTERN" (or "regex:"; not
// anchored) or "glob:PATTERN", in which only '*' is special. Anything else is a
// glob, and the empty filter matches every tag.
func ParseFilter(text string) (Filter, error) {
	var filter Filter
	var err error
	kind, rest, hasKind := strings.Cut(text, ":")
	switch {
	case text == "":
	case hasKind && kind == "semver":
		filter.constraint, err = semver.NewConstraint(rest)
	case hasKind && (kind == "regexp" || kind == "regex"):
		filter.pattern, err = regexp.Compile(rest)
	default:
		glob := regexp.QuoteMeta(strings.TrimPrefix(text, "glob:"))
		filter.pattern, err = regexp.Compile("^" + strings.ReplaceAll(glob, `\*`, ".*") + "$")
	}
	if err != nil {
		return Filter{}, Invalid("%q is not a valid tag filter: %v", text, err)
	}
	return filter, nil
}

// Matches reports whether the filter lets a tag through.
func (f Filter) Matches(tag string) bool {
	if f.constraint != nil {
		version, err := semver.NewVersion(tag)
		return err == nil && f.constraint.Check(version)
	}
	return f.pattern == nil || f.pattern.MatchString(tag)
}
