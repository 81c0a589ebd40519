package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// TokenPrefix starts every API token, so that secret scanners can recognise one that has leaked.
const TokenPrefix = "intact_"

// ErrTokenIDUsed means that there is, or was, a token with that ID.
var ErrTokenIDUsed = errors.New("this token has been made already")

// Token is an API token without its secret.
type Token struct {
	ID         string `db:"token_id"`
	Name       string `db:"token_name"`
	OwnerID    string `db:"user_id"`
	OwnerName  string `db:"user_name"`
	ScopeJSON  []byte `db:"token_scope"`
	CreatedAt  time.Time
	ExpiresAt  time.Time
	LastUsedAt *time.Time
}

// CreateToken keeps a token of owner's, records event, and returns the secret. An ID works once, and then gives [ErrTokenIDUsed].
func (s *Store) CreateToken(ctx context.Context, owner User, token Token, event Event) (secret string, err error) {
	secret = TokenPrefix + rand.Text()
	return secret, s.inTransaction(ctx, func(tx pgx.Tx) error {
		if added, err := tx.Exec(ctx, `INSERT INTO token_ids VALUES ($1) ON CONFLICT DO NOTHING`, token.ID); added.RowsAffected() == 0 {
			return cmp.Or(err, ErrTokenIDUsed)
		}
		if _, err := tx.Exec(ctx, `
			INSERT INTO credentials (secret_hash, kind, `+userColumns+`, token_id, token_name, token_scope, created_at, expires_at)
			VALUES ($1, 'token', $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			hashSecret(secret), key(owner.ID), text(owner.Name), text(owner.Email), each(text, owner.Groups),
			token.ID, text(token.Name), token.ScopeJSON, token.CreatedAt, token.ExpiresAt); err != nil {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}

// Tokens lists the tokens in force, newest first: one owner's, or for "" everyone's.
func (s *Store) Tokens(ctx context.Context, ownerID string) ([]Token, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT token_id, token_name, user_id, user_name, token_scope, created_at, expires_at, last_used_at FROM credentials
		WHERE kind = 'token' AND expires_at > now() AND $1 IN ('', user_id) ORDER BY created_at DESC`, key(ownerID))
	tokens, err := pgx.CollectRows(rows, pgx.RowToStructByName[Token])
	return tokens, translate(err)
}

// RevokeToken deletes a token and records event, or returns ErrNotFound.
func (s *Store) RevokeToken(ctx context.Context, id string, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `DELETE FROM credentials WHERE token_id = $1 RETURNING token_id`, id).Scan(&id); err != nil {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}
