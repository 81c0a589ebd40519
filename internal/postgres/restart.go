//go:build unix

package postgres

import (
	"context"
	"log/slog"
	"os"
	"time"
)

const restartDelay = time.Second

// keepRunning starts the server again, on the same socket, whenever it stops by itself, as it does on a full disk.
func (l launcher) keepRunning(ctx context.Context, server *process, socketDir string, log *slog.Logger) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		for server != nil {
			select {
			case <-ctx.Done():
				stopped <- server.stop()
				return
			case <-server.done:
			}
			log.Error("Postgres stopped by itself", "error", server.stop(), "log", l.data.log.Name())
			server = l.restartUntilRunning(ctx, socketDir, log)
		}
		stopped <- nil
	}()
	return func() error {
		cancel()
		return <-stopped
	}
}

// restartUntilRunning tries until the server runs. It returns nil if ctx ends first.
func (l launcher) restartUntilRunning(ctx context.Context, socketDir string, log *slog.Logger) *process {
	for reported := false; ; reported = true {
		server, err := l.restart(ctx, socketDir)
		if err == nil {
			log.Info("Postgres is running again")
			return server
		}
		if !reported && ctx.Err() == nil {
			log.Error("cannot start Postgres again, and will keep trying", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(restartDelay):
		}
	}
}

func (l launcher) restart(ctx context.Context, socketDir string) (*process, error) {
	if err := l.data.awaitLastProcess(ctx); err != nil {
		return nil, err
	}
	// A new folder has no stale socket, and is certainly ours.
	if err := os.RemoveAll(socketDir); err != nil {
		return nil, err
	}
	if err := os.Mkdir(socketDir, 0o700); err != nil {
		return nil, err
	}
	if err := l.user.own(socketDir); err != nil {
		return nil, err
	}
	return l.startServer(ctx, socketDir)
}
