package gittest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/intact/intact/internal/programtest"
)

// HTTPServer is git http-backend on loopback. It wants a token as the password, with any user name.
type HTTPServer struct {
	// URL is the repository's address, without credentials.
	URL string
	// CAFile is the private authority behind an HTTPS server.
	CAFile string

	server *httptest.Server
	token  atomic.Pointer[string]
	down   atomic.Bool
}

// ServeHTTP serves the repository until the test ends.
func (r *Remote) ServeHTTP(t testing.TB, token string) *HTTPServer {
	t.Helper()
	s := r.newHTTPServer(t, token)
	s.server.Start()
	s.URL = s.server.URL + "/" + filepath.Base(r.Path)
	return s
}

// ServeHTTPS is ServeHTTP with a certificate for 127.0.0.1 from a new private authority.
func (r *Remote) ServeHTTPS(t testing.TB, token string) *HTTPServer {
	t.Helper()
	s := r.newHTTPServer(t, token)
	s.server.TLS, s.CAFile = PrivateCA(t)
	s.server.StartTLS()
	s.URL = s.server.URL + "/" + filepath.Base(r.Path)
	return s
}

// SetToken revokes the token for another.
func (s *HTTPServer) SetToken(token string) { s.token.Store(&token) }

// SetDown makes the server drop every request unanswered, or work again.
func (s *HTTPServer) SetDown(down bool) { s.down.Store(down) }

// Backend is git http-backend for the repository and its siblings, open to all.
func (r *Remote) Backend(t testing.TB) http.Handler {
	t.Helper()
	return &cgi.Handler{
		Path: programtest.Path(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Path), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ops", "GIT_CONFIG_NOSYSTEM=1"},
	}
}

func (r *Remote) newHTTPServer(t testing.TB, token string) *HTTPServer {
	s, backend := &HTTPServer{}, r.Backend(t)
	s.SetToken(token)
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if _, given, _ := request.BasicAuth(); given != *s.token.Load() {
			// A careless server repeats the token, which must still not reach a message.
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "invalid token "+given, http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, request)
	}))
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.server.Close)
	return s
}

// PrivateCA makes an authority, and returns a server's settings for 127.0.0.1 and the authority's PEM file.
func PrivateCA(t testing.TB) (server *tls.Config, caFile string) {
	t.Helper()
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	serverKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority " + rand.Text()}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	caDER, err := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	check(t, err)
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "127.0.0.1"}, NotBefore: from, NotAfter: until,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, ca, serverKey.Public(), caKey)
	check(t, err)
	server = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leafDER}, PrivateKey: serverKey}}}
	return server, writeFile(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: caDER})))
}
