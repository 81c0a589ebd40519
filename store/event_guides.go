package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// So many workloads together have events all along the log, and a page of them is soon found without help.
const mostGuidedWorkloads = 200

// guidance returns conditions that leave a filter's result as it is, and spare Postgres a walk through the whole log.
func (s *Store) guidance(ctx context.Context, f EventFilter, args pgx.NamedArgs) (conditions string, err error) {
	if !f.Since.IsZero() {
		conditions += ` AND e.id >= (SELECT min(first_id) FROM audit_days WHERE day >= (@since::timestamptz AT TIME ZONE 'UTC')::date)`
	}
	if !f.Until.IsZero() {
		conditions += ` AND e.id <= (SELECT max(last_id) FROM audit_days WHERE day < @until::timestamptz AT TIME ZONE 'UTC')`
	}
	if f.Workload == "" || strings.Contains(f.Workload, ":") {
		return conditions, nil
	}
	rows, _ := s.pool.Query(ctx, `SELECT id FROM audit_workloads WHERE strpos(folded, lower($1)) > 0 LIMIT $2`, key(f.Workload), mostGuidedWorkloads)
	workloads, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if len(workloads) < mostGuidedWorkloads {
		args["workloads"], conditions = workloads, conditions+` AND e.workloads && @workloads::text[]`
	}
	return conditions, translate(err)
}
