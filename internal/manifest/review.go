package manifest

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const reviewKey = "review"

// Review is the "review" section of the settings file.
type Review struct {
	Rules []ReviewRule
	// Fault is why some rule may be missing. Every change then needs a second person.
	Fault *Problem
	// environments is that section as written. It decides which roots a change reaches, and so which rules apply.
	environments string
}

// ReviewRule says that a change to some paths needs a second person.
type ReviewRule struct {
	Paths Paths
	// Groups, if any, are those that the second person must be in one of.
	Groups []string
}

// Review returns the review rules, which callers must not change.
func (x *Index) Review() Review { return x.settings.reviewRules() }

// NamesEnvironments reports whether the settings have that section.
func (x *Index) NamesEnvironments() bool { return x.settings.review.environments != "" }

func (s *summary) reviewRules() Review {
	if s.unreadable != nil && !s.lacksReview {
		return Review{Fault: s.unreadable}
	}
	return s.review
}

// mentionsReview tells, of a settings file that cannot be read, whether it may hold rules.
var mentionsReview = regexp.MustCompile(`(?i)reviews?["']?\s*:|\x00`)

// ChangesReview reports whether the changes may alter a review rule.
func ChangesReview(files []FileChange) bool {
	return slices.ContainsFunc(files, func(change FileChange) bool {
		if change.Path != SettingsFile {
			return false
		}
		before, after := summarize(SettingsFile, change.Before).reviewRules(), summarize(SettingsFile, change.After).reviewRules()
		return before.Fault != nil || after.Fault != nil || !reflect.DeepEqual(before.Rules, after.Rules) ||
			len(before.Rules) > 0 && before.environments != after.environments
	})
}

func (s *scanner) scanReview(root *cursor) (review Review) {
	r := &settingsReader{scanner: s}
	for entry := range root.children() {
		if key := entry.step.key; key != reviewKey && len(key) < 2*len(reviewKey) && levenshtein.ComputeDistance(strings.ToLower(key), reviewKey) <= 1 {
			r.fail(entry, "unknown key %q; did you mean %s?", key, reviewKey)
		}
	}
	if section := root.at(reviewKey); section != nil {
		if duplicate := s.duplicateOnWay(section); duplicate != nil {
			r.failAt(duplicate.Line, duplicate.Message)
		}
		r.items(section, func(c *cursor) {
			var rule ReviewRule
			good := r.fields(c, "a review rule", readers{
				"paths":  func(c *cursor) { rule.Paths = r.paths(c) },
				"groups": func(c *cursor) { r.words(c, func(group *cursor) { rule.Groups = append(rule.Groups, group.text()) }) },
			})
			if good && c.at("paths") == nil {
				r.fail(c, "a review rule needs paths; . is the whole repository")
			}
			review.Rules = append(review.Rules, rule)
		})
	}
	if section := root.at("environments"); section != nil {
		span := s.source.Span(section.node)
		review.environments = string(s.source.Source[span.Start:span.End])
	}
	review.Fault = r.fault
	return review
}
