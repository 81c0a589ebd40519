package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// maxSettingsItems bounds each list, since every container is held against them.
const maxSettingsItems = 200

// settingsReader reads a section of the settings file strictly, and keeps its first fault.
type settingsReader struct {
	*scanner
	fault  *Problem
	faults int
}

func (r *settingsReader) fail(c *cursor, format string, args ...any) {
	r.failAt(r.keyLine(c), fmt.Sprintf(format, args...))
}

func (r *settingsReader) failAt(line int, message string) {
	r.faults++
	r.fault = cmp.Or(r.fault, r.report(line, message))
}

// keyLine is the line of a value's key, which a nested value starts below.
func (r *settingsReader) keyLine(c *cursor) int {
	if c.step.item || c.isScalar() {
		return r.line(c)
	}
	return r.source.Line(r.source.Layout(c.written).Indicator)
}

type readers map[string]func(*cursor)

// fields hands each value of a mapping to its reader, and reports whether all were good.
func (r *settingsReader) fields(c *cursor, what string, read readers) bool {
	keys := func() []string { return slices.Sorted(maps.Keys(read)) }
	if !c.isMapping() {
		r.fail(c, "%s must be a mapping with the keys %s", what, listed(keys()))
		return false
	}
	before := r.faults
	for entry := range c.children() {
		key := entry.step.key
		if line := r.duplicateKeys(c.node)[key]; line > 0 {
			r.failAt(line, fmt.Sprintf("duplicate key %q; remove one", key))
		}
		if reader := read[key]; reader != nil {
			reader(entry)
		} else {
			r.fail(entry, "unknown key %q in %s%s", key, what, suggestion(nearest(key, keys()), "; use "+listed(keys())))
		}
	}
	return r.faults == before
}

// items reads a list. A key with no value counts as an empty one.
func (r *settingsReader) items(c *cursor, read func(*cursor)) {
	switch {
	case !c.isList() && (!c.isScalar() || c.text() != ""):
		r.fail(c, "%s must be a list", c.step.key)
	case len(c.node.Content) > maxSettingsItems:
		r.fail(c, "%s has more than the limit of %d items", c.step.key, maxSettingsItems)
	default:
		for item := range c.children() {
			read(item)
		}
	}
}

// words reads a list of scalars that must not be empty.
func (r *settingsReader) words(c *cursor, read func(*cursor)) {
	if c.text() == "" && len(c.node.Content) == 0 {
		r.fail(c, "%s is empty; list at least one, or remove the key", c.step.key)
		return
	}
	r.items(c, read)
}

func (r *settingsReader) paths(c *cursor) (paths Paths) {
	r.words(c, func(item *cursor) {
		if err := paths.add(item.text()); err != nil {
			r.fail(item, "%v", err)
		}
	})
	return paths
}
