//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ownerGrace covers an Intact that has been killed but is not gone yet.
const ownerGrace = 500 * time.Millisecond

// folder is a data folder that this process has to itself.
type folder struct {
	dir string
	// owner is locked by this process alone, so it is free the moment the process dies.
	owner *os.File
	// running is locked too, and inherited by every Postgres process, so it is free once the last has ended.
	running *os.File
	log     *os.File
}

func openFolder(ctx context.Context, dir string, log *slog.Logger) (_ *folder, err error) {
	mode := fs.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711 // the server's user passes through
	}
	f := &folder{dir: dir}
	defer func() {
		if err != nil {
			_ = f.close()
		}
	}()
	if err := os.MkdirAll(dir, mode); err != nil {
		return nil, unusable(dir, err)
	}
	if f.owner, err = f.open("postgres.lock"); err != nil {
		return nil, err
	}
	if f.running, err = f.open("postgres.running"); err != nil {
		return nil, err
	}
	if f.log, err = f.open("postgres.log"); err != nil {
		return nil, err
	}

	if err := lock(ctx, f.owner, ownerGrace); errors.Is(err, syscall.EWOULDBLOCK) {
		pid, _ := os.ReadFile(f.owner.Name())
		return nil, fmt.Errorf("%w %s (process %s): stop it, or pass another --data-dir", ErrInUse, dir, pid)
	} else if err != nil {
		return nil, unusable(dir, err)
	}
	if err := overwrite(f.owner, strconv.Itoa(os.Getpid())); err != nil {
		return nil, unusable(dir, err)
	}
	if lock(ctx, f.running, 0) != nil {
		log.Info("waiting for the previous Postgres to stop", "folder", f.cluster())
		if err := lock(ctx, f.running, stopTimeout); errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("an earlier Postgres is still running in %s: stop it (its process id is the first line of postmaster.pid there)", f.cluster())
		} else if err != nil {
			return nil, unusable(dir, err)
		}
	}
	if err := overwrite(f.log, ""); err != nil {
		return nil, unusable(dir, err)
	}
	return f, nil
}

// awaitLastProcess waits for the processes that outlive a killed server. They share the lock that this
// process holds, so it must let go to see theirs.
func (f *folder) awaitLastProcess(ctx context.Context) error {
	running, err := f.open(filepath.Base(f.running.Name()))
	if err != nil {
		return err
	}
	_ = f.running.Close()
	f.running = running
	return lock(ctx, running, stopTimeout)
}

func unusable(dir string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("cannot use the data folder %s: %w; pass a --data-dir that this user can write to", dir, err)
}

func (f *folder) open(name string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(f.dir, name), os.O_CREATE|os.O_RDWR|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, unusable(f.dir, err)
	}
	return file, nil
}

// lock gives EWOULDBLOCK if the file is still locked by another when patience runs out.
func lock(ctx context.Context, file *os.File, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) || !time.Now().Before(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func overwrite(file *os.File, text string) error {
	if err := file.Truncate(0); err != nil {
		return err
	}
	_, err := file.WriteString(text)
	return err
}

func (f *folder) close() error {
	var errs []error
	for _, file := range []*os.File{f.log, f.running, f.owner} {
		if file != nil {
			errs = append(errs, file.Close())
		}
	}
	return errors.Join(errs...)
}

func (f *folder) cluster() string { return filepath.Join(f.dir, "postgres") }

// majorVersion is the version that wrote the cluster, or 0 when there is none yet.
func (f *folder) majorVersion() (int, error) {
	entries, err := os.ReadDir(f.cluster())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return 0, nil
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the database: %w; run Intact as the user who created it, or pass another --data-dir", err)
	}
	text, err := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s has files but no readable PG_VERSION, so it is not a database and was left alone: move it away, or pass another --data-dir", f.cluster())
	}
	return major, nil
}

// adopt makes a finished folder the cluster. The system call replaces an empty folder and no other.
func (f *folder) adopt(finished string) error {
	if err := syscall.Rename(finished, f.cluster()); err != nil {
		return fmt.Errorf("moving the new database to %s: %w", f.cluster(), err)
	}
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// serverState is what a server says of itself in postmaster.pid.
type serverState struct {
	socketDir string
	ready     bool
}

func (f *folder) pidFile() string { return filepath.Join(f.cluster(), "postmaster.pid") }

func (f *folder) readPIDFile() serverState {
	const socketLine, statusLine = 4, 7
	text, _ := os.ReadFile(f.pidFile())
	lines := strings.Split(string(text), "\n")
	var state serverState
	if len(lines) > socketLine {
		state.socketDir = lines[socketLine]
	}
	if len(lines) > statusLine {
		state.ready = strings.TrimSpace(lines[statusLine]) == "ready"
	}
	return state
}

// dropStalePIDFile removes what a killed server of ours left. After a reboot its process id may be another
// program's, and Postgres would refuse to start; holding the running lock proves that it is gone. The file of a
// server that somebody started by hand stays.
func (f *folder) dropStalePIDFile() error {
	if !strings.HasPrefix(filepath.Base(f.readPIDFile().socketDir), socketPrefix) {
		return nil
	}
	return os.Remove(f.pidFile())
}

func (f *folder) logTail() string {
	const keep = 10
	text, _ := os.ReadFile(f.log.Name())
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}
