package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	hostkeys "github.com/skeema/knownhosts"
	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/intact/intact/internal/netguard"
)

// sshAuth offers the key in Access, or else what ssh would: the host's IdentityFile, the agent's keys, and the
// default keys that have no passphrase.
type sshAuth struct {
	endpoint       transport.Endpoint
	user, password string
	access         Access
	agent          io.Closer
}

func newSSHAuth(endpoint transport.Endpoint, password string, access Access) *sshAuth {
	name := cmp.Or(endpoint.User, sshSetting(endpoint.Host, "User"))
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	return &sshAuth{endpoint: endpoint, user: name, password: password, access: access}
}

func sshSetting(host, key string) string {
	if gitssh.DefaultSSHConfig == nil {
		return ""
	}
	return gitssh.DefaultSSHConfig.Get(host, key)
}

func (a *sshAuth) Name() string   { return "ssh" }
func (a *sshAuth) String() string { return "ssh as " + a.user }

// ClientConfig takes the host's key algorithms from known_hosts too; with the callback alone, a good key of
// another type is a mismatch.
func (a *sshAuth) ClientConfig() (*ssh.ClientConfig, error) {
	hosts, err := a.access.knownHosts()
	if err != nil {
		return nil, err
	}
	signers, err := a.signers()
	if err != nil {
		return nil, err
	}
	methods := []ssh.AuthMethod{ssh.PublicKeys(signers...)}
	if a.password != "" {
		methods = append(methods, ssh.Password(a.password))
	}
	// The key is that of the host's name, also when the connection is to an address: see pinSSH.
	name := net.JoinHostPort(sshAddress(a.endpoint))
	checkKey := func(_ string, peer net.Addr, key ssh.PublicKey) error {
		return hosts.HostKeyCallback()(name, peer, key)
	}
	return &ssh.ClientConfig{
		User: a.user, Auth: methods, Timeout: defaultStallTimeout,
		HostKeyCallback: checkKey, HostKeyAlgorithms: hosts.HostKeyAlgorithms(name),
	}, nil
}

// sshAddress is where go-git connects, which the user's SSH settings may change.
func sshAddress(endpoint transport.Endpoint) (host, port string) {
	port = strconv.Itoa(cmp.Or(endpoint.Port, gitssh.DefaultPort))
	if host = sshSetting(endpoint.Host, "Hostname"); host != "" {
		return host, cmp.Or(sshSetting(endpoint.Host, "Port"), port)
	}
	return endpoint.Host, port
}

// pinSSH puts an address that the guard allows in place of the host, since go-git takes no dialer for SSH.
func pinSSH(ctx context.Context, guard netguard.Guard, endpoint *transport.Endpoint) error {
	host, port := sshAddress(*endpoint)
	host = strings.Trim(host, "[]")
	if endpoint.Proxy.URL != "" {
		return guard.CheckProxied(ctx, host)
	}
	ips, err := guard.Resolve(ctx, host)
	if err != nil {
		return err
	}
	// Only one is tried, and IPv4 is the likelier to have a route.
	endpoint.Host = ips[max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))].Unmap().String()
	endpoint.Port, err = strconv.Atoi(port)
	return err
}

func (a Access) knownHosts() (*hostkeys.HostKeyDB, error) {
	if a.KnownHostsFile == "" {
		return gitssh.NewKnownHostsDb()
	}
	hosts, err := hostkeys.NewDB(a.KnownHostsFile)
	// The parser would take a byte order mark for part of the first host's name, and that host for unknown.
	if text, _ := os.ReadFile(a.KnownHostsFile); len(withoutBOM(text)) != len(text) {
		return nil, fmt.Errorf("%s:1 begins with a byte order mark: save it as UTF-8 without one", a.KnownHostsFile)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the known hosts: %w; fill the file with the checked output of ssh-keyscan", err)
	}
	return hosts, nil
}

func (a *sshAuth) signers() ([]ssh.Signer, error) {
	if a.access.SSHKeyFile == "" {
		return a.usersKeys(), nil
	}
	signer, err := readSSHKey(a.access.SSHKeyFile, a.access.SSHKeyPassphrase)
	return []ssh.Signer{signer}, err
}

// usersKeys skips a key that cannot be used, as ssh does; having no good one shows as an authentication failure.
func (a *sshAuth) usersKeys() []ssh.Signer {
	home, _ := os.UserHomeDir()
	var signers []ssh.Signer
	addFile := func(path string) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		if key, err := os.ReadFile(path); err == nil {
			if signer, err := ssh.ParsePrivateKey(key); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	addFile(strings.Trim(sshSetting(a.endpoint.Host, "IdentityFile"), `"`))
	if agent, conn, err := sshagent.New(); err == nil {
		a.agent = conn
		agentKeys, _ := agent.Signers()
		signers = append(signers, agentKeys...)
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		addFile("~/.ssh/" + name)
	}
	return signers
}

func (a *sshAuth) close() {
	if a.agent != nil {
		_ = a.agent.Close()
	}
}

// hostKeyHint explains a failure to verify the host, and is "" for any other error.
func hostKeyHint(err error, endpoint transport.Endpoint, access Access) string {
	host, port := sshAddress(endpoint)
	keyErr, isKeyErr := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case isKeyErr && len(keyErr.Want) > 0:
		return fmt.Sprintf("its host key differs from the one at %s:%d; find out why before replacing that line", keyErr.Want[0].Filename, keyErr.Want[0].Line)
	case isKeyErr || strings.Contains(err.Error(), "known_hosts file"):
		return fmt.Sprintf("its host key is not in known_hosts; check the output of `ssh-keyscan -p %s %s` and add it to %s",
			port, host, cmp.Or(access.KnownHostsFile, "~/.ssh/known_hosts, or to a file named by SSH_KNOWN_HOSTS"))
	case strings.Contains(err.Error(), "no common algorithm for host key"):
		return fmt.Sprintf("its host key differs in type from those in %s; find out why before adding the output of `ssh-keyscan -p %s %s`",
			cmp.Or(access.KnownHostsFile, "known_hosts"), port, host)
	}
	return ""
}
