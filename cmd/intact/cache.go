package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/artifact"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/registry"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/rendercache"
)

const offlineUsage = "fetch no chart or remote base, and use only those in the cache"

// cacheOptions say where a command that renders gets its charts, and keeps them and its renderings.
type cacheOptions struct {
	dir      string
	offline  bool
	registry registry.Config
	// mayFetch is set by a command that only shows something. An edit that is written never waits for a network.
	mayFetch bool
}

func (o *cacheOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.offline, "offline", false, offlineUsage)
	flags.StringVar(&o.dir, "cache-dir", "", "the `folder` for charts and renderings (default: intact in your cache folder)")
	must(cmd.MarkFlagDirname("cache-dir"))
	addRegistryFlags(flags, &o.registry)
	showRegistryFlags(flags, false)
}

// attach touches neither the disk nor the network, since most commands render nothing.
func (o cacheOptions) attach(to *folder.Folder) (err error) {
	if user, err := os.UserCacheDir(); o.dir == "" && err == nil {
		o.dir = filepath.Join(user, "intact")
	}
	config := artifact.Config{Offline: o.offline}
	if config.Registry, err = registry.New(o.registry); err != nil {
		return usageError{err}
	}
	if o.dir != "" {
		config.Dir, to.Store = artifactsIn(o.dir), rendercache.New(rendercache.Folder(o.dir))
	}
	if to.Fetcher = artifact.New(config); !o.mayFetch {
		to.Fetcher = cacheOnly{to.Fetcher}
	}
	return nil
}

func artifactsIn(cacheDir string) string { return filepath.Join(cacheDir, "artifacts") }

type cacheOnly struct{ render.Fetcher }

func (c cacheOnly) Fetch(ctx context.Context, remote render.Remote) (render.Fetched, error) {
	return c.Fetcher.Fetch(artifact.CacheOnly(ctx), remote)
}
