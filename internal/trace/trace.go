// Package trace finds the line that decides a rendered value. A root is rendered a second
// time with a token added to each line that might, and the tokens are read off the output.
package trace

import (
	"slices"
	"strconv"
	"strings"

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
	// Documents has its definition, then its patches, and Namespaces the kustomizations that set one. The last wins.
	Documents, Namespaces []*Origin
	// Values are by path.
	Values map[string]*Origin
}

// tokensIn returns the numbers of a text's tokens.
func (t *Tracer) tokensIn(text string) (numbers []int) {
	for _, piece := range strings.Split(text, tokenStart)[1:] {
		digits, _, _ := strings.Cut(piece, tokenEnd)
		if number, err := strconv.Atoi(digits); err == nil && number >= 0 && number < len(t.origins) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Read finds the tokens in what the marked files render to.
func (t *Tracer) Read(objects []render.Object) *Trace {
	result := &Trace{Objects: map[string]Provenance{}, Users: map[string][]string{}}
	for _, o := range objects {
		if dialect.Declares(o.APIVersion, o.Kind) {
			continue
		}
		p := Provenance{Values: map[string]*Origin{}}
		var marks []int
		for _, l := range LeavesOf(o.Text) {
			marks = append(marks, t.tokensIn(l.Key(-1))...)
			// Of a tag and a digest, or a tag and a suffix, the first is the one to show.
			for _, number := range slices.Backward(t.tokensIn(l.Text)) {
				from := t.origins[number]
				p.Values[l.Path.String()], result.Users[from.Key()] = from, append(result.Users[from.Key()], o.Key)
			}
		}
		slices.Sort(marks)
		for _, number := range slices.Compact(marks) {
			from := t.origins[number]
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
