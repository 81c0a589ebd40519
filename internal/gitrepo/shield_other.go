//go:build !unix

package gitrepo

import "os/exec"

func shield(*exec.Cmd) {}
