package store

import "strings"

// text makes s fit a text column, which takes neither NUL nor invalid UTF-8.
// Both can come from a manifest or from a remote's hook.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// texts never returns nil, which would be stored as NULL.
func texts(list []string) []string {
	fit := make([]string, len(list))
	for i, s := range list {
		fit[i] = text(s)
	}
	return fit
}
