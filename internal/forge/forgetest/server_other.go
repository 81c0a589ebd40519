//go:build !unix

package forgetest

import "testing"

func start(t testing.TB, _, _ string) string {
	t.Skip("the tests start Gitea on Unix only")
	return ""
}
