package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	maxResponse  = 32 << 20
	maxRedirects = 10
)

// query is one request for something in a repository.
type query struct {
	method string
	target string // path and query
	accept string
	limit  int    // of the body, in bytes
	what   string // names the thing in errors
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// fetch returns the registry's 200 answer to q.
func (r repository) fetch(ctx context.Context, q query) (answer, error) {
	got, err := r.ask(ctx, q)
	if err == nil && got.status != http.StatusOK {
		err = r.host.unexpectedStatus(got.status)
	}
	return got, err
}

// ask logs in as needed and sends q. Refusals, absence and outages are errors; other statuses are the caller's to judge.
func (r repository) ask(ctx context.Context, q query) (answer, error) {
	if _, err := r.host.available(); err != nil {
		return answer{}, err
	}
	start := time.Now()
	var refused *pass
	for {
		p, err := r.pass(ctx, refused)
		if err != nil {
			return answer{}, err
		}
		got, err := r.send(ctx, p, q)
		if err != nil {
			return answer{}, err
		}
		switch got.status {
		case http.StatusUnauthorized, http.StatusForbidden:
			// An older pass may have been revoked, or the credentials renewed since.
			if refused == nil && (p.issued.Before(start) || !p.asked) {
				refused = p
				continue
			}
			return answer{}, p.refusal
		case http.StatusNotFound:
			return answer{}, notFound(r, q.what)
		case http.StatusOK:
			r.host.resetBackOff()
		}
		return got, nil
	}
}

func (r repository) send(ctx context.Context, p *pass, q query) (answer, error) {
	h := r.host
	address := h.registry.RegistryStr()
	request, err := http.NewRequestWithContext(ctx, q.method, p.scheme+"://"+address+q.target, nil)
	if err != nil {
		return answer{}, h.malformed("a link")
	}
	request.Header.Set("Accept", q.accept)
	if p.authorization != "" {
		request.Header.Set("Authorization", p.authorization)
	}
	client := http.Client{Transport: h, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return &sentence{text: h.name + " redirects in a circle; check the proxy in front of it"}
		}
		// net/http would pass it on to other ports and to subdomains.
		if next.URL.Host != address || next.URL.Scheme != p.scheme && next.URL.Scheme != "https" {
			next.Header.Del("Authorization")
		}
		next.Header.Del("Referer")
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return answer{}, r.interrupted(ctx, err)
	}
	defer response.Body.Close()
	if answered := response.Request.URL.Host; answered != address && response.StatusCode >= http.StatusInternalServerError {
		return answer{}, fmt.Errorf("%s, which %s relies on, answered %d; it is tried again at the next scan", answered, h.name, response.StatusCode)
	}
	if isOutage(response.StatusCode) {
		return answer{}, h.markDown(h.unexpectedStatus(response.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(q.limit)+1))
	if err != nil {
		return answer{}, r.interrupted(ctx, err)
	}
	if len(body) > q.limit && response.StatusCode == http.StatusOK {
		return answer{}, fmt.Errorf("%s sent more than the limit of %d MiB for %s; check that it is a container image", h.name, q.limit>>20, q.what)
	}
	return answer{response.StatusCode, response.Header, body}, nil
}

// interrupted explains a request that got no answer. Storage that cannot be reached leaves the registry's tag lists usable.
func (r repository) interrupted(ctx context.Context, err error) error {
	down, explained := r.host.explain(ctx, err)
	if failed, ok := errors.AsType[*connectionError](err); down && ok && failed.address == r.host.registry.RegistryStr() {
		r.forget()
		return r.host.markDown(explained)
	}
	return explained
}
