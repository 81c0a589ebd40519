// Package policy decides which image each container should run, and says why
// in one sentence.
//
// It reads Flux v1's filters, Flux v2's image policies and Keel's policies, and
// Intact's own ages, windows and freezes. It never chooses an image that is
// behind the current one, never leaves a digest stale, and releases nothing when unsure.
//
// It does no I/O and reads no clock: tags and the time are arguments, and the
// order of the tags does not matter. A [Rule] is safe for concurrent use.
package policy
