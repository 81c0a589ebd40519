package store

import "strings"

// maxKeySize is well inside the 2,704 bytes of an index entry.
const maxKeySize = 1024

// text makes s fit a text column, which takes neither NUL nor invalid UTF-8.
// Both can come from a manifest or from a remote's hook.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// key makes s fit an indexed text column.
func key(s string) string {
	s = text(s)
	return strings.ToValidUTF8(s[:min(len(s), maxKeySize)], "")
}

// each never returns nil, which would be stored as NULL.
func each(fit func(string) string, list []string) []string {
	fitted := make([]string, len(list))
	for i, s := range list {
		fitted[i] = fit(s)
	}
	return fitted
}
