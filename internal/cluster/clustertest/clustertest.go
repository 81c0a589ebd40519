// Package clustertest runs a real kube-apiserver and etcd for a test.
//
// Both listen on 127.0.0.1 only. No controller, scheduler or kubelet runs, so
// objects get the server's defaults and nothing else happens to them.
package clustertest

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/intact/intact/internal/programtest"
)

// patience bounds the wait for the server. It is no speed requirement.
const patience = 3 * time.Minute

// Cluster is a running API server.
type Cluster struct {
	// Kubeconfig is the path of a file whose current context, "admin", may do
	// anything. Its context "viewer" is the user viewer, who has no role.
	Kubeconfig string

	url        string
	http       *http.Client
	namespaces map[string]bool
}

// Start runs a cluster until the test ends. The programs are looked for in
// INTACT_CLUSTER_BIN, or else where .ci/install puts them. Without them the test
// is skipped, or fails if INTACT_CI is set.
func Start(t testing.TB) *Cluster {
	t.Helper()
	etcd := programtest.Installed(t, "INTACT_CLUSTER_BIN", "cluster", "etcd")
	apiserver := programtest.Installed(t, "INTACT_CLUSTER_BIN", "cluster", "kube-apiserver")
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	ports := freePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c := &Cluster{url: "https://127.0.0.1:" + ports[2], namespaces: map[string]bool{}}
	admin, viewer, key := rand.Text(), rand.Text(), write("accounts.key", signingKey(t))

	run(t, dir, etcd, "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	exited := run(t, dir, apiserver, "--etcd-servers="+store, "--cert-dir=certs",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2], "--endpoint-reconciler-type=none",
		"--token-auth-file="+write("tokens.csv", fmt.Appendf(nil, "%s,admin,1,system:masters\n%s,viewer,2\n", admin, viewer)),
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key, "--service-account-issuer="+c.url,
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/16", "--allow-privileged",
		// A test's objects must not make the server call anywhere, nor get a finalizer that nothing here removes.
		"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,StorageObjectInUseProtection")

	c.Kubeconfig = write("kubeconfig", fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: admin
clusters: [{name: test, cluster: {server: %q, certificate-authority: certs/apiserver.crt}}]
users: [{name: admin, user: {token: %q}}, {name: viewer, user: {token: %q}}]
contexts: [{name: admin, context: {cluster: test, user: admin}}, {name: viewer, context: {cluster: test, user: viewer}}]
`, c.url, admin, viewer))

	access := &rest.Config{Host: c.url, BearerToken: admin, Timeout: time.Minute}
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		var err error
		if access.CAData, err = os.ReadFile(filepath.Join(dir, "certs", "apiserver.crt")); err == nil {
			c.http, err = rest.HTTPClientFor(access)
		}
		if err == nil {
			if _, err = c.send(http.MethodGet, "/readyz", nil); err == nil {
				return c
			}
		}
		select {
		case <-exited:
		default:
			if time.Now().Before(deadline) {
				continue
			}
		}
		log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
		t.Fatalf("kube-apiserver is not ready: %v\n%s", err, log[max(0, len(log)-4000):])
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePorts(t testing.TB, n int) []string {
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

func signingKey(t testing.TB) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}

func run(t testing.TB, dir, program string, args ...string) (exited <-chan struct{}) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	check(t, err)
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{}, log, log
	check(t, cmd.Start())
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-done
	})
	return done
}

func (c *Cluster) send(method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	} else {
		request.Header.Set("Content-Type", "application/yaml")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = cmp.Or(err, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer))
	}
	return answer, err
}
