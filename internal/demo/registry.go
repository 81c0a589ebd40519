package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/opencontainers/go-digest"
)

// registryHost is the registry that the example's manifests name.
const registryHost = "registry.example.com"

// Registry stands in for the example's registry, on loopback. Clients can only
// read from it. Its images have a build time and no layers.
type Registry struct {
	file   string
	url    string
	server *http.Server

	mu     sync.RWMutex
	builds map[string][]build // by repository path, oldest first
}

// build is all that is stored of an image. Its content, and so its digest, follow from it.
type build struct {
	Tag   string    `json:"tag"`
	Built time.Time `json:"built"`
}

// StartRegistry serves the images that are recorded in dir, or a new history if there are none.
func StartRegistry(dir string) (*Registry, error) {
	r := &Registry{file: filepath.Join(dir, "demo-registry.json")}
	if err := r.load(); err != nil {
		return nil, fmt.Errorf("start the example registry: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the example registry: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v2/{$}", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /v2/{team}/{image}/{kind}/{reference}", r.serve)
	r.url = "http://" + listener.Addr().String()
	r.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = r.server.Serve(listener) }() // ends with Close
	return r, nil
}

// Routes returns the value for registry.Config's field of that name.
func (r *Registry) Routes() map[string]string { return map[string]string{registryHost: r.url} }

// Close stops the registry.
func (r *Registry) Close() { _ = r.server.Close() }

// Publish adds the next version of a repository such as "registry.example.com/shop/cart", built now, and returns its tag.
func (r *Registry) Publish(ctx context.Context, repository string) (tag string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	name, ours := strings.CutPrefix(repository, registryHost+"/")
	before := r.builds[name]
	if !ours || len(before) == 0 {
		return "", fmt.Errorf("the example registry has no repository %s; choose one of the example's images", repository)
	}
	next := build{Tag: nextTag(name, before), Built: time.Now().UTC()}
	r.builds[name] = append(before, next)
	if err := r.save(); err != nil {
		r.builds[name] = before
		return "", fmt.Errorf("publish %s: %w", repository, err)
	}
	return next.Tag, nil
}

func (r *Registry) load() error {
	text, err := os.ReadFile(r.file)
	if errors.Is(err, fs.ErrNotExist) {
		r.builds = seedBuilds(time.Now())
		return r.save()
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &r.builds); err != nil {
		return fmt.Errorf("%s is damaged (%w); delete it to start the images afresh", r.file, err)
	}
	return nil
}

func (r *Registry) save() error {
	text, err := json.Marshal(r.builds)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(r.file+".new", text, 0o644); err != nil {
		return err
	}
	return os.Rename(r.file+".new", r.file)
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	name := path.Join(request.PathValue("team"), request.PathValue("image"))
	kind, reference := request.PathValue("kind"), request.PathValue("reference")
	r.mu.RLock()
	builds := r.builds[name]
	r.mu.RUnlock()

	if kind == "tags" && reference == "list" && len(builds) > 0 {
		list := struct {
			Name string   `json:"name"`
			Tags []string `json:"tags"`
		}{Name: name}
		for _, b := range builds {
			list.Tags = append(list.Tags, b.Tag)
		}
		slices.Sort(list.Tags)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(list) // fails only if the client has gone
		return
	}
	for _, b := range builds {
		manifest, config := b.content(name)
		switch {
		case kind == "manifests" && (reference == b.Tag || reference == digest.FromString(manifest).String()):
			serveContent(w, types.OCIManifestSchema1, manifest)
			return
		case kind == "blobs" && reference == digest.FromString(config).String():
			serveContent(w, types.OCIConfigJSON, config)
			return
		}
	}
	http.NotFound(w, request)
}

func serveContent(w http.ResponseWriter, mediaType types.MediaType, content string) {
	w.Header().Set("Content-Type", string(mediaType))
	w.Header().Set("Docker-Content-Digest", digest.FromString(content).String())
	fmt.Fprint(w, content)
}

func (b build) content(name string) (manifest, config string) {
	config = fmt.Sprintf(`{"created":%q,"os":"linux","architecture":"amd64","config":{"Labels":{"org.opencontainers.image.title":%q,"org.opencontainers.image.version":%q}},"rootfs":{"type":"layers","diff_ids":[]}}`,
		b.Built.Format(time.RFC3339Nano), name, b.Tag)
	manifest = fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":{"mediaType":%q,"digest":%q,"size":%d},"layers":[]}`,
		types.OCIManifestSchema1, types.OCIConfigJSON, digest.FromString(config), len(config))
	return manifest, config
}
