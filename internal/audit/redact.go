package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

// Redact removes for good the words, the preview and the patch of an event and of its change, and
// returns the event that records this. The caller checks that the actor may do it.
func Redact(ctx context.Context, db *store.Store, actor change.Actor, target store.Event, reason string) (store.Event, error) {
	if reason = strings.TrimSpace(reason); reason == "" || len(reason) > maxReasonSize {
		return store.Event{}, model.Invalid("a redaction needs a reason, of at most 4 KiB")
	}
	if !target.Redactable() {
		return store.Event{}, model.Refused(model.Location{}, "entry %d has no file's text, and the log's own records stay whole", target.ID)
	}
	id, err := db.Redact(ctx, target, store.Event{
		RepositoryID: target.RepositoryID, Actor: actor.Name, Summary: fmt.Sprintf("Redact entry %d", target.ID), Reason: reason,
		Detail: actor.NamingToken(""), Workloads: target.Workloads, Files: target.Files,
	})
	if err != nil {
		return store.Event{}, err
	}
	return db.Event(ctx, id)
}
