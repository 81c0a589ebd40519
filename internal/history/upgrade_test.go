package history_test

import (
	"database/sql"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/migrations"
)

func TestCommitsAreJudgedAgainAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	remote, database := gittest.New(t, map[string]string{"web.yaml": deployment("web", "1")}), pgtest.URL(t)
	r := newReplica(t, remote, database)
	remote.Commit(t, "Hidden\n\nIntact-Change: x", map[string]string{"web.yaml": withoutComments(deployment("web", "2"))})
	r.catchUp()

	// The index as the earlier rules left it, in the schema of that time.
	db, err := sql.Open("pgx", database)
	r.check(err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `
		UPDATE commits SET losses = 1 - sign(losses);
		DROP TABLE damaged_files; DROP INDEX changes_commits; ALTER TABLE commits DROP COLUMN stale;
		DELETE FROM goose_db_version WHERE version_id = 7`)
	r.check(err)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	r.check(err)
	_, err = provider.ApplyVersion(t.Context(), 7, true)
	r.check(err)

	r = newReplica(t, remote, database)
	r.wantDamage("Hidden by ops: 2 comment")
	r.wantObserved("Hidden")
	r.wantTags("2", "1")
}
