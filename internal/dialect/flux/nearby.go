package flux

import (
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
)

// definitions are the definitions of one object, which overlays may repeat.
type definitions[Spec comparable] struct {
	all  consensus[Spec]
	list []*ImageObject
	// below has, for each folder, the definitions in it at any depth.
	below map[string]*consensus[Spec]
	// tail is the last folder names that the paths of all definitions share.
	tail []string
}

// consensus is a group of definitions, and whether they say the same.
type consensus[Spec comparable] struct {
	spec   Spec
	first  *ImageObject
	differ bool
	// depth is the most folders that any of them is below the root.
	depth int
}

func (c *consensus[Spec]) add(r *ImageObject, spec Spec, depth int) {
	if c.first == nil {
		c.first, c.spec = r, spec
	}
	c.differ, c.depth = c.differ || spec != c.spec, max(c.depth, depth)
}

func folderNames(folder string) []string {
	if folder == "." {
		return nil
	}
	return strings.Split(folder, "/")
}

func (n *definitions[Spec]) add(r *ImageObject, spec Spec) {
	names := folderNames(path.Dir(r.file))
	if n.below == nil {
		n.below, n.tail = map[string]*consensus[Spec]{}, names
	}
	for len(n.tail) > len(names) || !slices.Equal(n.tail, names[len(names)-len(n.tail):]) {
		n.tail = n.tail[1:]
	}
	n.list = append(n.list, r)
	n.all.add(r, spec, len(names))
	for folder := range model.Ancestors(path.Dir(r.file)) {
		if n.below[folder] == nil {
			n.below[folder] = &consensus[Spec]{}
		}
		n.below[folder].add(r, spec, len(names))
	}
}

// near returns the definition that is meant in a file, or nil if that is ambiguous.
//
// Where definitions differ, only those in the closest folder above the file
// that has any count. They must lie in that very folder, or be laid out below it
// as all their rivals are: from apps/prod, a definition in apps/staging is
// closer than one in clusters/prod, and yet is not the one that is meant.
func (n *definitions[Spec]) near(file string) *consensus[Spec] {
	if !n.all.differ {
		return &n.all
	}
	for folder := range model.Ancestors(path.Dir(file)) {
		if group := n.below[folder]; group != nil {
			if group.differ || group.depth-len(folderNames(folder)) > len(n.tail) {
				return nil
			}
			return group
		}
	}
	return nil
}

// places names the first few files that have a definition.
func (n *definitions[Spec]) places() string {
	const most = 3
	var files []string
	for _, r := range n.list[:min(len(n.list), most)] {
		files = append(files, r.file)
	}
	text := strings.Join(slices.Compact(files), ", ")
	if len(n.list) > most {
		text += " and elsewhere"
	}
	return text
}

// directory finds the objects of one kind by "namespace:name".
type directory[Spec comparable] map[string]*definitions[Spec]

// newDirectory lists each object under every namespace that it may end up in.
// One that nothing gives a namespace may be in any.
func newDirectory[Spec comparable](objects []*ImageObject, spec func(*ImageObject) Spec, namespaces func(*ImageObject) []string) directory[Spec] {
	d, keysByName := directory[Spec]{}, map[string][]string{}
	add := func(key string, r *ImageObject) {
		if d[key] == nil {
			d[key], keysByName[r.name] = &definitions[Spec]{}, append(keysByName[r.name], key)
		}
		d[key].add(r, spec(r))
	}
	var anywhere []*ImageObject
	for _, r := range objects {
		known := namespaces(r)
		for _, namespace := range known {
			add(namespace+":"+r.name, r)
		}
		if len(known) == 0 {
			anywhere = append(anywhere, r)
		}
	}
	for _, r := range anywhere {
		for _, key := range keysByName[r.name] {
			if key != ":"+r.name {
				add(key, r)
			}
		}
		add(":"+r.name, r)
	}
	return d
}

func (d directory[Spec]) find(namespace, name string) *definitions[Spec] {
	if found := d[namespace+":"+name]; found != nil {
		return found
	}
	return d[":"+name]
}
