package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/yamlsrc"
)

// SettingsFile is the file at the repository's root that holds Intact's own
// settings. This package reads the [Automation] and [Review] sections, and the annotations of
// "file:" workloads:
//
//	files:
//	  apps/web/kustomization.yaml:
//	    annotations:
//	      fluxcd.io/locked: "true"
//
// Other keys outside those sections, at any level, are left as they are.
const SettingsFile = ".intact.yaml"

// settingsHeader opens a settings file that Intact creates. When nothing else
// is left of it, the file is deleted.
const settingsHeader = "# Settings of Intact, and the state of files that cannot carry annotations.\n"

// isEmptySettings recognises what the removal of the last setting leaves.
func isEmptySettings(src []byte) bool {
	rest := bytes.TrimPrefix(src, []byte(strings.TrimSpace(settingsHeader)))
	return string(bytes.TrimSpace(rest)) == "{}"
}

func settingsLocation(file string) location { return location{}.with("files", file, "annotations") }

// scanSettings reads all of the state or none of it: a lock that may have been
// missed must not read as no lock.
func (s *scanner) scanSettings() *summary {
	if len(s.source.Documents) == 0 {
		return s.summary
	}
	root := rootCursor(s.source.Documents[0], 0)
	for i, extra := range s.source.Documents[1:] {
		if c := rootCursor(extra, i+1); !c.isScalar() || c.text() != "" {
			return unreadable(s.path, s.line(c), "settings must be in one document; remove the second")
		}
	}
	check := func(c *cursor, what string) {
		if c == nil {
			return
		}
		if duplicate := s.duplicateOnWay(c); duplicate != nil {
			s.report(duplicate.Line, duplicate.Message)
		} else if !c.isMapping() && (!c.isScalar() || c.text() != "") {
			s.report(s.line(c), what+" must be a mapping of keys to values")
		}
	}
	check(root, "the file")
	check(root.at("files"), `"files"`)
	s.fileStates, s.plainEntries = map[string]annotations{}, map[string]bool{}
	for entry := range root.at("files").children() {
		check(entry, fmt.Sprintf("the entry of %q", entry.step.key))
		check(entry.at("annotations"), `"annotations"`)
		s.fileStates[entry.step.key] = s.scanAnnotations(entry.at("annotations"))
		span := s.source.Span(entry.written)
		span.Start, span.End = s.source.Layout(entry.written).Indicator, yamlsrc.LineEnd(s.source.Source, span.End)
		s.plainEntries[entry.step.key] = len(entry.node.Content) == 2 && len(s.source.CommentsIn(span)) == 0
		if cleanPath(entry.step.key) != entry.step.key {
			s.report(s.line(entry), fmt.Sprintf("write the path %q as %q", entry.step.key, cleanPath(entry.step.key)))
		}
	}
	if len(s.problems) > 0 {
		return unreadable(s.path, s.problems[0].Line, s.problems[0].Message)
	}
	s.automation, s.review = s.scanAutomation(root), s.scanReview(root)
	slices.SortStableFunc(s.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	s.problems = slices.Compact(s.problems)
	return s.summary
}

// stateOf returns a resource's annotations, given the summary of the settings
// file. While that file is unreadable, every "file:" workload counts as locked.
func stateOf(r *resource, settings *summary) annotations {
	switch {
	case !r.isFile:
		return r.annotations
	case settings.unreadable != nil:
		return annotations{
			{Annotation: Annotation{Key: prefixFlux + settingLocked, Value: "true"}},
			{Annotation: Annotation{Key: prefixFlux + settingLockedMsg, Value: "its state is unknown until this is fixed: " + settings.unreadable.String()}},
		}
	default:
		return settings.fileStates[r.file]
	}
}
