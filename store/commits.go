package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// PendingCommit is a commit of the branch that has yet to be indexed.
type PendingCommit struct {
	Position int64
	Hash     string
	// Arrived is set for one that came after Intact first saw the branch.
	Arrived bool
}

// Commit is an indexed commit. Losses counts its damage.
type Commit struct {
	Position  int64
	Hash      string
	Time      time.Time
	Author    string
	Subject   string
	Losses    int
	LossKinds []string
	// RepairedBy is the latest change on the branch that set out to repair it, whatever has become of that since.
	RepairedBy string
}

// ImageChange is a container getting an image in a commit. From is empty for a new container.
type ImageChange struct {
	Workload, File, Container string
	From                      string `db:"old_image"`
	To                        string `db:"new_image"`
}

// LockHistory waits until no other process is indexing the repository's commits.
func (s *Store) LockHistory(ctx context.Context, id int64) (unlock func(), err error) {
	return s.lock(ctx, lockClassHistory, id)
}

// NewestKnown returns the highest position among some commits and of all, each -1 if there is none.
func (s *Store) NewestKnown(ctx context.Context, repositoryID int64, hashes []string) (among, all int64, hash string, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH known AS (SELECT position, hash FROM commits WHERE repository_id = $1 AND hash = ANY($2) ORDER BY position DESC LIMIT 1)
		SELECT coalesce((SELECT position FROM known), -1), coalesce((SELECT max(position) FROM commits WHERE repository_id = $1), -1),
			coalesce((SELECT hash FROM known), '')`, repositoryID, hashes).Scan(&among, &all, &hash)
	return among, all, hash, translate(err)
}

// ExtendBranch makes hashes, oldest first, the commits after a position, in place of any that were there.
// rewrite, if not nil, is appended to the audit log with them.
func (s *Store) ExtendBranch(ctx context.Context, repositoryID, after int64, hashes []string, arrived bool, rewrite *Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		batch.Queue(`DELETE FROM commits WHERE repository_id = $1 AND position > $2`, repositoryID, after)
		batch.Queue(`
			INSERT INTO commits (repository_id, position, hash, arrived)
			SELECT $1, $2 + place, hash, $4 FROM unnest($3::text[]) WITH ORDINALITY AS added (hash, place)`, repositoryID, after, hashes, arrived)
		if err := tx.SendBatch(ctx, batch).Close(); err != nil || rewrite == nil {
			return err
		}
		return s.appendEvent(ctx, tx, *rewrite)
	})
}

// PendingCommits returns what to index next: arrivals, then stale commits, both from the oldest, then the past from the newest.
func (s *Store) PendingCommits(ctx context.Context, repositoryID int64, limit int) ([]PendingCommit, error) {
	rows, _ := s.pool.Query(ctx, `
		(SELECT position, hash, arrived FROM commits WHERE repository_id = $1 AND NOT indexed AND arrived ORDER BY position LIMIT $2)
		UNION ALL
		(SELECT position, hash, arrived FROM commits WHERE repository_id = $1 AND stale ORDER BY position LIMIT $2)
		UNION ALL
		(SELECT position, hash, arrived FROM commits WHERE repository_id = $1 AND NOT indexed AND NOT arrived AND NOT stale ORDER BY position DESC LIMIT $2)
		LIMIT $2`, repositoryID, limit)
	pending, err := pgx.CollectRows(rows, pgx.RowToStructByName[PendingCommit])
	return pending, translate(err)
}

// IndexedCommit is all that was learnt of one commit.
type IndexedCommit struct {
	Commit
	Images []ImageChange
	Files  []DamagedFile
	// Event, if any, is appended to the audit log, unless the commit has been observed before.
	Event *Event
}

// SaveCommits stores the results for pending commits, all or none.
func (s *Store) SaveCommits(ctx context.Context, repositoryID int64, commits []IndexedCommit) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		for _, c := range commits {
			s.hide(repositoryID, &c.Subject)
			queueDamagedFiles(batch, repositoryID, c)
			batch.Queue(`DELETE FROM image_changes WHERE repository_id = $1 AND position = $2`, repositoryID, c.Position)
			batch.Queue(`
				UPDATE commits SET indexed = true, stale = false, time = $3, author = $4, subject = $5, losses = $6, loss_kinds = $7
				WHERE repository_id = $1 AND position = $2`,
				repositoryID, c.Position, c.Time, key(c.Author), key(c.Subject), c.Losses, each(text, c.LossKinds))
			for _, image := range c.Images {
				batch.Queue(`INSERT INTO image_changes VALUES ($1, $2, $3, $4, $5, $6, $7)`, repositoryID, c.Position,
					key(image.Workload), text(image.File), text(image.Container), text(image.From), text(image.To))
			}
		}
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		for _, c := range commits {
			if err := s.observe(ctx, tx, c.Event); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) observe(ctx context.Context, tx pgx.Tx, event *Event) error {
	if event == nil {
		return nil
	}
	var seen bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM audit_events WHERE state = 'observed' AND repository_id = $1 AND commit_hash = $2)`,
		event.RepositoryID, event.CommitHash).Scan(&seen)
	if err != nil || seen {
		return err
	}
	return s.appendEvent(ctx, tx, *event)
}
