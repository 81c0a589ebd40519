package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

// The limits on API tokens.
const (
	DefaultTokenDays = 30
	MaxTokenDays     = 366
	maxTokensOfOwner = 100
	maxScopeEntries  = 200
)

func validate(r api.TokenRequest) error {
	switch {
	case r.Name == "" || len(r.Name) > 100:
		return errors.New("a token needs a name of up to 100 bytes, such as the job that will use it")
	case r.Days < 1 || r.Days > MaxTokenDays:
		return fmt.Errorf("a token lasts from 1 to %d days", MaxTokenDays)
	case len(r.Repositories)+len(r.Paths)+len(r.Namespaces) > maxScopeEntries:
		return fmt.Errorf("a token's scope has at most %d entries", maxScopeEntries)
	}
	return r.Validate()
}

// CreateToken makes a token that acts as the actor, within the request's role and scope.
// An actor's requests with one key make one token, and then give [store.ErrTokenIDUsed].
func (a *Authenticator) CreateToken(ctx context.Context, actor change.Actor, request api.TokenRequest, key string) (api.Token, error) {
	if actor.Token != "" {
		return api.Token{}, a.Refuse(ctx, actor, &model.Refusal{Reason: model.ReasonForbidden, Message: "a token cannot make another, which would outlive it; sign in to make one"})
	}
	request.Name, request.Days = strings.Join(strings.Fields(request.Name), " "), cmp.Or(request.Days, DefaultTokenDays)
	owned, err := a.config.Store.Tokens(ctx, actor.ID)
	if err != nil {
		return api.Token{}, err
	}
	if err = validate(request); err == nil && len(owned) >= maxTokensOfOwner {
		err = fmt.Errorf("you have %d tokens already; revoke one first", len(owned))
	}
	if err != nil {
		return api.Token{}, &model.Refusal{Reason: model.ReasonInvalid, Message: err.Error()}
	}
	if !actor.Rights.Anywhere(request.Role) {
		return api.Token{}, a.Refuse(ctx, actor, actor.Forbidden(request.Role, "make a token with that role"))
	}
	now := time.Now().Truncate(time.Second)
	id := sha256.Sum256([]byte(actor.ID + " " + key))
	row := store.Token{ID: strings.ToLower(base32.StdEncoding.EncodeToString(id[:])[:10]), Name: request.Name, OwnerName: actor.Name, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, request.Days)}
	if row.ScopeJSON, err = json.Marshal(request.Grant); err != nil {
		return api.Token{}, err
	}
	token, err := tokenOf(row)
	if err == nil {
		token.Secret, err = a.config.Store.CreateToken(ctx, actor.User, row, tokenEvent(token, actor, change.ActionCreateToken, "Create"))
	}
	return token, err
}

// Tokens lists the actor's tokens, or everyone's for an admin of the whole server.
func (a *Authenticator) Tokens(ctx context.Context, actor change.Actor) ([]api.Token, error) {
	owner := actor.ID
	if actor.Rights.Everywhere(access.Admin) {
		owner = ""
	}
	rows, err := a.config.Store.Tokens(ctx, owner)
	tokens := make([]api.Token, len(rows))
	for i, row := range rows {
		if tokens[i], err = tokenOf(row); err != nil {
			return nil, err
		}
	}
	return tokens, err
}

// RevokeToken ends one of [Authenticator.Tokens] at once, on every replica.
func (a *Authenticator) RevokeToken(ctx context.Context, actor change.Actor, id string) (api.Token, error) {
	tokens, err := a.Tokens(ctx, actor)
	if err != nil {
		return api.Token{}, err
	}
	at := slices.IndexFunc(tokens, func(t api.Token) bool { return t.ID == id })
	if at < 0 {
		return api.Token{}, &model.Refusal{Reason: model.ReasonNotFound, Message: "you have no token with that ID; it may have expired"}
	}
	if actor.Token != "" && actor.TokenID != id && !actor.Rights.Everywhere(access.Admin) {
		return api.Token{}, a.Refuse(ctx, actor, actor.Forbidden(access.Admin, "revoke another token"))
	}
	return tokens[at], a.config.Store.RevokeToken(ctx, id, tokenEvent(tokens[at], actor, change.ActionRevokeToken, "Revoke"))
}

func tokenOf(row store.Token) (api.Token, error) {
	token := api.Token{ID: row.ID, Name: row.Name, Owner: row.OwnerName, Created: row.CreatedAt.UTC(), Expires: row.ExpiresAt.UTC(), LastUsed: row.LastUsedAt}
	err := json.Unmarshal(row.ScopeJSON, &token.Grant)
	return token, err
}

func tokenEvent(t api.Token, actor change.Actor, action, verb string) store.Event {
	return store.Event{
		Actor: actor.Name, Action: action, State: model.StateRecorded, Summary: fmt.Sprintf("%s the token %q", verb, t.Name),
		Detail: actor.NamingToken(fmt.Sprintf("Token %s of %s: %s, until %s.", t.ID, t.Owner, t.Grant, t.Expires.Format(time.DateOnly))),
	}
}
