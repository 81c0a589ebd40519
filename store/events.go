package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
)

// Event is one entry of the audit log. The store sets its ID, time and hashes.
type Event struct {
	ID           int64
	Time         time.Time
	RepositoryID int64
	// Repository is the repository's present name. It is not part of the hash.
	Repository   string
	Actor        string
	Action       string
	State        model.ChangeState
	ChangeID     string
	CommitHash   string
	Summary      string
	Message      string
	Reason       string
	Detail       string
	Workloads    []string
	Files        []string
	Losses       int
	LossAccepted bool
	// PreviewJSON and Patch are loaded by Store.Event only.
	PreviewJSON  []byte `db:"preview"`
	Patch        []byte
	PreviousHash string
	Hash         string
	// RedactedBy is the event that records this one's redaction, or 0. It is not part of the hash.
	RedactedBy int64
	// CommitTime is when an outside commit was made, while it is on the branch. It is not stored with the event.
	CommitTime *time.Time
}

// Happened is when an outside commit was made, if that is known, and else the event's time.
func (e Event) Happened() time.Time { return *cmp.Or(e.CommitTime, &e.Time) }

// Record appends an event that goes with no change of state.
func (s *Store) Record(ctx context.Context, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error { return s.appendEvent(ctx, tx, event) })
}

func (s *Store) appendEvent(ctx context.Context, tx pgx.Tx, e Event) error {
	if err := lockLog(ctx, tx); err != nil {
		return err
	}
	// The database's clock is the one that all replicas share.
	err := tx.QueryRow(ctx, `
		WITH last AS (SELECT id, hash FROM audit_events ORDER BY id DESC LIMIT 1)
		SELECT coalesce((SELECT id FROM last), 0) + 1, coalesce((SELECT hash FROM last), ''), clock_timestamp()`,
	).Scan(&e.ID, &e.PreviousHash, &e.Time)
	if err != nil {
		return err
	}
	s.maskEvent(&e)
	e.Actor, e.Action, e.ChangeID = key(e.Actor), key(e.Action), key(e.ChangeID)
	e.Summary, e.Message, e.Reason, e.Detail = text(e.Summary), text(e.Message), text(e.Reason), text(e.Detail)
	e.Workloads, e.Files = each(key, e.Workloads), each(text, e.Files)
	_, err = tx.Exec(ctx, `
		INSERT INTO audit_events (id, time, repository_id, actor, action, state, change_id, commit_hash, summary,
			message, reason, detail, workloads, files, losses, loss_accepted, preview, patch, previous_hash, hash)
		VALUES ($1, $2, nullif($3::bigint, 0), $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)`,
		e.ID, e.Time, e.RepositoryID, e.Actor, e.Action, e.State, e.ChangeID, e.CommitHash, e.Summary,
		e.Message, e.Reason, e.Detail, e.Workloads, e.Files, e.Losses, e.LossAccepted, e.PreviewJSON, e.Patch,
		e.PreviousHash, e.digest())
	return err
}

// lockLog has writers take turns, since each hash covers the one before.
func lockLog(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockClassAudit)
	return err
}

// digest is the event's link in the chain. Stored hashes depend on this exact
// layout, which docs/audit.md describes.
func (e Event) digest() string {
	hash := sha256.New()
	write := func(fields ...string) {
		for _, field := range fields {
			fmt.Fprintf(hash, "%d:%s,", len(field), field)
		}
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	write(e.PreviousHash, number(e.ID), number(e.Time.UnixMicro()), number(e.RepositoryID),
		e.Actor, e.Action, string(e.State), e.ChangeID, e.CommitHash, e.Summary, e.Message, e.Reason, e.Detail)
	for _, list := range [][]string{e.Workloads, e.Files} {
		write(strconv.Itoa(len(list)))
		write(list...)
	}
	write(strconv.Itoa(e.Losses), strconv.FormatBool(e.LossAccepted), string(e.PreviewJSON), string(e.Patch))
	return hex.EncodeToString(hash.Sum(nil))
}
