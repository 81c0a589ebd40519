package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/intact/intact/internal/drift"
)

const (
	pageSize    = "250"
	maxPageSize = 256 << 20
	parallel    = 4
)

// Both come from git and go into a URL.
var (
	validAPIVersion = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z0-9]+$`)
	validNamespace  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
)

// collection is the objects of one kind in one namespace, which one list request covers.
type collection struct {
	path, label string
	wanted      []drift.Ref
}

// readCall is one call of [Client.Read].
type readCall struct {
	*Client
	served map[string][]resource

	mu       sync.Mutex
	found    drift.Collector
	warnings []string
}

type resource struct {
	Name, Kind string
	Namespaced bool
}

// Read fetches those of the wanted objects that exist, with one request for each
// API version and one paged list for each kind and namespace. A kind that is
// unknown or forbidden is a warning, and its objects do not count as missing.
func (c *Client) Read(ctx context.Context, wanted []drift.Ref) (live drift.Live, warnings []string, err error) {
	r := &readCall{Client: c, served: map[string][]resource{}}
	collections, err := r.locate(ctx, wanted)
	if err == nil {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallel)
		for _, each := range collections {
			group.Go(func() error { return r.list(ctx, each) })
		}
		err = group.Wait()
	}
	if err != nil {
		return drift.Live{}, nil, fmt.Errorf("read %s: %w", c.name, err)
	}
	if live = r.found.Live(); len(live.Encode()) > drift.MaxExportSize {
		return drift.Live{}, nil, fmt.Errorf("read %s: the objects are larger than the limit of 64 MiB", c.name)
	}
	slices.Sort(r.warnings)
	return live, slices.Compact(r.warnings), nil
}

func (r *readCall) warn(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func rootOf(apiVersion string) string {
	if apiVersion == "v1" {
		return "api/v1"
	}
	return "apis/" + apiVersion
}

func (r *readCall) locate(ctx context.Context, wanted []drift.Ref) (map[string]*collection, error) {
	collections := map[string]*collection{}
	for _, ref := range wanted {
		resources, err := r.discover(ctx, ref.APIVersion)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(resources, func(each resource) bool { return each.Kind == ref.Kind && !strings.Contains(each.Name, "/") })
		if i < 0 {
			r.warn("%s of %s is not compared: the cluster does not offer that kind and version.", ref.Kind, ref.APIVersion)
			continue
		}
		path, label := rootOf(ref.APIVersion), resources[i].Name
		if namespace := cmp.Or(ref.Namespace, r.namespace); resources[i].Namespaced {
			if !validNamespace.MatchString(namespace) {
				r.warn("Objects in %q are not compared: that is not a valid namespace.", namespace)
				continue
			}
			path, label = path+"/namespaces/"+namespace, label+" in "+namespace
		}
		path += "/" + resources[i].Name
		if collections[path] == nil {
			collections[path] = &collection{path: path, label: label}
		}
		collections[path].wanted = append(collections[path].wanted, ref)
	}
	return collections, nil
}

func (r *readCall) discover(ctx context.Context, apiVersion string) ([]resource, error) {
	if resources, asked := r.served[apiVersion]; asked || !validAPIVersion.MatchString(apiVersion) {
		return resources, nil
	}
	list, err := get[struct{ Resources []resource }](ctx, r.Client, rootOf(apiVersion), nil)
	// Every cluster has v1. Another API may be absent, or served by an add-on that is down.
	if status, answered := errors.AsType[statusError](err); answered && apiVersion != "v1" &&
		(status == http.StatusNotFound || status == http.StatusForbidden || status == http.StatusServiceUnavailable) {
		err = nil
	}
	r.served[apiVersion] = list.Resources
	return list.Resources, err
}

type page struct {
	Metadata struct{ Continue string }
	Items    []json.RawMessage
}

func (r *readCall) list(ctx context.Context, c *collection) error {
	names := map[string]bool{}
	for _, ref := range c.wanted {
		names[ref.Name] = true
	}
	query := url.Values{"limit": {pageSize}}
	if name := c.wanted[0].Name; len(names) == 1 && !strings.ContainsAny(name, `\,=`) {
		query.Set("fieldSelector", "metadata.name="+name)
	}
	for {
		next, err := get[page](ctx, r.Client, c.path, query)
		switch status, _ := errors.AsType[statusError](err); {
		case status == http.StatusForbidden:
			r.warn("Listing %s is forbidden, so they are not compared; grant the verb list on them.", c.label)
			return nil
		case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
			r.warn("The cluster cannot list %s, so they are not compared.", c.label)
			return nil
		case err == nil:
			err = r.keep(c, names, next)
		}
		if err != nil {
			return fmt.Errorf("list %s: %w", c.label, err)
		}
		if next.Metadata.Continue == "" {
			return nil
		}
		query.Set("continue", next.Metadata.Continue)
	}
}

func (r *readCall) keep(c *collection, names map[string]bool, p page) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, item := range p.Items {
		var object struct{ Metadata struct{ Name string } }
		if json.Unmarshal(item, &object) != nil {
			return errNotKubernetes
		}
		if names[object.Metadata.Name] {
			if err := r.found.Add(c.wanted[0], item); err != nil {
				return err
			}
		}
	}
	if p.Metadata.Continue == "" {
		for _, ref := range c.wanted {
			r.found.Cover(ref)
		}
	}
	return nil
}

var errNotKubernetes = errors.New("the answer is cut short, or is not a Kubernetes API server's")

// statusError is an answer other than 200. The body is left out, since a proxy's may repeat the request.
type statusError int

func (s statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
	if s == http.StatusUnauthorized {
		text += "; renew the credentials"
	}
	return text
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (answer T, err error) {
	address := c.server.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return answer, errors.Unwrap(err)
	}
	request.Header.Set("Accept", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return answer, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, statusError(response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxPageSize)).Decode(&answer) != nil {
		return answer, cmp.Or(ctx.Err(), errNotKubernetes)
	}
	return answer, nil
}
