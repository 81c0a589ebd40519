package drift

import (
	"bytes"
	"cmp"
	"slices"
)

// choose compares each live object with every version that git has of it, and picks one. A source
// is one cluster, so the version is that of the environment which is closest for most objects:
// one that has drifted to another environment's values is then still drift.
func (r *repository) choose(live Live, claims map[identity][]*desired, rules []*rule) (map[identity]*comparison, error) {
	environmentOf := func(c *comparison) string {
		if c.desired.build == nil || c.id.isCloudRun() { // one export may have several regions
			return ""
		}
		return r.environments[c.desired.build.In.Root.Key()]
	}
	byOpen := func(a, b *comparison) int { return cmp.Compare(a.open, b.open) }
	versions, votes := map[identity][]*comparison{}, map[string]int{}
	for id, candidates := range claims {
		count := distinctVersions(candidates)
		for _, d := range candidates {
			c, err := r.compare(d, id, live.objects[id], rules)
			if err != nil {
				return nil, err
			}
			c.versions, versions[id] = count, append(versions[id], c)
		}
		least, most := slices.MinFunc(versions[id], byOpen).open, slices.MaxFunc(versions[id], byOpen).open
		for _, c := range versions[id] {
			if c.open == least && least < most {
				votes[environmentOf(c)]++
			}
		}
	}
	chosen := map[identity]*comparison{}
	for id, all := range versions {
		placed := !slices.ContainsFunc(all, func(c *comparison) bool { return environmentOf(c) == "" })
		chosen[id] = slices.MinFunc(all, func(a, b *comparison) int {
			if !placed {
				return byOpen(a, b)
			}
			// On a tie too, all objects get the same environment.
			return cmp.Or(votes[environmentOf(b)]-votes[environmentOf(a)], cmp.Compare(environmentOf(a), environmentOf(b)), byOpen(a, b))
		})
		if c := chosen[id]; slices.ContainsFunc(all, func(other *comparison) bool { return other.open != c.open }) {
			c.takenFor = cmp.Or(environmentOf(c), c.desired.source.File)
		}
	}
	return chosen, nil
}

// distinctVersions counts as one the objects that several roots render alike.
func distinctVersions(candidates []*desired) (count int) {
	for i, d := range candidates {
		if d.build == nil || !slices.ContainsFunc(candidates[:i], func(other *desired) bool { return bytes.Equal(other.rendered.Text, d.rendered.Text) }) {
			count++
		}
	}
	return count
}
