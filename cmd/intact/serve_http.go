package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/intact/intact/handlers"
)

// A commit that outlasts this is settled at the next start.
const drainTimeout = 20 * time.Second

// front is the HTTP server, which runs from before there is a dashboard to put behind its gate.
type front struct {
	gate   *handlers.Gate
	server *http.Server
	failed chan error
}

func startFront(listener net.Listener, log *slog.Logger) *front {
	f := &front{gate: handlers.NewGate(), failed: make(chan error, 1)}
	f.server = &http.Server{
		Handler:           f.gate,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() { f.failed <- f.server.Serve(listener) }()
	return f
}

func (f *front) serveUntilDone(ctx context.Context, log *slog.Logger) error {
	select {
	case err := <-f.failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if f.server.Shutdown(drain) != nil {
		return f.server.Close()
	}
	return nil
}
