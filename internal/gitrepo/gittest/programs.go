package gittest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the absolute path of a program, given by name or path. Without it the test is skipped, or fails
// if INTACT_CI is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("INTACT_CI") == "" {
		t.Skipf("%s is not installed; run .ci/install", name)
	}
	check(t, err)
	path, err = filepath.Abs(path)
	check(t, err)
	return path
}

func output(t testing.TB, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(Program(t, program), args...)
	printed, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%s: %v\n%s", cmd, err, exit.Stderr)
	}
	check(t, err)
	return string(printed)
}

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}
