// Package trace finds the line that decides a rendered value. A root is rendered a second
// time with a token added to each line that might, and the tokens are read off the output.
package trace

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
)

// Trace says where a root's output comes from. It is empty if the tokens broke the build.
type Trace struct {
	// Objects are by their files in the rendering.
	Objects map[string]Provenance
	// Users has, by an origin's key, the file of each object that it reaches, once for each value.
	Users map[string][]string
}

// Provenance is where one object comes from.
type Provenance struct {
	// Documents has its definition, then its patches, and Namespaces the kustomizations that set one. The last wins.
	Documents, Namespaces []*Origin
	// Values are by path.
	Values map[string]*Origin
	// Parts has, by path, each line that goes into a value.
	Parts map[string][]*Origin
}

// Sightings are the tokens in a root's output, by the key that each object has without them.
type Sightings map[string]sighted

type sighted struct {
	// keys are those that mark documents and namespaces.
	keys   []string
	values []sightedValue
}

type sightedValue struct {
	path   string
	tokens []string
	// versioned is set for an image that has a tag or a digest.
	versioned bool
}

// Sight finds the tokens in what marked files render to.
func Sight(objects filetree.Memory) Sightings {
	all := Sightings{}
	for key, text := range objects {
		var seen sighted
		if bytes.Contains(text, []byte(tokenStart)) {
			for _, l := range LeavesOf(text) {
				seen.keys = append(seen.keys, tokens.FindAllString(l.Key(-1), -1)...)
				if strings.Contains(l.Text, tokenStart) {
					image := model.SplitImage(Strip(strings.ReplaceAll(l.Text, ":"+tokenStart, tokenStart)))
					seen.values = append(seen.values, sightedValue{l.Path.String(), tokens.FindAllString(l.Text, -1), l.Key(-1) != "registry" && image.Version() != ""})
				}
			}
		}
		all[Strip(key)] = seen
	}
	return all
}

// Read tells where the tokens came from. order has the root's files as they take effect.
func (all Sightings) Read(origins map[string]*Origin, order []string) *Trace {
	result, places := &Trace{Objects: map[string]Provenance{}, Users: map[string][]string{}}, make(map[string]int, len(order))
	for i, file := range order {
		places[file] = i - len(order) // a file from further up takes effect after all of them
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		used := func(tokens []string) (found []*Origin) {
			for _, token := range sets.Distinct(slices.Clone(tokens)) {
				if from := origins[token]; from != nil {
					found, result.Users[from.Key()] = append(found, from), append(result.Users[from.Key()], key)
				}
			}
			return found
		}
		p := Provenance{Values: map[string]*Origin{}, Parts: map[string][]*Origin{}}
		for _, value := range all[key].values {
			// A declaration has the text of its patches, and is not patched by them.
			parts := used(slices.DeleteFunc(slices.Clone(value.tokens), func(token string) bool {
				return origins[token] != nil && (origins[token].Kind == fromDocument || origins[token].Kind == fromNamespace)
			}))
			// Of a tag and a digest, or a variable and its use, the first is the one to show.
			if i := slices.IndexFunc(parts, func(o *Origin) bool { return !o.NameOnly }); i >= 0 {
				p.Values[value.path] = parts[i]
			} else if len(parts) > 0 && !value.versioned {
				p.Values[value.path] = parts[len(parts)-1]
			}
			p.Parts[value.path] = parts
		}
		marks := used(all[key].keys)
		slices.SortFunc(marks, func(a, b *Origin) int {
			return cmp.Or(places[a.File]-places[b.File], cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		for _, from := range marks {
			switch from.Kind {
			case fromNamespace:
				p.Namespaces = append(p.Namespaces, from)
			case fromDocument:
				p.Documents = append(p.Documents, from)
			}
		}
		result.Objects[key] = p
	}
	return result
}
