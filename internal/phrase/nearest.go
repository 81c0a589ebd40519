package phrase

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Matches collects the names that are nearest to a mistyped one.
type Matches struct {
	Typed     string
	distances map[string]int
}

// Offer adds a name if any of its forms is near what was typed.
func (m *Matches) Offer(name string, forms ...string) {
	const longest = 512 // comparing takes time in the product of the lengths
	limit := max(2, len(m.Typed)/4)
	for _, form := range forms {
		if len(m.Typed) > longest || len(form) > len(m.Typed)+limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(m.Typed), strings.ToLower(form)); distance <= limit {
			m.Add(name, distance)
		}
	}
}

// Add takes a name at a distance that the caller has worked out.
func (m *Matches) Add(name string, distance int) {
	if m.distances == nil {
		m.distances = map[string]int{}
	}
	if known, ok := m.distances[name]; !ok || distance < known {
		m.distances[name] = distance
	}
}

// Best returns up to three names, the nearest first.
func (m *Matches) Best() []string {
	names := slices.SortedFunc(maps.Keys(m.distances), func(a, b string) int { return cmp.Or(cmp.Compare(m.distances[a], m.distances[b]), cmp.Compare(a, b)) })
	return names[:min(len(names), 3)]
}

// Nearest picks the names that are most like a mistyped one, whole or by their last part.
func Nearest(typed string, names []string) []string {
	near := Matches{Typed: typed}
	for _, name := range names {
		near.Offer(name, name, name[strings.LastIndexAny(name, ":/.")+1:])
	}
	return near.Best()
}

// Suggest ends a message with "did you mean" or, with no candidates, with otherwise.
func Suggest(candidates []string, otherwise string) string {
	if len(candidates) == 0 {
		return otherwise
	}
	return "; did you mean " + strings.Join(candidates, " or ") + "?"
}
