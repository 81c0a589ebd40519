package store

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// NewJobClient brings River's own tables up to date, and returns a client on the store's connections.
func (s *Store) NewJobClient(ctx context.Context, config *river.Config) (*river.Client[pgx.Tx], error) {
	unlock, err := s.lock(ctx, lockClassJobSchema, 0)
	if err != nil {
		return nil, err
	}
	defer unlock()
	driver := riverpgxv5.New(s.pool)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, fmt.Errorf("migrate the job tables: %w", translate(err))
	}
	return river.NewClient(driver, config)
}
