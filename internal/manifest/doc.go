// Package manifest finds the workloads, images and automation state in a tree
// of Kubernetes manifests, and turns operations on them into new file contents.
//
// It changes a file only through the editor package, so only the requested
// bytes change, and it writes nothing: [Plan] returns both versions of each
// file. A file that cannot be read is a [Problem] and never hides another file.
//
// It reads files as they are written. It does not render charts, build
// overlays or ask a cluster, so an image that only a template or a patch
// produces is not seen.
package manifest
