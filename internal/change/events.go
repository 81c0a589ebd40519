package change

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/manifest"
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
	if c.State == store.InReview {
		event.Detail = c.PullURL
	}
	if c.State == store.Pushing || c.State == store.InReview || c.State == store.Committed {
		event.CommitHash, event.LossAccepted = c.CommitHash, c.Losses > 0
	}
	return event
}

// attemptEvent records a confirmation that left the change open.
func attemptEvent(c store.Change, actor Actor, outcome store.State, cause error) store.Event {
	c.State, c.Note = outcome, cause.Error()
	return eventOf(c, actor)
}

// refusalEvent records a request that never became a change.
func (s *Service) refusalEvent(index *manifest.Index, actor Actor, request Request, cause *manifest.Error) store.Event {
	event := store.Event{
		RepositoryID: s.repository.ID,
		Actor:        actor.Name,
		Action:       request.action(),
		State:        store.Refused,
		Reason:       auditText(request.lockReason()),
		Detail:       actor.detail(request.withoutSecrets(cause.Error())),
	}
	concerns := func(workload, file string) {
		event.Workloads = append(event.Workloads, shorten(auditText(workload), maxNameSize))
		event.Files = append(event.Files, shorten(auditText(file), maxNameSize))
	}
	concerns("", cause.File)
	for _, op := range request.Operations {
		concerns(op.Workload, op.File)
		for _, target := range op.Selection {
			concerns(target.Workload, target.File)
		}
	}
	if request.Release != nil {
		for _, update := range request.Release.Updates {
			concerns(update.Workload, update.File)
		}
	}
	// An edit or a revert names no workload, yet belongs in the history of the one whose lock it met.
	for _, w := range index.Workloads {
		if cause.Reason == manifest.ReasonLocked && w.File == cause.File && w.Line == cause.Line {
			concerns(w.ID, w.File)
		}
	}
	event.Workloads, event.Files = distinct(event.Workloads), distinct(event.Files)
	if cause.File == "" && (cause.Reason == manifest.ReasonNotFound || cause.Reason == manifest.ReasonAmbiguous) {
		// Its words name near matches and problems from any file, so it is not for those who see only some.
		event.Files = nil
	}

	subject := event.Workloads
	if len(subject) == 0 {
		subject = event.Files
	}
	event.Summary = shorten(strings.TrimSpace(attemptTitle(event.Action)+" "+strings.Join(subject, ", ")), maxNameSize)
	return event
}

func attemptTitle(action string) string {
	switch action {
	case string(manifest.ActionSetImage), string(manifest.ActionSetPolicyImage), ActionAutoRelease:
		return "Release to"
	case ActionIgnoreDrift:
		return "Ignore drift in"
	case ActionPromote:
		return "Promote"
	case ActionRollback:
		return "Roll back"
	case string(manifest.ActionSetNamespace):
		return "Set the namespace of"
	case ActionEditFile:
		return "Edit"
	case ActionRevert:
		return "Revert a change to"
	case ActionMixed:
		return "Change"
	}
	return strings.ToUpper(action[:1]) + action[1:]
}

// detail is an event's note, with the token that the actor used.
func (a Actor) detail(note string) string {
	if a.Token != "" {
		note = shorten(note, maxDetailSize/2)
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
	return shorten(passwordInURL.ReplaceAllString(text, "$1:***@"), maxDetailSize)
}
