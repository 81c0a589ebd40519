package store

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
)

// Each event's and change's words pass through here on their way into the database, and again on
// their way out: a row may be older than the rule, or than the Secret, that now hides a part of it.

// MaskWith tells the store where to get a repository's secret values. Without, it hides only credentials under their names.
func (s *Store) MaskWith(repositoryID int64, secrets func() *secret.Values) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets[repositoryID] = secrets
}

func (s *Store) hide(repositoryID int64, texts ...*string) {
	s.mu.RLock()
	secrets := s.secrets[repositoryID]
	s.mu.RUnlock()
	var known *secret.Values
	if secrets != nil {
		known = secrets()
	}
	known.HideEach(texts...)
}

func (s *Store) maskEvent(e *Event) {
	s.hide(e.RepositoryID, &e.Summary, &e.Message, &e.Reason)
	// A refusal names what was typed, which need not be a workload.
	if e.State == model.StateRefused {
		e.Workloads = slices.Clone(e.Workloads)
		for i := range e.Workloads {
			s.hide(e.RepositoryID, &e.Workloads[i])
		}
	}
	// What is only recorded has no file's text, but hashes that verification reads.
	if e.State != model.StateRecorded {
		s.hide(e.RepositoryID, &e.Detail)
	}
}

func (s *Store) maskChange(c *Change) {
	s.hide(c.RepositoryID, &c.Summary, &c.Message, &c.Reason, &c.Note)
}

// collectEvents reads the rows of a query for eventColumns.
func (s *Store) collectEvents(rows pgx.Rows) ([]Event, error) {
	events, err := pgx.CollectRows(rows, pgx.RowToStructByNameLax[Event])
	for i := range events {
		s.maskEvent(&events[i])
	}
	return events, translate(err)
}
