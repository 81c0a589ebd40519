//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

func webRemote(t *testing.T) *gittest.Remote {
	return gittest.New(t, map[string]string{"web.yaml": deploymentYAML})
}

func wantVersion(t *testing.T, remote *gittest.Remote, version string) {
	t.Helper()
	if got := remote.Read(t, "web.yaml"); got != replaceOnce(t, deploymentYAML, "web:1", "web:"+version) {
		t.Errorf("web.yaml is not at version %s:\n%s", version, got)
	}
}

func (c *configured) awaitHealth(name string, healthy bool) {
	c.t.Helper()
	var found api.Repository
	eventually(c.t, "the health of "+name+" is known", func() bool {
		for _, r := range answer[api.RepositoryList](c, 0, "repositories").Repositories {
			if r.Name == name {
				found = r
			}
		}
		return healthy && found.Error == "" && found.Workloads > 0 || !healthy && found.Error != ""
	})
}

func TestSignedCommitsOverSSHAndHTTPS(t *testing.T) {
	t.Parallel()
	c, overSSH, overHTTPS, overHTTP := newConfigured(t), webRemote(t), webRemote(t), webRemote(t)
	sshd, https, plain := overSSH.ServeSSH(t, "open sesame"), overHTTPS.ServeHTTPS(t, "first-secret"), overHTTP.ServeHTTP(t, "first-secret")
	sshKey, gpgKey, proxy := gittest.NewSSHKey(t, "ed25519", ""), gittest.NewGPGKey(t, "ed25519", "open sesame"), gittest.NewHTTPProxy(t, https.URL)
	c.write("passphrase", "open sesame\n")
	c.write("token", "first-secret\r\n")
	c.serve(`repositories:
- name: ssh
  url: %q
  branch: main
  credentials:
    ssh: {keyFile: %q, passphrase: {file: passphrase}}
    knownHostsFile: %q
  signing: {keyFile: %q}
- name: https
  url: %q
  branch: main
  credentials: {token: {file: token}, caFile: %q, proxy: %q}
  signing: {keyFile: %q, passphrase: {file: passphrase}}
- name: http
  url: %q
  branch: main
  credentials: {token: {file: token}}
  signing: {keyFile: %[4]q}
  committer: {name: Release bot, email: bot@example.com}
`, sshd.URL, sshd.KeyFile, sshd.KnownHostsFile, sshKey.File, https.URL, https.CAFile, proxy.URL, gpgKey.File, plain.URL)

	c.run(1, words(setImage("2")+" --yes"), "--repository")
	for _, test := range []struct {
		name       string
		remote     *gittest.Remote
		key, other gittest.Key
	}{{"ssh", overSSH, sshKey, gpgKey}, {"https", overHTTPS, gpgKey, sshKey}, {"http", overHTTP, sshKey, gpgKey}} {
		c.awaitHealth(test.name, true)
		c.run(0, words(setImage("2")+" --yes --repository "+test.name), "was pushed")
		wantVersion(t, test.remote, "2")
		if err := test.key.VerifyCommit(test.remote.Path, "main"); err != nil {
			t.Errorf("%s: %v", test.name, err)
		}
		if test.other.VerifyCommit(test.remote.Path, "main") == nil {
			t.Errorf("%s: the commit verifies with another key", test.name)
		}
	}
	wantPhrases(t, gittest.Run(t, overHTTP.Path, "log", "-1", "--format=%cn <%ce>", "main"), "Release bot <bot@example.com>")
	if proxy.Carried() == 0 {
		t.Error("the proxy was not used")
	}
	c.run(0, words("audit verify"), "agree", "6 commits")

	response, err := http.Get(c.url + "/settings")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	wantPhrases(t, string(page), "No problem found", sshKey.File)
	for _, secret := range []string{"first-secret", "open sesame", gittest.ProxyPassword} {
		if c.wantNowhere(secret); strings.Contains(string(page), secret) {
			t.Errorf("the settings show %q", secret)
		}
	}
}

func TestAProposalOutlivesAWrongTokenAndAnOutage(t *testing.T) {
	t.Parallel()
	c, remote := newConfigured(t), webRemote(t)
	host := remote.ServeHTTP(t, "first-secret")
	c.write("token", "first-secret")
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main, credentials: {token: {file: token}}}\n", host.URL)

	confirm := words("commit --yes " + c.propose("2").ID)
	host.SetToken("second-secret")
	c.run(1, confirm, "nothing was committed", "check that the token is current", "intact commit")
	c.write("token", "second-secret")
	host.SetDown(true)
	c.run(1, confirm, "nothing was committed", "cannot reach "+host.URL, "check the address", "intact commit")
	wantVersion(t, remote, "1")
	host.SetDown(false)
	c.run(0, confirm, "was pushed")
	wantVersion(t, remote, "2")
	c.wantNowhere("-secret")
}

func TestARepositoryThatIsDownStopsNoOther(t *testing.T) {
	t.Parallel()
	c, down, up := newConfigured(t), webRemote(t), webRemote(t)
	host := down.ServeHTTP(t, "secret")
	host.SetDown(true)
	c.write("token", "secret")
	c.serve("repositories:\n- {name: down, url: %q, branch: main, credentials: {token: {file: token}}}\n- {name: up, url: %q, branch: main}\n", host.URL, up.Path)

	c.awaitHealth("down", false)
	c.run(0, words("repositories"), "failing", "healthy", "down: cannot reach")
	c.run(0, words("list"), "default:deployment/web")
	c.run(0, words(setImage("2")+" --yes --repository up"), "was pushed")
	c.run(1, words(setImage("2")+" --yes --repository down"), "cannot reach")
	c.run(1, words("audit verify"), "unfetched down")

	host.SetDown(false)
	c.awaitHealth("down", true)
	c.run(0, words(setImage("3")+" --yes --repository down"), "was pushed")
	wantVersion(t, up, "2")
	wantVersion(t, down, "3")
}

func TestAReleaseIsAnnounced(t *testing.T) {
	t.Parallel()
	received := &output{}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(received, r.URL.Path+" "+r.Header.Get("Webhook-Signature")+" "+string(body)+"\n")
	}))
	t.Cleanup(hook.Close)
	c := newConfigured(t)
	c.write("slack", hook.URL+"/slack-secret")
	c.write("pager", hook.URL+"/pager")
	c.write("key", "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=")
	c.serve(`repositories:
- {name: fleet, url: %q, branch: main}
notifications:
- {name: chat, format: slack, url: {file: slack}, topics: [release]}
- {name: pager, format: generic, url: {file: pager}, secret: {file: key}}
`, webRemote(t).Path)
	c.run(0, words(setImage("2")+" --yes"))
	eventually(t, "both targets have heard", func() bool {
		return strings.Contains(received.String(), "/slack-secret") && strings.Contains(received.String(), "/pager")
	})
	wantPhrases(t, received.String(), "/pager v1,", "release.committed", c.url+"/")
	c.wantNowhere("slack-secret")
}
