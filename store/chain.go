package store

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Link is an event's place in the hash chain.
type Link struct {
	ID                 int64
	Repository         string
	PreviousHash, Hash string
	// HashValid says that the event's fields still give its hash, or the one that its redaction recorded.
	HashValid bool
}

// Chain yields every event's link, oldest first, as of one moment. It keeps one event in memory at a time.
func (s *Store) Chain(ctx context.Context) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		// A value that an Event cannot represent is tampering, and must not end the walk.
		rows, _ := s.pool.Query(ctx, `
			SELECT e.id, CASE WHEN isfinite(time) THEN time ELSE 'epoch' END, coalesce(repository_id, 0), coalesce(r.name, ''),
				actor, action, state, change_id, commit_hash, summary, message, reason, detail,
				array_replace(workloads, NULL, ''), array_replace(files, NULL, ''), losses, loss_accepted, preview, patch, previous_hash, hash,
				isfinite(time) AND workloads = array_replace(workloads, NULL, '') AND files = array_replace(files, NULL, ''),
				CASE WHEN redacted_by IS NULL THEN '' ELSE coalesce(
					(SELECT detail FROM audit_events later WHERE later.id = e.redacted_by AND later.id > e.id AND later.action = 'redact'), '') END`+eventTables+`ORDER BY e.id`)
		defer rows.Close()
		for rows.Next() {
			var e Event
			var storable bool
			var redaction string
			err := rows.Scan(&e.ID, &e.Time, &e.RepositoryID, &e.Repository, &e.Actor, &e.Action, &e.State, &e.ChangeID, &e.CommitHash,
				&e.Summary, &e.Message, &e.Reason, &e.Detail, &e.Workloads, &e.Files, &e.Losses, &e.LossAccepted,
				&e.PreviewJSON, &e.Patch, &e.PreviousHash, &e.Hash, &storable, &redaction)
			if err != nil {
				yield(Link{}, translate(err))
				return
			}
			digest := e.digest()
			valid := digest == e.Hash || redaction != "" && digest == e.redacted().digest() && strings.Contains(redaction, e.attestation())
			if !yield(Link{ID: e.ID, Repository: e.Repository, PreviousHash: e.PreviousHash, Hash: e.Hash, HashValid: storable && valid}, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(Link{}, translate(err))
		}
	}
}

// UnloggedChange is a committed change that the audit log does not have as committed.
type UnloggedChange struct {
	ID, Repository, Commit string
}

// EachUnloggedChange visits the changes whose committed event, written in one transaction with their state, is gone.
func (s *Store) EachUnloggedChange(ctx context.Context, visit func(UnloggedChange)) error {
	rows, _ := s.pool.Query(ctx, `
		SELECT c.id, r.name, c.commit_hash FROM changes c JOIN repositories r ON r.id = c.repository_id
		WHERE c.state = 'committed' AND NOT EXISTS (SELECT FROM audit_events WHERE change_id = c.id AND state = 'committed')
		ORDER BY c.settled_at`)
	var c UnloggedChange
	_, err := pgx.ForEachRow(rows, []any{&c.ID, &c.Repository, &c.Commit}, func() error {
		visit(c)
		return nil
	})
	return translate(err)
}

// Checkpoint is the newest event, and the newest commit seen on a branch, at one moment. Either may be zero.
type Checkpoint struct {
	Event int64
	Tip   string
}

// Checkpoint returns the present one of a repository.
func (s *Store) Checkpoint(ctx context.Context, repositoryID int64) (at Checkpoint, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(id), 0) FROM audit_events),
			coalesce((SELECT hash FROM commits WHERE repository_id = $1 ORDER BY position DESC LIMIT 1), '')`,
		repositoryID).Scan(&at.Event, &at.Tip)
	return at, translate(err)
}

// CommitsAfter returns the stored commits of a branch past a position, newest first.
func (s *Store) CommitsAfter(ctx context.Context, repositoryID, position int64) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT hash FROM commits WHERE repository_id = $1 AND position > $2 ORDER BY position DESC`, repositoryID, position)
	hashes, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return hashes, translate(err)
}

// Claim is a commit whose trailer names the change that made it.
type Claim struct {
	Commit, Change string
}

// ClaimStatus is whether the database confirms a claim.
type ClaimStatus string

// The statuses of a claim.
const (
	// ClaimLogged has a committed event with that change and commit.
	ClaimLogged ClaimStatus = "logged"
	// ClaimPending belongs to a change whose outcome is still to be recorded.
	ClaimPending ClaimStatus = "pending"
	// ClaimUnknown is neither.
	ClaimUnknown ClaimStatus = "unfounded"
)

// ClaimStatuses checks claims, in their order, as of one moment. A change in review may land under any
// hash, by a squash or a rebase. One that failed within recheckWindow may still see its push arrive.
func (s *Store) ClaimStatuses(ctx context.Context, claims []Claim, recheckWindow time.Duration) ([]ClaimStatus, error) {
	commits, changes := make([]string, len(claims)), make([]string, len(claims))
	for i, claim := range claims {
		commits[i], changes[i] = claim.Commit, key(claim.Change)
	}
	// Scalar subqueries keep to the indexes, where EXISTS may be planned as a scan of the table for each batch.
	rows, _ := s.pool.Query(ctx, `
		SELECT CASE
			WHEN (SELECT bool_or(commit_hash = claim.hash) FROM audit_events WHERE change_id = claim.change AND state = 'committed') THEN 'logged'
			WHEN (SELECT state = 'in-review' OR commit_hash = claim.hash AND (state = 'pushing' OR state = 'failed' AND settled_at > now() - $3::interval)
				FROM changes WHERE id = claim.change) THEN 'pending'
			ELSE 'unfounded' END
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS claim (hash, change, place) ORDER BY place`, commits, changes, recheckWindow)
	statuses, err := pgx.CollectRows(rows, pgx.RowTo[ClaimStatus])
	return statuses, translate(err)
}
