package gitrepo

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/netguard"
)

func resolvingTo(address string) netguard.Guard {
	return netguard.Guard{Lookup: func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}}
}

func TestOtherIsReadWithoutHistoryAndWithinALimit(t *testing.T) {
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	origin := gittest.New(t, map[string]string{"large": string(noise), "small": "text"})
	origin.Git(t, "branch", "large")
	origin.Remove(t, "Remove it", "large")
	other, err := OtherAt(origin.ServeHTTP(t, "").URL, nil, netguard.Guard{})
	must(t, err)
	for ref, want := range map[string]error{"HEAD": nil, "refs/heads/large": ErrTooLarge} {
		session, err := other.Connect(t.Context())
		must(t, err)
		err = session.Read(t.Context(), session.Refs()[ref], 1<<20, func(snapshot *Snapshot) error {
			_, err := snapshot.Read("small", 100)
			return err
		})
		if session.Close(); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", ref, err, want)
		}
	}
}

func TestOtherOverSSHConnectsToTheJudgedAddress(t *testing.T) {
	server := gittest.New(t, map[string]string{"a": "text"}).ServeSSH(t, "")
	byName := strings.NewReplacer("127.0.0.1", "git.test").Replace
	known, err := os.ReadFile(server.KnownHostsFile)
	must(t, err)
	access := Access{SSHKeyFile: server.KeyFile, KnownHostsFile: filepath.Join(t.TempDir(), "known_hosts")}
	must(t, os.WriteFile(access.KnownHostsFile, []byte(byName(string(known))), 0o600))
	other, err := OtherAt(byName(server.URL), []Config{{Location: byName(server.URL), Access: access}}, resolvingTo("127.0.0.1"))
	must(t, err)
	session, err := other.Connect(t.Context())
	must(t, err)
	session.Close()

	// pinSSH itself connects to nothing.
	for _, proxy := range []string{"", "socks5://proxy.test:1080"} {
		endpoint := transport.Endpoint{Protocol: "ssh", Host: "git.test", Proxy: transport.ProxyOptions{URL: proxy}}
		if err := pinSSH(t.Context(), resolvingTo("169.254.169.254"), &endpoint); !errors.Is(err, netguard.ErrForbidden) {
			t.Errorf("proxy %q: %v", proxy, err)
		}
	}
}
