package audit

import (
	"context"
	"fmt"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/store"
)

func checkChain(ctx context.Context, db *store.Store, report *api.AuditReport) error {
	before := store.Link{HashValid: true}
	for link, err := range db.Chain(ctx) {
		if err != nil {
			return err
		}
		switch first, last := before.ID+1, link.ID-1; {
		case first == last:
			report.Add(api.Finding{Kind: api.FindingMissingEvent, Event: first, Message: fmt.Sprintf("Event %d is missing.", first)})
		case first < last:
			report.Add(api.Finding{Kind: api.FindingMissingEvent, Event: first, Message: fmt.Sprintf("Events %d to %d are missing.", first, last)})
		// Next to an altered event, a broken link is the same finding again.
		case link.PreviousHash != before.Hash && before.HashValid && link.HashValid:
			report.Add(api.Finding{
				Kind: api.FindingBrokenLink, Repository: link.Repository, Event: link.ID,
				Message: fmt.Sprintf("Event %d does not follow from the one before: one of them was replaced, with a new hash.", link.ID),
			})
		}
		if !link.HashValid {
			report.Add(api.Finding{
				Kind: api.FindingAlteredEvent, Repository: link.Repository, Event: link.ID,
				Message: fmt.Sprintf("Event %d was altered: its fields do not give its hash.", link.ID),
			})
		}
		report.Events++
		before = link
	}
	report.Head = api.AuditHead{ID: before.ID, Hash: before.Hash}
	// A chain whose end was cut off is still consistent.
	return db.EachUnloggedChange(ctx, func(c store.UnloggedChange) {
		report.Add(api.Finding{
			Kind: api.FindingMissingEvent, Repository: c.Repository, Commit: c.Commit,
			Message: fmt.Sprintf("Change %s was committed as %.7s, and the event that said so is missing.", c.ID, c.Commit),
		})
	})
}
