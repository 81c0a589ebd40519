package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
)

// Approval is a second person's consent to one change.
type Approval struct {
	UserID     string
	UserName   string
	UserGroups []string
	Time       time.Time
}

// Approve keeps an approval of a change that is still proposed, with event. A repeat does nothing.
func (s *Store) Approve(ctx context.Context, changeID string, user User, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		var state model.ChangeState
		if err := tx.QueryRow(ctx, `SELECT state FROM changes WHERE id = $1 FOR UPDATE`, changeID).Scan(&state); err != nil {
			return err
		}
		if state != model.StateProposed {
			return ErrMoved
		}
		added, err := tx.Exec(ctx, `INSERT INTO approvals (change_id, user_id, user_name, user_groups) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			changeID, key(user.ID), text(user.Name), each(text, user.Groups))
		if added.RowsAffected() == 0 {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}

// Approvals returns a change's approvals, oldest first.
func (s *Store) Approvals(ctx context.Context, changeID string) ([]Approval, error) {
	rows, _ := s.pool.Query(ctx, `SELECT user_id, user_name, user_groups, time FROM approvals WHERE change_id = $1 ORDER BY time`, changeID)
	approvals, err := pgx.CollectRows(rows, pgx.RowToStructByName[Approval])
	return approvals, translate(err)
}

// PendingChange is a change that someone has confirmed, and that is not on the branch yet.
type PendingChange struct {
	ID          string
	State       model.ChangeState
	Summary     string
	ProposedBy  string
	Note        string
	Files       []string
	Topic       string
	BaseCommit  string
	CommitHash  string
	RequestJSON []byte `db:"request"`
	LocksJSON   []byte `db:"locks"`
	CreatedAt   time.Time
	Pull
}

// PendingChanges returns those that await approval, are being pushed or are in review, oldest first.
func (s *Store) PendingChanges(ctx context.Context, repositoryID int64) ([]PendingChange, error) {
	return s.openChanges(ctx, repositoryID, `(awaiting OR state <> 'proposed')`)
}

const isWaiting = `(state = 'in-review' OR state = 'proposed' AND (awaiting OR EXISTS (SELECT FROM approvals WHERE change_id = changes.id)))`

// WaitingChanges returns those that await approval, have one or are in review, oldest first.
func (s *Store) WaitingChanges(ctx context.Context, repositoryID int64) ([]PendingChange, error) {
	return s.openChanges(ctx, repositoryID, isWaiting)
}

func (s *Store) openChanges(ctx context.Context, repositoryID int64, condition string) ([]PendingChange, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, state, summary, proposed_by, note, files, topic, base_commit, commit_hash, request, locks, created_at, `+pullColumns+`
		FROM changes WHERE repository_id = $1 AND settled_at IS NULL AND `+condition+` ORDER BY created_at, id`, repositoryID)
	pending, err := pgx.CollectRows(rows, pgx.RowToStructByName[PendingChange])
	for i := range pending {
		s.hide(repositoryID, &pending[i].Summary, &pending[i].Note)
	}
	return pending, translate(err)
}

// Proposers names the proposer of each preview that led to a change, and last its own.
func (s *Store) Proposers(ctx context.Context, changeID string) ([]string, error) {
	// A change whose pull request was taken over is no earlier preview, but a change of its own.
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE previews AS (
			SELECT id, proposed_by, 0 AS age FROM changes WHERE id = $1
			UNION ALL
			SELECT c.id, c.proposed_by, age + 1 FROM changes c JOIN previews p ON c.superseded_by = p.id WHERE c.pull_number = 0
		)
		SELECT proposed_by FROM previews ORDER BY age DESC`, changeID)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, translate(err)
}

// ChangeRepository returns the ID of the repository that a change belongs to.
func (s *Store) ChangeRepository(ctx context.Context, changeID string) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT repository_id FROM changes WHERE id = $1`, text(changeID)).Scan(&id)
	return id, translate(err)
}

// IsOwnMerge reports whether a commit merged one of Intact's pull requests and nothing else.
func (s *Store) IsOwnMerge(ctx context.Context, hash string) (own bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM changes WHERE pull_merge = $1 AND pull_merge <> '')`, hash).Scan(&own)
	return own, translate(err)
}
