package overlay

import (
	"regexp"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
)

// nameHash is what kustomize adds to a generated name, which changes with the content.
var nameHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}(\.yaml)?$`)

func unhashed(name string) string { return nameHash.ReplaceAllString(name, "$1") }

// renamesJoined turns an object that goes, and one that comes with another hash in its name, into one that changes.
func renamesJoined(changes []model.FileChange) (joined []model.FileChange) {
	added := map[string][]byte{}
	for _, change := range changes {
		if change.Before == nil {
			added[unhashed(change.Path)] = change.After
		}
	}
	for _, change := range changes {
		if change.Before != nil {
			if name := unhashed(change.Path); change.After == nil {
				change.After = added[name]
				delete(added, name)
			}
			joined = append(joined, change)
		}
	}
	for _, change := range changes {
		if change.Before == nil && added[unhashed(change.Path)] != nil {
			joined = append(joined, change)
		}
	}
	return joined
}

// textOf returns an object of a rendering, whatever hash its name has now.
func textOf(built *snapshot.Rendering, key string) []byte {
	objects := built.Resolved()
	for name, text := range objects {
		if objects[key] == nil && unhashed(name) == unhashed(key) {
			return text
		}
	}
	return objects[key]
}
