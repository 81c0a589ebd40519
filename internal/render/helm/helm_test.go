package helm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/render/helm"
	"github.com/intact/intact/internal/render/kustomize"
)

var renderer = helm.Renderer{Kustomize: kustomize.New()}

// tree has texts by path.
type tree map[string]string

func (files tree) with(others ...tree) tree {
	all := maps.Clone(files)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

func (files tree) under(folder string) tree {
	moved := tree{}
	for name, text := range files {
		moved[folder+"/"+name] = text
	}
	return moved
}

func (files tree) list(t testing.TB) *filetree.Listing {
	t.Helper()
	memory := filetree.Memory{}
	for name, text := range files {
		memory[name] = []byte(text)
	}
	listing, err := filetree.List(memory)
	must(t, err)
	return listing
}

func (files tree) packed(t testing.TB) string {
	t.Helper()
	var out bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(t, entries.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(files[name])), Mode: 0o644}))
		_, err := entries.Write([]byte(files[name]))
		must(t, err)
	}
	must(t, errors.Join(entries.Close(), zipped.Close()))
	return out.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func chartYAML(name, more string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + more
}

// configMap is a template with some entries of data, each on a line of its own from line 5.
func configMap(name string, entries ...string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: \"" + name + "\"}\ndata:\n  " + strings.Join(entries, "\n  ") + "\n"
}

// small is a chart at web with one ConfigMap.
func small(entries ...string) tree {
	return tree{"web/Chart.yaml": chartYAML("web", ""), "web/templates/a.yaml": configMap("a", entries...)}
}

func rootOf(release render.Release) render.Root {
	release.Name = "shop"
	return render.Root{Path: "web", File: "release.yaml", Release: &release}
}

func valuesOf(text string) render.Release {
	return render.Release{Values: []render.Values{{Text: text}}}
}

func jobOf(t testing.TB, files tree, root render.Root, fetch render.Fetch) (render.Job, error) {
	t.Helper()
	in, err := renderer.Gather(files.list(t), root, fetch)
	must(t, err)
	return in.Job()
}

func build(t testing.TB, files tree, root render.Root, fetch render.Fetch) (render.Output, error) {
	t.Helper()
	job, err := jobOf(t, files, root, fetch)
	if err != nil {
		return render.Output{}, err
	}
	return renderer.Render(job)
}

// dataOf builds a root, and returns the data of its last object.
func dataOf(t *testing.T, files tree, root render.Root, fetch render.Fetch) (data map[string]string, notes string) {
	t.Helper()
	out, err := build(t, files, root, fetch)
	must(t, err)
	var object struct{ Data map[string]string }
	must(t, yaml.Unmarshal(out.Objects[len(out.Objects)-1].Text, &object))
	return object.Data, strings.Join(out.Notes, "\n")
}

const (
	crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: zones.example.com}
spec: {group: example.com, scope: Cluster, names: {kind: Zone}}
`
	hooks = `{{- range list "pre-install" "post-upgrade, pre-delete" "test" "crd-install" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ . | replace ", " "-" }}
  annotations: {helm.sh/hook: {{ quote . }}}
{{- end }}
`
)

// umbrella has every kind of vendored dependency, and the ways in which values pass between them.
func umbrella(t testing.TB) tree {
	sub := func(name string) tree {
		return tree{
			"Chart.yaml":       chartYAML(name, ""),
			"values.yaml":      "size: 1\nglobal: {zone: own, own: kept}\nexports: {shared: {exported: " + name + "}}\nport: {number: 5432}\n",
			"templates/a.yaml": configMap("{{ .Release.Name }}-{{ .Chart.Name }}", "values: {{ toJson .Values | quote }}", "template: {{ .Template.Name }}"),
		}
	}
	return tree{
		"Chart.yaml": chartYAML("web", `appVersion: "2.10"
dependencies:
- {name: db, version: 1.x, alias: first, condition: "first.enabled,global.on", import-values: [shared]}
- {name: db, version: 1.x, alias: second, tags: [extra], import-values: [{child: port, parent: imported}]}
- {name: cache, version: ^1.0.0, condition: cache.enabled}
- {name: lib, version: 1.0.0}
`),
		"values.yaml": "global: {zone: north}\nsecond: {size: 2}\nbig: 12345678\ngone: {a: 1}\nlist: [1, 2]\ngreeting: 'to {{ .Release.Namespace }}'\n",
		".helmignore": "*.bak\nprivate/\n",
		"conf/a.ini":  "a=1\n", "conf/b.bak": "old", "private/c.ini": "c=1\n",
		"crds/zone.yaml":         crd,
		"templates/NOTES.txt":    "Installed {{ .Release.Name }}: see: this",
		"templates/.hidden.yaml": "{{ fail }}",
		"templates/empty.yaml":   "# nothing\n---\n",
		"templates/hooks.yaml":   hooks,
		"templates/a.yaml": configMap(`{{ include "lib.name" . }}`,
			"values: {{ toJson .Values | quote }}", "big: {{ .Values.big | quote }}", "greeting: {{ tpl .Values.greeting . }}",
			`files: "{{ range $name, $_ := .Files.Glob "**" }}{{ $name }} {{ end }}"`, `sum: {{ .Files.Get "conf/a.ini" | sha256sum }}`,
			"release: {{ toJson .Release | quote }}", "app: {{ .Chart.AppVersion | quote }}", "kube: {{ .Capabilities.KubeVersion.GitVersion }}-{{ .Capabilities.KubeVersion }}",
			`has: "{{ .Capabilities.APIVersions.Has "apps/v1" }} {{ has "v1" (deepCopy $).Capabilities.APIVersions }}"`,
			`counts: "{{ until 3 }} {{ until -2 }} {{ untilStep 1 9 4 }} {{ seq 5 -2 1 }} {{ repeat 2 "ab" }}"`,
			`dates: "{{ dateInZone "2006" 86400 "UTC" }} {{ toDate "2006-01-02" "2020-02-03" | date "Jan" }} {{ durationRound "49h" }}"`,
			`sealed: {{ encryptAES "key" "plain" | decryptAES "key" }}`, `found: {{ lookup "v1" "Secret" "a" "b" | toJson | quote }}`, "block: |\n    text"),
		"charts/lib/Chart.yaml":          chartYAML("lib", "type: library\n"),
		"charts/lib/templates/_name.tpl": `{{ define "lib.name" }}{{ .Release.Name }}-{{ .Chart.Name }}{{ end }}`,
		"charts/_unused/Chart.yaml":      "broken: [",
		"charts/cache-1.0.0.tgz":         sub("cache").with(sub("inner").under("charts/inner"), tree{"crds/b.yaml": strings.ReplaceAll(crd, "zones", "areas")}).packed(t),
	}.with(sub("db").under("charts/db")).under("web")
}

// printed returns the sorted texts of the objects that the real Helm gives.
func printed(t *testing.T, folder string, args ...string) (texts []string) {
	t.Helper()
	args = append([]string{"template", "shop", "web", "--namespace", "sales", "--kube-version", common.DefaultCapabilities.KubeVersion.Version}, args...)
	cmd := exec.Command(programtest.Path(t, "helm"), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = folder, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	for document := range strings.SplitSeq("\n"+string(out), "\n---") {
		object, err := yaml.YAMLToJSON([]byte(document + "\n"))
		must(t, err)
		if text, _ := yaml.JSONToYAML(object); string(object) != "null" {
			texts = append(texts, string(text))
		}
	}
	slices.Sort(texts)
	return texts
}

func TestRenderEqualsHelmTemplate(t *testing.T) {
	files := umbrella(t).with(tree{
		"off.yaml":  "first: {enabled: false}\ncache: {enabled: false}\n",
		"tags.yaml": "tags: {extra: false}\nglobal: {zone: south}\ngone: null\n---\nlist: [3]\n",
	})
	folder := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	for name, test := range map[string]struct {
		release render.Release
		args    string
		objects int
	}{
		"defaults":   {render.Release{}, "--include-crds", 10},
		"conditions": {render.Release{Values: []render.Values{{File: "off.yaml"}}}, "--include-crds -f off.yaml", 6},
		"layers": {
			render.Release{SkipCRDs: true, SkipHooks: true, Values: []render.Values{{File: "tags.yaml"}, {Set: "first.size=2000000,list[1]=x"}, {SetString: "cache.inner.size=7"}}},
			"--no-hooks -f tags.yaml --set first.size=2000000,list[1]=x --set-string cache.inner.size=7", 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.release.Namespace, test.release.AsPrinted = "sales", true
			out, err := build(t, files, rootOf(test.release), nil)
			must(t, err)
			var got []string
			for _, o := range out.Objects {
				got = append(got, string(o.Text))
			}
			slices.Sort(got)
			if want := printed(t, folder, strings.Fields(test.args)...); !slices.Equal(got, want) || len(got) != test.objects {
				t.Errorf("got %d objects:\n%s\nHelm gives:\n%s", len(got), strings.Join(got, "---\n"), strings.Join(want, "---\n"))
			}
		})
	}
}

func TestObjectsHaveNamespaceKeyAndFile(t *testing.T) {
	files := umbrella(t).with(tree{"web/templates/list.yaml": `apiVersion: v1
kind: List
items:
- {apiVersion: example.com/v1, kind: Zone, metadata: {name: z}}
- {apiVersion: v1, kind: Namespace, metadata: {name: ns}}
- {apiVersion: v1, kind: Service, metadata: {name: s, namespace: other}}
`})
	out, err := build(t, files, rootOf(render.Release{Namespace: "sales"}), nil)
	must(t, err)
	var got []string
	for _, o := range out.Objects {
		got = append(got, o.Key+" "+o.File)
	}
	want := []string{
		"default_customresourcedefinition_zones.example.com.yaml web/crds/zone.yaml",
		"default_customresourcedefinition_areas.example.com.yaml web/charts/cache-1.0.0.tgz",
		"sales_configmap_shop-inner.yaml web/charts/cache-1.0.0.tgz",
		"sales_configmap_shop-cache.yaml web/charts/cache-1.0.0.tgz",
		"sales_configmap_shop-first.yaml web/charts/db/templates/a.yaml",
		"sales_configmap_shop-second.yaml web/charts/db/templates/a.yaml",
		"sales_configmap_shop-web.yaml web/templates/a.yaml",
		"sales_job_pre-install.yaml web/templates/hooks.yaml",
		"sales_job_post-upgrade-pre-delete.yaml web/templates/hooks.yaml",
		"default_zone_z.yaml web/templates/list.yaml",
		"default_namespace_ns.yaml web/templates/list.yaml",
		"other_service_s.yaml web/templates/list.yaml",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestCRLFAndBOMChangeNothing(t *testing.T) {
	clean := small("a: {{ .Values.a }}", "b: |\n    {{ .Values.b }}").with(tree{
		"web/values.yaml": "a: one\n", "prod.yaml": "b: two\n", "web/.helmignore": "bad.yaml\n", "web/templates/bad.yaml": "{{ fail }}", "web/templates/hooks.yaml": hooks,
	})
	windows := tree{}
	for name, text := range clean {
		windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	root := rootOf(render.Release{Values: []render.Values{{File: "prod.yaml"}}})
	want, err := build(t, clean, root, nil)
	must(t, err)
	got, err := build(t, windows, root, nil)
	must(t, err)
	if len(got.Objects) != 3 || !slices.EqualFunc(got.Objects, want.Objects, func(a, b render.Object) bool { return bytes.Equal(a.Text, b.Text) }) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPostRenderers(t *testing.T) {
	pod := func(name, annotations string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + ", annotations: {" + annotations + "}}\nspec: {containers: [{name: c, image: 'web:1'}], priority: 2000000}\n"
	}
	files := tree{"web/Chart.yaml": chartYAML("web", ""), "web/crds/a.yaml": crd, "web/templates/a.yaml": pod("a", ""), "web/templates/b.yaml": pod("b", "helm.sh/hook: pre-install")}
	var release render.Release
	must(t, yaml.Unmarshal([]byte(`
namespace: sales
labels: {team: shop}
postRenderers:
- images: [{name: web, newName: mirror/web}]
  patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostname: h}}'}]
- images: [{name: mirror/web, newTag: "2"}]
`), &release))
	out, err := build(t, files, rootOf(release), nil)
	must(t, err)
	const want = `apiVersion: v1
kind: Pod
metadata:
  labels:
    team: shop
  name: a
  namespace: sales
spec:
  containers:
  - image: mirror/web:2
    name: c
  hostname: h
  priority: 2000000
`
	if a := out.Objects[1]; string(a.Text) != want || a.File != "web/templates/a.yaml" {
		t.Errorf("got from %s:\n%s", a.File, a.Text)
	}
	if bytes.Contains(out.Objects[0].Text, []byte("team")) || !bytes.Contains(out.Objects[2].Text, []byte("mirror/web:2")) {
		t.Errorf("the CRD must stay as it is, and the hook must not: %s", out.Objects)
	}
	release.HooksAsRendered = true
	out, err = build(t, files, rootOf(release), nil)
	must(t, err)
	if hook := out.Objects[1]; hook.Name != "b" || !bytes.Contains(hook.Text, []byte("image: web:1")) {
		t.Errorf("the hook became %s", hook.Text)
	}
}

func TestValuesOnly(t *testing.T) {
	job, err := jobOf(t, umbrella(t), rootOf(valuesOf("first: {size: 9}")), nil)
	must(t, err)
	job.ValuesOnly = true
	out, err := renderer.Render(job)
	must(t, err)
	var values struct{ First, Second, Cache struct{ Size int } }
	must(t, yaml.Unmarshal(out.Objects[0].Text, &values))
	if len(out.Objects) != 1 || values.First.Size != 9 || values.Second.Size != 2 || values.Cache.Size != 1 {
		t.Errorf("got %s", out.Objects)
	}
}

func TestStandInsAreFixedAndRecognised(t *testing.T) {
	calls := []string{
		"randAlphaNum 5 | lower", "randAlpha 20 | upper", "randAscii 8", "randNumeric 6", "randBytes 16", "randBytes 16 | b64enc", "uuidv4",
		"now", "now | unixEpoch", `now | date "20060102150405"`, `date "2006-01-02" ""`, `htmlDate ""`, `dateInZone "15:04:05" "" "UTC"`,
		`bcrypt "a"`, `htpasswd "u" "p" | b64enc`, `encryptAES "k" "v"`, `genPrivateKey "rsa"`, `(genCA "ca" 1).Cert | b64enc`,
		`(genSignedCert "a" nil (list "a") 1 (genCA "ca" 1)).Key`, `(genSelfSignedCert "a" nil nil 1).Cert`, `(genCAWithKey "a" 1 (genPrivateKey "rsa")).Key`,
		`(buildCustomCert ((genCA "a" 1).Cert | b64enc) "").Cert`, `printf "password: %s" (randAlphaNum 9 | b64enc) | sha256sum`, "randAlpha 9 | adler32sum",
	}
	var entries []string
	for i, call := range calls {
		entries = append(entries, strings.Repeat("k", i+1)+": {{ "+call+" | quote }}")
	}
	data, notes := dataOf(t, small(entries...), rootOf(render.Release{}), nil)
	// Another call before them must not move the others.
	again, _ := dataOf(t, small(append([]string{"first: {{ randAlpha 9 }}"}, entries...)...), rootOf(render.Release{}), nil)
	for i, call := range calls {
		if key := strings.Repeat("k", i+1); !render.HasStandIn(data[key]) || data[key] != again[key] {
			t.Errorf("%s gives %q, then %q", call, data[key], again[key])
		}
	}
	if !strings.Contains(notes, "stand in") {
		t.Errorf("the notes are %q", notes)
	}

	data, _ = dataOf(t, small(`a: "{{ keys .Values }} {{ values .Values }} {{ shuffle "abc" }} {{ randInt 3 9 }} {{ ago now }} {{ getHostByName "localhost" }}"`,
		`b: {{ eq (bcrypt "a") (bcrypt "b") | quote }}`, `c: {{ sha1sum "" }}`), rootOf(valuesOf("{d: 4, b: 2, a: 1, c: 3}")), nil)
	if want := (map[string]string{"a": "[a b c d] [1 2 3 4] abc 3 0s ", "b": "false", "c": "da39a3ee5e6b4b0d3255bfef95601890afd80709"}); !maps.Equal(data, want) || render.HasStandIn(data["c"]) {
		t.Errorf("got %q", data)
	}
}

const strictSchema = `{"properties": {"port": {"type": "integer"}, "password": {"pattern": "^x"}}}`

func TestNotes(t *testing.T) {
	for name, test := range map[string]struct {
		files   tree
		release render.Release
		want    string
	}{
		"none":          {small(`a: "{{ .Capabilities.APIVersions.Has "apps/v1" }}"`), render.Release{}, ""},
		"lookup":        {small(`a: "{{ lookup "v1" "Secret" "" "" }}"`), render.Release{}, "calls lookup"},
		"api":           {small(`a: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"`), render.Release{}, "whether the cluster has example.com/v1"},
		"api given":     {small(`a: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"`), render.Release{APIVersions: []string{"example.com/v1"}}, ""},
		"kubeVersion":   {small("a: b").with(tree{"web/Chart.yaml": chartYAML("web", "kubeVersion: '>=9'")}), render.Release{}, "needs Kubernetes >=9"},
		"unknown":       {small("a: b"), render.Release{Unknown: []string{"Some are elsewhere."}}, "Some are elsewhere."},
		"remote schema": {small("a: b").with(tree{"web/values.schema.json": `{"$ref": "http://127.0.0.1:1/s.json#/a"}`}), render.Release{}, "refers to another document"},
		"variable":      {small("a: b").with(tree{"web/values.schema.json": strictSchema}), valuesOf("port: ${PORT}"), ".port must be of type integer"},
		"stale": {
			small("a: b").with(tree{"web/Chart.yaml": chartYAML("web", "dependencies: [{name: db, version: 2.0.0}]"), "web/charts/db/Chart.yaml": chartYAML("db", "")}),
			render.Release{}, "db 2.0.0, but 1.0.0 is vendored",
		},
	} {
		if _, notes := dataOf(t, test.files, rootOf(test.release), nil); !strings.Contains(notes, test.want) || (notes == "") != (test.want == "") {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func TestMarkedSkipsSchemaAndNotes(t *testing.T) {
	job, err := jobOf(t, small("a: b").with(tree{"web/values.schema.json": strictSchema, "web/templates/NOTES.txt": `{{ fail "no" }}`}), rootOf(valuesOf("port: 80-intact")), nil)
	must(t, err)
	job.Marked = true
	if out, err := renderer.Render(job); err != nil || len(out.Objects) != 1 {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestFailures(t *testing.T) {
	nested := tree{"Chart.yaml": chartYAML("db", "")}
	for range 20 {
		nested = nested.with(tree{"charts/db-1.0.0.tgz": nested.packed(t)})
	}
	half := tree{"Chart.yaml": chartYAML("db", ""), "zeros": strings.Repeat("\x00", 51<<20)}.packed(t)
	beside := func(name, text string) tree { return small("a: b").with(tree{"web/" + name: text}) }
	for name, test := range map[string]struct {
		files tree
		want  string
	}{
		"required":  {small(`a: {{ required "a host is needed" .Values.host }}`), "web/templates/a.yaml:5: a host is needed"},
		"fail":      {small(`a: {{ fail (printf "bad %s or %s" .Values.password (b64enc .Values.password)) }}`), "web/templates/a.yaml:5: bad … or …"},
		"nil":       {small("a: b", "c: {{ .Values.db.host }}"), "web/templates/a.yaml:6: nil pointer evaluating interface {}.host"},
		"syntax":    {small("a: {{ nothing }}"), `web/templates/a.yaml:5: function "nothing" not defined`},
		"range":     {small("a: {{ range .Values.password }}{{ end }}"), "web/templates/a.yaml:5: range can't iterate over …"},
		"tpl":       {small(`a: {{ tpl (print .Values.password "{{") . }}`), "web/templates/a.yaml:5: error calling tpl: cannot parse template … template: … unclosed action"},
		"include":   {small(`a: {{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`), "web/templates/a.yaml:5: a template includes itself without end"},
		"until":     {small("a: {{ range until 1e9 }}{{ end }}"), "web/templates/a.yaml:5: it asks for more than the limit of 1000000 items"},
		"seq":       {small("a: {{ seq 1e9 }}"), "web/templates/a.yaml:5: it asks for more than the limit of 1000000 items"},
		"repeat":    {small(`a: {{ repeat 1e9 "a" }}`), "web/templates/a.yaml:5: it asks for more than the limit of 64 MiB"},
		"yaml":      {small("a: {{ .Values.password }}: b"), "web/templates/a.yaml: in what it renders: invalid YAML at line 5"},
		"alias":     {small("a: *{{ .Values.password }}"), "web/templates/a.yaml: in what it renders: the YAML is invalid, or not of the right shape"},
		"no kind":   {beside("templates/b.yaml", "a: b"), "web/templates/b.yaml: in what it renders: a document has no kind or no apiVersion"},
		"schema":    {beside("values.schema.json", strictSchema), "the values do not meet the schema of web: .password breaks the rule pattern"},
		"values":    {beside("values.yaml", "a: b\nc: d: e\n"), "web: cannot load values.yaml: invalid YAML at line 2"},
		"library":   {beside("Chart.yaml", chartYAML("web", "type: library")), "web is a library chart, which cannot be installed"},
		"dots":      {beside("charts/db.tgz", tree{"../../x": ""}.packed(t)), `web/charts/db.tgz: the archive has a path that is absolute or has ".." in it`},
		"damaged":   {beside("charts/db.tgz", half[:900]), "web/charts/db.tgz: it is not a chart's archive, or is damaged"},
		"too large": {beside("charts/a.tgz", half).with(tree{"web/charts/b.tgz": half}), "web/charts/b.tgz: unpacked, the chart is past the limit of 100 MiB"},
		"nested":    {beside("charts/db.tgz", nested.packed(t)), "web/charts/db.tgz: subcharts are nested past the limit of 16"},
		"packed": {
			beside("charts/db.tgz", tree{"Chart.yaml": chartYAML("db", ""), "templates/b.yaml": "\n{{ fail `no` }}"}.packed(t)),
			"web/charts/db.tgz/templates/b.yaml:2: no",
		},
	} {
		if _, err := build(t, test.files, rootOf(valuesOf("password: hunter2")), nil); err == nil || err.Error() != test.want {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	job, err := jobOf(b, umbrella(b), rootOf(render.Release{Namespace: "sales"}), nil)
	must(b, err)
	for b.Loop() {
		_, err := renderer.Render(job)
		must(b, err)
	}
}
