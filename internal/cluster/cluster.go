// Package cluster reads live objects from a Kubernetes API server.
//
// It only ever sends GET, and only to the server that it was given: it does not
// look for a kubeconfig by itself, and follows no redirect. It needs the verb
// "list" on each kind to compare. No error or warning contains a credential.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const requestTimeout = time.Minute

// Config says which cluster to read: that of a kubeconfig file, or the one that
// the program runs in.
type Config struct {
	// Context may be empty for the file's current one.
	Kubeconfig, Context string
	InCluster           bool
}

// Client reads one cluster. It is safe for concurrent use.
type Client struct {
	name string
	// namespace is for objects that name none, as with kubectl.
	namespace string
	server    *url.URL
	http      *http.Client
}

// New checks the configuration, and sends nothing.
func New(config Config) (*Client, error) {
	c := &Client{name: "this cluster", namespace: "default"}
	var access *rest.Config
	var err error
	switch {
	case config.InCluster && config.Kubeconfig+config.Context != "":
		return nil, errors.New("in-cluster access takes no kubeconfig or context; drop one or the other")
	case config.InCluster:
		if access, err = rest.InClusterConfig(); err != nil {
			return nil, fmt.Errorf("in-cluster access works only in a pod with a service account token: %w", err)
		}
	case config.Kubeconfig == "":
		return nil, errors.New("no cluster is named: give a kubeconfig file")
	default:
		if access, err = c.load(config); err != nil {
			return nil, fmt.Errorf("kubeconfig %s: %w", config.Kubeconfig, err)
		}
	}
	access.UserAgent, access.Timeout = "intact", requestTimeout
	if c.server, _, err = rest.DefaultServerUrlFor(access); err != nil { // its text has the URL, and so any password
		return nil, fmt.Errorf("the server of %s is not a URL", c.name)
	}
	transport, err := rest.TransportFor(access)
	if err != nil {
		return nil, fmt.Errorf("the credentials for %s cannot be used: %w", c.name, err)
	}
	c.http = &http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

func (c *Client) load(config Config) (*rest.Config, error) {
	src, err := os.ReadFile(config.Kubeconfig)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	file, err := clientcmd.Load(src)
	if err != nil { // its text may quote the file
		return nil, errors.New("this is not a valid kubeconfig; 'kubectl config view' shows what is wrong")
	}
	c.name = cmp.Or(config.Context, file.CurrentContext)
	context := file.Contexts[c.name]
	if context == nil {
		return nil, fmt.Errorf("there is no context %q; name one of: %s", c.name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(file.Contexts)), ", "), "(none)"))
	}
	c.namespace = cmp.Or(context.Namespace, c.namespace)
	server := file.Clusters[context.Cluster]
	if server == nil || server.Server == "" {
		return nil, fmt.Errorf("context %q has no server", c.name)
	}
	if _, err := url.Parse(server.ProxyURL); err != nil || server.ProxyURL != "" && !hasProxyScheme(server.ProxyURL) {
		return nil, fmt.Errorf("the proxy-url of context %q is not an http, https or socks5 URL", c.name)
	}
	folder, err := filepath.Abs(filepath.Dir(config.Kubeconfig))
	if err == nil {
		err = clientcmd.ResolveConfigPaths(file, folder)
	}
	if err != nil {
		return nil, err
	}
	return clientcmd.NewNonInteractiveClientConfig(*file, c.name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
}

func hasProxyScheme(address string) bool {
	scheme, _, _ := strings.Cut(address, "://")
	return scheme == "http" || scheme == "https" || scheme == "socks5"
}

// Name is the context's name, or "this cluster".
func (c *Client) Name() string { return c.name }
