package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// User is a person as of their latest sign-in.
type User struct {
	// ID never changes, and names the way that they sign in.
	ID     string   `db:"user_id" json:"id"`
	Name   string   `db:"user_name" json:"name"`
	Email  string   `db:"user_email" json:"email"`
	Groups []string `db:"user_groups" json:"groups,omitempty"`
}

// Credential is a session or a token that is in force.
type Credential struct {
	User
	// TokenID, TokenName and ScopeJSON are a token's only.
	TokenID   string
	TokenName string
	ScopeJSON []byte `db:"token_scope"`
}

const userColumns = `user_id, user_name, user_email, user_groups`

func insertCredential(ctx context.Context, tx pgx.Tx, kind, secret string, user User, lifetime time.Duration) (inserted bool, err error) {
	if _, err := tx.Exec(ctx, `DELETE FROM credentials WHERE expires_at < now()`); err != nil {
		return false, err
	}
	result, err := tx.Exec(ctx, `
		INSERT INTO credentials (secret_hash, kind, `+userColumns+`, expires_at) VALUES ($1, $2, $3, $4, $5, $6, now() + $7::interval)
		ON CONFLICT DO NOTHING`,
		hashSecret(secret), kind, key(user.ID), text(user.Name), text(user.Email), each(text, user.Groups), lifetime)
	return result.RowsAffected() > 0, err
}

// CreateLink returns the secret of a new one-time sign-in link.
func (s *Store) CreateLink(ctx context.Context, user User, lifetime time.Duration) (secret string, err error) {
	secret = rand.Text()
	return secret, s.inTransaction(ctx, func(tx pgx.Tx) error {
		_, err := insertCredential(ctx, tx, "link", secret, user, lifetime)
		return err
	})
}

// RedeemLink uses up a link, records event, and returns the secret of a new
// session. A link that is unknown, used or expired gives ErrNotFound.
func (s *Store) RedeemLink(ctx context.Context, link string, lifetime time.Duration, event Event) (session string, err error) {
	session = rand.Text()
	err = s.inTransaction(ctx, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `
			UPDATE credentials SET secret_hash = $2, kind = 'session', expires_at = now() + $3::interval
			WHERE secret_hash = $1 AND kind = 'link' AND expires_at > now() RETURNING user_name`,
			hashSecret(link), hashSecret(session), lifetime).Scan(&event.Actor); err != nil {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
	if err != nil {
		return "", err
	}
	return session, nil
}

// StartSession records event and returns the secret of a new session.
func (s *Store) StartSession(ctx context.Context, user User, lifetime time.Duration, event Event) (session string, err error) {
	session = rand.Text()
	return session, s.signIn(ctx, "session", session, user, lifetime, event)
}

// RecordProxyLogin records event for a user whom a proxy signed in, once per session lifetime or when their groups change.
func (s *Store) RecordProxyLogin(ctx context.Context, user User, lifetime time.Duration, event Event) error {
	visit := strings.Join(append([]string{"visit", user.ID}, user.Groups...), "\n")
	var noted bool
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM credentials WHERE secret_hash = $1 AND expires_at > now())`, hashSecret(visit)).Scan(&noted)
	if noted || err != nil {
		return translate(err)
	}
	return s.signIn(ctx, "visit", visit, user, lifetime, event)
}

func (s *Store) signIn(ctx context.Context, kind, secret string, user User, lifetime time.Duration, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		if inserted, err := insertCredential(ctx, tx, kind, secret, user, lifetime); !inserted {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM credentials WHERE user_id = $1 AND kind = 'visit' AND secret_hash <> $2`, key(user.ID), hashSecret(secret)); err != nil {
			return err
		}
		if err := updateUser(ctx, tx, user); err != nil {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}

// RefuseUser records event, and gives the user's sessions and tokens the groups that they are now in.
func (s *Store) RefuseUser(ctx context.Context, user User, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		if err := updateUser(ctx, tx, user); err != nil {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}

// updateUser makes someone who has left a group lose it in their other sessions and tokens too.
func updateUser(ctx context.Context, tx pgx.Tx, user User) error {
	_, err := tx.Exec(ctx, `UPDATE credentials SET user_name = $2, user_email = $3, user_groups = $4 WHERE user_id = $1`,
		key(user.ID), text(user.Name), text(user.Email), each(text, user.Groups))
	return err
}

// Credential returns the session or token with a secret, or ErrNotFound.
func (s *Store) Credential(ctx context.Context, secret string) (Credential, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH used AS (
			UPDATE credentials SET last_used_at = now()
			WHERE secret_hash = $1 AND kind = 'token' AND (last_used_at IS NULL OR last_used_at < now() - interval '1 minute')
		)
		SELECT `+userColumns+`, coalesce(token_id, '') AS token_id, token_name, token_scope FROM credentials
		WHERE secret_hash = $1 AND kind IN ('session', 'token') AND expires_at > now()`, hashSecret(secret))
	credential, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByName[Credential])
	return credential, translate(err)
}

// EndSession signs a session out, and records event if there was one.
func (s *Store) EndSession(ctx context.Context, session string, event Event) error {
	return s.inTransaction(ctx, func(tx pgx.Tx) error {
		ended, err := tx.Exec(ctx, `DELETE FROM credentials WHERE secret_hash = $1 AND kind = 'session'`, hashSecret(session))
		if ended.RowsAffected() == 0 {
			return err
		}
		return s.appendEvent(ctx, tx, event)
	})
}

func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
