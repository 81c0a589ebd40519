package registrytest

import (
	"bufio"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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

// WithTLS serves HTTPS, with a certificate that is trusted only through CAFile.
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
	return serve(t, proxyTo(t, run(t, program, o)), o.tls)
}

var listeningOn = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)

// run returns once the registry has logged the port that it chose.
func run(t testing.TB, program string, o options) (address string) {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	command := exec.CommandContext(ctx, program, "serve", configure(t, t.TempDir(), o))
	command.Env = []string{} // it reads every REGISTRY_ variable as a setting
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		_ = command.Wait()
	})
	var output strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if match := listeningOn.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return match[1]
		}
		output.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("docker-registry did not start: %s", &output)
	return ""
}

func configure(t testing.TB, dir string, o options) (file string) {
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	passwords := filepath.Join(dir, "htpasswd")
	write(t, passwords, User+":"+string(hash)+"\n")
	config := fmt.Sprintf(`version: 0.1
log: {level: info, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: %q}}
http: {addr: "127.0.0.1:0", secret: test, relativeurls: true}
auth: {htpasswd: {realm: test, path: %q}}
`, filepath.Join(dir, "storage"), passwords)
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
