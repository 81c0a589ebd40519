//go:build unix

package gitrepo

import (
	"os/exec"
	"syscall"
)

// shield keeps signals meant for Intact, Ctrl-C among them, from stopping git half-way through a work tree.
func shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
