package gittest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"

	"github.com/intact/intact/internal/programtest"
)

// SSHServer is OpenSSH's sshd on loopback. It lets one key in, as the current user, to run git and nothing else.
type SSHServer struct {
	// URL is the repository's ssh:// address, and Address the server's host and port.
	URL, Address string
	// KeyFile is the key that it accepts.
	KeyFile string
	// KnownHostsFile has one of its two host keys: the one that clients like less, as such files often do.
	KnownHostsFile string
}

// ServeSSH serves the repository until the test ends. The passphrase is the client key's, and may be "".
func (r *Remote) ServeSSH(t testing.TB, passphrase string) *SSHServer {
	t.Helper()
	sshd := programtest.Path(t, "/usr/sbin/sshd")
	current, err := user.Current()
	check(t, err)
	if os.Geteuid() == 0 {
		// sshd needs this empty folder as root, and only its system service would make it.
		check(t, os.MkdirAll("/run/sshd", 0o755))
	}
	known, other, client := NewSSHKey(t, "ed25519", ""), NewSSHKey(t, "ecdsa", ""), NewSSHKey(t, "ed25519", passphrase)
	home := t.TempDir()
	config := writeFile(t, "sshd_config", fmt.Sprintf(`HostKey %q
HostKey %q
AuthorizedKeysFile %q
AuthenticationMethods publickey
StrictModes no
UsePAM no
DisableForwarding yes
PermitUserRC no
SetEnv %q GIT_CONFIG_NOSYSTEM=1
ForceCommand exec %q shell -c "$SSH_ORIGINAL_COMMAND"
`, known.File, other.File, client.File+".pub", "HOME="+home, programtest.Path(t, "git")))
	output(t, sshd, "-t", "-f", config)

	// One sshd for each connection, as under inetd: no port is raced for, and no process outlives its client.
	address := serveTCP(t, func(conn net.Conn) {
		socket, err := conn.(*net.TCPConn).File()
		if err != nil {
			t.Error(err)
			return
		}
		defer socket.Close()
		cmd := exec.CommandContext(t.Context(), sshd, "-i", "-f", config, "-E", filepath.Join(home, "sshd.log"))
		cmd.Stdin, cmd.Stdout = socket, socket
		_ = cmd.Run()
	})
	t.Cleanup(func() {
		if log, err := os.ReadFile(filepath.Join(home, "sshd.log")); err == nil && t.Failed() {
			t.Logf("sshd:\n%s", log)
		}
	})
	s := &SSHServer{URL: "ssh://" + current.Username + "@" + address + r.Path, Address: address, KeyFile: client.File}
	s.KnownHostsFile = s.KnownAs(t, known)
	return s
}

// KnownAs writes a known_hosts file that gives the server this host key.
func (s *SSHServer) KnownAs(t testing.TB, hostKey Key) string {
	t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	return writeFile(t, "known_hosts", fmt.Sprintf("[%s]:%s %s", host, port, readFile(t, hostKey.File+".pub")))
}

// serveTCP handles connections on loopback until the test ends, and returns the address.
func serveTCP(t testing.TB, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { conn.Close() })
			running.Go(func() {
				defer conn.Close()
				handle(conn)
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	return listener.Addr().String()
}
