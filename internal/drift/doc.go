// Package drift compares what a snapshot renders with the live objects, and plans
// the two ways to settle a difference: adopting it, or ignoring it.
//
// Status, metadata that the server manages, its defaults and other spellings
// of one quantity are not drift. Nor is a field that is filled in after git, which is
// listed as not compared. No secret value is kept, shown or adopted.
package drift
