// Package diff compares two versions of a set of files and says what differs:
// side-by-side rows, changed fields, what was lost, and what deserves a second look.
//
// It works from the bytes alone and knows nothing of how the new version was made,
// so it is an independent check on the editor. If the bytes differ, the report contains
// a change, a loss, or a caution about a comment that was moved or reworded, unless
// comments were added and nothing else but blank lines.
//
// The values of Kubernetes Secrets never appear in a report or a patch. Nor do those
// that a JSON patch writes to /data, unless it targets another kind. A file that
// is not valid YAML is compared, and masked, by its text only.
package diff
