package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

const password = "hunter2/@:#"

// httpRemote is git http-backend behind basic authentication.
type httpRemote struct {
	*httptest.Server
	backend http.Handler
	// postHandler, when set, answers POST requests.
	postHandler atomic.Pointer[http.HandlerFunc]
}

func serveHTTP(t *testing.T, remote *gittest.Remote) *httpRemote {
	h := &httpRemote{backend: remote.Backend(t)}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, given, _ := r.BasicAuth()
		switch postHandler := h.postHandler.Load(); {
		case given != password:
			http.Error(w, fmt.Sprintf("bad credentials %s:%s (%s)", user, given, r.Header.Get("Authorization")), http.StatusUnauthorized)
		case user == "reader" && strings.Contains(r.URL.String(), "receive-pack"):
			http.Error(w, "this token is read-only", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/page"):
			fmt.Fprint(w, "<!doctype html><html>Sign in</html>")
		case strings.HasPrefix(r.URL.Path, "/old.git"):
			http.Redirect(w, r, strings.Replace(r.URL.String(), "/old.git", "/manifests.git", 1), http.StatusMovedPermanently)
		case postHandler != nil && r.Method == http.MethodPost:
			(*postHandler)(w, r)
		default:
			h.backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *httpRemote) location(user *url.Userinfo, path string) string {
	return (&url.URL{Scheme: "http", User: user, Host: h.Listener.Addr().String(), Path: path}).String()
}

func (h *httpRemote) asOps(path string) string {
	return h.location(url.UserPassword("ops", password), path)
}

func (h *httpRemote) onPost(handler http.HandlerFunc) { h.postHandler.Store(&handler) }

func wantNoSecret(t *testing.T, text, secret string) {
	t.Helper()
	if strings.Contains(text, secret) {
		t.Errorf("%q shows %q", text, secret)
	}
}

func TestHTTP(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := serveHTTP(t, remote)
	checkRoundTrip(t, remote, server.asOps("/manifests.git/"))

	r := open(t, server.asOps("/old.git"))
	equal(t, "location", r.Location(), server.URL+"/old.git")
	remote.Hook(t, "pre-receive", "echo 'revoked: "+password+"'; exit 1")
	wantType[*RefusedError](t, r.Push(t.Context(), build(t, r, put("a", "a"))), "revoked: ***")
	for path, content := range gittest.ReadDir(t, filepath.Dir(r.clone.dir), "") {
		wantNoSecret(t, path+content, "hunter2")
	}
}

func TestHTTPOpenErrors(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := serveHTTP(t, remote)
	gittest.Run(t, filepath.Dir(remote.Path), "init", "--quiet", "--bare", "empty.git")
	for location, kind := range map[string]error{
		server.location(nil, "/manifests.git"):                                        ErrAuthentication,
		server.location(url.UserPassword("ops", "hunter2-expired"), "/manifests.git"): ErrAuthentication,
		server.location(url.User("hunter2-token"), "/manifests.git"):                  ErrAuthentication,
		server.asOps("/absent.git"):                                                   ErrNotRepository,
		server.asOps("/page"):                                                         ErrNotRepository,
		server.asOps("/empty.git"):                                                    ErrEmpty,
	} {
		_, err := tryOpen(t, location, "")
		wantError(t, err, kind, server.URL)
		wantNoSecret(t, err.Error(), "hunter2")
		wantNoSecret(t, err.Error(), "Basic b")
	}
}

func TestHTTPPushOutcomes(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := serveHTTP(t, remote)
	reader := open(t, server.location(url.UserPassword("reader", password), "/manifests.git"))
	wantType[*RefusedError](t, reader.Push(t.Context(), build(t, reader, put("a", "a"))), "read-only")

	r := open(t, server.asOps("/manifests.git"))
	for _, status := range []int{http.StatusForbidden, http.StatusRequestEntityTooLarge} {
		server.onPost(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "not allowed here", status) })
		wantType[*RefusedError](t, r.Push(t.Context(), build(t, r, put("a", "a"))), "not allowed here")
	}

	for _, status := range []int{http.StatusBadGateway, http.StatusOK} {
		server.onPost(func(w http.ResponseWriter, request *http.Request) {
			server.backend.ServeHTTP(httptest.NewRecorder(), request)
			w.WriteHeader(status)
		})
		commit := build(t, r, put("a", fmt.Sprint(status)))
		err := r.Push(t.Context(), commit)
		wantError(t, err, nil, "not known")
		if _, refused := errors.AsType[*RefusedError](err); refused {
			t.Errorf("a push whose answer was lost is reported as refused")
		}
		equal(t, "tip after a lost answer", fetch(t, r), commit)
	}

	commit := build(t, r, put("a", "a"))
	server.Config.SetKeepAlivesEnabled(false)
	server.Close()
	wantType[*UnreachableError](t, r.Push(t.Context(), commit), server.URL)
	_, err := r.Fetch(t.Context())
	wantType[*UnreachableError](t, err)
	wantNoSecret(t, err.Error(), "hunter2")
}

func TestInterruptedFetchLeavesTheCloneUsable(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := serveHTTP(t, remote)
	r := open(t, server.asOps("/manifests.git"))
	tip := remote.Commit(t, "Second", files{"a": "a"})
	server.onPost(func(w http.ResponseWriter, request *http.Request) {
		whole := httptest.NewRecorder()
		server.backend.ServeHTTP(whole, request)
		_, _ = io.CopyN(w, bytes.NewReader(whole.Body.Bytes()), int64(whole.Body.Len()-30))
	})
	_, err := r.Fetch(t.Context())
	wantError(t, err, nil, "fetching main")
	equal(t, "temporary files", len(packFiles(t, r, "tmp_*")), 0)
	server.postHandler.Store(nil)
	equal(t, "file", read(t, r, fetch(t, r), "a"), "a")
	equal(t, "tip", fetch(t, r), tip)
}
