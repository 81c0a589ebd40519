package gitrepo

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/intact/intact/internal/netguard"
)

// errDeclined marks a server that answered a connection with a message in place of its branches.
var errDeclined = errors.New("declined")

func (r remote) overHTTP() bool { return strings.HasPrefix(r.endpoint.Protocol, "http") }

// withToken returns the remote with the current token as its password, which is then scrubbed like any other.
func (r remote) withToken(ctx context.Context) (remote, error) {
	if !r.overHTTP() {
		return r, nil
	}
	if r.access.Token == nil {
		if r.password != "" {
			r.user = cmp.Or(r.access.Username, r.user)
		}
		return r, nil
	}
	token, err := r.access.Token(ctx)
	if err != nil {
		return r, &UnreachableError{r.display, fmt.Errorf("getting its token: %w", err)}
	}
	if r.password = strings.TrimSpace(token); r.password == "" {
		return r, failure(ErrAuthentication, "the token for %s is empty: fill in its file or variable", r.display)
	}
	r.user = cmp.Or(r.access.Username, r.user, "x-access-token")
	return r, nil
}

// dial opens a session and reads what the remote has, which is nil for an empty repository.
func dial[S transport.Session](ctx context.Context, r remote, open func(transport.Transport, *transport.Endpoint, transport.AuthMethod) (S, error)) (S, *packp.AdvRefs, error) {
	type dialResult struct {
		session S
		refs    *packp.AdvRefs
		err     error
	}
	ctx, cancel := context.WithTimeout(ctx, r.stallTimeout)
	defer cancel()
	// An SSH handshake ignores the context, so it runs in a goroutine, which closes the session if the caller has left.
	results := make(chan dialResult)
	go func() {
		var result dialResult
		result.session, result.err = openSession(ctx, r, open)
		if result.err == nil {
			result.refs, result.err = result.session.AdvertisedReferencesContext(ctx)
			if errors.Is(result.err, transport.ErrEmptyRemoteRepository) {
				result.refs, result.err = packp.NewAdvRefs(), nil
			}
			if result.err != nil {
				_ = result.session.Close()
			}
		}
		select {
		case results <- result:
		case <-ctx.Done():
			if result.err == nil {
				_ = result.session.Close()
			}
		}
	}()
	var result dialResult
	select {
	case result = <-results:
	case <-ctx.Done():
		result.err = ctx.Err()
	}
	if result.err != nil {
		return result.session, nil, r.dialError(ctx, result.err)
	}
	return result.session, result.refs, nil
}

func openSession[S transport.Session](ctx context.Context, r remote, open func(transport.Transport, *transport.Endpoint, transport.AuthMethod) (S, error)) (session S, err error) {
	endpoint := r.endpoint // a redirect rewrites it
	protocol, err := client.NewClient(&endpoint)
	if err != nil {
		return session, err
	}
	var auth transport.AuthMethod
	switch {
	case endpoint.Protocol == "ssh":
		keys := newSSHAuth(endpoint, r.password, r.access)
		defer keys.close()
		auth, endpoint.Proxy.URL = keys, r.access.ProxyURL
		if r.guard != nil {
			if err := pinSSH(ctx, *r.guard, &endpoint); err != nil {
				return session, err
			}
		}
	case r.user != "" || r.password != "":
		auth = &githttp.BasicAuth{Username: r.user, Password: r.password}
	}
	if r.overHTTP() {
		protocol = r.http
	}
	return open(protocol, &endpoint, auth)
}

func (r remote) dialError(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &UnreachableError{r.display, failure(ctx.Err(), "no answer in time%s", r.networkHint(ctx.Err()))}
	} else if ctx.Err() != nil {
		return &UnreachableError{r.display, context.Cause(ctx)}
	}
	message := r.sanitize(err.Error())
	if page := strings.Index(message, "<"); page > 0 && strings.Contains(strings.ToLower(message), "<html") {
		message = message[:page]
	}
	message = strings.TrimRight(message, ": \n")
	_, unexpected := errors.AsType[*packp.ErrUnexpectedData](err)
	_, errorLine := errors.AsType[*pktline.ErrorLine](err)
	stderr, hasStderr := strings.CutPrefix(message, "unknown error: ")
	switch {
	case errors.Is(err, netguard.ErrForbidden):
		return netguard.ErrForbidden
	case errors.Is(err, transport.ErrAuthenticationRequired) && r.user == "" && r.password == "":
		return failure(ErrAuthentication, "%s needs authentication, or does not exist: give it a token, or put credentials in the URL, as in https://user:token@host/path, or use its SSH address", r.display)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return failure(ErrAuthentication, "authentication to %s failed (%s): check that the token is current and may read and write the repository", r.display, message)
	case strings.Contains(message, "ssh: unable to authenticate") && r.access.SSHKeyFile != "":
		return failure(ErrAuthentication, "authentication to %s failed: it did not accept the SSH key in %s; add the public half there as a deploy key that may write, and check the user name", r.display, r.access.SSHKeyFile)
	case strings.Contains(message, "ssh: unable to authenticate"):
		return failure(ErrAuthentication, "authentication to %s failed: it accepted no SSH key from the agent or ~/.ssh; load the right one with ssh-add", r.display)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return failure(ErrNotRepository, "%s is not a git repository, or is hidden from these credentials: check the address", r.display)
	case r.endpoint.Protocol != "file" && (unexpected || errors.Is(err, pktline.ErrInvalidPktLen)):
		return failure(ErrNotRepository, "%s did not answer as a SHA-1 git repository does: use the address that `git clone` takes", r.display)
	case hasStderr || errorLine:
		return failure(errDeclined, "%s answered: %s", r.display, stderr)
	}
	return &UnreachableError{r.display, errors.New(cmp.Or(hostKeyHint(err, r.endpoint, r.access), message+r.networkHint(err)))}
}

// networkHint is advice to append to a connection error.
func (r remote) networkHint(err error) string {
	_, unknownCA := errors.AsType[x509.UnknownAuthorityError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[net.Error](err)
	response, hasResponse := httpStatusError(err)
	switch {
	case unknownCA && r.access.CAFile != "":
		return "; its authority is not in " + r.access.CAFile + ": add that authority's certificate"
	case unknownCA:
		return "; if a private authority issued it, give that authority's certificate as the repository's CA file"
	case badCertificate:
		return "; use the host name that the certificate is for, or have the certificate renewed"
	case hasResponse && response.StatusCode() == http.StatusProxyAuthRequired:
		return "; put the proxy's user and password in its address"
	case network && r.access.ProxyURL != "":
		return "; check the address, and the proxy " + Redact(r.access.ProxyURL) + " with its user and password"
	case network:
		return "; check the address, that the host is up, and whether this network needs a proxy"
	}
	return ""
}
