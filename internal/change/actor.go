package change

import (
	"context"
	"errors"
	"strings"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/guard"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/store"
)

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
		return shorten.Bytes(strings.Join(strings.Fields(tidyMessage(text)), " "), maxNameSize)
	}
	a.Name, a.Email = clean(a.Name), clean(a.Email)
	return a
}

// in is the actor at work on a repository.
func (a Actor) in(repository string) access.Caller {
	return access.Caller{Name: a.Name, Token: a.Token, Rights: a.Rights, Repository: repository}
}

// Forbidden is the refusal of something that needs a role which the actor lacks. what continues "needed to".
func (a Actor) Forbidden(role access.Role, what string) *model.Refusal {
	return a.in("").Forbidden(role, what)
}

// authorize is the role guard for files that were planned earlier.
func (s *Service) authorize(actor Actor, index *catalog.Index, request op.Info, files []model.FileChange) error {
	if refusal := guard.Authorize(actor.in(s.repository.Name), index, request, files); refusal != nil {
		return refusal
	}
	return nil
}

func isForbidden(err error) bool {
	refused, ok := errors.AsType[*model.Refusal](err)
	return ok && refused.Reason == model.ReasonForbidden
}

// Require refuses, and audits, an actor who has a role nowhere in the repository. what continues "needed to".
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
	if IsBackground(ctx) {
		return cause
	}
	event := actor.Denial(cause)
	event.RepositoryID = s.repository.ID
	return s.auditRefusal(ctx, event, cause)
}

// Denial is the audit event of a refusal that concerns no change.
func (a Actor) Denial(cause error) store.Event {
	return store.Event{Actor: a.cleaned().Name, Action: ActionAccess, State: model.StateRefused, Summary: "Access denied", Detail: a.detail(cause.Error())}
}

func (s *Service) area(actor Actor, role access.Role) access.Area {
	return actor.Rights.Area(role, s.repository.Name)
}
