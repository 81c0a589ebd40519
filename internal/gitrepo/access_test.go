package gitrepo

import (
	"cmp"
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

const token = "hunter2-token"

func fixed(token string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, nil }
}

func prepared(t *testing.T, location string, access Access) *Repository {
	t.Helper()
	r, err := Prepare(t.Context(), Config{Location: location, Branch: "main", CacheDir: t.TempDir(), Access: access})
	must(t, err)
	return r
}

// fetchError is what a fetch fails with, checked for credentials.
func fetchError(t *testing.T, location string, access Access) error {
	t.Helper()
	_, err := prepared(t, location, access).Fetch(t.Context())
	wantError(t, err, nil)
	wantNoSecret(t, err.Error(), "hunter2")
	wantNoSecret(t, err.Error(), gittest.ProxyPassword)
	return err
}

// checkAccess fetches, pushes, and creates and deletes a side branch.
func checkAccess(t *testing.T, remote *gittest.Remote, location string, access Access) {
	t.Helper()
	r := prepared(t, location, access)
	equal(t, "fetched tip", fetch(t, r), remote.Tip(t))
	commit := build(t, r, put("after", remote.Tip(t)))
	must(t, r.PushBranch(t.Context(), "side", commit, ""))
	equal(t, "side branch", remote.Git(t, "rev-parse", "side"), commit)
	must(t, r.DeleteBranch(t.Context(), "side", commit))
	equal(t, "side branch after deleting", remote.Git(t, "branch", "--list", "side"), "")
	must(t, r.Push(t.Context(), commit))
	equal(t, "pushed tip", remote.Tip(t), commit)
}

// checkProxy goes through the proxy, and is stopped by it with a wrong password.
func checkProxy(t *testing.T, remote *gittest.Remote, location string, access Access, proxy *gittest.Proxy) {
	t.Helper()
	access.ProxyURL = proxy.URL
	checkAccess(t, remote, location, access)
	if proxy.Carried() == 0 {
		t.Error("nothing went through the proxy")
	}
	access.ProxyURL = strings.Replace(proxy.URL, gittest.ProxyPassword, "hunter2", 1)
	wantType[*UnreachableError](t, fetchError(t, location, access), "proxy", "user and password")
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// savedOnWindows copies a file with a BOM, CRLF and no final line end.
func savedOnWindows(t *testing.T, path string) string {
	dir := t.TempDir()
	writeFile(t, dir, "file", "\ufeff"+strings.ReplaceAll(strings.TrimSpace(readFile(t, path)), "\n", "\r\n"))
	return filepath.Join(dir, "file")
}

func TestTokenOverHTTP(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := remote.ServeHTTP(t, token)
	access := Access{Token: fixed(token + "\r\n")}
	checkAccess(t, remote, server.URL, access)
	checkProxy(t, remote, server.URL, access, gittest.NewHTTPProxy(t, server.URL))

	wantError(t, fetchError(t, server.URL, Access{}), ErrAuthentication, "give it a token")
	wantError(t, fetchError(t, server.URL, Access{Token: fixed("hunter2-old")}), ErrAuthentication, "invalid token ***", "check that the token is current")
	wantError(t, fetchError(t, server.URL, Access{Token: fixed("\n")}), ErrAuthentication, "is empty")
	unreadable := func(context.Context) (string, error) { return "", os.ErrPermission }
	wantError(t, fetchError(t, server.URL, Access{Token: unreadable}), os.ErrPermission, "getting its token")
}

func TestTokenRotates(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server, current := remote.ServeHTTP(t, token), token
	r := prepared(t, server.URL, Access{Token: func(context.Context) (string, error) { return current, nil }})
	commit := build(t, r, put("a", "a"))
	server.SetToken("hunter2-next")
	wantType[*RefusedError](t, r.Push(t.Context(), commit), "check that the token is current")
	wantType[*RefusedError](t, r.PushBranch(t.Context(), "side", commit, ""), "check that the token is current")
	current = "hunter2-next"
	remote.Hook(t, "pre-receive", "echo 'seen hunter2-next'; exit 1")
	wantType[*RefusedError](t, r.Push(t.Context(), commit), "seen ***")
	remote.Hook(t, "pre-receive", "")
	must(t, r.Push(t.Context(), commit))
}

func TestUsername(t *testing.T) {
	t.Parallel()
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		sent <- user + ":" + password
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	for _, c := range []struct {
		inURL  string
		access Access
		want   string
	}{
		{"", Access{Token: fixed(token)}, "x-access-token:" + token},
		{"ops:old@", Access{Token: fixed(token)}, "ops:" + token},
		{"ops@", Access{Username: "deploy", Token: fixed(token)}, "deploy:" + token},
	} {
		wantError(t, fetchError(t, strings.Replace(server.URL, "://", "://"+c.inURL, 1)+"/m.git", c.access), ErrAuthentication)
		equal(t, "credentials", <-sent, c.want)
	}
}

func TestPrivateCA(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server, other := remote.ServeHTTPS(t, token), remote.ServeHTTPS(t, token)
	access := Access{Token: fixed(token), CAFile: savedOnWindows(t, server.CAFile)}
	checkAccess(t, remote, server.URL, access)
	checkProxy(t, remote, server.URL, access, gittest.NewHTTPProxy(t, server.URL))
	checkProxy(t, remote, server.URL, access, gittest.NewSOCKSProxy(t, server.URL))

	// One repository's authority is not trusted for the next.
	wantType[*UnreachableError](t, fetchError(t, server.URL, Access{Token: fixed(token)}), "unknown authority", "CA file")
	wantType[*UnreachableError](t, fetchError(t, other.URL, access), "its authority is not in "+access.CAFile)

	// The authority's own certificate is trusted, and is for no host.
	authority, _ := pem.Decode([]byte(readFile(t, server.CAFile)))
	misnamed := httptest.NewUnstartedServer(nil)
	misnamed.Config.ErrorLog = log.New(io.Discard, "", 0)
	misnamed.TLS, _ = gittest.PrivateCA(t)
	misnamed.TLS.Certificates[0].Certificate = [][]byte{authority.Bytes}
	misnamed.StartTLS()
	defer misnamed.Close()
	wantType[*UnreachableError](t, fetchError(t, misnamed.URL+"/m.git", access), "host name that the certificate is for")
}

func TestRealSSHServer(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := remote.ServeSSH(t, "hunter2")
	access := Access{SSHKeyFile: server.KeyFile, SSHKeyPassphrase: "hunter2", KnownHostsFile: server.KnownHostsFile}
	checkProxy(t, remote, server.URL, access, gittest.NewSOCKSProxy(t, server.URL))
	access.SSHKeyFile = savedOnWindows(t, server.KeyFile)
	must(t, os.WriteFile(server.KnownHostsFile, []byte("# Hosts\r\n"+strings.TrimSpace(readFile(t, server.KnownHostsFile))+"\r\n"), 0o600))
	checkAccess(t, remote, server.URL, access)
	wantError(t, fetchError(t, server.URL+"-absent", access), ErrNotRepository, "check the address")

	unknownKey := gittest.NewSSHKey(t, "ed25519", "")
	wantError(t, fetchError(t, server.URL, Access{SSHKeyFile: unknownKey.File, KnownHostsFile: server.KnownHostsFile}), ErrAuthentication, unknownKey.File, "deploy key")
	access.KnownHostsFile = server.KnownAs(t, unknownKey)
	wantType[*UnreachableError](t, fetchError(t, server.URL, access), "host key differs", access.KnownHostsFile+":1")
	access.KnownHostsFile = server.KnownAs(t, gittest.NewSSHKey(t, "rsa", ""))
	wantType[*UnreachableError](t, fetchError(t, server.URL, access), "host key differs in type", access.KnownHostsFile)
	must(t, os.WriteFile(access.KnownHostsFile, nil, 0o600))
	wantType[*UnreachableError](t, fetchError(t, server.URL, access), "ssh-keyscan", access.KnownHostsFile)
}

func TestPrepareWorksWhileTheHostIsDown(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	server := remote.ServeHTTP(t, token)
	config := Config{Location: server.URL, Branch: "refs/heads/main", CacheDir: t.TempDir(), Access: Access{Token: fixed(token)}}
	server.SetDown(true)
	r, err := Prepare(t.Context(), config)
	must(t, err)
	_, err = r.Fetch(t.Context())
	wantType[*UnreachableError](t, err, server.URL, "that the host is up")
	server.SetDown(false)
	tip := fetch(t, r)
	equal(t, "tip", tip, remote.Tip(t))

	server.SetDown(true)
	restarted, err := Prepare(t.Context(), config)
	must(t, err)
	equal(t, "file from the earlier clone", read(t, restarted, tip, "README.md"), "Manifests\n")
	wantType[*UnreachableError](t, restarted.PushBranch(t.Context(), "side", tip, ""))

	server.SetDown(false)
	config.Branch = ""
	r, err = Prepare(t.Context(), config)
	must(t, err)
	equal(t, "default branch", r.Branch(), "main")
	config.Branch = "absent"
	r, err = Prepare(t.Context(), config)
	must(t, err)
	_, err = r.Fetch(t.Context())
	wantError(t, err, ErrNoBranch, "it has main")
}

func TestPrepareChecksItsSettings(t *testing.T) {
	t.Parallel()
	server := newRemote(t).ServeHTTP(t, token)
	over := func(scheme string) string { return strings.Replace(server.URL, "http", scheme, 1) }
	key, dir := gittest.NewSSHKey(t, "ed25519", "hunter2").File, t.TempDir()
	writeFile(t, dir, "junk", "not a key\n")
	junk, absent := filepath.Join(dir, "junk"), filepath.Join(dir, "absent")
	for phrase, config := range map[string]Config{
		"cannot read the CA file":     {Access: Access{CAFile: absent}},
		"contains no certificate":     {Access: Access{CAFile: junk}},
		"not a valid proxy address":   {Access: Access{ProxyURL: "ops:hunter2@127.0.0.1:3128"}},
		"percent-encode":              {Access: Access{ProxyURL: "http://ops:hunter2/#@127.0.0.1:3128"}},
		"give a socks5:// proxy":      {Location: over("ssh"), Access: Access{ProxyURL: "http://ops:hunter2@127.0.0.1:3128"}},
		"cannot go through a proxy":   {Location: over("git"), Access: Access{ProxyURL: "socks5://127.0.0.1:1080"}},
		"cannot read the key file":    {Access: Access{SSHKeyFile: absent}},
		"not the .pub file":           {Access: Access{SSHKeyFile: key + ".pub"}},
		"give its passphrase":         {Access: Access{SSHKeyFile: key}},
		"passphrase does not open":    {Access: Access{SSHKeyFile: key, SSHKeyPassphrase: "hunter2-wrong"}},
		"cannot read the known hosts": {Access: Access{KnownHostsFile: absent}},
		"line 1":                      {Access: Access{KnownHostsFile: junk}},
		"byte order mark":             {Access: Access{KnownHostsFile: savedOnWindows(t, junk)}},
		"not a valid branch name":     {Branch: "two..dots"},
		"unsupported scheme":          {Location: over("ftp")},
	} {
		config.Location, config.Branch, config.CacheDir = cmp.Or(config.Location, server.URL), cmp.Or(config.Branch, "main"), dir
		_, err := Prepare(t.Context(), config)
		wantError(t, err, nil, phrase)
		wantNoSecret(t, err.Error(), "hunter2")
	}
}
