package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
)

// ActionRedact is the action of the event that records a redaction. The schema knows it too.
const ActionRedact = "redact"

const redactedSummary = "Redacted"

var (
	// ErrRedacted means that an event has been redacted already.
	ErrRedacted = model.Refused(model.Location{}, "this entry has been redacted already")
	// ErrStillOpen means that an event's change is not settled, and would write its words into the log again.
	ErrStillOpen = model.Refused(model.Location{}, "this entry's change is still open; discard it or let it finish first")
)

// Redactable reports whether an event is about a change, a request or a commit. The others record
// sign-ins, tokens and what was done to the log itself.
func (e Event) Redactable() bool { return e.State != model.StateRecorded }

// redacted is what a redaction leaves of an event.
func (e Event) redacted() Event {
	e.Summary, e.Message, e.Reason, e.Detail, e.PreviewJSON, e.Patch = redactedSummary, "", "", "", nil, nil
	return e
}

// attestation is the line by which a redaction's event vouches for what is left of another.
func (e Event) attestation() string {
	return fmt.Sprintf("Event %d now gives the hash %s.", e.ID, e.redacted().digest())
}

// Redact removes the words, the preview and the patch of an event, and of its change and that change's other
// events, which have copies. It appends record, with a line for each in its detail, and returns its ID.
func (s *Store) Redact(ctx context.Context, target Event, record Event) (id int64, err error) {
	err = s.inTransaction(ctx, func(tx pgx.Tx) error {
		if err := redactChange(ctx, tx, target.ChangeID); err != nil {
			return err
		}
		if err := lockLog(ctx, tx); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `SELECT `+eventColumns+`, e.preview, e.patch`+eventTables+`
			WHERE e.id IN (SELECT $1::bigint UNION SELECT id FROM audit_events WHERE change_id = $2 AND $2 <> '') AND e.redacted_by IS NULL ORDER BY e.id`,
			target.ID, target.ChangeID)
		events, err := pgx.CollectRows(rows, pgx.RowToStructByName[Event])
		if err != nil {
			return err
		}
		var ids []int64
		var lines []string
		for _, e := range events {
			// Its new hash would vouch for whatever was done to it.
			if e.digest() != e.Hash {
				return model.Refused(model.Location{}, "entry %d was altered, and a redaction would cover that up; verify the log", e.ID)
			}
			ids, lines = append(ids, e.ID), append(lines, e.attestation())
		}
		if len(ids) == 0 {
			return ErrRedacted
		}
		record.Action, record.State = ActionRedact, model.StateRecorded
		record.Detail = strings.TrimSpace(strings.Join(lines, "\n") + "\n" + record.Detail)
		if err := s.appendEvent(ctx, tx, record); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT max(id) FROM audit_events`).Scan(&id); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			UPDATE audit_events SET summary = $2, message = '', reason = '', detail = '', preview = NULL, patch = NULL, redacted_by = $3
			WHERE id = ANY ($1)`, ids, redactedSummary, id)
		return err
	})
	return id, err
}

func redactChange(ctx context.Context, tx pgx.Tx, changeID string) error {
	var open bool
	err := tx.QueryRow(ctx, `SELECT settled_at IS NULL FROM changes WHERE id = $1 FOR UPDATE`, changeID).Scan(&open)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case open:
		return ErrStillOpen
	}
	// A preview that was only refreshed has the same words, and no event to be redacted by.
	_, err = tx.Exec(ctx, `
		WITH RECURSIVE copies (id) AS (
			SELECT $1::text
			UNION
			SELECT c.id FROM changes c JOIN copies ON c.superseded_by = copies.id WHERE NOT EXISTS (SELECT FROM audit_events WHERE change_id = c.id)
		)
		UPDATE changes SET summary = $2, message = '', reason = '', note = '', commit_message = '', request = NULL, locks = NULL, preview = '{}', patch = ''
		WHERE id IN (SELECT id FROM copies)`, changeID, redactedSummary)
	return err
}
