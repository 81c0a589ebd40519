// Package audit checks that the audit log is whole, and that it agrees with git in both directions.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

const maxReasonSize = 4 << 10

// ErrReason means that an acknowledgement came without a usable reason.
var ErrReason = errors.New("an acknowledgement needs a reason, of at most 4 KiB")

// Verify checks the hash chain, then fetches each repository and compares it with the log. It writes
// no event, and may run while commits are being made. After an error there is no verdict.
func Verify(ctx context.Context, db *store.Store, repositories []*change.Service) (api.AuditReport, error) {
	report := api.AuditReport{Findings: []api.Finding{}}
	if err := checkChain(ctx, db, &report); err != nil {
		return api.AuditReport{}, err
	}
	for _, changes := range repositories {
		c := comparison{db: db, changes: changes, report: &report}
		if err := c.run(ctx); err != nil {
			return api.AuditReport{}, err
		}
	}
	return report, nil
}

// Acknowledge accepts the findings that the request names or, if its list is nil, all that there are now, with one
// event for each repository that has any. It then verifies again. The caller checks that the actor may do this.
func Acknowledge(ctx context.Context, db *store.Store, repositories []*change.Service, actor change.Actor, request api.Acknowledgement) (api.AuditReport, error) {
	reason := strings.TrimSpace(request.Reason)
	if reason == "" || len(reason) > maxReasonSize {
		return api.AuditReport{}, ErrReason
	}
	for _, changes := range repositories {
		var names []string
		c := comparison{db: db, changes: changes, report: &api.AuditReport{}, onOpen: func(id, name string) {
			if request.Findings == nil || slices.Contains(request.Findings, id) {
				names = append(names, name)
			}
		}}
		if err := c.run(ctx); err != nil {
			return api.AuditReport{}, err
		}
		if len(names) == 0 {
			continue
		}
		summary := fmt.Sprintf("Acknowledge %d findings", len(names))
		if len(names) == 1 {
			summary = "Acknowledge 1 finding"
		}
		err := db.Record(ctx, store.Event{
			RepositoryID: changes.Repository().ID, Actor: actor.Name, Action: change.ActionAcknowledge, State: model.StateRecorded,
			Summary: summary, Reason: reason, Detail: actor.NamingToken(strings.Join(names, "\n")),
		})
		if err != nil {
			return api.AuditReport{}, err
		}
	}
	return Verify(ctx, db, repositories)
}
