// Package sharedtest gives tests the public manifests and YAML inputs that are
// kept outside this repository, in the folder that INTACT_SHARED names.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Dir returns the folder called name. Without INTACT_SHARED the test is
// skipped, except in CI, where a missing input is a failure.
func Dir(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("INTACT_SHARED")
	if root == "" {
		if os.Getenv("INTACT_CI") != "" {
			t.Fatal("INTACT_SHARED is not set")
		}
		t.Skip("set INTACT_SHARED to run this test on the public corpus")
	}
	dir := filepath.Join(root, name)
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("INTACT_SHARED: %v", err)
	}
	return dir
}
