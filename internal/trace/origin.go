package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
)

// Address leads to a node of a file, or of YAML that is written inside one of its strings.
type Address struct {
	Document int
	Path     editor.Path
}

// Join goes further down.
func (a Address) Join(steps ...editor.Step) Address {
	a.Path = a.Path.Join(steps...)
	return a
}

// Parent goes one step up.
func (a Address) Parent() Address {
	a.Path = a.Path[:len(a.Path)-1]
	return a
}

// IsInside reports whether it leads into a string.
func (a Address) IsInside() bool {
	return slices.ContainsFunc(a.Path, func(step editor.Step) bool {
		_, inside := step.Inside()
		return inside
	})
}

func (a Address) String() string { return fmt.Sprintf("%d %s", a.Document, a.Path) }

type originKind int

// The kinds of origin.
const (
	fromScalar    originKind = iota
	FromEntry                // an entry of "images"
	FromOperation            // the value of a JSON patch's operation
	fromDocument             // an object, or a strategic merge patch
	fromNamespace            // a kustomization's namespace
	FromText                 // a line of a file that is no YAML; its Document counts lines from 0
)

// Origin is something in a file that was given a token.
type Origin struct {
	model.Location
	Address
	Kind originKind
	// Value is a scalar's text, or else the namespace that it sets.
	Value string
	// NameOnly is set for a part of an image that has no version.
	NameOnly bool
	// A document has the rest.
	objectKind, Name string
	NamespaceLine    int
}

// Key is the same in the trace of every root.
func (o *Origin) Key() string { return o.File + "\x00" + o.Address.String() }

// Resource is the ID that a document has in its own file.
func (o *Origin) Resource() string {
	return cmp.Or(o.Value, model.DefaultNamespace) + ":" + strings.ToLower(o.objectKind) + "/" + o.Name
}
