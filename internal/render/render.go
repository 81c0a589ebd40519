// Package render defines roots, what a root reads, and what renders one. The renderers are in the packages below it.
package render

import "github.com/intact/intact/internal/filetree"

// Renderer turns one kind of root into objects.
type Renderer interface {
	// Accepts reports whether the root is of this renderer's kind.
	Accepts(files *filetree.Listing, root Root) bool
	// Gather finds the files that the root's build reads, without building it. What
	// is wrong with the root goes into the inputs; an error is the tree's own.
	Gather(files *filetree.Listing, root Root) (*Inputs, error)
	// Render builds a root. It runs in a child process, which it may crash or exhaust.
	Render(job Job) ([]Object, error)
}

// Job is all that a build gets.
type Job struct {
	// Renderer is the place of the one that gathered the files, in the list of renderers.
	Renderer int
	Path     string
	// DefaultNamespace is for the namespaced objects that have none.
	DefaultNamespace string
	Files            filetree.Memory
	// Alone is set for a build that changes the process's global state.
	Alone bool
}

// Object is one document of a build's output.
type Object struct {
	// Key is a file name for it that is unique in its build.
	Key                               string
	APIVersion, Kind, Namespace, Name string
	Text                              []byte
}
