// Package netguard keeps addresses that a repository names from leading to a link-local address or to a cloud's
// metadata service, which hands out the machine's credentials. Private and loopback addresses are allowed, since
// that is where a company's own servers are.
package netguard

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ErrForbidden is the error for a host that is never contacted.
var ErrForbidden = errors.New("it leads to a link-local or metadata address, which Intact never contacts")

const (
	dialTimeout = 15 * time.Second
	// fallbackDelay is the head start of each address of a host over the next.
	fallbackDelay = 300 * time.Millisecond
)

var (
	// metadata has the services that are not link-local.
	metadata = []netip.Prefix{
		netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
		netip.MustParsePrefix("168.63.129.16/32"),   // Azure
		netip.MustParsePrefix("192.0.0.192/32"),     // Oracle
		netip.MustParsePrefix("fd00:c1::/32"),       // Oracle
		netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
		netip.MustParsePrefix("fd20:ce::254/128"),   // Google
	}
	// translated addresses end in the IPv4 address that they lead to.
	translated    = []netip.Prefix{netip.MustParsePrefix("64:ff9b::/96"), netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("::/96")}
	metadataNames = []string{"metadata", "metadata.goog", "metadata.google.internal", "instance-data", "instance-data.ec2.internal"}
	// A proxy may read a name that ends in a number as an address in octal, in hexadecimal or in one piece.
	endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

func forbidden(ip netip.Addr) bool {
	ip = ip.WithZone("").Unmap()
	has := func(prefix netip.Prefix) bool { return prefix.Contains(ip) }
	if slices.ContainsFunc(translated, has) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || slices.ContainsFunc(metadata, has)
}

// Guard judges hosts. Its zero value uses the system's resolver and network.
type Guard struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// Resolve returns a host's addresses, or ErrForbidden if any of them is. Connect to those, and not to the name,
// whose next answer may differ.
func (g Guard) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	ip, err := netip.ParseAddr(host)
	ips := []netip.Addr{ip}
	if err != nil {
		if name := strings.ToLower(strings.TrimRight(host, ".")); slices.Contains(metadataNames, name) || endsInNumber.MatchString(name) {
			return nil, ErrForbidden
		}
		lookup := g.Lookup
		if lookup == nil {
			lookup = net.DefaultResolver.LookupNetIP
		}
		if ips, err = lookup(ctx, "ip", host); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(ips, forbidden) {
		return nil, ErrForbidden
	}
	return ips, nil
}

// CheckProxied judges a host that a proxy will connect to. A name that only the proxy can resolve is allowed.
func (g Guard) CheckProxied(ctx context.Context, host string) error {
	// A proxy is sent the ASCII form of such a name, in which other digits and dots have become plain ones.
	if strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		return ErrForbidden
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if _, err := g.Resolve(ctx, host); errors.Is(err, ErrForbidden) {
		return err
	}
	return nil
}

// connect returns the first connection that any of the host's addresses accepts.
func (g Guard) connect(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := g.Resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	dial := g.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	conns, failures := make(chan net.Conn), make(chan error, len(ips))
	for started, failed := 0, 0; failed < len(ips); {
		var next <-chan time.Time
		if started < len(ips) {
			go func(ip netip.Addr) {
				conn, err := dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
				if err != nil {
					failures <- err
					return
				}
				select {
				case conns <- conn:
				case <-ctx.Done():
					_ = conn.Close()
					failures <- ctx.Err()
				}
			}(ips[started])
			started, next = started+1, time.After(fallbackDelay)
		}
		select {
		case conn := <-conns:
			return conn, nil
		case failure := <-failures:
			failed, err = failed+1, cmp.Or(err, failure)
		case <-next:
		}
	}
	return nil, cmp.Or[error](err, &net.DNSError{Name: host, Err: "no address"})
}

// Transport is base with every request judged, and so every redirect too. The proxy itself may be anywhere.
func (g Guard) Transport(base *http.Transport) http.RoundTripper {
	direct := base.Clone()
	direct.Proxy, direct.DialContext = nil, g.connect
	return &transport{g, direct, base}
}

type transport struct {
	guard           Guard
	direct, proxied *http.Transport
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.proxied.Proxy == nil {
		return t.direct.RoundTrip(request)
	}
	if proxy, err := t.proxied.Proxy(request); proxy == nil && err == nil {
		return t.direct.RoundTrip(request)
	}
	if err := t.guard.CheckProxied(request.Context(), request.URL.Hostname()); err != nil {
		return nil, err
	}
	return t.proxied.RoundTrip(request)
}
