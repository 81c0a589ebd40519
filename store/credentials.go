package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"
)

// CreateLink returns the secret of a new one-time sign-in link for user.
func (s *Store) CreateLink(ctx context.Context, user string, lifetime time.Duration) (secret string, err error) {
	secret = rand.Text()
	_, err = s.pool.Exec(ctx, `
		WITH swept AS (DELETE FROM credentials WHERE expires_at < now())
		INSERT INTO credentials (secret_hash, kind, user_name, expires_at) VALUES ($1, 'link', $2, now() + $3::interval)`,
		hashSecret(secret), text(user), lifetime)
	return secret, translate(err)
}

// RedeemLink uses up a link and returns the secret of a new session. A link
// that is unknown, used or expired gives ErrNotFound.
func (s *Store) RedeemLink(ctx context.Context, link string, lifetime time.Duration) (session string, err error) {
	session = rand.Text()
	redeemed, err := s.pool.Exec(ctx, `
		UPDATE credentials SET secret_hash = $2, kind = 'session', expires_at = now() + $3::interval
		WHERE secret_hash = $1 AND kind = 'link' AND expires_at > now()`,
		hashSecret(link), hashSecret(session), lifetime)
	if err == nil && redeemed.RowsAffected() == 0 {
		err = pgx.ErrNoRows
	}
	if err != nil {
		return "", translate(err)
	}
	return session, nil
}

// SessionUser returns whose session this is, or ErrNotFound.
func (s *Store) SessionUser(ctx context.Context, session string) (user string, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT user_name FROM credentials WHERE secret_hash = $1 AND kind = 'session' AND expires_at > now()`,
		hashSecret(session)).Scan(&user)
	return user, translate(err)
}

// EndSession signs a session out.
func (s *Store) EndSession(ctx context.Context, session string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM credentials WHERE secret_hash = $1`, hashSecret(session))
	return translate(err)
}

func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
