package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// FormerID is what a workload was called, and where it was, until a commit moved it to another namespace.
type FormerID struct {
	RepositoryID   int64
	Workload, File string
	Commit         string
	Position       int64
}

// Arrival is a commit in which a workload, or one of its containers, is new under its ID.
type Arrival struct {
	Position   int64
	Hash, File string
}

// Arrivals returns a workload's arrivals below a position, newest first. An empty file means any.
func (s *Store) Arrivals(ctx context.Context, repositoryID int64, workload, file string, below int64, limit int) ([]Arrival, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT DISTINCT position, hash, file FROM image_changes JOIN commits USING (repository_id, position)
		WHERE repository_id = $1 AND workload = $2 AND $3 IN ('', file) AND old_image = '' AND position > 0 AND position < $4
		ORDER BY position DESC, file LIMIT $5`, repositoryID, key(workload), text(file), below, limit)
	arrivals, err := pgx.CollectRows(rows, pgx.RowToStructByName[Arrival])
	return arrivals, translate(err)
}

// FormerImages is [Store.ImageHistory] for the time in which a workload had another ID.
func (s *Store) FormerImages(ctx context.Context, was FormerID, limit int) ([]PastImage, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT workload, file, container, old_image, new_image, hash, time, author
		FROM image_changes JOIN commits USING (repository_id, position)
		WHERE repository_id = $1 AND workload = $2 AND file = $3 AND position < $4 ORDER BY position DESC, container LIMIT $5`,
		was.RepositoryID, key(was.Workload), text(was.File), was.Position, limit)
	images, err := pgx.CollectRows(rows, pgx.RowToStructByName[PastImage])
	return images, translate(err)
}

// underAnyID selects the events of a filter's workload and file, and those of each former ID up to its move.
func underAnyID(former []FormerID, args pgx.NamedArgs) string {
	choices := []string{"e.workloads @> ARRAY[@workload::text] AND (@file = '' OR @file = ANY (e.files))"}
	for i, was := range former {
		name := fmt.Sprintf("former%d", i)
		args[name], args[name+"file"], args[name+"commit"] = key(was.Workload), text(was.File), was.Commit
		choices = append(choices, fmt.Sprintf(`e.repository_id = %d AND e.workloads @> ARRAY[@%[2]s::text] AND @%[2]sfile = ANY (e.files)
			AND e.id <= (SELECT max(id) FROM audit_events WHERE workloads @> ARRAY[@%[2]s::text] AND commit_hash = @%[2]scommit)`, was.RepositoryID, name))
	}
	return "(" + strings.Join(choices, " OR ") + ")"
}
