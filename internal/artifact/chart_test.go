package artifact

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/render"
)

func TestVersionsOfAChart(t *testing.T) {
	charts := web("1.0.0", "1.2.0", "1.10.0", "2.0.0+b7", "v2.1.0", "3.0.0-rc.1")
	repository, oci := artifacttest.Serve(t, charts...), artifacttest.StartRegistry(t, charts...)
	for _, url := range []string{repository.URL, oci.URL + "/"} {
		c := newCache(t, Config{Registry: oci.Client})
		for asked, want := range map[string]string{
			"": "v2.1.0", "*": "v2.1.0", "1.2.0": "1.2.0", "1.x": "1.10.0", "1.2": "1.2.0", "~1.0": "1.0.0", ">=1.0.0 <2.1.0": "2.0.0+b7",
			"2.0.0+b7": "2.0.0+b7", "v2.1.0": "v2.1.0", ">=1.0.0-0": "3.0.0-rc.1", "3.0.0-rc.1": "3.0.0-rc.1",
		} {
			got := fetch(t, c, chart(url, asked))
			if got.Version != want || !strings.Contains(chartYAML(t, got), "version: "+want+"\n") {
				t.Errorf("%s: %q gave %s, want %s", url, asked, got.Version, want)
			}
		}
		refused(t, c, chart(url, "9.x"), "no version that matches")
		refused(t, c, chart(url, "1.2.1"), "1.2.1")
		refused(t, c, chart(url, "newest"), "neither a version nor a range")
		refused(t, c, render.Remote{Kind: render.RemoteChart, URL: url, Chart: "api"}, "api")
	}
	requests := repository.Requests()
	if slices.Sort(requests); len(requests) != 7 || len(slices.Compact(requests)) != 7 {
		t.Errorf("want the index and six archives once each, got %v", requests)
	}
	// Only an index is searched for another spelling of an exact version.
	c := newCache(t, Config{Registry: oci.Client})
	if got := fetch(t, c, chart(repository.URL, "2.1.0")); got.Version != "v2.1.0" {
		t.Errorf("got %s", got.Version)
	}
	refused(t, c, chart(oci.URL, "2.1.0"), "has no charts/web:2.1.0")
}

func TestAddressesInAnIndex(t *testing.T) {
	storage, oci := artifacttest.Serve(t, web("1.0.0")...), artifacttest.StartRegistry(t, web("2.0.0+b7")...)
	archive := filepath.Join(storage.Dir, "web-1.0.0.tgz")
	check(t, os.Mkdir(filepath.Join(storage.Dir, "stable"), 0o700))
	write(t, filepath.Join(storage.Dir, "stable", "index.yaml"), `entries:
  web:
  - {version: 1.0.0, urls: [../web-1.0.0.tgz]}
  - {version: 1.0.1, urls: [/web-1.0.0.tgz]}
  - {version: 1.0.2, urls: ["`+storage.URL+`/web-1.0.0.tgz"]}
  - {version: 1.0.3, urls: [/web-1.0.0.tgz], digest: `+strings.Repeat("a", 64)+`}
  - {version: 1.0.4, urls: ["file://`+archive+`"]}
  - {version: 1.0.5}
  - {version: 1.0.6, urls: [gone.tgz]}
  - {version: 1.1.0+old, urls: [gone.tgz], created: "2024-01-01T00:00:00Z"}
  - {version: 1.1.0+new, urls: [/web-1.0.0.tgz], created: "2025-01-01T00:00:00Z"}
  - {version: 2.0.0+b7, urls: ["`+oci.URL+`/web:2.0.0+b7"]}
`)
	c, url := newCache(t, Config{Registry: oci.Client}), storage.URL+"/stable"
	for asked, want := range map[string]string{"1.0.0": "1.0.0", "1.0.1": "1.0.0", "1.0.2": "1.0.0", "1.1.x": "1.0.0", "2.x": "2.0.0+b7"} {
		if got := chartYAML(t, fetch(t, c, chart(url, asked))); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", asked, got)
		}
	}
	refused(t, c, chart(url, "1.0.3"), "does not have the digest")
	refused(t, c, chart(url, "1.0.4"), "no http, https or oci address")
	refused(t, c, chart(url, "1.0.5"), "no http, https or oci address")
	refused(t, c, chart(url, "1.0.6"), "404")
	refused(t, c, chart("file://"+storage.Dir, "1.0.0"), "not a valid http or https address")
}

func TestArtifacts(t *testing.T) {
	oci := artifacttest.StartRegistry(t, web("1.0.0", "1.1.0-rc.1", "1.1.0-test.1", "2.0.0+b7")...)
	oci.Tag(t, "charts/web", "1.0.0", "latest")
	c := newCache(t, Config{Registry: oci.Client})
	at := func(ref render.Ref, mediaType string) render.Remote {
		return render.Remote{Kind: render.RemoteOCI, URL: oci.URL + "/web", Ref: ref, MediaType: mediaType}
	}
	digest, err := oci.Client.Digest(t.Context(), oci.Host+"/charts/web", "1.1.0-rc.1")
	check(t, err)
	for remote, want := range map[render.Remote]string{
		at(render.Ref{}, ""):                                             "1.0.0",
		at(render.Ref{Tag: "2.0.0_b7"}, ""):                              "2.0.0+b7",
		at(render.Ref{SemVer: "*", Tag: "1.1.0-rc.1"}, ""):               "1.0.0",
		at(render.Ref{SemVer: "*"}, chartLayer):                          "2.0.0+b7",
		at(render.Ref{SemVer: ">=1.0.0-0"}, ""):                          "1.1.0-test.1",
		at(render.Ref{SemVer: ">=1.0.0-0", SemVerFilter: `-rc\.`}, ""):   "1.1.0-rc.1",
		at(render.Ref{Digest: digest, SemVer: "*", Tag: "2.0.0_b7"}, ""): "1.1.0-rc.1",
	} {
		got := fetch(t, c, remote)
		if !strings.Contains(chartYAML(t, got), "version: "+want+"\n") || (got.Digest == digest) != (want == "1.1.0-rc.1") {
			t.Errorf("%+v gave %+v, want %s", remote.Ref, got, want)
		}
	}
	refused(t, c, at(render.Ref{}, "text/plain"), "no layer of the type text/plain")
	refused(t, c, at(render.Ref{Tag: "../x"}, ""), "neither a tag nor a digest")
	refused(t, c, at(render.Ref{Digest: "sha256:" + strings.Repeat("0", 64)}, ""), "has no charts/web@sha256")
	refused(t, c, at(render.Ref{SemVer: "*", SemVerFilter: "("}, ""), "not a regular expression")

	down(t, newCache(t, Config{}), at(render.Ref{}, ""), "requires a login")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(oci.DockerConfigDir, "config.json"))
	fetch(t, New(Config{}), at(render.Ref{}, ""))
	oci.SetDown(true)
	down(t, c, at(render.Ref{Tag: "stable"}, ""), "503")
}
