package gitrepo

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func newKey(t *testing.T) (crypto.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return key, signer
}

func listen(t *testing.T, network, address string, serve func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// serveSSH runs git's two services on the remote for one key. The user "reader" may not push. Besides hostKey it
// has a key of a type that clients prefer, as real servers do.
func serveSSH(t *testing.T, remote *gittest.Remote, hostKey ssh.Signer, allowed ssh.PublicKey) string {
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), allowed.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	preferred, err := ssh.NewSignerFromKey(key)
	must(t, err)
	config.AddHostKey(preferred)
	config.AddHostKey(hostKey)
	return listen(t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
		session, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for incoming := range channels {
			channel, requests, err := incoming.Accept()
			if err != nil {
				return
			}
			request := <-requests
			_ = request.Reply(true, nil)
			service := "upload-pack"
			if bytes.Contains(request.Payload, []byte("git-receive-pack")) {
				service = "receive-pack"
			}
			if service == "receive-pack" && session.User() == "reader" {
				_, _ = io.WriteString(channel.Stderr(), "ERROR: this key is read-only\n")
			} else {
				cmd := exec.Command("git", service, remote.Path)
				cmd.Env, cmd.Stdout, cmd.Stderr = gittest.Env(), channel, channel.Stderr()
				input, _ := cmd.StdinPipe()
				go func() {
					_, _ = io.Copy(input, channel)
					input.Close()
				}()
				_ = cmd.Run()
			}
			channel.Close()
		}
	})
}

func TestSSH(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SSH_KNOWN_HOSTS", filepath.Join(home, "known_hosts"))
	_, hostKey := newKey(t)
	userKey, userSigner := newKey(t)
	remote := newRemote(t)
	address := serveSSH(t, remote, hostKey, userSigner.PublicKey())
	location := "ssh://git@" + address + "/manifests.git"
	trust := func(host string, key ssh.Signer) {
		writeFile(t, home, "known_hosts", knownhosts.Line([]string{host}, key.PublicKey())+"\n")
	}
	openError := func() error {
		_, err := tryOpen(t, location, "")
		return err
	}

	wantType[*UnreachableError](t, openError(), "not in known_hosts", "ssh-keyscan")
	trust("example.com", hostKey)
	wantType[*UnreachableError](t, openError(), "not in known_hosts")
	trust(address, userSigner)
	wantType[*UnreachableError](t, openError(), "host key differs", "known_hosts:1")
	trust(address, hostKey)
	wantError(t, openError(), ErrAuthentication, "ssh-add")

	block, err := ssh.MarshalPrivateKey(userKey, "")
	must(t, err)
	writeFile(t, home, ".ssh/id_ed25519", string(pem.EncodeToMemory(block)))
	checkRoundTrip(t, remote, location)
	reader := open(t, strings.Replace(location, "git@", "reader@", 1))
	wantType[*RefusedError](t, reader.Push(t.Context(), build(t, reader, put("a", "a"))), "this key is read-only")

	must(t, os.RemoveAll(filepath.Join(home, ".ssh")))
	keyring := agent.NewKeyring()
	must(t, keyring.Add(agent.AddedKey{PrivateKey: userKey}))
	t.Setenv("SSH_AUTH_SOCK", listen(t, "unix", filepath.Join(home, "agent"), func(conn net.Conn) { _ = agent.ServeAgent(keyring, conn) }))
	must(t, openError())
}

func TestCancellingEndsAHungSSHHandshake(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	writeFile(t, home, ".ssh/known_hosts", "")
	ctx, cancel := context.WithCancel(t.Context())
	address := listen(t, "tcp", "127.0.0.1:0", func(net.Conn) {
		cancel()
		<-t.Context().Done()
	})
	_, err := Open(ctx, Config{Location: "ssh://git@" + address + "/manifests.git", CacheDir: t.TempDir()})
	wantType[*UnreachableError](t, err)
	wantError(t, err, context.Canceled)
}
