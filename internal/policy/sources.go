package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/model"
)

var (
	parseFilter = memoize(model.ParseFilter)
	parseRegexp = memoize(regexp.Compile)
	parseRange  = memoize(semver.NewConstraint)
)

const latest = "latest"

// useFilter follows Flux v1.
func (r *Rule) useFilter() {
	w, pattern := r.workload, r.container.Filter
	// Markers and Keel say which containers are meant. Without this, automating
	// such a workload again would send its sidecars to any tag.
	chosen := r.annotated() && (pattern != "" || r.container.FollowDigest)
	switch {
	case !w.Automated, chosen:
	case w.AutomatedByKeel && w.Keel.Covers(r.container):
	case w.Marked:
		r.whyManual = "Only the marked containers of this workload are automated; this one needs a filter and fluxcd.io/automated."
	case w.Keel != nil:
		r.whyManual = "The workload's Keel settings leave this container out; it needs a filter and fluxcd.io/automated."
	}
	if pattern == "" && r.container.FollowDigest {
		r.followOwnTag()
		r.Description = "the digest of " + r.current.Tag
		return
	}
	if r.Description = pattern; pattern == "" {
		r.Description = "any tag"
	}
	filter, err := parseFilter(pattern)
	switch {
	case err != nil:
		r.markBroken("The filter matches nothing, because %v", err)
	case strings.HasPrefix(pattern, "semver:"):
		r.selector = selector{order: byVersion, key: whole(func(tag string) bool { return r.mayBeVersion(tag) && filter.Matches(tag) })}
	default:
		wantsLatest := strings.TrimPrefix(pattern, "glob:") == latest
		r.selector = selector{order: byBuild, key: whole(func(tag string) bool {
			return (wantsLatest || !strings.EqualFold(tag, latest)) && filter.Matches(tag)
		})}
	}
}

// mayBeVersion keeps a date, a build number or an all-digit hash from passing
// for a huge major version, unless the container runs such a tag already.
func (r Rule) mayBeVersion(tag string) bool { return !isSerial(tag) || isSerial(r.current.Tag) }

func isSerial(tag string) bool {
	number, _, _ := strings.Cut(tag, "-")
	return len(number) >= 3 && strings.Trim(number, digits) == ""
}

func (r *Rule) followOwnTag() {
	own := r.current.Tag
	r.digests = digestsFollowed
	r.selector = selector{order: byName, key: whole(func(tag string) bool { return tag == own })}
	if own == "" {
		r.markBroken("The image names no tag whose digest could be followed; write one, such as :latest")
	}
}

// useKeel follows Keel.
func (r *Rule) useKeel() {
	keel := r.workload.Keel
	r.Description = "keel.sh/policy " + keel.Policy
	kind, pattern, _ := strings.Cut(keel.Policy, ":")
	switch {
	case keel.Problem != "":
		r.markBroken("The Keel policy matches nothing, because %s", keel.Problem)
		if !r.workload.Automated {
			r.whyManual = r.Problem
		}
	case kind == "force" && (keel.MatchTag || r.current.Tag == latest):
		r.followOwnTag()
	case kind == "force":
		r.selector = selector{order: byBuild, key: whole(func(tag string) bool { return !strings.EqualFold(tag, latest) })}
	case kind == "glob":
		filter, _ := parseFilter(keel.Policy)
		r.selector = selector{order: byName, key: whole(filter.Matches)}
	case kind == "regexp":
		expression, _ := parseRegexp(pattern)
		r.selector = selector{order: byName, key: whole(expression.MatchString)}
		if expression.SubexpIndex("compare") >= 0 {
			r.selector = selector{order: byName, key: extracted(expression, "${compare}"), extracts: true}
		}
	default:
		r.selector = selector{order: byVersion, key: whole(keelVersions(keel, r.current.Tag))}
	}
}

// keelVersions takes the versions that all, major, minor or patch allow from a tag.
func keelVersions(keel *model.Keel, tag string) func(string) bool {
	from, err := semver.NewVersion(tag)
	if err != nil {
		from = semver.New(0, 0, 0, "", "")
	}
	return func(tag string) bool {
		to, _ := semver.NewVersion(tag)
		switch {
		case to == nil || isSerial(tag) || !strings.Contains(tag, "."):
			return false
		case keel.Policy == "all":
			return true
		case keel.MatchPreRelease && to.Prerelease() != from.Prerelease():
			return false
		case keel.Policy == "major" || err != nil:
			return true
		default:
			return to.Major() == from.Major() && (keel.Policy == "minor" || to.Minor() == from.Minor())
		}
	}
}

// useImagePolicy follows Flux v2.
func (r *Rule) useImagePolicy() {
	marks := r.container.Marks
	policy := r.index.ImagePolicy(marks.Policy, r.workload.File)
	name := "ImagePolicy " + marks.Policy
	if r.Description = name; policy.Kind != "" {
		r.Description += " (" + strings.TrimSpace(policy.Kind+" "+policy.Range) + ")"
	}
	switch {
	case !r.workload.Automated:
	case !marks.Tag && !marks.Digest:
		r.whyManual = "Only the image's name has a marker, so no tag is released."
	case policy.Uncovered && !r.annotated():
		r.whyManual = "No ImageUpdateAutomation covers this marker, so Flux would leave it alone; set fluxcd.io/automated to update it all the same."
	}
	switch {
	case policy.Suspended:
		r.whySuspended = name + " is suspended."
	case policy.RepositorySuspended:
		r.whySuspended = "ImageRepository " + policy.Repository + " is suspended."
	case policy.SuspendedAutomation != "":
		r.whySuspended = "ImageUpdateAutomation " + policy.SuspendedAutomation + " is suspended."
	}
	if policy.Problem != "" {
		r.markBroken("%s", policy.Problem)
		return
	}
	scanned, _ := fullName(policy.Image)
	if marks.Name && scanned != "" && scanned != r.Repository {
		r.markBroken("%s follows %s but the file names %s; release an image of the former by hand once", name, policy.Image, r.current.Name)
		return
	}
	r.Repository = scanned
	var err error
	if r.selector, err = fluxSelector(policy); err != nil {
		r.markBroken("%s matches nothing, because %v", name, err)
	}
	switch policy.Reflection {
	case "Never":
	case "IfNotPresent", "Always":
		// Flux writes no digest beside a marked tag, but one that is there is kept fresh.
		if marks.Digest {
			r.digests = max(r.digests, digestsPinned)
		}
		if policy.Reflection == "Always" && r.pins() {
			r.digests = digestsFollowed
		}
	default:
		r.markBroken("%s has the digestReflectionPolicy %q, which is not Never, IfNotPresent or Always", name, policy.Reflection)
	}
}

func fluxSelector(policy flux.ImagePolicy) (selector, error) {
	pattern, err := parseRegexp(policy.Pattern)
	if err != nil {
		return selector{}, fmt.Errorf("filterTags.pattern is not valid: %w", err)
	}
	s := selector{descending: policy.Order == "desc", extracts: policy.Pattern != "" && policy.Extract != ""}
	key := whole(pattern.MatchString)
	if s.extracts {
		key = extracted(pattern, policy.Extract)
	}
	exclusions := policy.Exclusions
	if len(exclusions) == 0 {
		exclusions = []string{`^.*\.sig$`}
	}
	excluded := make([]*regexp.Regexp, len(exclusions))
	for i, text := range exclusions {
		if excluded[i], err = parseRegexp(text); err != nil {
			return selector{}, fmt.Errorf("the exclusionList of ImageRepository %s is not valid: %w", policy.Repository, err)
		}
	}
	s.key = func(tag string) (string, bool) {
		value, taken := key(tag)
		return value, taken && !slices.ContainsFunc(excluded, func(e *regexp.Regexp) bool { return e.MatchString(tag) })
	}
	s.keyOfAny = key
	switch {
	case policy.Kind == "semver":
		s.order, s.descending = byVersion, false
		if s.strictRange, err = parseRange(policy.Range); err != nil {
			return selector{}, fmt.Errorf("its range %q is not valid: %w", policy.Range, err)
		}
	case policy.Order != "asc" && policy.Order != "desc":
		return selector{}, fmt.Errorf("its order is %q, and not asc or desc", policy.Order)
	case policy.Kind == "numerical":
		s.order = byNumber
	default:
		s.order = byName
	}
	return s, nil
}
