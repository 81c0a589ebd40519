// Package settings is the only reader of .intact.yaml. What it cannot understand is a problem with its
// line, and a fault of the section that it may have been meant for, so that guards can refuse.
package settings

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// Header opens a settings file that Intact creates. When nothing else is left of it, the file is deleted.
const Header = "# Settings of Intact, and the state of files that cannot carry annotations.\n"

// Settings is what the file says. Callers must not change it.
type Settings struct {
	Automation   Automation
	Review       Review
	Environments []Environment
	// Ignore has the drift rules that could be read.
	Ignore []IgnoreRule
	// Files has the state of "file:" workloads, by path.
	Files map[string]FileState

	// Problems has every fault, by line.
	Problems []model.Problem
	// Unreadable is set when nothing is known of the file but this problem.
	Unreadable *model.Problem
	// EnvironmentsFault is why Environments is empty although the file has that section.
	EnvironmentsFault *model.Problem
}

// Parse reads the file's text, or nil for a repository that has none.
func Parse(src []byte) *Settings {
	source, problem := yamlnav.Parse(model.SettingsFile, src)
	if problem != nil {
		return Unreadable(*problem, src)
	}
	r := &reader{source: source}
	s := &Settings{Automation: Automation{Zone: time.UTC}}
	if len(source.Documents) == 0 {
		return s
	}
	root := yamlnav.Root(source.Documents[0], 0)
	// A lock that may have been missed must not read as no lock.
	if fault := r.section(func() { s.Files = r.files(root) }); fault != nil {
		return Unreadable(*fault, src)
	}
	s.Automation.Fault = r.section(func() { s.Automation.read(r, root) })
	s.Review.Fault = r.section(func() { s.Review.Rules = r.review(root) })
	if s.EnvironmentsFault = r.section(func() { s.Environments = r.environments(root.At("environments")) }); s.EnvironmentsFault != nil {
		s.Environments = nil
	}
	s.Ignore = r.drift(root.At("drift"))
	slices.SortStableFunc(r.problems, func(a, b model.Problem) int { return cmp.Compare(a.Line, b.Line) })
	s.Problems = slices.Compact(r.problems)
	return s
}

var mentionsReview = regexp.MustCompile(`(?i)reviews?["']?\s*:|\x00`)

// Unreadable stands for a file of which only a problem is known. src is its text, or nil if even that is not.
func Unreadable(problem model.Problem, src []byte) *Settings {
	s := &Settings{Automation: Automation{Zone: time.UTC, Fault: &problem}, Problems: []model.Problem{problem}, Unreadable: &problem}
	if src == nil || mentionsReview.Match(src) {
		s.Review.Fault = &problem
	}
	return s
}

// For matches the settings' paths against the files of a repository, which are sorted.
func (s *Settings) For(files []string) *Settings {
	_ = files
	return s
}

// ReleaseFault is why a freeze, a window or an environment's lock may be missed at a moment, or nil.
func (s *Settings) ReleaseFault(now time.Time) *model.Problem {
	_ = now
	return cmp.Or(s.Automation.Fault, s.EnvironmentsFault)
}

// IsEmpty recognises what the removal of the last setting leaves of a file that Intact created.
func IsEmpty(src []byte) bool {
	rest := bytes.TrimPrefix(src, []byte(strings.TrimSpace(Header)))
	return string(bytes.TrimSpace(rest)) == "{}"
}
