package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// entry is a resource and its place in its file's summary, which edits keep.
type entry struct {
	*resource
	ordinal int
}

// catalog finds resources by the names that people give them.
type catalog struct {
	entries  []entry
	problems []Problem
	// byID and byShortID, which lacks the namespace, keep the entries' order: by file, then line.
	byID, byShortID func() map[string][]entry
}

func newCatalog(summaries []*summary, problems []Problem) *catalog {
	c := &catalog{problems: problems}
	for _, s := range summaries {
		for ordinal, r := range s.resources {
			c.entries = append(c.entries, entry{r, ordinal})
		}
	}
	c.byID, c.byShortID = c.groupedBy(func(r *resource) string { return r.id }), c.groupedBy((*resource).shortID)
	return c
}

func (c *catalog) groupedBy(key func(*resource) string) func() map[string][]entry {
	return sync.OnceValue(func() map[string][]entry {
		groups := make(map[string][]entry, len(c.entries))
		for _, e := range c.entries {
			name := key(e.resource)
			groups[name] = append(groups[name], e)
		}
		return groups
	})
}

func (r *resource) shortID() string {
	if r.isFile {
		return r.id
	}
	return strings.ToLower(r.kind) + "/" + r.name
}

// at returns the resources with an ID, short or full, in a file or, given none, in any.
func (c *catalog) at(id, file string) []entry {
	found := c.byID()[id]
	if len(found) == 0 {
		found = c.byShortID()[id]
	}
	if file == "" {
		return found
	}
	found = found[sort.Search(len(found), func(i int) bool { return found[i].file >= file }):]
	return found[:sort.Search(len(found), func(i int) bool { return found[i].file > file })]
}

// normalID lowers the kind. A name may hold colons, so only one before the
// first slash ends a namespace.
func normalID(id string) string {
	head, name, hasName := strings.Cut(id, "/")
	if !hasName {
		return id
	}
	namespace, kind, hasNamespace := strings.Cut(head, ":")
	if !hasNamespace {
		return strings.ToLower(head) + "/" + name
	}
	if namespace == "<cluster>" { // Flux v1's spelling
		namespace = ""
	}
	return resourceID(namespace, kind, name)
}

type accepts bool

const (
	onlyWorkloads accepts = true
	anyResource   accepts = false
)

func (c *catalog) find(id, file string, accept accepts) (entry, error) {
	if id == "" {
		return entry{}, invalid("no workload given: name one with --workload; `intact list` shows the IDs")
	}
	all := c.named(id, file)
	workloads := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return !e.isWorkload() })
	found := all
	// A Knative Service may share its ID and file with a core one.
	if accept == onlyWorkloads || len(workloads) == 1 && all[0].file == all[len(all)-1].file && all[0].id == all[len(all)-1].id {
		found = workloads
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return entry{}, ambiguous(id, found)
	case len(all) > 0:
		return entry{}, &Error{
			Reason: ReasonNotFound, File: all[0].file, Line: all[0].line, Problems: c.problemsFirst(all[0].file),
			Message: all[0].id + " is not a workload: no image was found in it",
		}
	}
	return entry{}, c.notFound(id, file, accept)
}

func (c *catalog) named(id, file string) []entry {
	lookup := func(file string) []entry {
		if rest, ok := strings.CutPrefix(id, filePrefix); ok {
			if found := c.at(filePrefix+path.Clean(rest), file); len(found) > 0 {
				return found
			}
		}
		return c.at(normalID(id), file)
	}
	if file == "" {
		return lookup("")
	}
	found := lookup(path.Clean(file))
	if colon := strings.LastIndex(file, ":"); len(found) == 0 && colon > 0 {
		line, _ := strconv.Atoi(file[colon+1:])
		found = slices.DeleteFunc(slices.Clone(lookup(path.Clean(file[:colon]))), func(e entry) bool { return line < e.line || line > e.endLine })
	}
	return found
}

func ambiguous(id string, found []entry) *Error {
	perFile, oneID := map[string]int{}, true
	for _, e := range found {
		perFile[e.file]++
		oneID = oneID && e.id == found[0].id
	}
	var choices []string
	for _, e := range found {
		choice := e.file
		if !oneID {
			choice = e.id + " in " + e.file
		} else if perFile[e.file] > 1 {
			choice += ":" + strconv.Itoa(e.line)
		}
		choices = append(choices, choice)
	}
	advice := "pick one with --file"
	if !oneID {
		advice = "give its full ID, and --file if that repeats"
	}
	return &Error{Reason: ReasonAmbiguous, Candidates: choices, Message: fmt.Sprintf("%s is ambiguous; %s: %s", id, advice, listed(choices))}
}

func (c *catalog) notFound(id, file string, accept accepts) *Error {
	what := "resource"
	if accept == onlyWorkloads {
		what = "workload"
	}
	refusal := &Error{Reason: ReasonNotFound, Problems: c.problemsFirst(path.Clean(file))}
	if elsewhere := c.named(id, ""); len(elsewhere) > 0 {
		for _, e := range elsewhere {
			refusal.Candidates = append(refusal.Candidates, e.file)
		}
		refusal.Message = fmt.Sprintf("%s %s not found in %s; it is in %s", what, id, file, listed(refusal.Candidates))
		return refusal
	}
	typed := normalID(id)
	_, short, hasNamespace := strings.Cut(typed, ":")
	near := matches{typed: typed}
	for _, e := range c.entries {
		if accept == onlyWorkloads && !e.isWorkload() {
			continue
		}
		near.offer(e.id, e.id, e.shortID(), e.name)
		if hasNamespace && !e.isFile && (e.shortID() == short || strings.HasSuffix(typed, "/"+e.name)) {
			near.add(e.id, 1)
		}
	}
	refusal.Candidates = near.best()
	refusal.Message = fmt.Sprintf("%s %s not found%s", what, id, suggestion(refusal.Candidates, "; `intact list` shows the workloads"))
	return refusal
}

// problemsFirst puts one file's problems ahead of the rest.
func (c *catalog) problemsFirst(file string) []Problem {
	var own, others []Problem
	for _, p := range c.problems {
		if p.File == file {
			own = append(own, p)
		} else {
			others = append(others, p)
		}
	}
	return append(own, others...)
}

// matches collects the names that are nearest to a mistyped one.
type matches struct {
	typed     string
	distances map[string]int
}

func (m *matches) offer(name string, forms ...string) {
	const longest = 512 // comparing takes time in the product of the lengths
	limit := max(2, len(m.typed)/4)
	for _, form := range forms {
		if len(m.typed) > longest || len(form) > len(m.typed)+limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(m.typed), strings.ToLower(form)); distance <= limit {
			m.add(name, distance)
		}
	}
}

func (m *matches) add(name string, distance int) {
	if m.distances == nil {
		m.distances = map[string]int{}
	}
	if known, ok := m.distances[name]; !ok || distance < known {
		m.distances[name] = distance
	}
}

func (m *matches) best() []string {
	var names []string
	for name := range m.distances {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(m.distances[a], m.distances[b]), cmp.Compare(a, b)) })
	return names[:min(len(names), 3)]
}

func nearest(typed string, names []string) []string {
	near := matches{typed: typed}
	for _, name := range names {
		near.offer(name, name, name[strings.LastIndexAny(name, ":/.")+1:])
	}
	return near.best()
}

func suggestion(candidates []string, otherwise string) string {
	if len(candidates) == 0 {
		return otherwise
	}
	return "; did you mean " + strings.Join(candidates, " or ") + "?"
}

// listed joins names for a message, which stays short however many there are.
func listed(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
