package change_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/intact/intact/store"
)

// fault is what happens to one step: an SQL statement, or a request to git.
type fault string

const (
	noFault     fault = ""
	requestLost fault = "request lost"
	replyLost   fault = "reply lost"
	// forGood loses the reply, and every later request.
	forGood fault = "for good"
)

// wire lies between a service and both its database and its remote. It counts their steps, and breaks one.
type wire struct {
	mu        sync.Mutex
	fault     fault
	at, steps int
}

// arm starts a new count, from 1, and returns the last one.
func (w *wire) arm(fault fault, at int) (steps int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	steps, w.steps, w.fault, w.at = w.steps, 0, fault, at
	return steps
}

func (w *wire) step() fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch w.steps++; {
	case w.steps == w.at:
		return w.fault
	case w.steps > w.at && w.fault == forGood:
		return requestLost
	}
	return noFault
}

func (w *wire) serveGit(world *world) {
	backend := world.remote.Backend(world.t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch w.step() {
		case noFault:
			backend.ServeHTTP(out, r)
			return
		case replyLost, forGood:
			backend.ServeHTTP(httptest.NewRecorder(), r)
		}
		panic(http.ErrAbortHandler)
	}))
	// On a reused connection, Go's client would hide the fault by asking again.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	world.t.Cleanup(server.Close)
	world.location = server.URL + "/manifests.git"
}

// openStore connects to the world's database through the wire.
func (w *wire) openStore(world *world) *store.Store {
	t := world.t
	config, err := pgconn.ParseConfig(world.url)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go w.carrySQL(client, config)
		}
	}()
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(),
		Path: config.Database, RawQuery: "sslmode=disable",
	}
	db, err := store.Open(t.Context(), address.String())
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func (w *wire) carrySQL(client net.Conn, config *pgconn.Config) {
	defer client.Close()
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	var dropReply atomic.Bool
	go func() {
		defer client.Close()
		defer server.Close()
		relay(client, server, func([]byte) bool { return !dropReply.Load() })
	}()
	defer server.Close()
	relay(server, client, func(sent []byte) bool {
		// The driver writes each exchange at once. Those that run a statement begin with Bind or Query.
		// The pool's own statements come at no fixed place, and would shift the count.
		if sent[0] != 'B' && sent[0] != 'Q' || bytes.Contains(sent, []byte("-- ping")) || bytes.Contains(sent, []byte("SET tcp_")) {
			return true
		}
		fault := w.step()
		dropReply.Store(fault != noFault)
		return fault != requestLost
	})
}

// relay copies until either side ends, or passes says no.
func relay(to io.Writer, from io.Reader, passes func([]byte) bool) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || !passes(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
