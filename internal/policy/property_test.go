package policy_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/policy"
)

// release is a tag with the facts that it was made from.
type release struct {
	policy.Tag
	version []int
	counter int
}

func randomReleases(random *rand.Rand, forms []int) []release {
	var all []release
	for range 2 + random.IntN(12) {
		r := release{version: []int{random.IntN(3), random.IntN(12), random.IntN(3)}, counter: random.IntN(120)}
		switch form := forms[random.IntN(len(forms))]; form {
		case 0, 1:
			r.Name = fmt.Sprintf("%s%d.%d.%d", "v"[:form], r.version[0], r.version[1], r.version[2])
		case 2:
			r.Name, r.version = fmt.Sprintf("main-a%06x-%d", random.IntN(1<<24), r.counter), nil
		default:
			r.Name, r.version = []string{"latest", "stable", "dev"}[random.IntN(3)], nil
		}
		r.Digest, r.BuiltKnown, r.FirstSeen = digest(r.Name), true, now.Add(-time.Duration(random.IntN(10))*time.Hour)
		if random.IntN(8) > 0 {
			r.Built = now.Add(-time.Duration(random.IntN(10)) * time.Hour)
		}
		if !slices.ContainsFunc(all, func(other release) bool { return other.Name == r.Name }) {
			all = append(all, r)
		}
	}
	return all
}

// fetch plays the scanner, which reads only what Needs asks for.
func fetch(t *testing.T, rule policy.Rule, registry []policy.Tag) []policy.Tag {
	known := make([]policy.Tag, len(registry))
	for i, tag := range registry {
		known[i] = policy.Tag{Name: tag.Name, FirstSeen: tag.FirstSeen}
	}
	for range 4 {
		needs := rule.Needs(known)
		if len(needs.Built)+len(needs.Digest) == 0 {
			return known
		}
		for i, tag := range registry {
			if slices.Contains(needs.Built, tag.Name) {
				known[i].Built, known[i].BuiltKnown = tag.Built, true
			}
			if slices.Contains(needs.Digest, tag.Name) {
				known[i].Digest = tag.Digest
			}
		}
	}
	t.Fatalf("%s still has needs after three rounds", rule.Description)
	return nil
}

func TestDecideNeverDowngradesAndIgnoresOrder(t *testing.T) {
	t.Parallel()
	higher := func(from, to release) bool {
		return from.version != nil && to.version != nil && slices.Compare(to.version, from.version) > 0
	}
	notLower := func(from, to release) bool { return !higher(to, from) }
	later := func(from, to release) bool {
		return notLower(from, to) && (higher(from, to) || !from.Built.IsZero() && to.Built.After(from.Built))
	}
	mixed := []int{0, 0, 1, 2, 3}
	random := rand.New(rand.NewPCG(3, 4))
	for _, kind := range []struct {
		tree    func(image string) files
		forms   []int
		forward func(from, to release) bool
	}{
		{func(i string) files { return web(i, automated) }, mixed, later},
		{func(i string) files { return filtered(i, "glob:*.*") }, mixed, later},
		{func(i string) files { return filtered(i, "semver:<2") }, mixed, higher},
		{func(i string) files { return marked(i, anyVersion) }, mixed, higher},
		{func(i string) files { return keel(i, "minor") }, mixed, higher},
		{func(i string) files { return marked(i, alphabetical) }, mixed, func(from, to release) bool { return to.Name > from.Name && notLower(from, to) }},
		{func(i string) files { return marked(i, timestamps) }, []int{2, 2, 3}, func(from, to release) bool { return len(from.Name) > 6 && to.counter > from.counter }},
	} {
		released := 0
		for range 300 {
			all := randomReleases(random, kind.forms)
			from, image, pins := all[0], "web:"+all[0].Name, random.IntN(3) == 0
			if pins {
				image = pinned(from.Name)
			}
			var tags []policy.Tag
			for _, r := range all[random.IntN(5)/4:] { // at times, the current tag is gone
				tags = append(tags, r.Tag)
			}
			rule := kind.tree(image).settings("minimumAge: 2h").rule(t)
			rejected := func(image string) bool { return digest(image)[7] < '4' }
			d := rule.Decide(tags, rejected, now)
			wantSentence(t, d.Why)

			random.Shuffle(len(tags), func(i, j int) { tags[i], tags[j] = tags[j], tags[i] })
			if shuffled := rule.Decide(tags, rejected, now); !reflect.DeepEqual(d, shuffled) {
				t.Fatalf("%s depends on the order:\n%+v\n%+v", rule.Description, d, shuffled)
			}
			if frugal := rule.Decide(fetch(t, rule, tags), rejected, now); frugal.Next != d.Next || frugal.Hold != d.Hold {
				t.Fatalf("%s at %s needs more than it says: %s\n%s", rule.Description, image, d.Why, frugal.Why)
			}
			if (d.Next == "") == (d.Hold == policy.HoldNone) {
				t.Fatalf("next %q with hold %q", d.Next, d.Hold)
			}
			if d.Next == "" {
				continue
			}
			released++
			next := model.SplitImage(d.Next)
			to := all[slices.IndexFunc(all, func(r release) bool { return r.Name == next.Tag })]
			if !kind.forward(from, to) || rejected(d.Next) || now.Sub(to.FirstSeen) < 2*time.Hour || pins != (next.Digest == to.Digest) || rule.Permits(d.Next, now) != nil {
				t.Fatalf("%s goes from %+v to %+v (%v)", rule.Description, from, to, rule.Permits(d.Next, now))
			}
		}
		if released < 30 {
			t.Errorf("only %d cases led to a release", released)
		}
	}
}
