package netguard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestForbidden(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `169.254.169.254 169.254.0.1 169.254.170.2 ::ffff:169.254.169.254 ::169.254.169.254 64:ff9b::a9fe:a9fe fe80::1 fe80::1%eth0
			ff02::1 fd00:ec2::254 fd00:ec2::254%eth0 fd20:ce::254 100.100.100.200 168.63.129.16 192.0.0.192`,
		false: `127.0.0.1 ::1 10.0.0.1 192.168.1.1 100.100.100.201 169.253.255.255 169.255.0.0 fd00::1 2001:db8::1 64:ff9b::a00:1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if forbidden(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

var errNoNetwork = errors.New("this test has no network")

// nowhere is a resolver and a dialer that connect to nothing.
type nowhere struct {
	mu      sync.Mutex
	dialled []string
}

func (n *nowhere) guard() Guard {
	return Guard{Dial: n.dial, Lookup: func(_ context.Context, _, host string) (ips []netip.Addr, err error) {
		known := map[string]string{"good.test": "192.0.2.1 2001:db8::1", "bad.test": "169.254.169.254", "mixed.test": "192.0.2.1 fe80::1"}
		for address := range strings.FieldsSeq(known[host]) {
			ips = append(ips, netip.MustParseAddr(address))
		}
		if ips == nil {
			return nil, &net.DNSError{Name: host, IsNotFound: true}
		}
		return ips, nil
	}}
}

func (n *nowhere) dial(_ context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dialled = append(n.dialled, address)
	return nil, errNoNetwork
}

func TestTransport(t *testing.T) {
	for _, proxied := range []bool{false, true} {
		try := func(host string) ([]string, error) {
			var n nowhere
			base := &http.Transport{DialContext: n.dial}
			if proxied {
				base.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.test:3128"})
			}
			response, err := (&http.Client{Transport: n.guard().Transport(base)}).Get("http://" + host)
			if err == nil {
				response.Body.Close()
			}
			return n.dialled, err
		}
		for host := range strings.FieldsSeq(`bad.test mixed.test 169.254.169.254 [fe80::1%25eth0] [::ffff:a9fe:a9fe] Metadata.Google.Internal.
			2852039166 0xa9fea9fe 0251.0376.0251.0376 169.254.43518 169.254.169.254. １６９.２５４.１６９.２５４`) {
			if dialled, err := try(host); !errors.Is(err, ErrForbidden) || dialled != nil {
				t.Errorf("%s, proxied %v: dialled %v, and got %v", host, proxied, dialled, err)
			}
		}
		// What was judged is what is dialled, and a proxy may know names that this machine does not.
		for host, want := range map[string][]string{"good.test": {"192.0.2.1:80", "[2001:db8::1]:80"}, "unknown.test": nil} {
			if proxied {
				want = []string{"proxy.test:3128"}
			}
			dialled, err := try(host)
			if slices.Sort(dialled); !slices.Equal(dialled, want) || err == nil || errors.Is(err, ErrForbidden) {
				t.Errorf("%s, proxied %v: dialled %v, and got %v", host, proxied, dialled, err)
			}
		}
	}
}

func TestASilentAddressDoesNotHoldUpTheNext(t *testing.T) {
	guard := new(nowhere).guard()
	near, far := net.Pipe()
	defer far.Close()
	guard.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		if address == "192.0.2.1:443" {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return near, ctx.Err()
	}
	if conn, err := guard.connect(t.Context(), "tcp", "good.test:443"); conn != near {
		t.Fatal(conn, err)
	}
}
