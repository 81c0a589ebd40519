package store

import (
	"context"
	"time"
)

// Advisory locks are pairs of a class and a number; these are the classes.
const (
	lockClassAudit      = 0x496e7401
	lockClassRepository = 0x496e7402
)

// Repository is one branch of one git repository.
type Repository struct {
	ID       int64
	Name     string
	Location string
	Branch   string
}

// RegisterRepository returns repository with its ID, which is the same on
// every call with the same location and branch.
func (s *Store) RegisterRepository(ctx context.Context, repository Repository) (Repository, error) {
	err := s.pool.QueryRow(ctx, `
		INSERT INTO repositories (name, location, branch) VALUES ($1, $2, $3)
		ON CONFLICT (location, branch) DO UPDATE SET name = excluded.name
		RETURNING id`, repository.Name, repository.Location, repository.Branch).Scan(&repository.ID)
	return repository, translate(err)
}

// LockRepository waits until no other process is committing to the
// repository. The lock ends with unlock, or with this process.
func (s *Store) LockRepository(ctx context.Context, id int64) (unlock func(), err error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, translate(err)
	}
	unlock = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
			// A connection that may still hold the lock must not return to the pool.
			_ = conn.Conn().Close(ctx)
		}
		conn.Release()
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1, $2::int)`, lockClassRepository, id); err != nil {
		unlock()
		return nil, translate(err)
	}
	return unlock, nil
}
