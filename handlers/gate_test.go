package handlers_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/handlers"
)

func TestWaitingAtTheGateDoesNotUseUpABodysTime(t *testing.T) {
	t.Parallel()
	gate, body := handlers.NewGate(), strings.Repeat("x", 20_000)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// As after a wait longer than the server's ReadTimeout.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(-time.Second))
		time.AfterFunc(300*time.Millisecond, func() {
			gate.Open(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				got, _ := io.ReadAll(r.Body)
				_, _ = w.Write(got)
			}))
		})
		gate.ServeHTTP(w, r)
	}))
	server.Config.ReadTimeout = time.Minute
	server.Start()
	defer server.Close()
	response, err := http.Post(server.URL, "text/plain", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != body {
		t.Errorf("%d bytes of %d arrived", len(got), len(body))
	}
}
