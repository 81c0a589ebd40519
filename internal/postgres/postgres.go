// Package postgres runs a private PostgreSQL server, so that Intact needs no database set up.
//
// The server listens only on a unix socket in a private folder, and stops when this process ends, however it
// ends. Its data is never deleted or upgraded: a folder written by one major version is opened only by that
// version. As root, the server runs as an unprivileged user. Windows is not supported and needs a database URL.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// BinDirVariable names the environment variable that stands in for Options.BinDir.
const BinDirVariable = "INTACT_POSTGRES_BIN"

// ErrInUse reports that another Intact has the data folder.
var ErrInUse = errors.New("another Intact is using the data folder")

// Options configures Start. Only DataDir is required.
type Options struct {
	// DataDir is created if need be. The server uses only the names in it that begin with "postgres".
	DataDir string
	// BinDir contains postgres and initdb. Empty means $INTACT_POSTGRES_BIN, then a search, then a download.
	BinDir string
	// CacheDir keeps downloaded programs. Empty means the system's cache folder.
	CacheDir string
	// DownloadURL is a mirror to download the programs from. Their checksums are pinned either way.
	DownloadURL string
	// NoDownload makes a missing installation an error.
	NoDownload bool
	// Disposable trades safety in a power cut for speed, and allows more connections. It is for tests.
	Disposable bool
	// Log records slow steps and a server that stops by itself. Nil is silent.
	Log *slog.Logger
}

// Server is a running PostgreSQL.
type Server struct {
	url  string
	stop func() error
}

// Start creates the database in opts.DataDir if there is none, and returns once it accepts connections.
// The context bounds only the start; the server runs until Stop or the end of this process, and is started
// again at the same URL if it stops by itself.
func Start(ctx context.Context, opts Options) (*Server, error) {
	if opts.DataDir == "" {
		return nil, errors.New("no data folder for Postgres: pass --data-dir or --database-url")
	}
	dir, err := filepath.Abs(opts.DataDir)
	if err != nil {
		return nil, fmt.Errorf("data folder %s: %w", opts.DataDir, err)
	}
	opts.DataDir = dir
	if opts.BinDir == "" {
		opts.BinDir = os.Getenv(BinDirVariable)
	}
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	url, stop, err := start(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &Server{url: url, stop: sync.OnceValue(stop)}, nil
}

// URL connects to the server as its superuser. It contains no password, and differs from one start to the next.
func (s *Server) URL() string { return s.url }

// Stop disconnects clients, shuts the server down and frees the data folder. It may be called more than once.
func (s *Server) Stop() error { return s.stop() }

// DefaultDataDir is where Intact keeps its data unless told otherwise.
func DefaultDataDir() (string, error) {
	// Root's home is closed to the user that the server runs as.
	if os.Geteuid() == 0 {
		return "/var/lib/intact", nil
	}
	base, err := userDataHome()
	if err != nil {
		return "", fmt.Errorf("no default data folder: %w; pass --data-dir", err)
	}
	return filepath.Join(base, "intact"), nil
}

func userDataHome() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
