//go:build !unix

package folder

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
