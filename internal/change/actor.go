package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// ReasonForbidden refuses what the person's roles do not allow.
const ReasonForbidden manifest.Reason = "forbidden"

// Actor is the person behind a request. The zero value may do nothing.
type Actor struct {
	store.User
	Rights access.Rights `json:"rights"`
	// Token names the API token that they act through, if any.
	Token string `json:"token,omitempty"`
	// TokenID tells that token from others of its name.
	TokenID string `json:"-"`
}

// Unlimited returns an actor who is admin of everything.
func Unlimited(name, email string) Actor {
	return Actor{User: store.User{ID: name, Name: name, Email: email}, Rights: access.Everything()}
}

// cleaned gives a name that git, YAML and Postgres all keep exactly.
func (a Actor) cleaned() Actor {
	clean := func(text string) string {
		return shorten(strings.Join(strings.Fields(tidyMessage(text)), " "), maxNameSize)
	}
	a.Name, a.Email = clean(a.Name), clean(a.Email)
	return a
}

// Forbidden is the refusal of something that needs a role which the actor lacks. what continues "needed to".
func (a Actor) Forbidden(role access.Role, what string) *manifest.Error {
	who := a.Name + " does"
	if a.Token != "" {
		who = fmt.Sprintf("the token %q of %s does", a.Token, a.Name)
	}
	return &manifest.Error{Reason: ReasonForbidden, Message: fmt.Sprintf("the %s role is needed to %s, and %s not have it; ask an admin of Intact", role, what, who)}
}

func isForbidden(err error) bool {
	refused, ok := errors.AsType[*manifest.Error](err)
	return ok && refused.Reason == ReasonForbidden
}

// authorize checks a request's result against the actor's roles. It goes by the
// bytes, so that no kind of request can do what another may not.
func (s *Service) authorize(actor Actor, index *manifest.Index, request Request, files []manifest.FileChange) error {
	if manifest.ChangesReview(files) && !s.area(actor, access.Admin).Whole() {
		return actor.Forbidden(access.Admin, "change the review rules of "+s.repository.Name)
	}
	area := s.area(actor, access.Operator)
	if area.Empty() {
		return actor.Forbidden(access.Operator, "change "+s.repository.Name)
	}
	if area.Whole() || len(files) == 0 {
		return nil
	}
	reader := s.Reader(actor)
	for _, file := range files {
		if file.Before != nil && !reader.sees(index, file.Path) {
			return actor.Forbidden(access.Operator, "change every file that this reaches")
		}
	}
	places := manifest.PlacesTouched(index, files, !request.isOperations())
	if slices.ContainsFunc(request.Operations, func(op manifest.Operation) bool {
		return op.Action == manifest.ActionPause || op.Action == manifest.ActionResume
	}) {
		places = append(places, manifest.Place{File: manifest.SettingsFile})
	}
	for _, place := range places {
		if area.Covers(place) {
			continue
		}
		what := "change " + place.File
		if place.Namespace != "" {
			what += " in the namespace " + place.Namespace
		}
		return actor.Forbidden(access.Operator, what)
	}
	return nil
}

// Require refuses, and audits, an actor who holds a role nowhere in the repository. what continues "needed to".
func (s *Service) Require(ctx context.Context, actor Actor, role access.Role, what string) error {
	if !s.area(actor, role).Empty() {
		return nil
	}
	return s.Refuse(ctx, actor, actor.Forbidden(role, what))
}

// RequireWhole is [Service.Require] for a role that no path or namespace limits.
func (s *Service) RequireWhole(ctx context.Context, actor Actor, role access.Role, what string) error {
	if s.area(actor, role).Whole() {
		return nil
	}
	return s.Refuse(ctx, actor, actor.Forbidden(role, what+", with no limit to paths or namespaces"))
}

// Refuse audits a refusal that concerns no change, and returns it.
func (s *Service) Refuse(ctx context.Context, actor Actor, cause error) error {
	event := actor.Denial(cause)
	event.RepositoryID = s.repository.ID
	return s.turnDown(ctx, event, cause)
}

// Denial is the audit event of a refusal that concerns no change.
func (a Actor) Denial(cause error) store.Event {
	return store.Event{Actor: a.cleaned().Name, Action: ActionAccess, State: store.Refused, Summary: "Access denied", Detail: a.detail(cause.Error())}
}

func (s *Service) area(actor Actor, role access.Role) access.Area {
	return actor.Rights.Area(role, s.repository.Name)
}
