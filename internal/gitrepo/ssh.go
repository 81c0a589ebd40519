package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// sshAuth offers what ssh would: the host's IdentityFile, the agent's keys, and the default keys that have no
// passphrase.
type sshAuth struct {
	host, user, password string
	agent                io.Closer
}

func newSSHAuth(endpoint transport.Endpoint, password string) *sshAuth {
	name := cmp.Or(endpoint.User, sshSetting(endpoint.Host, "User"))
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	return &sshAuth{host: endpoint.Host, user: name, password: password}
}

func sshSetting(host, key string) string {
	if gitssh.DefaultSSHConfig == nil {
		return ""
	}
	return gitssh.DefaultSSHConfig.Get(host, key)
}

func (a *sshAuth) Name() string   { return "ssh" }
func (a *sshAuth) String() string { return "ssh as " + a.user }

// ClientConfig leaves HostKeyCallback unset. Only then does go-git take both the callback and the host's key
// algorithms from known_hosts; with the callback alone, a good key of another type is a mismatch.
func (a *sshAuth) ClientConfig() (*ssh.ClientConfig, error) {
	methods := []ssh.AuthMethod{ssh.PublicKeys(a.signers()...)}
	if a.password != "" {
		methods = append(methods, ssh.Password(a.password))
	}
	return &ssh.ClientConfig{User: a.user, Auth: methods, Timeout: connectTimeout}, nil
}

// signers skips a key that cannot be used, as ssh does; having no good one shows as an authentication failure.
func (a *sshAuth) signers() []ssh.Signer {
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
	addFile(strings.Trim(sshSetting(a.host, "IdentityFile"), `"`))
	if agent, conn, err := sshagent.New(); err == nil {
		a.agent = conn
		held, _ := agent.Signers()
		signers = append(signers, held...)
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
func hostKeyHint(err error, endpoint transport.Endpoint) string {
	keyErr, isKeyErr := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case isKeyErr && len(keyErr.Want) > 0:
		return fmt.Sprintf("its host key differs from the one at %s:%d; find out why before replacing that line", keyErr.Want[0].Filename, keyErr.Want[0].Line)
	case isKeyErr || strings.Contains(err.Error(), "known_hosts file"):
		return fmt.Sprintf("its host key is not in known_hosts; check the output of `ssh-keyscan -p %d %s` and add it to ~/.ssh/known_hosts, or to a file named by SSH_KNOWN_HOSTS",
			cmp.Or(endpoint.Port, gitssh.DefaultPort), endpoint.Host)
	}
	return ""
}
