//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	superuser = "intact"
	// port only names the socket file; nothing listens on TCP.
	port         = "5432"
	socketPrefix = "intact-pg-"
	// maxSocketPath is macOS's limit. Linux allows 107 bytes.
	maxSocketPath = 103
	pollInterval  = 10 * time.Millisecond
	// startTimeout leaves room for recovery after a crash.
	startTimeout = 5 * time.Minute
)

func start(ctx context.Context, opts Options) (address string, stop func() error, err error) {
	var cleanups []func() error
	cleanUp := func() error {
		var errs []error
		for _, cleanup := range slices.Backward(cleanups) {
			errs = append(errs, cleanup())
		}
		return errors.Join(errs...)
	}
	defer func() {
		if err != nil {
			_ = cleanUp()
		}
	}()

	data, err := openFolder(ctx, opts.DataDir, opts.Log)
	if err != nil {
		return "", nil, err
	}
	cleanups = append(cleanups, data.close)
	major, err := data.majorVersion()
	if err != nil {
		return "", nil, err
	}
	user, err := accountFor(data.cluster(), major != 0)
	if err != nil {
		return "", nil, err
	}
	programs, err := findPrograms(ctx, opts, user, major)
	if err != nil {
		return "", nil, err
	}
	cleanups = append(cleanups, programs.release)

	l := launcher{data: data, user: user, binDir: programs.dir, disposable: opts.Disposable}
	if major == 0 {
		opts.Log.Info("creating the database", "folder", data.cluster(), "postgres", programs.major)
		if err := l.createCluster(ctx); err != nil {
			return "", nil, err
		}
	}
	socketDir, err := makeSocketDir(ctx, user, opts.DataDir)
	if err != nil {
		return "", nil, err
	}
	cleanups = append(cleanups, func() error { return os.RemoveAll(socketDir) })
	server, err := l.startServer(ctx, socketDir)
	if err != nil {
		return "", nil, err
	}
	cleanups = append(cleanups, l.keepRunning(context.WithoutCancel(ctx), server, socketDir, opts.Log))

	query := url.Values{"host": {socketDir}, "port": {port}, "user": {superuser}, "sslmode": {"disable"}}
	// Connection URLs have no "+" for a space.
	return "postgres:///postgres?" + strings.ReplaceAll(query.Encode(), "+", "%20"), cleanUp, nil
}

// launcher runs one installation's programs on one data folder.
type launcher struct {
	data       *folder
	user       account
	binDir     string
	disposable bool
}

// createCluster runs initdb beside the final folder and renames the result, so an interrupted run never looks
// like a database.
func (l launcher) createCluster(ctx context.Context) error {
	staging := l.data.cluster() + ".incomplete"
	if err := os.RemoveAll(staging); err != nil {
		return fmt.Errorf("removing an unfinished database: %w", err)
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := l.user.own(staging); err != nil {
		return err
	}
	// Byte order keeps indexes valid across C library upgrades; the character type makes case folding know Unicode.
	characters := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		characters = "en_US.UTF-8"
	}
	args := []string{
		"--username=" + superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--lc-ctype=" + characters, "--no-instructions",
	}
	if l.disposable {
		args = append(args, "--no-sync")
	}
	initdb, err := l.launch(ctx, "initdb", staging, "", args)
	if err != nil {
		return err
	}
	defer func() { _ = initdb.stop() }()
	select {
	case <-ctx.Done():
		return fmt.Errorf("creating the database: %w", ctx.Err())
	case <-initdb.done:
	}
	if initdb.err != nil {
		return fmt.Errorf("creating the database in %s failed (%w):\n%s", l.data.dir, initdb.err, l.data.logTail())
	}
	return l.data.adopt(staging)
}

func (l launcher) startServer(ctx context.Context, socketDir string) (*process, error) {
	if err := l.data.dropStalePIDFile(); err != nil {
		return nil, err
	}
	settings := []string{
		"listen_addresses=", "port=" + port,
		`unix_socket_directories="` + strings.ReplaceAll(socketDir, `"`, `""`) + `"`,
		// Statements and failing rows can contain a Secret's values.
		"log_min_error_statement=panic", "log_error_verbosity=terse", "log_checkpoints=off",
	}
	if l.disposable {
		settings = append(settings, "fsync=off", "synchronous_commit=off", "full_page_writes=off", "max_connections=300")
	}
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	server, err := l.launch(ctx, "postgres", l.data.cluster(), socketDir, args)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if state := l.data.readPIDFile(); state.socketDir == socketDir && state.ready {
			return server, nil
		}
		select {
		case <-server.done:
			_ = server.stop()
			return nil, fmt.Errorf("the Postgres in %s did not start:\n%s", l.data.cluster(), l.data.logTail())
		case <-ctx.Done():
			_ = server.stop()
			return nil, fmt.Errorf("waiting for Postgres (its log is %s): %w", l.data.log.Name(), ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// makeSocketDir makes a folder that only the server's user and root can enter, which is all the authentication
// there is. The data folder comes last because its path is often too long for a socket.
func makeSocketDir(ctx context.Context, user account, dataDir string) (string, error) {
	for _, parent := range []string{os.TempDir(), "/tmp", dataDir} {
		dir, err := os.MkdirTemp(parent, socketPrefix)
		if err != nil {
			continue
		}
		fits := filepath.IsAbs(dir) && len(dir+"/.s.PGSQL."+port) <= maxSocketPath && !strings.Contains(dir, ",")
		if fits && user.own(dir) == nil && user.canEnter(ctx, dir) {
			return dir, nil
		}
		_ = os.Remove(dir)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("no place for Postgres's socket: set TMPDIR to a short path that user %s can write to", user.name)
}
