package gitrepo

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]`)

// location is a parsed Config.Location.
type location struct {
	display  string
	checkout bool
	// endpoint keeps an SSH user name and no other credential.
	endpoint       transport.Endpoint
	user, password string
}

// Redact returns a location without its credentials, even a malformed one. An SSH user name stays; an HTTP one
// goes, since it is often a token.
func Redact(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		// Either scp-style, or a URL that lacks its scheme and may begin "user:password@".
		at := strings.LastIndex(location, "@")
		user, password, ok := strings.Cut(location[:max(at, 0)], ":")
		onDrive := len(user) == 1 && strings.IndexAny(password, `/\`) == 0
		if ok && !onDrive && !strings.ContainsAny(user, `/\`) {
			return location[at+1:]
		}
		return location
	}
	if strings.EqualFold(scheme, "file") && strings.HasPrefix(rest, "/") {
		return location
	}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, _, _ := strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
		if strings.Contains(strings.ToLower(scheme), "ssh") {
			rest = user + "@" + rest
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}

func locate(ctx context.Context, raw string) (location, error) {
	raw = strings.TrimSpace(raw)
	if raw == "" {
		return location{}, errors.New("no repository given: pass --repo with a URL or a path")
	}
	if _, err := os.Stat(raw); err == nil {
		return locatePath(ctx, raw)
	}
	return locateURL(ctx, raw)
}

func locateURL(ctx context.Context, raw string) (location, error) {
	display := Redact(raw)
	// The parser's own errors quote the URL, password and all.
	malformed := failure(ErrNotRepository, "%s is not a valid repository address: write https://user:token@host/path, git@host:path or a folder, "+
		"and percent-encode any @ / ? # %% in a password or path", display)
	endpoint, err := transport.NewEndpoint(raw)
	if err != nil {
		return location{}, malformed
	}
	_, rest, isURL := strings.Cut(raw, "://")
	switch endpoint.Protocol {
	case "file":
		if endpoint.Host != "" && endpoint.Host != "localhost" {
			return location{}, failure(ErrNotRepository, "%s is not an absolute path: a file URL begins file:///", display)
		}
		if filepath.VolumeName(strings.TrimPrefix(endpoint.Path, "/")) != "" {
			endpoint.Path = strings.TrimPrefix(endpoint.Path, "/")
		}
		return locatePath(ctx, endpoint.Path)
	case "git+ssh", "ssh+git":
		endpoint.Protocol = "ssh"
	case "http", "https", "ssh", "git":
	default:
		return location{}, failure(ErrNotRepository, "%s has an unsupported scheme: use https, http, ssh, git or file", display)
	}
	// Part of a password could otherwise be taken for a host or a path, and be sent or shown as one.
	_, path, _ := strings.Cut(rest, "/")
	if endpoint.Host == "" || isURL && (strings.Contains(path, "@") || strings.ContainsAny(rest, "?#")) || !isURL && display != raw {
		return location{}, malformed
	}

	l := location{display: strings.TrimRight(display, "/"), password: endpoint.Password}
	endpoint.Password = ""
	if endpoint.Protocol != "ssh" {
		l.user, endpoint.User = endpoint.User, ""
		endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	}
	l.endpoint = *endpoint
	return l, nil
}

// locatePath asks git what the folder is, so that linked work trees and its ownership rule are honoured.
func locatePath(ctx context.Context, path string) (location, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return location{}, err
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return location{}, failure(ErrNotRepository, "%s is not a git repository: there is no such folder, or it cannot be read; check --repo", path)
	}
	notRepository := failure(ErrNotRepository, "%s is not a git repository: pass the root of one, or run `git init` there and commit your manifests", path)
	git := gitIn(path)
	fields, err := git.lines(ctx, "rev-parse", "--is-bare-repository", "--is-inside-work-tree", "--absolute-git-dir", "--show-object-format")
	if failed, ok := errors.AsType[*gitError](err); ok && strings.Contains(failed.message, "not a git repository") || err == nil && len(fields) != 4 {
		return location{}, notRepository
	}
	if err != nil {
		return location{}, err
	}
	bare, inWorkTree, gitDir, format := fields[0] == "true", fields[1] == "true", fields[2], fields[3]
	if format != "sha1" {
		return location{}, fmt.Errorf("%s uses %s object names; only SHA-1 repositories are supported", path, format)
	}
	switch {
	case bare && sameFolder(path, gitDir):
		return location{display: path, endpoint: transport.Endpoint{Protocol: "file", Path: path}}, nil
	case !inWorkTree && filepath.Base(path) == ".git":
		return locatePath(ctx, filepath.Dir(path))
	case !inWorkTree:
		return location{}, notRepository
	}

	root, err := git.text(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return location{}, err
	}
	if !sameFolder(path, root) {
		// A folder that merely lies inside some repository, such as one of dotfiles, is not a way into it.
		if tracked, err := git.text(ctx, "ls-files"); err != nil || tracked == "" {
			return location{}, failure(ErrNotRepository, "%s is not a git repository, and the checkout around it, %s, tracks none of its files: commit them, or pass the checkout's root", path, root)
		}
		path = filepath.Clean(root)
	}
	return location{display: path, checkout: true}, nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (l location) name() string {
	path := strings.TrimRight(strings.TrimSuffix(filepath.ToSlash(l.display), ".git"), "/")
	if slash := strings.LastIndex(path, "/"); slash >= 0 {
		return path[slash+1:]
	}
	_, name, _ := strings.Cut(path, ":") // host:name
	return name
}

// scrub removes the credentials from text that a server or a library wrote.
func (l location) scrub(text string) string {
	// A name that stands alone, or is as long as a token, is taken for one.
	const tokenLength = 20
	secrets := []string{l.password}
	if l.password == "" || len(l.user) >= tokenLength {
		secrets = append(secrets, l.user)
	}
	var forms []string
	for _, secret := range secrets {
		if secret != "" {
			forms = append(forms, secret, url.PathEscape(secret), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(l.user+":"+l.password)))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, "***")
	}
	return text
}

// sanitizeError keeps of err its scrubbed text, and whether a context caused it.
func (l location) sanitizeError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.New(l.sanitize(err.Error()))
}

// sanitize makes a server's text fit to store and show: scrubbed, valid UTF-8, without terminal codes, and short.
func (l location) sanitize(text string) string {
	const limit = 4000
	text = l.scrub(terminalCodes.ReplaceAllString(strings.ReplaceAll(text, "\r", "\n"), ""))
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	text = strings.Join(lines, "\n")
	if len(text) > limit {
		text = text[:limit/2] + "\n…\n" + text[len(text)-limit/2:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
