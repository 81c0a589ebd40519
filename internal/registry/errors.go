package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// ErrNotFound matches the error for a repository, tag or digest that the registry does not have.
var ErrNotFound = errors.New("not found in the registry")

// BusyError says that a registry answered 429, and is not asked again before Until.
type BusyError struct {
	Host  string
	Until time.Time
}

func (e *BusyError) Error() string {
	return fmt.Sprintf("%s is limiting requests, so it is left alone until %s; lower --registry-rate, or run `docker login %s` for a larger allowance",
		e.Host, e.Until.UTC().Format("2006-01-02 15:04:05 UTC"), e.Host)
}

// sentence is an error that is fit to show as it is.
type sentence struct {
	text string
	kind error
}

func (s *sentence) Error() string { return s.text }
func (s *sentence) Unwrap() error { return s.kind }

func notFound(r repository, what string) error {
	return &sentence{fmt.Sprintf("%s has no %s; check the name, or push the image", r.host.name, what), ErrNotFound}
}

var errTimedOut = errors.New("timed out")

// connectionError is a request that got no complete answer.
type connectionError struct {
	address string
	cause   error
}

func (e *connectionError) Error() string { return "no answer from " + e.address }
func (e *connectionError) Unwrap() error { return e.cause }

// forbiddenTarget is a request that was not sent, because of where it would have gone.
type forbiddenTarget struct{ address string }

func (e *forbiddenTarget) Error() string { return "may not contact " + e.address }

// explain turns a failed exchange into a sentence, and reports whether it is
// the fault of a server that is down. The libraries' own texts hold URLs and
// response bodies, so they are never passed on.
func (h *host) explain(ctx context.Context, err error) (down bool, explained error) {
	if ctx.Err() != nil {
		return false, fmt.Errorf("the request to %s was stopped: %w", h.name, ctx.Err())
	}
	if busy, ok := errors.AsType[*BusyError](err); ok {
		return false, busy
	}
	if known, ok := errors.AsType[*sentence](err); ok {
		return false, known
	}
	// A first contact may try HTTPS and then HTTP. A bad certificate explains
	// both failures; otherwise an answer says more than a lost connection.
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if answer, ok := errors.AsType[*transport.Error](err); ok && !badCertificate {
		return isOutage(answer.StatusCode), h.unexpectedStatus(answer.StatusCode)
	}
	if failed, ok := errors.AsType[*connectionError](err); ok {
		return true, &sentence{text: h.describe(failed.address, err)}
	}
	if target, ok := errors.AsType[*forbiddenTarget](err); ok {
		if h.route != nil {
			return false, fmt.Errorf("%s points to %s, which is not contacted because the demo works offline", h.name, target.address)
		}
		return false, fmt.Errorf("%s points to %s over plain HTTP; allow that with --insecure-registry %[2]s", h.name, target.address)
	}
	return false, h.malformed("an answer")
}

func (h *host) describe(target string, failed error) string {
	who, address := h.name, h.name
	if target != h.registry.RegistryStr() {
		who, address = fmt.Sprintf("%s, which %s relies on,", target, h.name), target
	}
	if _, ok := errors.AsType[x509.HostnameError](failed); ok {
		return fmt.Sprintf("%s has a certificate for another name; correct the certificate, or accept it with --insecure-registry %s", who, address)
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](failed); ok && invalid.Reason == x509.Expired {
		return fmt.Sprintf("%s has a certificate that has expired or is not valid yet; renew it, or accept it with --insecure-registry %s", who, address)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](failed); ok {
		return fmt.Sprintf("%s has a certificate that is not trusted; give its authority with --registry-ca FILE, or accept it with --insecure-registry %s", who, address)
	}
	if _, ok := errors.AsType[*net.DNSError](failed); ok {
		return who + " cannot be found in DNS; check the image's name and this server's resolver"
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](failed)
	switch {
	case notTLS && !h.client.listedInsecure(address) && !isLoopback(address):
		return fmt.Sprintf("%s does not speak HTTPS; allow plain HTTP with --insecure-registry %s", who, address)
	case errors.Is(failed, errTimedOut):
		return who + " did not answer in time; check that it is running and can be reached from this server"
	case errors.Is(failed, syscall.ECONNREFUSED):
		return who + " refused the connection; check that it is running and that the port is right"
	}
	return who + " could not be reached or broke off its answer; check that it is running, and any proxy on the way"
}

func isOutage(status int) bool {
	return status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
}

func (h *host) unexpectedStatus(status int) error {
	advice := "check that it is a container registry"
	if status >= http.StatusInternalServerError {
		advice = "it is tried again at the next scan, and its own log should say why"
	}
	return &sentence{text: fmt.Sprintf("%s answered %d %s; %s", h.name, status, http.StatusText(status), advice)}
}

func (h *host) malformed(what string) error {
	return fmt.Errorf("%s sent %s that cannot be understood; check that it is a container registry, and any proxy on the way", h.name, what)
}
