package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ImageRepository is how the last scan of an image repository went.
type ImageRepository struct {
	Name string
	// ListedAt is when the registry last gave the tags, and nil if it never has.
	ListedAt *time.Time
	Error    string
	// Revision rises whenever the tags or the error change.
	Revision int64
}

// ImageTag is a tag, with as much as has been read of its image.
type ImageTag struct {
	Name, Digest string
	FirstSeen    time.Time
	// Built is zero for an image that states no time, and until BuiltKnown.
	Built      time.Time
	BuiltKnown bool
}

// ClaimScans returns those of the repositories that nobody has queued a scan of
// within maxAge, and notes that the caller does so now.
func (s *Store) ClaimScans(ctx context.Context, names []string, maxAge time.Duration) ([]string, error) {
	// In name order, so that replicas take the rows' locks in one order.
	rows, _ := s.pool.Query(ctx, `
		INSERT INTO image_repositories AS r (name, queued_at)
		SELECT DISTINCT name, now() FROM unnest($1::text[]) AS name ORDER BY name
		ON CONFLICT (name) DO UPDATE SET queued_at = now()
		WHERE r.queued_at IS NULL OR $2::interval = '0' OR r.queued_at <= now() - $2::interval
		RETURNING name`, names, maxAge)
	claimed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return claimed, translate(err)
}

// ScansUnderWay reports whether a scan that was queued within maxAge has yet to end.
func (s *Store) ScansUnderWay(ctx context.Context, maxAge time.Duration) (underWay bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM image_repositories
			WHERE queued_at > now() - $1::interval AND (scanned_at IS NULL OR scanned_at < queued_at))`, maxAge).Scan(&underWay)
	return underWay, translate(err)
}

// ImageRepositories returns those of the named repositories that are known.
func (s *Store) ImageRepositories(ctx context.Context, names []string) ([]ImageRepository, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, listed_at, error, revision FROM image_repositories WHERE name = ANY($1)`, names)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByName[ImageRepository])
	return found, translate(err)
}

// ImageTags returns a repository's tags by name.
func (s *Store) ImageTags(ctx context.Context, repository string) ([]ImageTag, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT name, digest, first_seen, coalesce(built, $2) AS built, built IS NOT NULL AS built_known
		FROM image_tags LEFT JOIN image_builds USING (digest)
		WHERE repository = $1 ORDER BY name COLLATE "C"`, repository, time.Time{})
	tags, err := pgx.CollectRows(rows, pgx.RowToStructByName[ImageTag])
	return tags, translate(err)
}

// FirstSeen returns when a tag was first seen with its present digest, or [ErrNotFound].
func (s *Store) FirstSeen(ctx context.Context, repository, tag string) (seen time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT first_seen FROM image_tags WHERE repository = $1 AND name = $2`, repository, tag).Scan(&seen)
	return seen, translate(err)
}

// BuildTime returns when the image with a digest was built, or [ErrNotFound].
func (s *Store) BuildTime(ctx context.Context, digest string) (built time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT built FROM image_builds WHERE digest = $1`, digest).Scan(&built)
	return built, translate(err)
}

// Scan is what was learnt from a registry.
type Scan struct {
	Repository string
	// Listed is set when Tags is the whole list. Otherwise Tags only adds details to known tags.
	Listed bool
	Tags   []ImageTag
	// Gone has tags that the registry turned out not to have.
	Gone  []string
	Error string
}

// SaveScan stores a scan, and reports whether anything in it was new. A tag
// that has moved to another digest counts as first seen now.
func (s *Store) SaveScan(ctx context.Context, scan Scan) (changed bool, err error) {
	var names, digests, builtDigests []string
	var built []time.Time
	for _, tag := range scan.Tags {
		names, digests = append(names, tag.Name), append(digests, tag.Digest)
		if tag.BuiltKnown {
			builtDigests, built = append(builtDigests, tag.Digest), append(built, tag.Built)
		}
	}
	err = s.inTransaction(ctx, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		watch := func(query *pgx.QueuedQuery) {
			query.Exec(func(result pgconn.CommandTag) error {
				changed = changed || result.RowsAffected() > 0
				return nil
			})
		}
		batch.Queue(`INSERT INTO image_repositories (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1`, scan.Repository)
		watch(batch.Queue(`
			INSERT INTO image_builds SELECT * FROM unnest($1::text[], $2::timestamptz[]) ORDER BY 1 ON CONFLICT DO NOTHING`, builtDigests, built))
		watch(batch.Queue(`
			UPDATE image_tags t SET digest = seen.digest, first_seen = CASE t.digest WHEN '' THEN first_seen ELSE now() END
			FROM unnest($2::text[], $3::text[]) AS seen (name, digest)
			WHERE repository = $1 AND t.name = seen.name AND seen.digest NOT IN ('', t.digest)`, scan.Repository, names, digests))
		watch(batch.Queue(`DELETE FROM image_tags WHERE repository = $1 AND name = ANY($2)`, scan.Repository, scan.Gone))
		if scan.Listed {
			watch(batch.Queue(`
				DELETE FROM image_tags t WHERE repository = $1
					AND NOT EXISTS (SELECT FROM unnest($2::text[]) AS seen (name) WHERE seen.name = t.name)`, scan.Repository, names))
			watch(batch.Queue(`
				INSERT INTO image_tags SELECT $1, *, now() FROM unnest($2::text[], $3::text[]) ON CONFLICT DO NOTHING`, scan.Repository, names, digests))
			watch(batch.Queue(`UPDATE image_repositories SET listed_at = now() WHERE name = $1 AND listed_at IS NULL`, scan.Repository))
			batch.Queue(`UPDATE image_repositories SET listed_at = now() WHERE name = $1`, scan.Repository)
		}
		if scan.Listed || scan.Error != "" {
			watch(batch.Queue(`UPDATE image_repositories SET error = $2 WHERE name = $1 AND error <> $2`, scan.Repository, text(scan.Error)))
			batch.Queue(`UPDATE image_repositories SET scanned_at = clock_timestamp() WHERE name = $1`, scan.Repository)
		}
		if err := tx.SendBatch(ctx, batch).Close(); err != nil || !changed {
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE image_repositories SET revision = revision + 1 WHERE name = $1`, scan.Repository)
		return err
	})
	return changed, err
}
