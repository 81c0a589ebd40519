package trace

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
)

// Address leads to a node of a file, or of a patch that is written inside one.
type Address struct {
	Document int
	Path     editor.Path
	// Host is the string that contains the patch.
	Host *Address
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

func (a Address) String() string {
	text := fmt.Sprintf("%d %s", a.Document, a.Path)
	if a.Host != nil {
		text += " in " + a.Host.String()
	}
	return text
}

type originKind int

// The kinds of origin.
const (
	fromScalar    originKind = iota
	FromEntry                // an entry of "images"
	FromOperation            // the value of a JSON patch's operation
	fromDocument             // an object, or a strategic merge patch
	fromNamespace            // a kustomization's namespace
	FromData                 // a line of a generator's env file
)

// Origin is something in a file that was given a token.
type Origin struct {
	model.Location
	Address
	Kind originKind
	// Value is a scalar's text, or else the namespace that it sets.
	Value string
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
