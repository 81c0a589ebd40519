// Package rendercache keeps renderings beyond the process: in a folder, and for replicas in a database.
//
// Renderings contain Secrets. Each is sealed with a key that comes from the hash of its inputs, and
// filed under a name that tells nothing of that key, so only someone who has the inputs can read it.
package rendercache

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"io"
	"sync"
)

// Backend keeps sealed bytes by name. It may forget any, and its failures are misses.
type Backend interface {
	Get(ctx context.Context, name string) ([]byte, bool)
	Put(ctx context.Context, name string, sealed []byte)
}

// Cache is a snapshot's store. It is safe for concurrent use.
type Cache struct {
	backends []Backend
	program  func() string
}

// New returns a cache over some backends, nearest first. It touches none of them yet.
func New(backends ...Backend) *Cache { return &Cache{backends: backends, program: program} }

// A compressor takes about a megabyte.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // only the level can be wrong
	return w
}}

// Get finds a value, and copies it to the backends that are nearer than the one that has it.
func (c *Cache) Get(ctx context.Context, key [sha256.Size]byte) ([]byte, bool) {
	name, seal := c.derive(key)
	for i, backend := range c.backends {
		sealed, found := backend.Get(ctx, name)
		if !found {
			continue
		}
		compressed, err := seal.Open(nil, nil, sealed, nil)
		if err != nil {
			continue
		}
		for _, nearer := range c.backends[:i] {
			nearer.Put(ctx, name, sealed)
		}
		value, err := io.ReadAll(flate.NewReader(bytes.NewReader(compressed)))
		return value, err == nil
	}
	return nil, false
}

// Put keeps a value in every backend.
func (c *Cache) Put(ctx context.Context, key [sha256.Size]byte, value []byte) {
	var compressed bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	w.Reset(&compressed)
	// Writing to memory does not fail.
	_, _ = w.Write(value)
	_ = w.Close()
	compressors.Put(w)
	name, seal := c.derive(key)
	sealed := seal.Seal(nil, nil, compressed.Bytes(), nil)
	for _, backend := range c.backends {
		backend.Put(ctx, name, sealed)
	}
}

// derive mixes in the program, since another build of it may render otherwise.
func (c *Cache) derive(key [sha256.Size]byte) (name string, seal cipher.AEAD) {
	mac := hmac.New(sha512.New, key[:])
	mac.Write([]byte(c.program()))
	sum := mac.Sum(nil)
	// Neither fails for a key of 32 bytes.
	block, _ := aes.NewCipher(sum[:32])
	seal, _ = cipher.NewGCMWithRandomNonce(block)
	return hex.EncodeToString(sum[32:]), seal
}
