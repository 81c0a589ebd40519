package change

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/store"
)

const (
	maxDetailSize = 4 << 10
	maxNameSize   = 512
)

// A refusal quotes what was typed, which may be a URL pasted with its password.
var passwordInURL = regexp.MustCompile(`(//[^/\s:@]*):[^\s@]+@`)

// eventOf records a change as it now stands.
func eventOf(c store.Change, actor Actor) store.Event {
	event := store.Event{
		RepositoryID: c.RepositoryID,
		Actor:        actor.Name,
		Action:       c.Action,
		State:        c.State,
		ChangeID:     c.ID,
		Summary:      c.Summary,
		Message:      c.Message,
		Reason:       c.Reason,
		Detail:       actor.detail(c.Note),
		Workloads:    c.Workloads,
		Files:        c.Files,
		Losses:       c.Losses,
		PreviewJSON:  c.PreviewJSON,
		Patch:        c.Patch,
	}
	if c.State == model.StateInReview {
		event.Detail = c.PullURL
	}
	if c.State == model.StatePushing || c.State == model.StateInReview || c.State == model.StateCommitted {
		event.CommitHash, event.LossAccepted = c.CommitHash, c.Losses > 0
	}
	return event
}

// attemptEvent records a confirmation that left the change open.
func attemptEvent(c store.Change, actor Actor, outcome model.ChangeState, cause error) store.Event {
	c.State, c.Note = outcome, cause.Error()
	return eventOf(c, actor)
}

// refusalEvent records a request that never became a change.
func (s *Service) refusalEvent(actor Actor, request op.Info, cause *model.Refusal) store.Event {
	event := store.Event{
		RepositoryID: s.repository.ID,
		Actor:        actor.Name,
		Action:       string(request.Action),
		State:        model.StateRefused,
		Reason:       auditText(request.LockReason),
		Detail:       actor.detail(withoutSecrets(request, cause)),
	}
	// An edit or a revert names no workload, yet belongs in the history of the one whose lock it met.
	for _, target := range append([]model.Target{{File: cause.File}, cause.Workload}, request.Targets...) {
		event.Workloads = append(event.Workloads, shorten.Bytes(auditText(target.Workload), maxNameSize))
		event.Files = append(event.Files, shorten.Bytes(auditText(target.File), maxNameSize))
	}
	event.Workloads, event.Files = sets.Sorted(event.Workloads), sets.Sorted(event.Files)
	if cause.File == "" && (cause.Reason == model.ReasonNotFound || cause.Reason == model.ReasonAmbiguous) {
		// Its words name near matches and problems from any file, so it is not for those who see only some.
		event.Files = nil
	}
	subject := event.Workloads
	if len(subject) == 0 {
		subject = event.Files
	}
	event.Summary = shorten.Bytes(strings.TrimSpace(request.Title+" "+strings.Join(subject, ", ")), maxNameSize)
	return event
}

// detail is an event's note, with the token that the actor used.
func (a Actor) detail(note string) string {
	if a.Token != "" {
		note = shorten.Bytes(note, maxDetailSize/2)
	}
	return auditText(a.NamingToken(note))
}

// NamingToken adds to an event's detail a line with the token that the actor used, if any.
func (a Actor) NamingToken(detail string) string {
	if a.Token == "" {
		return detail
	}
	return strings.TrimSpace(fmt.Sprintf("%s\nThrough the token %q.", detail, a.Token))
}

func auditText(text string) string {
	return shorten.Bytes(passwordInURL.ReplaceAllString(text, "$1:***@"), maxDetailSize)
}
