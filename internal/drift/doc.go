// Package drift compares what a snapshot renders with the live objects, and plans
// the two ways to settle a difference: adopting it, or ignoring it.
//
// Status, metadata that the server manages, its defaults and other spellings
// of one quantity are not drift. A Secret's values are never kept or shown.
package drift
