// Package static embeds the dashboard's styles, scripts and icon.
//
// The package is the application's own, and no API for other programs.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"sync"
)

// Prefix is the URL path under which the files are served.
const Prefix = "/static/"

//go:embed assets
var embedded embed.FS

// Files returns the assets by their bare names.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "assets") // fails only for an invalid name
	return files
}

// URL returns where an asset is served. It changes with the assets, so
// browsers may cache it for good.
func URL(name string) string { return Prefix + name + "?v=" + version() }

var version = sync.OnceValue(func() string {
	hash := sha256.New()
	entries, _ := embedded.ReadDir("assets")
	for _, entry := range entries {
		content, _ := embedded.ReadFile("assets/" + entry.Name())
		hash.Write(content)
	}
	return fmt.Sprintf("%.5x", hash.Sum(nil))
})
