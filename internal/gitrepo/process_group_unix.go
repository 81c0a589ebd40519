//go:build unix

package gitrepo

import (
	"os/exec"
	"syscall"
)

// setProcessGroup keeps signals meant for Intact, Ctrl-C among them, from stopping git half-way through a work tree.
func setProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
