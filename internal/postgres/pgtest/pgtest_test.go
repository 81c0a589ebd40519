package pgtest

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestEachDatabaseIsEmptyAndIsDropped(t *testing.T) {
	t.Parallel()
	const create = "CREATE TABLE notes (body text)"
	var finished string
	var leftOpen *pgx.Conn
	t.Run("first", func(t *testing.T) {
		finished = URL(t)
		for _, address := range []string{finished, URL(t)} {
			if err := execute(address, create); err != nil {
				t.Fatal(err)
			}
		}
		var err error
		if leftOpen, err = pgx.Connect(t.Context(), finished); err != nil {
			t.Fatal(err)
		}
	})
	if leftOpen != nil {
		defer leftOpen.Close(t.Context())
	}
	if err := execute(finished, "SELECT 1"); err == nil {
		t.Error("the database outlived its test")
	}
}
