package rendercache

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

// program tells this build from any other.
var program = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if release, known := releaseOf(info); known {
			return release
		}
	}
	if file, err := os.Executable(); err == nil {
		if info, err := os.Stat(file); err == nil {
			return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
		}
	}
	return rand.Text()
})

// releaseOf names a build whose sources are all known by version: a tag, or a commit with no changes on top.
func releaseOf(info *debug.BuildInfo) (release string, known bool) {
	parts := []string{info.GoVersion}
	for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if module.Replace != nil {
			module = module.Replace
		}
		if !strings.HasPrefix(module.Version, "v") || strings.HasSuffix(module.Version, "+dirty") {
			return "", false
		}
		parts = append(parts, module.Path, module.Version)
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			parts = append(parts, setting.Value)
		}
	}
	return strings.Join(parts, " "), true
}
