// Package trace finds the line that decides a rendered value. A root is rendered a second
// time with a token added to each line that might, and the tokens are read off the output.
package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/dialect"
	"github.com/intact/intact/internal/render"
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
	// Documents has its definition, then its patches; namespaces the kustomizations that set one. The last wins.
	Documents, Namespaces []*Origin
	// Values are by path.
	Values map[string]*Origin
}

// Leaf is a scalar of an object.
type Leaf struct {
	Path editor.Path
	// Keys is the path in words, with an item's index as its key.
	Keys []string
	// Names has, for each step that is a list item, its name or "", and "-" for the others.
	Names []string
	Text  string
}

func LeavesOf(src []byte) []Leaf {
	var leaves []Leaf
	var walk func(node editor.Node, at Leaf)
	down := func(at Leaf, step editor.Step, key, name string) Leaf {
		return Leaf{Path: at.Path.Join(step), Keys: append(slices.Clip(at.Keys), key), Names: append(slices.Clip(at.Names), name)}
	}
	walk = func(node editor.Node, at Leaf) {
		switch node.Kind() {
		case editor.KindNull:
		case editor.KindMapping:
			for key, child := range node.Entries() {
				walk(child, down(at, editor.Key(key), key, NotAnItem))
			}
		case editor.KindList:
			for i, item := range node.Items() {
				name, _ := item.Get(editor.Keys("name"))
				walk(item, down(at, editor.Index(i), strconv.Itoa(i), name.Text()))
			}
		default:
			at.Text = node.Text()
			leaves = append(leaves, at)
		}
	}
	if root, err := editor.Get(src, nil); err == nil {
		walk(root, Leaf{})
	}
	return leaves
}

const NotAnItem = "-"

func (l Leaf) InList() bool {
	return slices.ContainsFunc(l.Names, func(name string) bool { return name != NotAnItem })
}

// tokensIn returns the numbers of a text's tokens.
func tokensIn(text string, limit int) []int {
	var numbers []int
	for _, piece := range strings.Split(text, tokenStart)[1:] {
		digits, _, _ := strings.Cut(piece, tokenEnd)
		if number, err := strconv.Atoi(digits); err == nil && number >= 0 && number < limit {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Read finds the tokens in what the marked files render to.
func (t *Tracer) Read(objects []render.Object) *Trace {
	origins := t.origins
	result := &Trace{Objects: map[string]Provenance{}, Users: map[string][]string{}}
	for _, o := range objects {
		if dialect.Declares(o.APIVersion, o.Kind) {
			continue
		}
		p := Provenance{Values: map[string]*Origin{}}
		var marks []int
		for _, l := range LeavesOf(o.Text) {
			marks = append(marks, tokensIn(l.Keys[len(l.Keys)-1], len(origins))...)
			// Of a tag and a digest, or a tag and a suffix, the first is the one to show.
			for _, number := range slices.Backward(tokensIn(l.Text, len(origins))) {
				p.Values[l.Path.String()] = origins[number]
			}
			for _, number := range tokensIn(l.Text, len(origins)) {
				result.Users[origins[number].Key()] = append(result.Users[origins[number].Key()], o.Key)
			}
		}
		slices.Sort(marks)
		for _, number := range slices.Compact(marks) {
			from := origins[number]
			result.Users[from.Key()] = append(result.Users[from.Key()], o.Key)
			if from.Kind == fromNamespace {
				p.Namespaces = append(p.Namespaces, from)
			} else {
				p.Documents = append(p.Documents, from)
			}
		}
		result.Objects[o.Key] = p
	}
	return result
}
