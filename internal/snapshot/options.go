package snapshot

import (
	"context"
	"crypto/sha256"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/render/worker"
)

// Options are a cache's ways to the outside. The zero value renders offline, for a repository with no known address.
type Options struct {
	// Pool is the program's if nil.
	Pool *worker.Pool
	// Within is a folder to index even if it is a dot-folder.
	Within string
	Origin render.Origin
	// Fetcher gets charts and remote bases. If nil, none is available.
	Fetcher render.Fetcher
	// Store keeps renderings beyond the process. It may be nil.
	Store Store
}

// Store keeps bytes under the hash of all that went into them. It may forget any, and its failures are misses.
type Store interface {
	Get(ctx context.Context, key [sha256.Size]byte) ([]byte, bool)
	Put(ctx context.Context, key [sha256.Size]byte, value []byte)
}
