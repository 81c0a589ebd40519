package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

// Version is an object, or a document, as one version of a tree has it.
type Version struct {
	File string
	// ID, and ShortID, which lacks the namespace, are empty for what is no object.
	ID, ShortID string
	Text        string
}

// Versions lists the objects of a file, beside their resources.
func Versions(path string, src []byte) (versions []Version, resources []*manifest.Resource) {
	for _, r := range manifest.Scan(path, src).Resources {
		if !r.IsFile {
			versions, resources = append(versions, Version{path, r.ID, r.ShortID(), string(src[r.Start:r.End])}), append(resources, r)
		}
	}
	return versions, resources
}

// What [Follow] gives in place of a position.
const (
	Gone = -1
	// Unsure means that it is one of several, or none of them.
	Unsure = -2
)

// maxCompared bounds the pairs of one name that are compared line by line.
const maxCompared = 40_000

// Follow returns, for each of from, its position in to: under the same ID in the same file,
// or else in another namespace, another file, or both.
func Follow(from, to []Version) []int {
	f := follower{from: from, to: to, found: slices.Repeat([]int{Gone}, len(from)), taken: make([]bool, len(to))}
	f.byKey(func(v Version) string { return v.File + "\x00" + v.ID }, f.pairTwins)
	f.byKey(func(v Version) string { return v.File + "\x00" + v.ShortID }, f.pairAlike)
	f.byKey(func(v Version) string { return v.ID }, f.pairAlike)
	f.byKey(func(v Version) string { return v.ShortID }, f.pairAlike)
	return f.found
}

type follower struct {
	from, to []Version
	found    []int
	taken    []bool
}

// byKey hands pair the positions, on either side, of what is still unpaired and has one key.
func (f *follower) byKey(key func(Version) string, pair func(olds, news []int)) {
	olds, news := map[string][]int{}, map[string][]int{}
	for i, v := range f.from {
		if f.found[i] == Gone {
			olds[key(v)] = append(olds[key(v)], i)
		}
	}
	for j, v := range f.to {
		if !f.taken[j] {
			news[key(v)] = append(news[key(v)], j)
		}
	}
	for k, group := range olds {
		if len(news[k]) > 0 {
			pair(group, news[k])
		}
	}
}

func (f *follower) join(i, j int) { f.found[i], f.taken[j] = j, true }

// pairTwins is for one ID in one file. Several go by their order if nothing speaks against it, and else only by their whole text.
func (f *follower) pairTwins(olds, news []int) {
	if len(olds) == len(news) && f.keepOrder(olds, news) {
		for k, i := range olds {
			f.join(i, news[k])
		}
		return
	}
	oldsByText, newsByText := groupBy(olds, func(i int) string { return f.from[i].Text }), groupBy(news, func(j int) string { return f.to[j].Text })
	same := 0
	for text, group := range oldsByText {
		if len(group) == 1 && len(newsByText[text]) == 1 {
			f.join(group[0], newsByText[text][0])
			same++
		}
	}
	for _, i := range olds {
		// If as many are left in another order, one may also have been given the text that the other had.
		if same < len(news) && (f.found[i] == Gone || len(olds) == len(news)) {
			f.found[i] = Unsure
		}
	}
}

// keepOrder reports whether none that changed is more like another's successor than its own.
func (f *follower) keepOrder(olds, news []int) bool {
	var changed []int
	for k, i := range olds {
		if f.from[i].Text != f.to[news[k]].Text {
			changed = append(changed, k)
		}
	}
	if len(changed)*len(changed) > maxCompared {
		return false
	}
	for _, k := range changed {
		words := strings.Fields(f.from[olds[k]].Text)
		score := func(at int) float64 { return shared(words, strings.Fields(f.to[news[at]].Text)) }
		if own := score(k); slices.ContainsFunc(changed, func(other int) bool { return score(other) > own }) {
			return false
		}
	}
	return true
}

// pairAlike joins those that share half of their lines, if each is the other's best match. Their paths break a tie.
func (f *follower) pairAlike(olds, news []int) {
	if len(olds)*len(news) > maxCompared {
		for _, i := range olds {
			f.found[i] = Unsure
		}
		return
	}
	type match struct {
		i, j  int
		score float64
	}
	var matches []match
	for _, i := range olds {
		for _, j := range news {
			if a, b := f.from[i], f.to[j]; likeness(a.Text, b.Text) >= 0.5 {
				matches = append(matches, match{i, j, likeness(a.Text, b.Text) + shared(strings.Split(a.File, "/"), strings.Split(b.File, "/"))/4})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for k, m := range matches {
		if f.found[m.i] != Gone || f.taken[m.j] {
			continue
		}
		rival := false
		for _, other := range matches[k+1:] {
			if other.score < m.score {
				break
			}
			if other.i == m.i && !f.taken[other.j] || other.j == m.j && f.found[other.i] == Gone {
				rival, f.found[other.i] = true, Unsure
			}
		}
		if f.found[m.i] = Unsure; !rival {
			f.join(m.i, m.j)
		}
	}
}

// likeness is the share of their lines that two texts have in common.
func likeness(a, b string) float64 {
	lines := func(text string) (trimmed []string) {
		for line := range strings.Lines(text) {
			trimmed = append(trimmed, strings.TrimSpace(line))
		}
		return trimmed
	}
	return shared(lines(a), lines(b))
}

func shared(a, b []string) float64 {
	left, common := map[string]int{}, 0
	for _, item := range a {
		left[item]++
	}
	for _, item := range b {
		if left[item]--; left[item] >= 0 {
			common++
		}
	}
	return 2 * float64(common) / float64(max(1, len(a)+len(b)))
}
