package gitrepo

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"golang.org/x/crypto/ssh"
)

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

func readKeyFile(path string) ([]byte, error) {
	key, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key file: %w", err)
	}
	return withoutBOM(key), nil
}

func readSSHKey(path, passphrase string) (ssh.Signer, error) {
	key, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	return parseSSHKey(path, key, passphrase)
}

func parseSSHKey(path string, key []byte, passphrase string) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey(key)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase == "" {
			return nil, passphraseError(path, passphrase)
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(passphrase))
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, passphraseError(path, passphrase)
	case err != nil:
		return nil, fmt.Errorf("%s is not a usable private key (%w): give the private half, not the .pub file", path, err)
	}
	return signer, nil
}

func passphraseError(path, passphrase string) error {
	if passphrase == "" {
		return fmt.Errorf("the key in %s is encrypted: give its passphrase", path)
	}
	return fmt.Errorf("the passphrase does not open the key in %s: check both", path)
}
