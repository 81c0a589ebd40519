package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const updateBatchSize = 200

// Updates is what has happened since a target was last notified.
type Updates struct {
	Events []Event
	Offers []NewOffer
}

// NewOffer is an offer that has not been read for a target yet.
type NewOffer struct {
	Offer
	Repository string
	// Past is set for one that is older than the target.
	Past bool
}

// Announcement is a job that tells a target something.
type Announcement struct {
	// Job is nil where the subjects are only to be remembered.
	Job *river.InsertManyParams
	// Subjects, if there are any, drop the job unless one of them is new to the target.
	Subjects []string
}

// AddNoticeTarget starts a new target at the end of the audit log, and leaves a known one where it is.
func (s *Store) AddNoticeTarget(ctx context.Context, name string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO notice_targets (name, last_event) SELECT $1, coalesce(max(id), 0) FROM audit_events
		ON CONFLICT DO NOTHING`, name)
	return translate(err)
}

// Announce queues the jobs that compose makes of a target's next updates, and moves
// its cursor past those updates, all or none. more says that it should be called again.
func (s *Store) Announce(ctx context.Context, jobs *river.Client[pgx.Tx], target string, compose func(Updates) []Announcement) (more bool, err error) {
	err = s.inTransaction(ctx, func(tx pgx.Tx) error {
		updates, err := s.takeUpdates(ctx, tx, target)
		if err != nil {
			return err
		}
		more = len(updates.Events) == updateBatchSize || len(updates.Offers) == updateBatchSize
		var due []river.InsertManyParams
		for _, announcement := range compose(updates) {
			fresh, err := recordSubjects(ctx, tx, target, announcement.Subjects)
			if err != nil {
				return err
			}
			if fresh && announcement.Job != nil {
				due = append(due, *announcement.Job)
			}
		}
		if len(due) > 0 {
			_, err = jobs.InsertManyTx(ctx, tx, due)
		}
		return err
	})
	return more && err == nil, err
}

func (s *Store) takeUpdates(ctx context.Context, tx pgx.Tx, target string) (updates Updates, err error) {
	var cursor int64
	var added time.Time
	// Replicas take turns on the row. Events become visible in the order of their IDs, so none slips behind the cursor.
	err = tx.QueryRow(ctx, `SELECT last_event, added_at FROM notice_targets WHERE name = $1 FOR UPDATE`, target).Scan(&cursor, &added)
	if err != nil {
		return updates, err
	}
	rows, _ := tx.Query(ctx, `SELECT `+eventColumns+eventTables+`WHERE e.id > $1 ORDER BY e.id LIMIT $2`, cursor, updateBatchSize)
	if updates.Events, err = s.collectEvents(rows); err != nil {
		return updates, err
	}
	if len(updates.Events) > 0 {
		if _, err := tx.Exec(ctx, `UPDATE notice_targets SET last_event = $2 WHERE name = $1`, target, updates.Events[len(updates.Events)-1].ID); err != nil {
			return updates, err
		}
	}
	rows, _ = tx.Query(ctx, `
		WITH unread AS (
			SELECT c.id, c.summary, c.losses, c.base_commit, c.files, c.request, c.created_at, r.name AS repository, c.created_at < $2 AS past
			FROM changes c JOIN repositories r ON r.id = c.repository_id
			WHERE c.state = 'proposed' AND c.settled_at IS NULL AND c.offer
				AND NOT EXISTS (SELECT FROM noticed_offers WHERE target = $1 AND change_id = c.id)
			ORDER BY c.created_at, c.id LIMIT $3
		), noted AS (
			INSERT INTO noticed_offers SELECT $1, id FROM unread
		), forgotten AS (
			DELETE FROM noticed_offers USING changes c WHERE target = $1 AND c.id = change_id AND c.settled_at IS NOT NULL
		)
		SELECT * FROM unread ORDER BY created_at, id`, target, added, updateBatchSize)
	updates.Offers, err = pgx.CollectRows(rows, pgx.RowToStructByName[NewOffer])
	return updates, err
}

func recordSubjects(ctx context.Context, tx pgx.Tx, target string, subjects []string) (fresh bool, err error) {
	if len(subjects) == 0 {
		return true, nil
	}
	inserted, err := tx.Exec(ctx, `
		INSERT INTO noticed_subjects SELECT $1, sha256(convert_to(subject, 'UTF8')) FROM unnest($2::text[]) AS subject
		ON CONFLICT DO NOTHING`, target, each(text, subjects))
	return inserted.RowsAffected() > 0, err
}

// RequeueAbandoned gives back the jobs of a queue whose process died more than maxAge
// into them. River leaves that to its leader, which may be another client that does
// not know their kind, and then discards them with attempts to spare.
func (s *Store) RequeueAbandoned(ctx context.Context, queue string, maxAge time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE river_job SET state = 'available', finalized_at = NULL, scheduled_at = now()
		WHERE queue = $1 AND state IN ('running', 'discarded') AND attempt < max_attempts AND attempted_at < now() - $2::interval`,
		queue, maxAge)
	return translate(err)
}

// Deliveries is how a target has been answering.
type Deliveries struct {
	LastSuccess, LastFailure *time.Time
	// Cause is that of the last failure.
	Cause   string
	Waiting int
}

// Deliveries returns the record of a target, whose jobs are in queue.
func (s *Store) Deliveries(ctx context.Context, target, queue string) (Deliveries, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT last_success, last_failure, cause, (SELECT count(*) FROM river_job WHERE queue = $2 AND finalized_at IS NULL) AS waiting
		FROM notice_targets WHERE name = $1`, target, queue)
	deliveries, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByName[Deliveries])
	return deliveries, translate(err)
}

// RecordDelivery records that a target took a notice.
func (s *Store) RecordDelivery(ctx context.Context, target string) error {
	_, err := s.pool.Exec(ctx, `UPDATE notice_targets SET last_success = now() WHERE name = $1`, target)
	return translate(err)
}

// RecordDeliveryFailure records why a target did not take a notice, and how long a pause it asked for.
func (s *Store) RecordDeliveryFailure(ctx context.Context, target, cause string, pause time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE notice_targets SET last_failure = now(), cause = $2, paused_until = greatest(paused_until, now() + $3::interval)
		WHERE name = $1`, target, text(cause), pause)
	return translate(err)
}

// NoticePause returns how much longer deliveries to a target are paused.
func (s *Store) NoticePause(ctx context.Context, target string) (pause time.Duration, err error) {
	err = s.pool.QueryRow(ctx, `SELECT greatest(paused_until - now(), '0') FROM notice_targets WHERE name = $1`, target).Scan(&pause)
	return pause, translate(err)
}
