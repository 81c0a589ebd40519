package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// maxRelated is how many damaging commits of one file are looked at, on each side of a commit.
const maxRelated = 16

// DamagedFile is a file in which a commit lost something.
type DamagedFile struct {
	Path string
	// Objects is the same for files with the same objects, and empty for one with none.
	Objects string
	// Damaged is unset if the commit only took back earlier damage.
	Damaged bool
}

const sameFile = `other.repository_id = $1 AND (other.path = own.path OR other.objects = own.objects AND own.objects <> '')`

// queueDamagedFiles stores a commit's files. If its damage is news, the next commits of those files become stale.
func queueDamagedFiles(batch *pgx.Batch, repositoryID int64, c IndexedCommit) {
	batch.Queue(`DELETE FROM damaged_files WHERE repository_id = $1 AND position = $2`, repositoryID, c.Position)
	for _, file := range c.Files {
		batch.Queue(`INSERT INTO damaged_files VALUES ($1, $2, $3, $4, $5)`, repositoryID, c.Position, key(file.Path), file.Objects, file.Damaged)
	}
	if len(c.Files) == 0 {
		return
	}
	batch.Queue(`
		UPDATE commits SET stale = true, indexed = false, arrived = false
		WHERE repository_id = $1 AND (SELECT losses FROM commits WHERE repository_id = $1 AND position = $2) <> $3 AND position IN (
			SELECT next.position FROM damaged_files own,
				LATERAL (SELECT position FROM damaged_files other WHERE `+sameFile+` AND position > $2 ORDER BY position LIMIT $4) next
			WHERE own.repository_id = $1 AND own.position = $2)`, repositoryID, c.Position, c.Losses, maxRelated)
}

// RelatedDamage is another commit's damage to a file, or to one with the same objects.
type RelatedDamage struct {
	// Of is the path that was asked about, and Path the one in the other commit.
	Of, Path string
	Hash     string
	Later    bool
}

// RelatedDamage returns the damage to some files that is nearest to a commit of the branch, newest first.
func (s *Store) RelatedDamage(ctx context.Context, repositoryID int64, hash string, files []DamagedFile) ([]RelatedDamage, error) {
	var paths, objects []string
	for _, file := range files {
		paths, objects = append(paths, file.Path), append(objects, file.Objects)
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT own.path, near.path, c.hash, near.position > this.position
		FROM commits this, unnest($3::text[], $4::text[]) AS own (path, objects), LATERAL (
			(SELECT path, position FROM damaged_files other WHERE `+sameFile+` AND damaged AND position > this.position ORDER BY position LIMIT $5)
			UNION ALL
			(SELECT path, position FROM damaged_files other WHERE `+sameFile+` AND damaged AND position < this.position ORDER BY position DESC LIMIT $5)
		) near JOIN commits c ON c.repository_id = $1 AND c.position = near.position
		WHERE this.repository_id = $1 AND this.hash = $2 ORDER BY near.position DESC`,
		repositoryID, key(hash), each(key, paths), each(text, objects), maxRelated)
	related, err := pgx.CollectRows(rows, pgx.RowToStructByPos[RelatedDamage])
	return related, translate(err)
}

// OwnCommit is what Intact's own rows say of a commit.
type OwnCommit struct {
	// Shared is set if it came through a pull request to which others added commits. A squash then has their work too.
	Shared bool
	// PreviewJSON is the preview of its change.
	PreviewJSON []byte
}

// OwnCommit finds the change that landed as a commit, or one of changeIDs that has ever recorded it. It returns ErrNotFound if there is none.
func (s *Store) OwnCommit(ctx context.Context, changeIDs []string, hash string) (OwnCommit, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT state = 'committed' AND pull_number > 0 AND pull_merge = '', preview FROM changes
		WHERE id = (SELECT id FROM changes WHERE commit_hash = $2 AND state = 'committed'
			UNION ALL SELECT change_id FROM audit_events WHERE change_id = ANY($1) AND commit_hash = $2 LIMIT 1)`, each(key, changeIDs), hash)
	own, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[OwnCommit])
	return own, translate(err)
}
