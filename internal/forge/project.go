package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// project is a repository's place on its host.
type project struct {
	// api has no final slash.
	api *url.URL
	// path is owner/name, with any subgroups between them on GitLab.
	path     string
	password string
}

func (p project) owner() string { return path.Dir(p.path) }
func (p project) name() string  { return path.Base(p.path) }

// API is the address that New uses: APIURL, or the one that follows from RepositoryURL.
func (c Config) API() (string, error) {
	where, err := locate(c)
	if err != nil {
		return "", err
	}
	return where.api.String(), nil
}

func locate(config Config) (project, error) {
	suffix, known := map[Kind]string{GitHub: "/api/v3", GitLab: "/api/v4", Gitea: "/api/v1"}[config.Kind]
	if !known {
		return project{}, fmt.Errorf("%q is not a kind of git host: use github, gitlab, or gitea, which covers Forgejo", config.Kind)
	}
	site, err := parseRepositoryURL(config.RepositoryURL)
	if err != nil {
		return project{}, err
	}
	p := project{path: strings.TrimSuffix(strings.Trim(site.Path, "/"), ".git")}
	p.password, _ = site.User.Password()
	names := strings.Split(p.path, "/")
	if len(names) < 2 || slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, ".") == "" }) {
		return project{}, errors.New("the repository's address does not end in owner/name: use the one that its page offers for cloning")
	}

	p.api = &url.URL{Scheme: site.Scheme, Host: site.Host}
	if config.Kind != GitLab {
		// What comes before owner/name is the folder that the host is served from.
		p.api.Path, p.path = path.Join("/", path.Join(names[:len(names)-2]...)), path.Join(names[len(names)-2:]...)
	}
	if config.APIURL != "" {
		if p.api, err = parseAPIURL(config.APIURL); err != nil {
			return project{}, err
		}
	}
	p.api = withAPIPath(config.Kind, p.api, suffix)
	if config.Kind == GitLab && p.api.Host == site.Host && !site.ssh {
		p.path = strings.TrimPrefix("/"+p.path, strings.TrimSuffix(p.api.Path, suffix)+"/")
		p.path = strings.TrimPrefix(p.path, "/")
	}
	return p, nil
}

// withAPIPath turns the address of a host's pages into that of its API, and leaves the API's as it is.
func withAPIPath(kind Kind, site *url.URL, suffix string) *url.URL {
	api := &url.URL{Scheme: site.Scheme, Host: site.Host, Path: strings.TrimRight(site.Path, "/")}
	name := strings.ToLower(api.Hostname())
	switch {
	case kind == GitHub && (strings.HasSuffix("."+name, ".github.com") || strings.HasSuffix(name, ".ghe.com")):
		name = strings.TrimPrefix(strings.TrimPrefix(name, "www."), "api.")
		return &url.URL{Scheme: "https", Host: "api." + name}
	case !strings.HasSuffix(api.Path, suffix):
		api.Path += suffix
	}
	return api
}

// site is a repository's address as a web address.
type site struct {
	url.URL
	ssh bool
}

// parseRepositoryURL never quotes the address, which may contain a password.
func parseRepositoryURL(raw string) (site, error) {
	raw = strings.TrimSpace(raw)
	if host, rest, scp := strings.Cut(raw, ":"); scp && !strings.Contains(raw, "://") && !strings.Contains(host, "/") {
		raw = "ssh://" + host + "/" + rest
	}
	parsed, err := url.Parse(raw)
	if err == nil && parsed.Hostname() != "" && parsed.RawQuery+parsed.Fragment == "" && !strings.Contains(parsed.Path, "@") {
		switch parsed.Scheme {
		case "http", "https":
			return site{URL: *parsed}, nil
		case "ssh", "git+ssh", "ssh+git":
			host := strings.TrimSuffix(parsed.Host, ":"+parsed.Port())
			onPort443 := map[string]string{"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
			return site{url.URL{Scheme: "https", Host: cmp.Or(onPort443[host], host), Path: parsed.Path}, true}, nil
		}
	}
	return site{}, errors.New("pull requests need the repository's address on its host: write https://host/owner/name or git@host:owner/name")
}

func parseAPIURL(raw string) (*url.URL, error) {
	api, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || api.Scheme != "http" && api.Scheme != "https" || api.Hostname() == "" || api.RawQuery+api.Fragment != "" || strings.Contains(raw, "@") {
		return nil, errors.New("the API address is not valid: write https://host/path, without credentials")
	}
	return api, nil
}
