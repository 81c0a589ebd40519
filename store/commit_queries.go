package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const commitColumns = `c.position, c.hash, c.time, c.author, c.subject, c.losses, c.loss_kinds, coalesce((
	SELECT id FROM changes JOIN commits landed ON landed.repository_id = c.repository_id AND landed.hash IN (commit_hash, pull_merge)
	WHERE repairs = c.hash AND repairs <> '' AND changes.repository_id = c.repository_id AND state = 'committed'
	ORDER BY landed.position DESC LIMIT 1), '') AS repaired_by`

// Progress is how much of the branch's history has been indexed.
type Progress struct {
	Indexed, Total int
}

// HistoryProgress returns the progress of a repository.
func (s *Store) HistoryProgress(ctx context.Context, repositoryID int64) (Progress, error) {
	var total, pending int
	err := s.pool.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(position) + 1, 0) FROM commits WHERE repository_id = $1),
			(SELECT count(*) FROM commits WHERE repository_id = $1 AND NOT indexed)`, repositoryID).Scan(&total, &pending)
	return Progress{Indexed: total - pending, Total: total}, translate(err)
}

// DamagingCommits returns the commits that lost something, newest first.
func (s *Store) DamagingCommits(ctx context.Context, repositoryID int64) ([]Commit, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+commitColumns+` FROM commits c WHERE repository_id = $1 AND losses > 0 ORDER BY position DESC`, repositoryID)
	commits, err := pgx.CollectRows(rows, pgx.RowToStructByName[Commit])
	for i := range commits {
		s.hide(repositoryID, &commits[i].Subject)
	}
	return commits, translate(err)
}

// Commit returns a commit of the branch that has been indexed, even if it waits to be indexed again.
func (s *Store) Commit(ctx context.Context, repositoryID int64, hash string) (Commit, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+commitColumns+` FROM commits c WHERE repository_id = $1 AND hash = $2 AND time IS NOT NULL`, repositoryID, key(hash))
	commit, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByName[Commit])
	s.hide(repositoryID, &commit.Subject)
	return commit, translate(err)
}

// PastImage is an image that a container was given, with the commit that did so.
type PastImage struct {
	ImageChange
	Hash   string
	Time   time.Time
	Author string
}

// ImageHistory returns a workload's images, newest first. An empty file means any.
func (s *Store) ImageHistory(ctx context.Context, repositoryID int64, workload, file string, limit int) ([]PastImage, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT workload, file, container, old_image, new_image, hash, time, author
		FROM image_changes JOIN commits USING (repository_id, position)
		WHERE repository_id = $1 AND workload = $2 AND $3 IN ('', file) ORDER BY position DESC, container LIMIT $4`,
		repositoryID, key(workload), text(file), limit)
	images, err := pgx.CollectRows(rows, pgx.RowToStructByName[PastImage])
	return images, translate(err)
}
