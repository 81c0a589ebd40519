// Package programtest finds the programs that tests run. Without its program a
// test is skipped, except in CI, where it fails.
package programtest

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of a program, given by name or path.
func Path(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		missing(t, err.Error())
	}
	return path
}

// Installed returns a program that .ci/install keeps off PATH, in bin/<prefix>/bin,
// or from the folder that the environment variable names.
func Installed(t testing.TB, variable, prefix, name string) string {
	t.Helper()
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	installed := filepath.Join(filepath.Dir(string(bytes.TrimSpace(module))), "bin", prefix, "bin")
	return Path(t, filepath.Join(cmp.Or(os.Getenv(variable), installed), name))
}

// Yq returns mikefarah/yq. Debian's package of that name is an unrelated program.
func Yq(t testing.TB) string {
	t.Helper()
	path := Path(t, "yq")
	version, err := exec.CommandContext(t.Context(), path, "--version").Output()
	if err != nil || !bytes.Contains(version, []byte("mikefarah")) {
		missing(t, path+" is not mikefarah/yq")
	}
	return path
}

func missing(t testing.TB, cause string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("INTACT_CI") != "" {
		stop = t.Fatalf
	}
	stop("%s; run .ci/install and put bin/tools/bin first on PATH", cause)
}
