// Package registrytest runs container registries on loopback for tests, and
// counts what clients ask of them. Both kinds demand a password: point
// DOCKER_CONFIG at DockerConfigDir. The images have no layers and cannot be run.
package registrytest

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// The one account of every registry.
const (
	User     = "release-team"
	Password = "registry-test-password"
)

// Registry is a running registry. It stops when the test ends.
type Registry struct {
	// Host is 127.0.0.1:port.
	Host string
	// DockerConfigDir contains a config.json with the credentials for Host.
	DockerConfigDir string
	// CAFile is the PEM file to trust, if the registry was started with WithTLS.
	CAFile string

	backend http.Handler

	mu       sync.Mutex
	requests []string
	down     bool
}

// StartInProcess starts go-containerregistry's in-memory registry. It never skips the test.
func StartInProcess(t testing.TB) *Registry {
	t.Helper()
	memory := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if user, password, _ := request.BasicAuth(); user != User || password != Password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		memory.ServeHTTP(w, request)
	}), false)
}

func serve(t testing.TB, backend http.Handler, secure bool) *Registry {
	t.Helper()
	r := &Registry{backend: backend, DockerConfigDir: t.TempDir()}
	front := httptest.NewUnstartedServer(http.HandlerFunc(r.count))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	if secure {
		r.CAFile = startTLS(t, front)
	} else {
		front.Start()
	}
	t.Cleanup(front.Close)
	r.Host = front.Listener.Addr().String()
	auth := base64.StdEncoding.EncodeToString([]byte(User + ":" + Password))
	write(t, filepath.Join(r.DockerConfigDir, "config.json"), fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, r.Host, auth))
	return r
}

func (r *Registry) count(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.Path)
	down := r.down
	r.mu.Unlock()
	if down {
		http.Error(w, "the registry is down", http.StatusServiceUnavailable)
		return
	}
	r.backend.ServeHTTP(w, request)
}

// Requests returns and clears what clients have asked, as method and path
// without the query: "GET /v2/shop/web/tags/list". Push, PushIndex and Tag are not counted.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// SetDown makes the registry answer clients with 503, or work again. Push, PushIndex and Tag work either way.
func (r *Registry) SetDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = down
}

func write(t testing.TB, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
