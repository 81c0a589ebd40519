package main

import (
	"runtime"
	"testing"
)

func TestVersionIsACommandAndAFlag(t *testing.T) {
	t.Parallel()
	command := intact(t, "version").succeeds("intact version ", runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	if flag := intact(t, "--version").succeeds(); flag.stdout != command.stdout {
		t.Errorf("--version prints %q, and version %q", flag.stdout, command.stdout)
	}
}
