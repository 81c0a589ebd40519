package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/yamlnav"
)

// maxItems bounds each list, since every container is checked against them.
const maxItems = 200

// reader reads the file strictly.
type reader struct {
	source   *yamlnav.File
	problems []model.Problem
	// faults has the problems that make a section unsafe to act on.
	faults []model.Problem
}

// section runs read, and returns its first fault.
func (r *reader) section(read func()) *model.Problem {
	before := len(r.faults)
	if read(); len(r.faults) > before {
		return new(r.faults[before])
	}
	return nil
}

func (r *reader) report(line int, message string) {
	r.problems = append(r.problems, model.Problem{File: model.SettingsFile, Line: line, Message: message})
}

// isUnique fails on a key that is given twice on the way to c.
func (r *reader) isUnique(c *yamlnav.Cursor) bool {
	duplicate := r.source.Duplicate(c)
	if duplicate != nil {
		r.failAt(duplicate.Line, duplicate.Message)
	}
	return duplicate == nil
}

// failMisspelt fails on a key of the root that is within a distance of a section's name.
func (r *reader) failMisspelt(root *yamlnav.Cursor, section string, distance int) {
	for entry := range root.Children() {
		if key := entry.Key; key != section && len(key) < 2*len(section) && levenshtein.ComputeDistance(strings.ToLower(key), section) <= distance {
			r.fail(entry, "unknown key %q; did you mean %s?", key, section)
		}
	}
}

func (r *reader) fail(c *yamlnav.Cursor, format string, args ...any) {
	r.failAt(r.keyLine(c), fmt.Sprintf(format, args...))
}

func (r *reader) failAt(line int, message string) {
	r.report(line, message)
	r.faults = append(r.faults, r.problems[len(r.problems)-1])
}

// keyLine is the line of a value's key, which a nested value starts below.
func (r *reader) keyLine(c *yamlnav.Cursor) int {
	if c.IsItem() || c.IsScalar() {
		return r.source.LineOf(c)
	}
	return r.source.Line(r.source.Layout(c.Written).Indicator)
}

type readers map[string]func(*yamlnav.Cursor)

// fields hands each value of a mapping to its reader, and reports whether all were good.
func (r *reader) fields(c *yamlnav.Cursor, what string, read readers) bool {
	keys := func() []string { return slices.Sorted(maps.Keys(read)) }
	if !c.IsMapping() {
		r.fail(c, "%s must be a mapping with the keys %s", what, phrase.List(keys()))
		return false
	}
	before := len(r.faults)
	for entry := range c.Children() {
		key := entry.Key
		r.isUnique(entry)
		if reader := read[key]; reader != nil {
			reader(entry)
		} else {
			r.fail(entry, "unknown key %q in %s%s", key, what, phrase.Suggest(phrase.Nearest(key, keys()), "; use "+phrase.List(keys())))
		}
	}
	return len(r.faults) == before
}

// items reads a list. A key with no value counts as an empty one.
func (r *reader) items(c *yamlnav.Cursor, read func(*yamlnav.Cursor)) {
	switch {
	case !c.IsList() && (!c.IsScalar() || c.Text() != ""):
		r.fail(c, "%s must be a list", c.Key)
	case len(c.Node.Content) > maxItems:
		r.fail(c, "%s has more than the limit of %d items", c.Key, maxItems)
	default:
		for item := range c.Children() {
			read(item)
		}
	}
}

// words reads a list of scalars that must not be empty.
func (r *reader) words(c *yamlnav.Cursor, read func(*yamlnav.Cursor)) {
	if c.Text() == "" && len(c.Node.Content) == 0 {
		r.fail(c, "%s is empty; list at least one, or remove the key", c.Key)
		return
	}
	r.items(c, read)
}

func (r *reader) paths(c *yamlnav.Cursor) (paths model.Paths) {
	r.words(c, func(item *yamlnav.Cursor) {
		if err := paths.Add(item.Text()); err != nil {
			r.fail(item, "%v", err)
		}
	})
	return paths
}
