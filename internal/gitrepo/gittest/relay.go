package gittest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

// Relay stands on loopback in front of a server, and can hold back what that sends.
type Relay struct {
	// Address is its host and port.
	Address string

	fault atomic.Pointer[relayFault]
	held  atomic.Int64
}

type relayFault struct {
	after   int
	trickle bool
	ended   context.Context
}

// NewRelay passes everything to and from the server at a host and port.
func NewRelay(t testing.TB, server string) *Relay {
	t.Helper()
	r := &Relay{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	// Unlike serveTCP this outlives the test's context, for checks that run in a cleanup.
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() {
				defer client.Close()
				(&Proxy{target: server}).forward(&relayedConn{Conn: client, relay: r}, func(net.Conn) {})
			}()
		}
	}()
	r.Address = listener.Addr().String()
	return r
}

// Hang makes each connection fall silent once it has sent some bytes, or trickle from there on, until resume is called.
func (r *Relay) Hang(t testing.TB, after int, trickle bool) (resume func()) {
	ended, resume := context.WithCancel(t.Context())
	r.fault.Store(&relayFault{after, trickle, ended})
	return resume
}

// Held counts the times that an answer was held back.
func (r *Relay) Held() int64 { return r.held.Load() }

type relayedConn struct {
	net.Conn
	relay *Relay
	sent  int
}

func (c *relayedConn) Write(p []byte) (int, error) {
	rest := p
	if fault := c.relay.fault.Load(); fault != nil && fault.ended.Err() == nil && c.sent+len(p) > fault.after {
		c.relay.held.Add(1)
		for ; fault.trickle && len(rest) > 0 && fault.ended.Err() == nil; rest = rest[1:] {
			if _, err := c.Conn.Write(rest[:1]); err != nil {
				return 0, err
			}
			time.Sleep(20 * time.Millisecond)
		}
		if len(rest) > 0 {
			<-fault.ended.Done()
		}
	}
	c.sent += len(p)
	_, err := c.Conn.Write(rest)
	return len(p), err
}
