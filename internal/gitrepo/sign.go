package gitrepo

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/hiddeco/sshsig"
)

// Signer signs commits with one SSH or GPG key.
type Signer struct {
	sign func(commit io.Reader) (armored string, err error)
}

// NewSigner reads an OpenSSH private key, or a GPG key as `gpg --export-secret-keys --armor` writes it.
func NewSigner(keyFile, passphrase string) (*Signer, error) {
	key, err := readKeyFile(keyFile)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(key, []byte("-----BEGIN PGP ")) {
		return newGPGSigner(keyFile, key, passphrase)
	}
	signer, err := parseSSHKey(keyFile, key, passphrase)
	if err != nil {
		return nil, fmt.Errorf("cannot sign with an SSH or armored GPG key: %w", err)
	}
	return &Signer{func(commit io.Reader) (string, error) {
		signature, err := sshsig.Sign(commit, signer, sshsig.HashSHA512, "git")
		if err != nil {
			return "", err
		}
		return string(sshsig.Armor(signature)), nil
	}}, nil
}

func newGPGSigner(path string, armored []byte, passphrase string) (*Signer, error) {
	const export = "export it with `gpg --export-secret-keys --armor KEY-ID`"
	ring, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(armored))
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable GPG key (%w): %s", path, err, export)
	}
	if len(ring) != 1 {
		return nil, fmt.Errorf("%s contains %d GPG keys, not just the one to sign with: %s", path, len(ring), export)
	}
	key, ok := ring[0].SigningKey(time.Now())
	switch {
	case !ok:
		return nil, fmt.Errorf("the GPG key in %s has expired, is revoked or may not sign: extend or replace it", path)
	case key.PrivateKey == nil || key.PrivateKey.Dummy():
		return nil, fmt.Errorf("%s lacks the private half of the GPG key: %s", path, export)
	case key.PrivateKey.Decrypt([]byte(passphrase)) != nil:
		return nil, passphraseError(path, passphrase)
	}
	return &Signer{func(commit io.Reader) (string, error) {
		var signature strings.Builder
		if err := openpgp.ArmoredDetachSign(&signature, ring[0], commit, nil); err != nil {
			return "", fmt.Errorf("%w; check that the GPG key in %s has not expired", err, path)
		}
		return signature.String(), nil
	}}, nil
}

// Sign returns the Signature for the commit that spec describes, and stores nothing. Signing twice may give two
// signatures, and so two hashes: keep the result with the rest of the spec.
func (r *Repository) Sign(spec CommitSpec, signer *Signer) (signature string, err error) {
	o, err := r.clone.open()
	if err != nil {
		return "", err
	}
	defer o.close()
	commit, err := o.buildCommit(spec)
	if err != nil {
		return "", err
	}
	var unsigned plumbing.MemoryObject
	if err := commit.EncodeWithoutSignature(&unsigned); err != nil {
		return "", err
	}
	text, _ := unsigned.Reader() // it reads from a slice
	if signature, err = signer.sign(text); err != nil {
		return "", fmt.Errorf("signing the commit: %w", err)
	}
	return signature, nil
}
