package manifest

import (
	"cmp"
	"fmt"
	"path"
)

// checkCollisions refuses to give one ID to two objects of a file or a build.
// Objects that share an ID already, as a patch and its base do, may go on so.
func (m *migration) checkCollisions() error {
	arriving := make(map[string]bool, len(m.newIDs))
	for _, id := range m.newIDs {
		arriving[id] = true
	}
	type seat struct{ unit, id string }
	taken := map[seat]*resource{}
	builds := newBuilds(m.all)
	for _, r := range m.all {
		id := cmp.Or(m.newIDs[r], r.id)
		if !arriving[id] || r.generated || isLeftAlone(r) && !r.inventory {
			continue
		}
		for _, unit := range builds.containing(r.file) {
			other := taken[seat{unit, id}]
			if other == nil {
				taken[seat{unit, id}] = r
			} else if other.id != r.id {
				return &Error{Reason: ReasonRefused, File: r.file, Line: r.line, Message: fmt.Sprintf(
					"%s and %s (%s, line %d) would both be %s in %s, a duplicate; rename one, or leave it out",
					r.id, other.id, other.file, other.line, id, unit)}
			}
		}
	}
	return nil
}

// builds knows which kustomizations include a file.
type builds struct {
	// includers has the kustomizations that name each file or folder.
	includers map[string][]*resource
	// plain has the folders that Flux applies without a kustomization file.
	plain map[string]bool
	units map[string][]string
}

func newBuilds(all []*resource) *builds {
	b := &builds{includers: map[string][]*resource{}, plain: map[string]bool{}, units: map[string][]string{}}
	for _, r := range all {
		if r.deploys != "" {
			b.plain[r.deploys] = true
		}
	}
	for _, r := range all {
		if r.build != nil {
			delete(b.plain, path.Dir(r.file))
			for _, included := range r.build.includes {
				b.includers[included] = append(b.includers[included], r)
			}
		}
	}
	return b
}

// containing lists the file itself and each build in which its objects keep
// their IDs. A kustomization that sets a namespace or alters names ends the
// search upward, since those above it see other IDs.
func (b *builds) containing(file string) []string {
	if units, known := b.units[file]; known {
		return units
	}
	units, seen := []string{file}, map[*resource]bool{}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		for _, k := range b.includers[queue[0]] {
			if seen[k] {
				continue
			}
			seen[k] = true
			units = append(units, "the build of "+k.file)
			if k.build.namespace.value == "" && !k.build.renames {
				queue = append(queue, path.Dir(k.file))
			}
		}
	}
	if len(seen) == 0 {
		for folder := range ancestors(path.Dir(file)) {
			if b.plain[folder] {
				units = append(units, "the folder "+folder+", which Flux applies")
			}
		}
	}
	b.units[file] = units
	return units
}
