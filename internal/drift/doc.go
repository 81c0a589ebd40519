// Package drift compares the objects in git with the live ones, and plans the
// two ways to settle a difference: adopting it, or ignoring it.
//
// Status, metadata that the server manages, its defaults and other spellings
// of one quantity are not drift. A Secret's values are never kept or shown.
//
// Helm charts are not rendered. Of a kustomization, the namespace, names,
// labels, annotations, images, replicas and patches are followed; generators,
// replacements and plugins are not.
package drift
