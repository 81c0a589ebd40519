package change_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

const gitPassword = "correct-horse"

// gitServer is git http-backend on loopback, with faults on demand.
type gitServer struct {
	// down drops every connection, and pushesDown those that would start a push.
	down, pushesDown atomic.Bool
	intercept        atomic.Pointer[func(push)]
}

// push is one request that carries a commit. Unless it is passed, its client gets no answer.
type push struct {
	// pass hands it to git and git's answer to the client. deliver loses the answer, and works at any later time.
	pass, deliver func()
	// abandoned is closed when the client hangs up.
	abandoned <-chan struct{}
}

// onPush handles the following pushes; nil passes them.
func (s *gitServer) onPush(handle func(push)) { s.intercept.Store(&handle) }

func (s *gitServer) serve(w *world) {
	backend := w.remote.Backend(w.t)
	s.onPush(nil)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		pushing := strings.Contains(r.URL.String(), "git-receive-pack")
		if s.down.Load() || pushing && s.pushesDown.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		run := func(out http.ResponseWriter) {
			whole := httptest.NewRequest(r.Method, r.URL.String(), bytes.NewReader(body))
			whole.Header = r.Header
			backend.ServeHTTP(out, whole)
		}
		handle := *s.intercept.Load()
		if !pushing || r.Method != http.MethodPost || handle == nil {
			run(out)
			return
		}
		passed := false
		handle(push{pass: func() { passed = true; run(out) }, deliver: func() { run(httptest.NewRecorder()) }, abandoned: r.Context().Done()})
		if !passed {
			panic(http.ErrAbortHandler)
		}
	}))
	w.t.Cleanup(server.Close)
	w.location = "http://ops:" + gitPassword + "@" + server.Listener.Addr().String() + "/manifests.git"
}
