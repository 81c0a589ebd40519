package registrytest

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/intact/intact/internal/programtest"
)

// Option changes how Start sets the registry up.
type Option func(*options)

type options struct {
	notifyURL, notifySecret string
	tls                     bool
}

// WithNotifications makes the registry post its events, pulls included, to url with "Authorization: Bearer secret".
func WithNotifications(url, secret string) Option {
	return func(o *options) { o.notifyURL, o.notifySecret = url, secret }
}

// WithTLS serves HTTPS, with a certificate that only CAFile vouches for.
func WithTLS() Option { return func(o *options) { o.tls = true } }

// Start runs the docker-registry program with htpasswd authentication. Without
// the program the test is skipped, or fails if INTACT_CI is set.
func Start(t testing.TB, with ...Option) *Registry {
	t.Helper()
	program := programtest.Path(t, "docker-registry")
	var o options
	for _, option := range with {
		option(&o)
	}
	var err error
	// Another test may take the port between its choice and its use.
	for range 3 {
		var address string
		if address, err = run(t, program, o); err == nil {
			return serve(t, proxyTo(t, address), o.tls)
		}
	}
	t.Fatal(err)
	return nil
}

func run(t testing.TB, program string, o options) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address = listener.Addr().String()
	listener.Close()

	dir := t.TempDir()
	output, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return "", err
	}
	defer output.Close()
	ctx, stop := context.WithCancel(context.Background())
	command := exec.CommandContext(ctx, program, "serve", configure(t, dir, address, o))
	command.Env = []string{} // it reads every REGISTRY_ variable as a setting
	command.Stdout, command.Stderr = output, output
	if err := command.Start(); err != nil {
		stop()
		return "", err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		stop()
		<-exited
	})
	for giveUp := time.After(30 * time.Second); ; {
		select {
		case <-exited:
		case <-giveUp:
		case <-time.After(10 * time.Millisecond):
			if connection, err := net.Dial("tcp", address); err == nil {
				return address, connection.Close()
			}
			continue
		}
		said, _ := os.ReadFile(output.Name())
		return "", fmt.Errorf("docker-registry did not start: %s", said)
	}
}

func configure(t testing.TB, dir, address string, o options) (file string) {
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	passwords := filepath.Join(dir, "htpasswd")
	write(t, passwords, User+":"+string(hash)+"\n")
	config := fmt.Sprintf(`version: 0.1
log: {level: error, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: %q}}
http: {addr: %q, secret: test, relativeurls: true}
auth: {htpasswd: {realm: test, path: %q}}
`, filepath.Join(dir, "storage"), address, passwords)
	if o.notifyURL != "" {
		config += fmt.Sprintf(`notifications:
  endpoints:
    - {name: intact, url: %q, headers: {Authorization: [%q]}, timeout: 5s, threshold: 5, backoff: 200ms}
`, o.notifyURL, "Bearer "+o.notifySecret)
	}
	file = filepath.Join(dir, "config.yml")
	write(t, file, config)
	return file
}

// proxyTo keeps the Host header, so that notifications name the registry as clients do.
func proxyTo(t testing.TB, address string) http.Handler {
	transport := &http.Transport{MaxIdleConnsPerHost: 16}
	t.Cleanup(transport.CloseIdleConnections)
	return &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", address },
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	}
}

func startTLS(t testing.TB, server *httptest.Server) (caFile string) {
	server.StartTLS()
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	write(t, caFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return caFile
}
