package gitrepo

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Access says how to reach one repository. The zero value uses the credentials in the URL, the system's
// certificate authorities, the proxy variables, and the user's SSH keys and known hosts.
type Access struct {
	// Username goes with Token. It defaults to the URL's, then to one that GitHub, GitLab and Gitea all take.
	Username string
	// Token is the HTTP password. It is asked on each connection, so it can rotate.
	Token func(context.Context) (string, error)
	// CAFile contains PEM certificates to trust beside the system's.
	CAFile string
	// ProxyURL begins http://, https:// or socks5://. SSH can use only the last.
	ProxyURL string
	// SSHKeyFile is the only key offered when it is set. It is read on each connection.
	SSHKeyFile, SSHKeyPassphrase string
	// KnownHostsFile takes the place of the user's. Host keys are always checked.
	KnownHostsFile string
}

// HTTPClient trusts CAFile and goes through ProxyURL. It adds no credentials and sets no time limit.
func (a Access) HTTPClient() (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if a.ProxyURL != "" {
		proxy, err := a.proxy()
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	transport.OnProxyConnectResponse = func(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusOK {
			return nil
		}
		return fmt.Errorf("the proxy %s answered %d %s", proxy.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if a.CAFile != "" {
		certificates, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("cannot read the system's certificate authorities: %w", err)
		}
		if !roots.AppendCertsFromPEM(withoutBOM(certificates)) {
			return nil, fmt.Errorf("the CA file %s contains no certificate: it must be PEM, beginning -----BEGIN CERTIFICATE-----", a.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport}, nil
}

func (a Access) proxy() (*url.URL, error) {
	proxy, err := url.Parse(a.ProxyURL)
	// The parser's own errors quote the URL, password and all.
	if err != nil || proxy.Hostname() == "" || strings.Trim(proxy.Path, "/")+proxy.RawQuery+proxy.Fragment != "" ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, fmt.Errorf("%s is not a valid proxy address: write http://host:port, https://host:port or socks5://host:port, "+
			"and percent-encode any @ / ? # %% in a password", Redact(a.ProxyURL))
	}
	return proxy, nil
}

// check finds what would fail on every connection by the protocol.
func (a Access) check(protocol string) error {
	if a.ProxyURL != "" {
		proxy, err := a.proxy()
		switch {
		case err != nil:
			return err
		case protocol == "git":
			return errors.New("a git:// address cannot go through a proxy: use the repository's HTTPS or SSH address")
		case protocol == "ssh" && !strings.HasPrefix(proxy.Scheme, "socks5"):
			return fmt.Errorf("SSH cannot go through the proxy %s: give a socks5:// proxy, or use the repository's HTTPS address", Redact(a.ProxyURL))
		}
	}
	if a.SSHKeyFile != "" {
		if _, err := readSSHKey(a.SSHKeyFile, a.SSHKeyPassphrase); err != nil {
			return err
		}
	}
	if a.KnownHostsFile != "" {
		if _, err := a.knownHosts(); err != nil {
			return err
		}
	}
	return nil
}
