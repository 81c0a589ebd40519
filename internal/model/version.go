package model

import (
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// IsLowerVersion compares two tags that are both versions. A tag without a dot or
// a leading "v" may be a commit's hash, and says nothing about order.
func IsLowerVersion(from, to string) bool {
	version := func(tag string) *semver.Version {
		if !strings.Contains(tag, ".") && !strings.HasPrefix(tag, "v") {
			return nil
		}
		parsed, _ := semver.NewVersion(tag)
		return parsed
	}
	before, after := version(from), version(to)
	return before != nil && after != nil && after.LessThan(before)
}

// IsHigherVersion also orders two plain numbers, if they are too short to be hashes.
func IsHigherVersion(from, to string) bool {
	const shortestHash = 7
	before, errBefore := strconv.Atoi(from)
	after, errAfter := strconv.Atoi(to)
	return IsLowerVersion(to, from) || errBefore == nil && errAfter == nil && len(to) < shortestHash && after > before
}

// IsDowngrade reports whether one image's tag is a lower version than another's.
func IsDowngrade(from, to string) bool {
	return IsLowerVersion(SplitImage(from).Tag, SplitImage(to).Tag)
}
