package cluster

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/intact/intact/internal/drift"
)

const (
	token     = "hunter2"
	coreKinds = `{"resources": [{"name": "pods/status", "kind": "Pod"}, {"name": "pods", "kind": "Pod", "namespaced": true},
		{"name": "secrets", "kind": "Secret", "namespaced": true}, {"name": "namespaces", "kind": "Namespace"}]}`
)

func kubeconfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func contextFor(cluster string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: prod, clusters: [{name: c, cluster: {%s}}],
  users: [{name: u, user: {token: %s}}], contexts: [{name: prod, context: {cluster: c, user: u, namespace: shop}}]}`, cluster, token)
}

// scripted gives the answers that a real API server, which e2e has, cannot be made to give.
type scripted struct {
	*Client
	mu       sync.Mutex
	requests []string
}

// script answers the discovery of v1 itself, and all else through list.
func script(t *testing.T, list http.HandlerFunc) *scripted {
	t.Helper()
	s := &scripted{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("%s %s with the headers %v", r.Method, r.URL, r.Header)
		}
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.String())
		s.mu.Unlock()
		if r.URL.Path == "/api/v1" {
			fmt.Fprint(w, coreKinds)
		} else {
			list(w, r)
		}
	}))
	t.Cleanup(server.Close)
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	var err error
	if s.Client, err = New(Config{Kubeconfig: kubeconfig(t, contextFor(fmt.Sprintf("server: %q, certificate-authority-data: %s", server.URL, authority)))}); err != nil {
		t.Fatal(err)
	}
	return s
}

func core(kind, namespace, name string) drift.Ref {
	return drift.Ref{APIVersion: "v1", Kind: kind, Namespace: namespace, Name: name}
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	good := kubeconfig(t, contextFor("server: 'https://127.0.0.1'"))
	t.Setenv("KUBECONFIG", good)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for phrase, config := range map[string]Config{
		"no cluster is named":             {},
		"only in a pod":                   {InCluster: true},
		"drop one":                        {InCluster: true, Kubeconfig: good},
		"no such file":                    {Kubeconfig: good + "-absent"},
		"not a valid kubeconfig":          {Kubeconfig: kubeconfig(t, "users: "+token)},
		`context "qa"; name one of: prod`: {Kubeconfig: good, Context: "qa"},
		"has no server":                   {Kubeconfig: kubeconfig(t, contextFor(""))},
		"is not a URL":                    {Kubeconfig: kubeconfig(t, contextFor("server: 'https://u:"+token+"@[/'"))},
		"proxy-url":                       {Kubeconfig: kubeconfig(t, contextFor("server: 'https://127.0.0.1', proxy-url: 'ftp://u:"+token+"@127.0.0.1'"))},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %q and no credential", err, phrase)
		}
	}
}

func TestReadPagesAndKeepsOnlyWhatIsWanted(t *testing.T) {
	t.Parallel()
	s := script(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/api/v1/namespaces":
			fmt.Fprint(w, `{"items": []}`)
		case r.URL.Query().Has("continue"):
			fmt.Fprint(w, `{"items": [{"metadata": {"name": "b", "namespace": "shop"}, "data": {"key": "c2VjcmV0"}}]}`)
		default:
			fmt.Fprint(w, `{"metadata": {"continue": "next"}, "items": [{"metadata": {"name": "a", "namespace": "shop"}}, {"metadata": {"name": "stranger"}}]}`)
		}
	})
	live, warnings, err := s.Read(t.Context(), []drift.Ref{core("Secret", "", "a"), core("Secret", "shop", "b"), core("Namespace", "", "shop")})
	if kept := string(live.Encode()); err != nil || len(warnings) > 0 || live.Len() != 2 || strings.Contains(kept, "c2VjcmV0") {
		t.Errorf("got %s, %q, %v", kept, warnings, err)
	}
	want := []string{
		"/api/v1", "/api/v1/namespaces/shop/secrets?continue=next&limit=250", "/api/v1/namespaces/shop/secrets?limit=250",
		"/api/v1/namespaces?fieldSelector=metadata.name%3Dshop&limit=250",
	}
	if slices.Sort(s.requests); !slices.Equal(s.requests, want) {
		t.Errorf("asked for %q, want %q", s.requests, want)
	}
}

func TestWhatCannotBeListedIsAWarning(t *testing.T) {
	t.Parallel()
	widget := func(apiVersion string) drift.Ref { return drift.Ref{APIVersion: apiVersion, Kind: "Widget", Name: "a"} }
	for _, test := range []struct {
		ref              drift.Ref
		status, requests int
		phrase           string
	}{
		{core("Pod", "shop", "a"), http.StatusForbidden, 2, "pods in shop is forbidden"},
		{core("Pod", "shop", "a"), http.StatusMethodNotAllowed, 2, "cannot list pods"},
		{widget("example.com/v1"), http.StatusNotFound, 1, "does not offer"},
		{widget("example.com/v1"), http.StatusServiceUnavailable, 1, "does not offer"},
		{widget("example.com/../v1"), http.StatusOK, 0, "does not offer"},
		{core("Pod", "${TEAM}/x", "a"), http.StatusOK, 1, "not a valid namespace"},
	} {
		s := script(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(test.status) })
		live, warnings, err := s.Read(t.Context(), []drift.Ref{test.ref})
		if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], test.phrase) || len(s.requests) != test.requests {
			t.Errorf("%v: got %q, %v after %q; want %q", test.ref, warnings, err, s.requests, test.phrase)
		}
		if got, want := string(live.Encode()), string(drift.Live{}.Encode()); got != want {
			t.Errorf("%v would count as missing: %s", test.ref, got)
		}
	}
}

func TestFailedReadIsAnErrorWithoutTheCredential(t *testing.T) {
	t.Parallel()
	for phrase, status := range map[string]int{
		"renew the credentials": http.StatusUnauthorized, "answered 502": http.StatusBadGateway,
		"answered 302": http.StatusFound, "not a Kubernetes API": http.StatusOK,
	} {
		s := script(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, r.Header.Get("Authorization"))
		})
		_, _, err := s.Read(t.Context(), []drift.Ref{core("Pod", "shop", "a")})
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), token) || len(s.requests) != 2 {
			t.Errorf("got %v after %q, want %q", err, s.requests, phrase)
		}
	}
}
