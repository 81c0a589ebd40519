package registry

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	godigest "github.com/opencontainers/go-digest"
)

func imageWith(config, annotations string) string {
	return fmt.Sprintf(`{"schemaVersion":2,"config":{"mediaType":"application/vnd.docker.container.image.v1+json","digest":%q},"annotations":{%s}}`,
		godigest.FromString(config), annotations)
}

func TestBuilt(t *testing.T) {
	t.Parallel()
	var stored sync.Map
	store := func(content string) string {
		digest := godigest.FromString(content).String()
		stored.Store(digest, content)
		return digest
	}
	host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		content, ok := stored.Load(path.Base(r.URL.Path))
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, content)
	})
	const (
		right, wrong = `"2026-03-01T13:00:00+01:00"`, `"2020-01-01T00:00:00Z"`
		created      = `"org.opencontainers.image.created":`
	)
	image := func(time, label, annotation string) string {
		config := fmt.Sprintf(`{"created":%s,"config":{"Labels":{%s%s}}}`, time, created, label)
		store(config)
		return store(imageWith(config, created+annotation))
	}
	entry := func(digest, os, architecture, more string) string {
		return fmt.Sprintf(`{"digest":%q,"platform":{"os":%q,"architecture":%q}%s}`, digest, os, architecture, more)
	}
	index := func(annotation string, entries ...string) string {
		return store(fmt.Sprintf(`{"schemaVersion":2,"manifests":[%s],"annotations":{%s%s}}`, strings.Join(entries, ","), created, annotation))
	}
	good, bad, timeless := image(right, wrong, wrong), image(wrong, wrong, wrong), image("null", `"yesterday"`, `""`)
	attestations := entry(bad, "unknown", "unknown", "") + "," +
		entry(bad, "linux", "amd64", `,"annotations":{"vnd.docker.reference.type":"attestation-manifest"}`) + "," +
		entry(bad, "", "", `,"artifactType":"application/spdx+json"`)

	c := newClient(t, Config{})
	for name, test := range map[string]struct {
		digest string
		want   time.Time
	}{
		"config":                  {good, noon},
		"epoch, then annotation":  {image(`"1970-01-01T00:00:00Z"`, wrong, right), noon},
		"buildpacks, then label":  {image(`"1980-01-01T00:00:01Z"`, right, `""`), noon},
		"year one, then label":    {image(`"0001-01-01T00:00:00Z"`, right, `""`), noon},
		"no time":                 {timeless, time.Time{}},
		"amd64":                   {index(wrong, entry(bad, "windows", "amd64", ""), entry(good, "linux", "amd64", "")), noon},
		"first real platform":     {index(wrong, attestations, entry(bad, "", "", ""), entry(good, "linux", "arm64", ""), entry(bad, "linux", "s390x", "")), noon},
		"only attestations":       {index(`""`, attestations), time.Time{}},
		"annotation of the index": {index(right, entry(timeless, "linux", "amd64", "")), noon},
		"index in an index":       {index(wrong, entry(index(wrong, entry(good, "linux", "amd64", "")), "", "", "")), noon},
		"chart":                   {store(`{"schemaVersion":2,"config":{"mediaType":"application/vnd.cncf.helm.config.v1+json"},"annotations":{` + created + right + `}}`), noon},
		"retired format":          {store(`{"schemaVersion":1}`), time.Time{}},
	} {
		if got, err := c.Built(t.Context(), host+"/web", test.digest); err != nil || !got.Equal(test.want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, test.want)
		}
	}

	deep := good
	for range maxIndexDepth + 1 {
		deep = index(wrong, entry(deep, "", "", ""))
	}
	swapped := godigest.FromString("something else").String()
	stored.Store(swapped, `{"schemaVersion":2}`)
	for want, digest := range map[string]string{
		"deeper than":          deep,
		"does not match":       swapped,
		"limit of 4 MiB":       store(strings.Repeat(" ", maxManifest+1)),
		"has no":               store(imageWith("never stored", "")),
		"cannot be understood": index(wrong, entry("../../SECRET", "linux", "amd64", "")),
	} {
		_, err := c.Built(t.Context(), host+"/web", digest)
		wantError(t, err, host, want)
	}
}

func TestDigestWhenHeadGivesNone(t *testing.T) {
	t.Parallel()
	manifest := imageWith("{}", "")
	for _, status := range []int{http.StatusOK, http.StatusMethodNotAllowed} {
		host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead {
				w.WriteHeader(status)
			}
			fmt.Fprint(w, manifest)
		})
		if got, err := newClient(t, Config{}).Digest(t.Context(), host+"/web", "1"); got != godigest.FromString(manifest).String() {
			t.Errorf("HEAD answered %d: got %s, %v", status, got, err)
		}
	}
}
