package notify

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Format is the shape of what a target is sent.
type Format string

// The formats.
const (
	Slack   Format = "slack"
	Generic Format = "generic"
)

// Topic is a family of notices.
type Topic string

// The topics.
const (
	Release  Topic = "release"
	Approval Topic = "approval"
	Damage   Topic = "damage"
	Failure  Topic = "failure"
)

const (
	maxNameSize = 100
	// The Standard Webhooks specification asks for a key of this many bytes or more.
	minKeySize = 24
)

// Target is a webhook. Its name is its identity in the database.
type Target struct {
	Name   string
	Format Format
	// URL and Secret are read for each delivery. Their errors are shown, so must not quote
	// the value. A generic target needs a secret, and a Slack one takes none.
	URL, Secret func() (string, error)
	// An empty list is all of them.
	Topics       []Topic
	Repositories []string
}

func (t Target) validate() error {
	switch {
	case t.Name == "" || len(t.Name) > maxNameSize:
		return fmt.Errorf("it needs a name of at most %d bytes", maxNameSize)
	case t.Format != Slack && t.Format != Generic:
		return fmt.Errorf("the format is %q, and must be slack or generic", t.Format)
	case t.URL == nil:
		return errors.New("it needs a url")
	case t.Format == Generic && t.Secret == nil:
		return errors.New("the generic format is signed, so it needs a secret")
	case t.Format == Slack && t.Secret != nil:
		return errors.New("the slack format is not signed; remove the secret")
	}
	for _, topic := range t.Topics {
		if !slices.Contains([]Topic{Release, Approval, Damage, Failure}, topic) {
			return fmt.Errorf("there is no topic %q; use release, approval, damage or failure", topic)
		}
	}
	return nil
}

func (t Target) wants(n notice) bool {
	return (len(t.Topics) == 0 || slices.Contains(t.Topics, n.Type.topic())) &&
		(len(t.Repositories) == 0 || slices.Contains(t.Repositories, n.Data.Repository))
}

// queue is the target's own, so that one which hangs blocks no other.
func (t Target) queue() string { return fmt.Sprintf("notify_%.8x", sha256.Sum256([]byte(t.Name))) }

// credentials returns the target's URL and signing key as they are now. An error quotes neither.
func (t Target) credentials() (address string, key []byte, err error) {
	if address, err = t.URL(); err != nil {
		return "", nil, fmt.Errorf("cannot read the url: %w", err)
	}
	if address = strings.TrimSpace(address); !isWebURL(address) {
		return "", nil, errors.New("the url is not valid; write it as https://HOST/PATH")
	}
	if t.Secret == nil {
		return address, nil, nil
	}
	secret, err := t.Secret()
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the secret: %w", err)
	}
	key, err = base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minKeySize {
		return "", nil, fmt.Errorf("the secret must be whsec_ and %d or more bytes in base64; make one with: echo whsec_$(openssl rand -base64 32)", minKeySize)
	}
	return address, key, nil
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}
