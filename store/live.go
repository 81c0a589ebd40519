package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// LiveSource is a cluster, or an export that someone uploaded.
type LiveSource struct {
	Name        string
	FromCluster bool
	ReadAt      time.Time
	Warnings    []string
	// Checksum differs whenever the objects do.
	Checksum string
}

// SaveLive stores a source's objects, in place of its earlier ones.
func (s *Store) SaveLive(ctx context.Context, repositoryID int64, source LiveSource, objects []byte) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO live_states (repository_id, name, from_cluster, objects, checksum, warnings) VALUES ($1, $2, $3, $4, encode(sha256($4), 'hex'), $5)
		ON CONFLICT (repository_id, from_cluster, name) DO UPDATE SET read_at = now(), warnings = excluded.warnings, checksum = excluded.checksum,
			objects = CASE WHEN live_states.checksum = excluded.checksum THEN live_states.objects ELSE excluded.objects END`,
		repositoryID, key(source.Name), source.FromCluster, objects, each(text, source.Warnings))
	return translate(err)
}

// ReplaceLiveObjects rewrites a source's objects, unless they have changed since it was listed. Its time and warnings stay.
func (s *Store) ReplaceLiveObjects(ctx context.Context, repositoryID int64, source LiveSource, objects []byte) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE live_states SET objects = $5, checksum = encode(sha256($5), 'hex')
		WHERE repository_id = $1 AND from_cluster = $2 AND name = $3 AND checksum = $4`,
		repositoryID, source.FromCluster, key(source.Name), source.Checksum, objects)
	return translate(err)
}

// LiveSources lists a repository's sources, clusters first.
func (s *Store) LiveSources(ctx context.Context, repositoryID int64) ([]LiveSource, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT name, from_cluster, read_at, warnings, checksum FROM live_states WHERE repository_id = $1 ORDER BY from_cluster DESC, name`, repositoryID)
	sources, err := pgx.CollectRows(rows, pgx.RowToStructByName[LiveSource])
	return sources, translate(err)
}

// LiveObjects returns what [Store.SaveLive] was given.
func (s *Store) LiveObjects(ctx context.Context, repositoryID int64, source LiveSource) (objects []byte, err error) {
	err = s.pool.QueryRow(ctx, `SELECT objects FROM live_states WHERE repository_id = $1 AND from_cluster = $2 AND name = $3`,
		repositoryID, source.FromCluster, key(source.Name)).Scan(&objects)
	return objects, translate(err)
}

// DeleteLiveSource deletes a source.
func (s *Store) DeleteLiveSource(ctx context.Context, repositoryID int64, source LiveSource) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM live_states WHERE repository_id = $1 AND from_cluster = $2 AND name = $3`,
		repositoryID, source.FromCluster, key(source.Name))
	return translate(err)
}
