package gittest

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"
)

// Proxy is a proxy on loopback that wants a password, and leads to one server only.
type Proxy struct {
	// URL includes the user and the password.
	URL string

	target  string
	carried atomic.Int64
}

// ProxyPassword is every Proxy's password.
const ProxyPassword = "proxy-secret"

// Carried counts the connections that it has let through.
func (p *Proxy) Carried() int64 { return p.carried.Load() }

// NewHTTPProxy forwards HTTP and tunnels HTTPS to the server that serverURL is on.
func NewHTTPProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	return newProxy(t, "http", serverURL, (*Proxy).serveHTTP)
}

// NewSOCKSProxy speaks SOCKS5, to the server that serverURL is on.
func NewSOCKSProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	return newProxy(t, "socks5", serverURL, (*Proxy).serveSOCKS)
}

func newProxy(t testing.TB, scheme, serverURL string, serve func(*Proxy, net.Conn)) *Proxy {
	server, err := url.Parse(serverURL)
	check(t, err)
	p := &Proxy{target: server.Host}
	p.URL = scheme + "://ops:" + ProxyPassword + "@" + serveTCP(t, func(conn net.Conn) { serve(p, conn) })
	return p
}

func (p *Proxy) serveHTTP(client net.Conn) {
	request, err := http.ReadRequest(bufio.NewReader(client))
	if err != nil {
		return
	}
	answer := func(status string) { _, _ = io.WriteString(client, "HTTP/1.1 "+status+"\r\n\r\n") }
	switch {
	case request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ops:"+ProxyPassword)):
		answer("407 Proxy Authentication Required")
	case request.Host != p.target:
		answer("403 Forbidden")
	case request.Method == http.MethodConnect:
		p.forward(client, func(net.Conn) { answer("200 OK") })
	default:
		request.Close = true
		p.forward(client, func(server net.Conn) { _ = request.Write(server) })
	}
}

// serveSOCKS follows RFC 1928 and RFC 1929, for IPv4 addresses.
func (p *Proxy) serveSOCKS(client net.Conn) {
	read := func(n byte) []byte {
		field := make([]byte, n)
		_, _ = io.ReadFull(client, field) // a short read fails the checks below
		return field
	}
	counted := func() string { return string(read(read(1)[0])) }
	send := func(reply ...byte) { _, _ = client.Write(reply) }

	read(1)
	counted()
	send(5, 2) // by user and password
	read(1)
	if user, password := counted(), counted(); user != "ops" || password != ProxyPassword {
		send(1, 1)
		return
	}
	send(1, 0)
	request := read(10)
	if netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])).String() == p.target {
		p.forward(client, func(net.Conn) { send(5, 0, 0, 1, 0, 0, 0, 0, 0, 0) })
	}
}

// forward connects to the target, calls begin, and copies both ways until either side ends.
func (p *Proxy) forward(client net.Conn, begin func(server net.Conn)) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	p.carried.Add(1)
	begin(server)
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}
