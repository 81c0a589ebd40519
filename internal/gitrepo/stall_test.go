package gitrepo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestOnlyRealProgressKeepsADownloadAlive(t *testing.T) {
	t.Parallel()
	received, messages := (*stallDetector).received, (*stallDetector).messages
	for name, c := range map[string]struct {
		to      func(*stallDetector) io.Writer
		size    int
		seconds int
		alive   bool
	}{
		"a slow link for an hour":    {received, 2000, 3600, true},
		"a trickle":                  {received, 100, 41, false},
		"silence":                    {received, 0, 41, false},
		"a pack that is being built": {messages, 30, 600, true},
		"reports without end":        {messages, 30, 1300, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, detector, stop := detectStall(t.Context(), defaultStallTimeout)
			defer stop()
			for range c.seconds {
				time.Sleep(time.Second)
				_, _ = c.to(detector).Write(make([]byte, c.size))
			}
			equal(t, name+" is alive", ctx.Err() == nil, c.alive)
		})
	}
}

// relayed serves a remote through a relay.
func relayed(t *testing.T, remote *gittest.Remote, protocol string) (*gittest.Relay, Config) {
	config := Config{Branch: "main", CacheDir: t.TempDir()}
	if protocol == "http" {
		server := serveHTTP(t, remote)
		relay := gittest.NewRelay(t, server.Listener.Addr().String())
		config.Location = strings.Replace(server.asOps("/manifests.git"), server.Listener.Addr().String(), relay.Address, 1)
		return relay, config
	}
	server := remote.ServeSSH(t, "")
	relay := gittest.NewRelay(t, server.Address)
	known, err := os.ReadFile(server.KnownHostsFile)
	must(t, err)
	_, key, _ := strings.Cut(string(known), " ")
	host, port, _ := net.SplitHostPort(relay.Address)
	must(t, os.WriteFile(server.KnownHostsFile, fmt.Appendf(nil, "[%s]:%s %s", host, port, key), 0o600))
	config.Location, config.Access = strings.Replace(server.URL, server.Address, relay.Address, 1), Access{SSHKeyFile: server.KeyFile, KnownHostsFile: server.KnownHostsFile}
	return relay, config
}

func TestFetchFromAHungRemoteEnds(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http", "ssh"} {
		for name, c := range map[string]struct {
			after   int
			trickle bool
			says    string
		}{
			"silent at once":    {0, false, "no answer in time"},
			"trickling at once": {0, true, "no answer in time"},
			"silent midway":     {100_000, false, "stalled"},
			"trickling midway":  {100_000, true, "stalled"},
		} {
			t.Run(protocol+" "+name, func(t *testing.T) {
				t.Parallel()
				remote, noise := newRemote(t), make([]byte, 400_000)
				_, _ = rand.Read(noise)
				tip := remote.Commit(t, "Add a picture", files{"picture": string(noise)})
				relay, config := relayed(t, remote, protocol)
				resume := relay.Hang(t, c.after, c.trickle)
				var err error
				// On a busy machine a short limit may pass before the fault is reached.
				for config.StallTimeout = 250 * time.Millisecond; relay.Held() == 0; config.StallTimeout *= 2 {
					_, err = Open(t.Context(), config)
				}
				wantError(t, err, nil, c.says)

				resume()
				config.StallTimeout = 0
				r, err := Open(t.Context(), config)
				must(t, err)
				equal(t, "tip", fetch(t, r), tip)
				equal(t, "temporary files", len(packFiles(t, r, "tmp_*")), 0)
			})
		}
	}
}

func TestUnansweredPushEndsAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http", "ssh"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			remote, dir := newRemote(t), t.TempDir()
			_, config := relayed(t, remote, protocol)
			r, err := Open(t.Context(), config)
			must(t, err)
			commit := build(t, r, put("a", "a"))
			// The first push stays in the hook until the test's folder is removed.
			remote.Hook(t, "pre-receive", fmt.Sprintf(`mkdir %[1]q/entered 2>/dev/null || exit 0; while [ -d %[1]q ]; do echo checking; sleep 0.1; done; exit 1`, dir))
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				defer cancel()
				for _, err := os.Stat(dir + "/entered"); err != nil && ctx.Err() == nil; _, err = os.Stat(dir + "/entered") {
					time.Sleep(5 * time.Millisecond)
				}
			}()
			wantError(t, r.Push(ctx, commit), context.Canceled, "not known")
			must(t, r.Push(t.Context(), commit))
			equal(t, "tip", remote.Tip(t), commit)
			must(t, os.RemoveAll(dir))
		})
	}
}
