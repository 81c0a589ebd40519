package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// So many workloads together have events all along the log, and a page of them is soon found without help.
const mostGuidedWorkloads = 200

// indexHints returns conditions that leave a filter's result as it is, and spare Postgres a walk through the whole log.
func (s *Store) indexHints(ctx context.Context, f EventFilter, args pgx.NamedArgs) (conditions string, err error) {
	if !f.Since.IsZero() || !f.Until.IsZero() {
		var first, last int64
		err := s.pool.QueryRow(ctx, `
			SELECT coalesce(min(first_id), 0), coalesce(max(last_id), 0) FROM audit_days
			WHERE day >= ($1::timestamptz AT TIME ZONE 'UTC')::date AND ($2 OR day < $3::timestamptz AT TIME ZONE 'UTC')`,
			f.Since, f.Until.IsZero(), f.Until).Scan(&first, &last)
		if err != nil {
			return "", translate(err)
		}
		// Only with literal bounds does the planner walk the IDs, and not sort the whole period.
		conditions = fmt.Sprintf(" AND e.id BETWEEN %d AND %d", first, last)
	}
	if f.Workload == "" || strings.Contains(f.Workload, ":") {
		return conditions, nil
	}
	var workloads []string
	var newest int64
	err = s.pool.QueryRow(ctx, `
		SELECT ARRAY(SELECT id FROM audit_workloads WHERE strpos(folded, lower($1)) > 0 LIMIT $2), coalesce(max(id), 0) FROM audit_events`,
		key(f.Workload), mostGuidedWorkloads).Scan(&workloads, &newest)
	if len(workloads) < mostGuidedWorkloads {
		// A later event may name a workload that is not in the list. Whoever pages on from one after it would never see it.
		args["workloads"], conditions = workloads, conditions+fmt.Sprintf(" AND e.workloads && @workloads::text[] AND e.id <= %d", newest)
	}
	return conditions, translate(err)
}
