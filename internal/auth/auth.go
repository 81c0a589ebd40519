// Package auth finds out who is behind a request: by a session or an API token
// in Postgres, or by a trusted proxy's headers. Rights are worked out afresh for
// each request, from the person's groups and the configuration in force.
package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/config"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

// Method is a way to sign in.
type Method string

// The methods. A user's ID starts with the one that they came by.
const (
	// Local makes every visitor this machine's user, and Link lets an admin in by a link in the log.
	Local Method = "local"
	Link  Method = "admin"
	OIDC  Method = "oidc"
	Proxy Method = "proxy"
)

const (
	defaultSessionLifetime = 12 * time.Hour
	adminSessionLifetime   = 30 * 24 * time.Hour
	linkLifetime           = time.Hour
	// emailGroup makes a group of one, for providers that have no groups.
	emailGroup = "email:"
)

// ErrSignedOut means that a request has no credential that is in force.
var ErrSignedOut = errors.New("not signed in")

// Failure is a sign-in that did not succeed. Its text is for the visitor.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// Config is all that an [Authenticator] needs.
type Config struct {
	Store *store.Store
	Login config.Login
	Roles []access.Binding
	// LocalUser, with no login configured, is who every visitor is. Without either, sign-in is by a one-time link.
	LocalUser *store.User
	PublicURL *url.URL
}

// Authenticator is safe for concurrent use, and several processes may share the database.
type Authenticator struct {
	config   Config
	provider *provider
	// failedLogins rate-limits their audit events, since anyone can cause them and the log is permanent.
	failedLogins *rate.Limiter
}

// New makes no network call: a provider that is down shows when someone signs in.
func New(config Config) (a *Authenticator, err error) {
	a = &Authenticator{config: config, failedLogins: rate.NewLimiter(rate.Every(time.Minute), 20)}
	if config.Login.OIDC != nil {
		a.provider, err = newProvider(*config.Login.OIDC, config.PublicURL.JoinPath(CallbackPath).String())
	}
	return a, err
}

// Method is how people get in.
func (a *Authenticator) Method() Method {
	switch {
	case a.config.Login.OIDC != nil:
		return OIDC
	case a.config.Login.Proxy != nil:
		return Proxy
	case a.config.LocalUser != nil:
		return Local
	}
	return Link
}

// SessionLifetime is how long a sign-in lasts.
func (a *Authenticator) SessionLifetime() time.Duration {
	if a.Method() == Link {
		return cmp.Or(a.config.Login.SessionLifetime, adminSessionLifetime)
	}
	return cmp.Or(a.config.Login.SessionLifetime, defaultSessionLifetime)
}

// Identify returns who sent a request, given the session or token that came with it, if any.
func (a *Authenticator) Identify(r *http.Request, secret string) (change.Actor, error) {
	// A proxy may pass its own bearer token on, which is none of Intact's.
	switch isToken := strings.HasPrefix(secret, store.TokenPrefix); {
	case a.Method() == Local && !isToken:
		user := *a.config.LocalUser
		user.ID = string(Local)
		return a.actorOf(user), nil
	case a.Method() == Proxy && !isToken:
		return a.actorFromProxy(r)
	case secret == "":
		return change.Actor{}, ErrSignedOut
	}
	credential, err := a.config.Store.Credential(r.Context(), secret)
	// A credential from an earlier sign-in method is no longer valid.
	if method, _, _ := strings.Cut(credential.ID, ":"); errors.Is(err, store.ErrNotFound) || err == nil && Method(method) != a.Method() {
		if strings.HasPrefix(secret, store.TokenPrefix) {
			a.recordFailedLogin(r, "an API token that is unknown, expired or revoked was used")
		}
		return change.Actor{}, ErrSignedOut
	}
	if err != nil {
		return change.Actor{}, err
	}
	actor := a.actorOf(credential.User)
	if credential.ScopeJSON != nil {
		actor.Token, actor.TokenID, actor.Rights.Scope = credential.TokenName, credential.TokenID, new(access.Grant)
		err = json.Unmarshal(credential.ScopeJSON, actor.Rights.Scope)
	}
	return actor, err
}

func (a *Authenticator) actorOf(user store.User) change.Actor {
	if !a.config.Login.Configured() {
		return change.Actor{User: user, Rights: access.Everything()}
	}
	return change.Actor{User: user, Rights: access.RightsOf(a.config.Roles, user.Groups)}
}

// newUser takes a verified address, or "".
func newUser(method Method, subject, name, email string, groups []string) store.User {
	groups = slices.DeleteFunc(groups, func(group string) bool { return group == "" || strings.HasPrefix(group, emailGroup) })
	if email != "" {
		groups = append(groups, emailGroup+strings.ToLower(email))
	}
	slices.Sort(groups)
	return store.User{ID: string(method) + ":" + subject, Name: name, Email: cmp.Or(email, "unknown@intact.invalid"), Groups: slices.Compact(groups)}
}

// CreateLink returns the secret of a one-time admin link.
func (a *Authenticator) CreateLink(ctx context.Context) (string, error) {
	return a.config.Store.CreateLink(ctx, store.User{ID: string(Link), Name: "admin", Email: "admin@intact.invalid"}, linkLifetime)
}

// RedeemLink trades a link for a session.
func (a *Authenticator) RedeemLink(r *http.Request, link string) (session string, err error) {
	if a.Method() != Link {
		return "", &Failure{"this server has no admin link; sign in to its pages, and make a token on the Account page"}
	}
	event := store.Event{Action: change.ActionLogin, State: model.StateRecorded, Summary: "Sign in", Detail: "By the one-time link, " + origin(r)}
	session, err = a.config.Store.RedeemLink(r.Context(), link, a.SessionLifetime(), event)
	if errors.Is(err, store.ErrNotFound) {
		return "", a.failed(r, "this link has been used or has expired")
	}
	return session, err
}

// SignOut ends a session.
func (a *Authenticator) SignOut(ctx context.Context, actor change.Actor, session string) error {
	return a.config.Store.EndSession(ctx, session, store.Event{Actor: actor.Name, Action: change.ActionLogout, State: model.StateRecorded, Summary: "Sign out"})
}

// Require refuses, and audits, an actor who does not have a role without any limit. what continues "needed to".
func (a *Authenticator) Require(ctx context.Context, actor change.Actor, role access.Role, what string) error {
	if actor.Rights.Everywhere(role) {
		return nil
	}
	return a.Refuse(ctx, actor, actor.Forbidden(role, what+", with no limit to repositories, paths or namespaces"))
}

// Refuse audits a refusal that concerns no repository, and returns it.
func (a *Authenticator) Refuse(ctx context.Context, actor change.Actor, cause error) error {
	if change.IsBackground(ctx) {
		return cause
	}
	return cmp.Or(a.config.Store.Record(ctx, actor.Denial(cause)), cause)
}

func loginEvent(r *http.Request, user store.User) store.Event {
	return store.Event{
		Actor: user.Name, Action: change.ActionLogin, State: model.StateRecorded, Summary: "Sign in",
		Detail: "As " + user.ID + ", " + origin(r) + " Groups: " + cmp.Or(strings.Join(user.Groups, ", "), "none") + ".",
	}
}

func (a *Authenticator) failed(r *http.Request, cause string) error {
	a.recordFailedLogin(r, cause)
	return &Failure{cause}
}

func (a *Authenticator) recordFailedLogin(r *http.Request, cause string) {
	if !change.IsBackground(r.Context()) && a.failedLogins.Allow() {
		// The visitor is refused whether or not this is kept.
		_ = a.config.Store.Record(r.Context(), store.Event{
			Actor: "unknown", Action: change.ActionLogin, State: model.StateRefused, Summary: "Sign in", Detail: cause + ", " + origin(r),
		})
	}
}

func origin(r *http.Request) string { return "from " + peer(r).String() + "." }
