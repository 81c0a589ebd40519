package phrase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Matches collects the names that are nearest to a mistyped one.
type Matches struct {
	Typed     string
	distances map[string]int
}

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

func (m *Matches) Add(name string, distance int) {
	if m.distances == nil {
		m.distances = map[string]int{}
	}
	if known, ok := m.distances[name]; !ok || distance < known {
		m.distances[name] = distance
	}
}

func (m *Matches) Best() []string {
	var names []string
	for name := range m.distances {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(m.distances[a], m.distances[b]), cmp.Compare(a, b)) })
	return names[:min(len(names), 3)]
}

func Nearest(typed string, names []string) []string {
	near := Matches{Typed: typed}
	for _, name := range names {
		near.Offer(name, name, name[strings.LastIndexAny(name, ":/.")+1:])
	}
	return near.Best()
}

func Suggest(candidates []string, otherwise string) string {
	if len(candidates) == 0 {
		return otherwise
	}
	return "; did you mean " + strings.Join(candidates, " or ") + "?"
}
