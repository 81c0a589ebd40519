package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	renderingTimeout = 3 * time.Second
	// After a failure the table is left alone for this long, or each root of a cluster would wait in its turn.
	renderingPause = 30 * time.Second
)

// Renderings is the cache that replicas share. Its failures are misses.
type Renderings struct {
	store       *Store
	pausedUntil atomic.Int64
}

// Renderings returns a handle on that cache.
func (s *Store) Renderings() *Renderings { return &Renderings{store: s} }

// Get finds sealed bytes, and notes their use.
func (r *Renderings) Get(ctx context.Context, name string) (sealed []byte, found bool) {
	found = r.try(ctx, func(ctx context.Context) error {
		return r.store.pool.QueryRow(ctx, `
			WITH touched AS (UPDATE renderings SET used_at = now() WHERE name = $1 AND used_at < now() - interval '1 hour')
			SELECT sealed FROM renderings WHERE name = $1`, name).Scan(&sealed)
	})
	return sealed, found
}

// Put keeps sealed bytes.
func (r *Renderings) Put(ctx context.Context, name string, sealed []byte) {
	r.try(ctx, func(ctx context.Context) error {
		_, err := r.store.pool.Exec(ctx, `
			INSERT INTO renderings (name, sealed) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed = $2, used_at = now()`, name, sealed)
		return err
	})
}

func (r *Renderings) try(ctx context.Context, query func(context.Context) error) bool {
	if time.Now().Unix() < r.pausedUntil.Load() {
		return false
	}
	limited, cancel := context.WithTimeout(ctx, renderingTimeout)
	defer cancel()
	err := query(limited)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) && ctx.Err() == nil {
		r.pausedUntil.Store(time.Now().Add(renderingPause).Unix())
	}
	return err == nil
}

// ExpireRenderings drops those that were not used within maxAge, and the least recently used past maxBytes.
func (s *Store) ExpireRenderings(ctx context.Context, maxAge time.Duration, maxBytes int64) error {
	_, err := s.pool.Exec(ctx, `
		DELETE FROM renderings WHERE name IN (
			SELECT name FROM (SELECT name, used_at, sum(octet_length(sealed)) OVER (ORDER BY used_at DESC, name) AS total FROM renderings) ranked
			WHERE used_at < now() - $1::interval OR total > $2)`, maxAge, maxBytes)
	return translate(err)
}
