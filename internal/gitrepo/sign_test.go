package gitrepo

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestSignedCommitsPassVerifyCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		newKey           func(testing.TB, string, string) gittest.Key
		kind, passphrase string
	}{
		"SSH ed25519": {gittest.NewSSHKey, "ed25519", "hunter2"},
		"SSH ECDSA":   {gittest.NewSSHKey, "ecdsa", ""},
		"SSH RSA":     {gittest.NewSSHKey, "rsa", ""},
		"GPG ed25519": {gittest.NewGPGKey, "ed25519", "hunter2"},
		"GPG RSA":     {gittest.NewGPGKey, "rsa2048", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			key, remote := c.newKey(t, c.kind, c.passphrase), newRemote(t)
			signer, err := NewSigner(savedOnWindows(t, key.File), c.passphrase)
			must(t, err)
			r, replica := open(t, remote.Path), open(t, remote.Path)
			signed := spec(remote.Tip(t), put("apps/web.yaml", "replicas: 3\n"))
			signed.Message = "Scale 峰值 \r\n\r\ngpgsig is only a word here\n\nIntact-Change: 7\n"
			signed.Signature = "left from an earlier parent"
			signed.Signature, err = r.Sign(signed, signer)
			must(t, err)
			commit, err := r.BuildCommit(signed)
			must(t, err)

			again, err := replica.BuildCommit(signed)
			must(t, err)
			equal(t, "the replica's hash", again, commit)
			must(t, replica.Push(t.Context(), commit))
			must(t, key.VerifyCommit(remote.Path, commit))
			remote.Git(t, "fsck", "--strict")
			info, err := r.Commit(commit)
			must(t, err)
			equal(t, "message", info.Message, signed.Message)

			signed.Message = "Something else"
			altered, err := r.BuildCommit(signed)
			must(t, err)
			must(t, r.PushBranch(t.Context(), "altered", altered, ""))
			wantError(t, key.VerifyCommit(remote.Path, altered), nil)

			if c.passphrase != "" {
				_, err = NewSigner(key.File, "")
				wantError(t, err, nil, key.File, "give its passphrase")
				_, err = NewSigner(key.File, "hunter2-wrong")
				wantError(t, err, nil, key.File, "passphrase does not open")
				wantNoSecret(t, err.Error(), "hunter2")
			}
		})
	}
}

func TestUnusableSigningKeys(t *testing.T) {
	t.Parallel()
	export := func(blockType string, lifetime uint32, keys int) string {
		var text strings.Builder
		block, err := armor.Encode(&text, blockType, nil)
		must(t, err)
		config := &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA, KeyLifetimeSecs: lifetime, Time: func() time.Time { return time.Now().Add(-time.Hour) }}
		for range keys {
			key, err := openpgp.NewEntity("Intact", "", "intact@example.com", config)
			must(t, err)
			if blockType == openpgp.PublicKeyType {
				must(t, key.Serialize(block))
			} else {
				must(t, key.SerializePrivate(block, config))
			}
		}
		must(t, block.Close())
		return text.String()
	}
	for phrase, content := range map[string]string{
		"SSH or armored GPG key": "",
		"not a usable GPG key":   "-----BEGIN PGP PRIVATE KEY BLOCK-----\n",
		"lacks the private half": export(openpgp.PublicKeyType, 0, 1),
		"has expired":            export(openpgp.PrivateKeyType, 60, 1),
		"contains 2 GPG keys":    export(openpgp.PrivateKeyType, 0, 2),
	} {
		dir := t.TempDir()
		writeFile(t, dir, "key", content)
		_, err := NewSigner(filepath.Join(dir, "key"), "")
		wantError(t, err, nil, phrase, dir)
	}
}
