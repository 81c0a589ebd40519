// Package overlay knows what a repository's kustomize trees give each
// environment, what a change does to them, and where to make one.
//
// A [Renderer] lives as long as the program. [Renderer.Open] gives a [View] of
// one version of a tree and renders nothing; each method of the view renders
// the roots that it needs. The only I/O is through a [manifest.Tree].
//
// Kustomize sees just the files that this package gathered and checked for it.
// To learn which line decides a value, a root is rendered a second time with a
// token added to each line that might, and the tokens are read off the output.
package overlay
