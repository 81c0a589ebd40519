package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/intact/intact/internal/programtest"
)

// Key is a private key made by ssh-keygen or gpg.
type Key struct {
	// File is the private key. An SSH key's public half is beside it, in File + ".pub".
	File string
	// trust makes git accept this key's signatures and no others.
	trust []string
}

// NewSSHKey makes a key of a type that ssh-keygen knows, such as ed25519. The passphrase may be "".
func NewSSHKey(t testing.TB, kind, passphrase string) Key {
	t.Helper()
	file := filepath.Join(t.TempDir(), "id_"+kind)
	output(t, "ssh-keygen", "-q", "-t", kind, "-a", "1", "-C", "test", "-N", passphrase, "-f", file)
	allowed := writeFile(t, "allowed_signers", "intact@example.com "+readFile(t, file+".pub"))
	return Key{file, []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=gpg.ssh.allowedSignersFile", "GIT_CONFIG_VALUE_0=" + allowed}}
}

// NewGPGKey makes and exports a key of an algorithm that gpg knows, such as ed25519. The passphrase may be "".
func NewGPGKey(t testing.TB, algorithm, passphrase string) Key {
	t.Helper()
	programtest.Path(t, "gpg")
	// The agent's socket goes here, and a test's own folder can be too long a path for one.
	home, err := os.MkdirTemp("", "gpg")
	check(t, err)
	t.Cleanup(func() {
		output(t, "gpgconf", "--homedir", home, "--kill", "gpg-agent")
		_ = os.RemoveAll(home)
	})
	check(t, os.WriteFile(filepath.Join(home, "gpg-agent.conf"), []byte("s2k-count 65536\n"), 0o600))
	gpg := func(args ...string) string {
		return output(t, "gpg", append([]string{"--homedir", home, "--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase}, args...)...)
	}
	gpg("--quick-generate-key", "Intact <intact@example.com>", algorithm, "sign", "never")
	return Key{writeFile(t, "key.asc", gpg("--export-secret-keys", "--armor")), []string{"GNUPGHOME=" + home}}
}

// VerifyCommit runs `git verify-commit` in a repository, trusting this key alone.
func (k Key) VerifyCommit(repository, commit string) error {
	cmd := exec.Command("git", "verify-commit", commit)
	cmd.Dir, cmd.Env = repository, append(Env(), k.trust...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git verify-commit %s: %w\n%s", commit, err, output)
	}
	return nil
}
