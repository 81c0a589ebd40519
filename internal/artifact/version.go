package artifact

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/intact/intact/internal/render"
)

var commitHash = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

// parseVersion is nil for what Flux takes for no version. It allows a v and leading zeros, and wants three numbers.
func parseVersion(text string) *semver.Version {
	if strings.Count(text, ".") < 2 {
		return nil
	}
	version, _ := semver.NewVersion(text)
	return version
}

// highest returns the index of the highest version in a range. Of equal versions it takes the first.
func highest(versions []string, within string) (int, error) {
	within = cmp.Or(within, "*")
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return 0, fmt.Errorf("%.100q is neither a version nor a range of versions", within)
	}
	var best *semver.Version
	var at int
	for i, text := range versions {
		if version := parseVersion(text); version != nil && constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best, at = version, i
		}
	}
	if best == nil {
		return 0, fmt.Errorf("the repository has no version that matches %.100q", within)
	}
	return at, nil
}

// isExact reports whether a remote names content that is not expected to change: a digest, a commit or one version.
func isExact(remote render.Remote) bool {
	ref := remote.Ref
	switch remote.Kind {
	case render.RemoteChart:
		return parseVersion(ref.SemVer) != nil
	case render.RemoteOCI:
		return ref.Digest != "" || parseVersion(fromTag(cmp.Or(ref.SemVer, ref.Tag))) != nil
	case render.RemoteGit:
		return commitOf(ref) != "" || parseVersion(strings.TrimPrefix(cmp.Or(ref.Name, ref.Tag, ref.SemVer), tagPrefix)) != nil
	}
	return false
}

// commitOf is the commit that a reference names, or "". kustomize writes one where it would write a branch.
func commitOf(ref render.Ref) string {
	if ref.Commit == "" && commitHash.MatchString(ref.Name) {
		return strings.ToLower(ref.Name)
	}
	return strings.ToLower(ref.Commit)
}

// A registry's tag cannot have a plus sign, so Helm writes an underscore.
func toTag(version string) string { return strings.ReplaceAll(version, "+", "_") }
func fromTag(tag string) string   { return strings.ReplaceAll(tag, "_", "+") }
