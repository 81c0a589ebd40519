package clustertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/editor"
)

var documentMarker = regexp.MustCompile(`(?m)^---.*$`)

// Apply applies each document of a YAML text, as kubectl apply --server-side
// does. It creates a missing namespace, with its default service account.
func (c *Cluster) Apply(t testing.TB, yaml string) {
	t.Helper()
	for _, document := range Documents(yaml) {
		check(t, c.TryApply(document))
	}
}

// Documents splits a YAML text, and leaves out the empty documents.
func Documents(yaml string) []string {
	var documents []string
	for _, text := range documentMarker.Split(yaml, -1) {
		if roots, err := editor.Documents([]byte(text)); err != nil || len(roots) > 0 && roots[0].Kind() != editor.KindNull {
			documents = append(documents, text)
		}
	}
	return documents
}

// TryApply is [Cluster.Apply] for one document that the server may refuse.
func (c *Cluster) TryApply(document string) error {
	path, err := c.prepare(document)
	if err == nil {
		_, err = c.send(http.MethodPatch, path+"?fieldManager=test&force=true&fieldValidation=Strict", []byte(document))
	}
	return err
}

// Delete removes the object that a document names, at once.
func (c *Cluster) Delete(t testing.TB, document string) {
	t.Helper()
	path, err := c.prepare(document)
	check(t, err)
	_, err = c.send(http.MethodDelete, path+"?gracePeriodSeconds=0&propagationPolicy=Background", nil)
	check(t, err)
}

// Get returns the server's JSON for a path such as /api/v1/namespaces/shop/pods.
func (c *Cluster) Get(t testing.TB, path string) []byte {
	t.Helper()
	answer, err := c.send(http.MethodGet, path, nil)
	check(t, err)
	return answer
}

// prepare returns the path of a document's object, whose namespace it creates.
func (c *Cluster) prepare(document string) (string, error) {
	field := func(keys ...string) string {
		node, _ := editor.Get([]byte(document), editor.Keys(keys...))
		return node.Text()
	}
	root := "/apis/" + field("apiVersion")
	if root == "/apis/v1" {
		root = "/api/v1"
	}
	answer, err := c.send(http.MethodGet, root, nil)
	if err != nil {
		return "", err
	}
	var served struct {
		Resources []struct {
			Name, Kind string
			Namespaced bool
		}
	}
	if err := json.Unmarshal(answer, &served); err != nil {
		return "", err
	}
	kind := field("kind")
	for _, r := range served.Resources {
		if r.Kind != kind || strings.Contains(r.Name, "/") {
			continue
		}
		if r.Namespaced {
			namespace := cmp.Or(field("metadata", "namespace"), "default")
			root, err = root+"/namespaces/"+namespace, c.createNamespace(namespace)
		}
		return root + "/" + r.Name + "/" + field("metadata", "name"), err
	}
	return "", fmt.Errorf("%s has no kind %q", root, kind)
}

func (c *Cluster) createNamespace(name string) error {
	if c.namespaces[name] {
		return nil
	}
	path := "/api/v1/namespaces/" + name
	_, err := c.send(http.MethodPatch, path+"?fieldManager=setup", fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %q}}", name))
	if err == nil {
		_, err = c.send(http.MethodPatch, path+"/serviceaccounts/default?fieldManager=setup", []byte("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}"))
	}
	c.namespaces[name] = err == nil
	return err
}
