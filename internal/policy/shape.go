package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const digits = "0123456789"

var (
	numberPattern = regexp.MustCompile(`\d+`)
	wordPattern   = regexp.MustCompile(`[A-Za-z0-9]+`)
	// "g" is how git describe opens a hash.
	hashPattern = regexp.MustCompile(`^g?[0-9a-f]{7,64}$`)
	// versionPattern splits a tag around its first dotted number.
	versionPattern = regexp.MustCompile(`^(\D*?)v?(\d+(?:\.\d+)+)(.*)$`)
	preRelease     = regexp.MustCompile(`(?i)^[-._]?(alpha|beta|rc|pre|preview)([-._]?\d+)?$`)
)

// isHash reports whether a word looks like a commit's hash. One with digits
// only is taken for a date or a counter, unless it has a hash's usual length.
func isHash(word string) bool {
	return len(word) >= 7 && hashPattern.MatchString(word) && strings.ContainsAny(word, digits) &&
		(strings.Trim(word, digits) != "" || len(word) == 7 || len(word) == 40)
}

// shape is a tag taken apart into its numbers and the text around them.
type shape struct {
	// frame has '#' for each number. It is empty when the numbers have no order.
	frame   string
	numbers []string
}

func shapeOf(tag string) shape {
	var s shape
	var frame strings.Builder
	for rest := tag; rest != ""; {
		text := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return r < '0' || r > '9' }))]
		after := strings.TrimLeft(rest[len(text):], digits)
		frame.WriteString(text)
		if number := rest[len(text) : len(rest)-len(after)]; number != "" {
			frame.WriteByte('#')
			s.numbers = append(s.numbers, number)
		}
		rest = after
	}
	if len(s.numbers) == 0 || slices.ContainsFunc(strings.FieldsFunc(tag, isSeparator), isHash) {
		return shape{}
	}
	s.frame = frame.String()
	return s
}

func isSeparator(r rune) bool { return r == '-' || r == '.' || r == '_' }

// isLike reports whether two tags are of one series. A year is not the next major version.
func (s shape) isLike(other shape) bool {
	if s.frame == "" || s.frame != other.frame {
		return false
	}
	gap := len(s.numbers[0]) - len(other.numbers[0])
	return max(gap, -gap) <= 1
}

// isBelow reports whether other is a later tag of a series with at least so many numbers.
func (s shape) isBelow(other shape, numbers int) bool {
	return len(s.numbers) >= numbers && s.isLike(other) && slices.CompareFunc(s.numbers, other.numbers, compareNumbers) < 0
}

// compareNumbers compares runs of digits of any length.
func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// isLowerVersion reports whether both tags contain a version, after the same
// prefix, and tag's is the lower. What follows the version counts only when it
// names a pre-release, since it is as often a hash or a variant.
func isLowerVersion(tag, than string) bool {
	a, b := versionPattern.FindStringSubmatch(tag), versionPattern.FindStringSubmatch(than)
	if a == nil || b == nil || a[1] != b[1] {
		return false
	}
	own, others := strings.Split(a[2], "."), strings.Split(b[2], ".")
	shared := min(len(own), len(others))
	if order := slices.CompareFunc(own[:shared], others[:shared], compareNumbers); order != 0 || len(own) != len(others) {
		return order < 0
	}
	return preRelease.MatchString(a[3]) && (b[3] == "" || shapeOf(a[3]).isBelow(shapeOf(b[3]), 1))
}

var plainVersion = regexp.MustCompile(`^v?0*(\d+)\.0*(\d+)(?:\.\d+)?$`)

// SuggestFilter returns a filter that takes the tag and its likely successors,
// or "" for a tag such as "latest", whose form says nothing about others.
func SuggestFilter(currentTag string) string {
	if !strings.ContainsAny(currentTag, digits) || isPlaceholder(currentTag) {
		return ""
	}
	if parts := plainVersion.FindStringSubmatch(currentTag); parts != nil && len(currentTag) < 20 {
		if len(parts[1]) >= 4 { // a calendar's numbers promise nothing about compatibility
			return fmt.Sprintf("semver:>=%s.%s", parts[1], parts[2])
		}
		return fmt.Sprintf("semver:~%s.%s", parts[1], parts[2])
	}
	kept := 0
	if parts := versionPattern.FindStringSubmatchIndex(currentTag); parts != nil {
		// Of a version, all but the last number stay, unless it opens with a year.
		if version := currentTag[parts[4]:parts[5]]; strings.Index(version, ".") < 4 {
			kept = parts[4] + strings.LastIndex(version, ".") + 1
		}
	}
	var pattern strings.Builder
	pattern.WriteString(regexp.QuoteMeta(currentTag[:kept]))
	rest, done := currentTag[kept:], 0
	for _, span := range wordPattern.FindAllStringIndex(rest, -1) {
		word, before := rest[span[0]:span[1]], currentTag[:kept+span[0]]
		pattern.WriteString(regexp.QuoteMeta(rest[done:span[0]]))
		switch done = span[1]; {
		case !isHash(word):
			pattern.WriteString(numberPattern.ReplaceAllLiteralString(word, `\d+`))
		case before != "" && !strings.ContainsAny(before, digits):
			return "glob:" + before + "*"
		case word[0] == 'g':
			pattern.WriteString(`g[0-9a-f]{7,}`)
		default:
			pattern.WriteString(`[0-9a-f]{7,}`)
		}
	}
	return "regexp:^" + pattern.String() + regexp.QuoteMeta(rest[done:]) + "$"
}

// isPlaceholder reports whether text contains something that a later tool fills in.
func isPlaceholder(text string) bool { return strings.ContainsAny(text, "${}()<>% ") }

// CompareVersions orders two tags by their text alone: negative if a is the lower. ok is false where that tells nothing, as of two commits' hashes.
func CompareVersions(a, b string) (order int, ok bool) {
	switch x, y := shapeOf(a), shapeOf(b); {
	case x.isBelow(y, 1):
		return -1, true
	case y.isBelow(x, 1):
		return 1, true
	}
	x, errX := semver.NewVersion(a)
	y, errY := semver.NewVersion(b)
	if errX != nil || errY != nil || !strings.Contains(a, ".") || !strings.Contains(b, ".") {
		return 0, false
	}
	order = cmp.Or(cmp.Compare(x.Major(), y.Major()), cmp.Compare(x.Minor(), y.Minor()), cmp.Compare(x.Patch(), y.Patch()))
	// Any other suffix may be a hash or a flavour.
	isStage := func(v *semver.Version) bool { return v.Prerelease() == "" || preRelease.MatchString(v.Prerelease()) }
	if order == 0 && isStage(x) && isStage(y) {
		order = x.Compare(y)
	}
	return order, order != 0
}
