package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// login lets one call at a time obtain a repository's pass, for all to use.
type login struct {
	turn turn
	pass *pass
}

// pass is how requests for a repository are addressed and authorized.
type pass struct {
	scheme        string
	authorization string
	expires       time.Time // zero if it lasts until it is refused
	refusal       error     // what to say if it is refused
	asked         bool      // whether credentials were looked for
	issued        time.Time
}

// pass returns the repository's pass, or a new one if that has expired or is the refused one.
func (r repository) pass(ctx context.Context, refused *pass) (*pass, error) {
	h := r.host
	h.mu.Lock()
	l := h.logins[r.path]
	if l == nil {
		l = &login{turn: make(turn, 1)}
		h.logins[r.path] = l
	}
	h.mu.Unlock()

	if err := l.turn.take(ctx); err != nil {
		return nil, h.failed(ctx, err)
	}
	defer l.turn.release()
	if p := l.pass; p != nil && p != refused && (p.expires.IsZero() || time.Now().Before(p.expires)) {
		return p, nil
	}
	var err error
	l.pass, err = r.logIn(ctx, refused != nil)
	return l.pass, err
}

func (r repository) logIn(ctx context.Context, wasRefused bool) (*pass, error) {
	h := r.host
	// A refusal may mean that the registry has changed its way of logging in.
	challenge, err := h.ping(ctx, wasRefused)
	if err != nil {
		return nil, err
	}
	p := &pass{scheme: "https", asked: challenge.Scheme != "" || wasRefused, issued: time.Now()}
	if challenge.Insecure {
		p.scheme = "http"
	}
	var found credentials
	if p.asked {
		found = h.client.keychain.find(ctx, r, h.client.timing.helper)
	}
	p.refusal = r.refusal(found)
	switch {
	case ctx.Err() != nil:
		return nil, h.failed(ctx, ctx.Err())
	case found.RegistryToken != "":
		p.authorization = "Bearer " + found.RegistryToken
	case strings.EqualFold(challenge.Scheme, "bearer"):
		if err := r.fetchToken(ctx, p, challenge, found); err != nil {
			h.challenge.Store(nil)
			return nil, err
		}
	case found.Password != "":
		p.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(found.Username+":"+found.Password))
	}
	return p, nil
}

// ping learns, once for all repositories, which scheme the host speaks and how it wants clients to log in.
func (h *host) ping(ctx context.Context, afresh bool) (*transport.Challenge, error) {
	if err := h.pinging.take(ctx); err != nil {
		return nil, h.failed(ctx, err)
	}
	defer h.pinging.release()
	if known := h.challenge.Load(); known != nil && !afresh {
		return known, nil
	}
	challenge, err := transport.Ping(ctx, h.registry, h)
	h.challenge.Store(challenge)
	if err != nil {
		return nil, h.failed(ctx, err)
	}
	return challenge, nil
}

// forget makes the next call start with a ping, since a host may come back from an outage set up differently.
func (r repository) forget() {
	r.host.mu.Lock()
	delete(r.host.logins, r.path)
	r.host.mu.Unlock()
	r.host.challenge.Store(nil)
}

func (r repository) fetchToken(ctx context.Context, p *pass, challenge *transport.Challenge, found credentials) error {
	h := r.host
	realm, err := url.Parse(challenge.Parameters["realm"])
	if err != nil || realm.Host == "" {
		return h.malformed("a login challenge")
	}
	if err := h.permit(realm); err != nil {
		return h.failed(ctx, err)
	}
	// go-containerregistry takes a token service on a private address only if
	// it is the registry itself. Another port of the same machine is common.
	issuer, exchange := h.registry, *challenge
	if realm.Hostname() == hostname(issuer.RegistryStr()) || h.client.listedInsecure(realm.Host) || isLoopback(realm.Host) && isLoopback(h.name) {
		if issuer, err = name.NewRegistry(realm.Host); err != nil {
			return h.malformed("a login challenge")
		}
		exchange.Insecure = true // permit decides on plain HTTP
	}
	if _, err := transport.FromToken(issuer, authn.Anonymous, h, &exchange, &transport.Token{}); err != nil {
		return fmt.Errorf("%s names %s, a private address, as its token service; allow that with --insecure-registry %[2]s", h.name, realm.Host)
	}
	authenticator := authn.Anonymous
	if found.found() {
		authenticator = authn.FromConfig(found.AuthConfig)
	}
	token, err := transport.Exchange(ctx, issuer, authenticator, h, []string{"repository:" + r.path + ":pull"}, &exchange)
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		switch answer.StatusCode {
		case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
			return p.refusal
		case http.StatusNotFound:
			return notFound(r, "repository "+r.path)
		}
	}
	if err != nil {
		return h.failed(ctx, err)
	}
	p.authorization = "Bearer " + cmp.Or(token.AccessToken, token.Token)
	// Without a stated lifetime a token is used until it is refused.
	if token.ExpiresIn > 0 {
		p.expires = p.issued.Add(time.Duration(min(token.ExpiresIn, 86400)) * time.Second * 9 / 10)
	}
	return nil
}

func (r repository) refusal(found credentials) error {
	host := r.host.name
	switch {
	case found.found():
		return fmt.Errorf("%s refused the stored credentials for %s; check the name and the account's access, or run `docker login %[1]s` again", host, r.path)
	case found.problem != nil:
		return fmt.Errorf("%s wants a login for %s, but %w; repair that, or run `docker login %[1]s`", host, r.path, found.problem)
	}
	return fmt.Errorf("%s wants a login for %s, or has no such repository; check the name, or run `docker login %[1]s` as the user that runs Intact", host, r.path)
}

// failed explains a failure to log in, and remembers it if the host is down.
func (h *host) failed(ctx context.Context, err error) error {
	down, explained := h.explain(ctx, err)
	if down {
		return h.markDown(explained)
	}
	return explained
}
