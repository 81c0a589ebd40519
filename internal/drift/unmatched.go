package drift

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/intact/intact/internal/fieldpath"
)

// Unmatched is a rule whose path none of the objects in its scope has.
type Unmatched struct {
	Rule string `json:"rule"`
	// Suggestion is the nearest real path, or empty when none is near.
	Suggestion string `json:"suggestion"`
}

// matchesAnything reports whether the rule names a real value, differing or not.
func (r *rule) matchesAnything() bool {
	return isNeverCompared(r.paths[0]) || slices.ContainsFunc(r.scope, func(d *differ) bool {
		return slices.ContainsFunc(r.paths, func(path fieldpath.Path) bool { return leadsSomewhere(step{git: d.git, live: d.live}, path) })
	})
}

// isNeverCompared recognises paths into what [normalize] drops.
func isNeverCompared(path fieldpath.Path) bool {
	managed := []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "finalizers", "ownerReferences"}
	return path[0].Key == "status" || slices.Contains(lastApplied, path[len(path)-1].Key) ||
		len(path) > 1 && path[0].Key == "metadata" && slices.Contains(managed, path[1].Key)
}

func leadsSomewhere(from step, path fieldpath.Path) bool {
	if len(path) == 0 {
		return from.either() != nil
	}
	if key := path[0].Key; path[0].Kind == fieldpath.Key {
		return leadsSomewhere(step{key: key, git: from.git.at(key), live: from.live.at(key)}, path[1:])
	}
	return slices.ContainsFunc(children(from.key, from.git, from.live), func(s step) bool {
		return s.selectedBy(path[0]) && leadsSomewhere(s, path[1:])
	})
}

// suggester finds the real path that reads most like a rule's, whatever the
// letter case and punctuation: those are what people get wrong.
type suggester struct {
	typed, best string
	// withSpec is set when the rule spells out the leading "spec".
	withSpec bool
	distance int
	seen     map[string]bool
}

func (r *rule) nearestPath() string {
	s := &suggester{typed: letters(r.paths[0]), withSpec: r.paths[0][0].Key == "spec", seen: map[string]bool{}}
	s.distance = len(s.typed)/2 + 1
	// Of equally near paths, one that differs is the likelier.
	for _, d := range r.scope {
		for _, f := range d.found {
			s.offer(f.trail)
		}
	}
	for _, d := range r.scope {
		s.walk(nil, step{git: d.git, live: d.live})
	}
	return s.best
}

func (s *suggester) walk(t trail, from step) {
	for _, next := range children(from.key, from.git, from.live) {
		if s.distance == 0 {
			return
		}
		s.offer(append(t, next))
		s.walk(append(t, next), next)
	}
}

func (s *suggester) offer(t trail) {
	path := t.path()
	if !s.withSpec && len(path) > 1 && path[0].Key == "spec" && path[1].Key != "spec" && path[1].Key != "metadata" {
		path = path[1:]
	}
	whole := letters(path)
	if s.seen[whole] || len(whole) > fieldpath.MaxLength {
		return
	}
	s.seen[whole] = true
	distance := s.distance
	// A rule may leave out the names of items, or the start of the path.
	keys := slices.DeleteFunc(slices.Clone(path), func(s fieldpath.Segment) bool { return s.Kind != fieldpath.Key })
	for _, form := range []string{whole, letters(keys)} {
		if strings.HasSuffix(form, s.typed) {
			distance = min(distance, len(form)-len(s.typed), 2)
		} else if max(len(form)-len(s.typed), len(s.typed)-len(form)) < distance {
			distance = min(distance, levenshtein.ComputeDistance(form, s.typed))
		}
	}
	if distance < s.distance {
		s.best, s.distance = path.String(), distance
	}
}

func letters(path fieldpath.Path) string {
	var text strings.Builder
	for _, segment := range path {
		if segment.Kind != fieldpath.Token {
			text.WriteString(segment.Key + segment.Value)
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text.String())
}
