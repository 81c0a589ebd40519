package store

import (
	"testing"

	"github.com/intact/intact/internal/postgres/pgtest"
)

// On a unix socket the values read as zero, so only their source shows.
func TestSessionsAskToBeDroppedWhenSilent(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var set int
	err = s.pool.QueryRow(t.Context(), `SELECT count(*) FROM pg_settings WHERE name LIKE 'tcp\_%' AND source = 'session'`).Scan(&set)
	if err != nil || set != 4 {
		t.Errorf("the session has %d TCP settings of its own: %v", set, err)
	}
}
