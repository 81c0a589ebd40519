//go:build unix

package folder

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root gives a file away, but any member keeps its group.
func keepOwner(file *os.File, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
