package flux

import (
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// readAmong reads the HelmRelease shop/web with a spec, in a cluster with some other objects.
func readAmong(t *testing.T, spec string, others ...string) (Install, error) {
	t.Helper()
	release := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nextra: 9007199254740993\nspec: {" + spec + "}"
	objects, err := yamlnav.Documents("cluster.yaml", []byte(strings.Join(append([]string{release}, others...), "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return ReadRelease(objects[0], func(group, kind, namespace, name string) (yamlnav.Document, bool) {
		for _, o := range objects {
			if o.Group() == group && o.Text("kind") == kind && o.Text("metadata", "namespace") == namespace && o.Text("metadata", "name") == name {
				return o, true
			}
		}
		return yamlnav.Document{}, false
	})
}

func sourceObject(kind, namespace, spec string) string {
	return "{apiVersion: source.toolkit.fluxcd.io/v1, kind: " + kind + ", metadata: {name: s, namespace: " + namespace + "}, spec: {" + spec + "}}"
}

func valuesObject(kind, name, fields string) string {
	return "{apiVersion: v1, kind: " + kind + ", metadata: {name: " + name + ", namespace: shop}, " + fields + "}"
}

const fromGit = "chart: {spec: {chart: ./charts/web/, sourceRef: {kind: GitRepository, name: s}}}"

func TestReleaseChart(t *testing.T) {
	const fromRepository, fromOCI = "chart: {spec: {chart: web, version: 1.10, sourceRef: {kind: HelmRepository, name: s}}}", "chartRef: {kind: OCIRepository, name: s}"
	repository, oci := SourceRef{"HelmRepository", "shop", "s"}, SourceRef{"OCIRepository", "shop", "s"}
	for name, test := range map[string]struct {
		spec    string
		sources []string
		want    Install
	}{
		"repository": {fromRepository, []string{sourceObject("HelmRepository", "shop", "url: 'oci://r.example/c', type: oci, insecure: true")}, Install{
			Source: repository, ChartName: "web", ChartVersion: "1.10",
			Remote: &render.Remote{Kind: render.RemoteChart, URL: "oci://r.example/c", Chart: "web", Ref: render.Ref{SemVer: "1.10"}, Insecure: true},
		}},
		"missing": {fromRepository + ", suspend: true", nil, Install{
			Source: repository, ChartName: "web", ChartVersion: "1.10", Unknown: "its HelmRepository shop/s is not in git", Suspended: true,
		}},
		"git": {fromGit, []string{sourceObject("GitRepository", "shop", "")}, Install{Source: SourceRef{"GitRepository", "shop", "s"}, Path: "charts/web", ChartName: "./charts/web/"}},
		"oci": {fromOCI, []string{sourceObject("OCIRepository", "shop", "url: 'oci://r.example/c/app', ref: {tag: 1.4.0-intact0123456789ab, digest: 'sha256:0a'}, layerSelector: {mediaType: m}")}, Install{
			Source: oci, ChartName: "app", ChartVersion: "1.4.0-intact0123456789ab",
			Remote: &render.Remote{Kind: render.RemoteOCI, URL: "oci://r.example/c/app", MediaType: "m", Ref: render.Ref{Tag: "1.4.0-intact0123456789ab", Digest: "sha256:0a"}},
		}},
		"variable": {fromOCI, []string{sourceObject("OCIRepository", "shop", "url: 'oci://r.example/app', ref: {semver: '${V}', semverFilter: rc}")}, Install{
			Source: oci, ChartName: "app", ChartVersion: "${V}", Unknown: "its chart's version has a variable",
			Remote: &render.Remote{Kind: render.RemoteOCI, URL: "oci://r.example/app", Ref: render.Ref{SemVer: "${V}", SemVerFilter: "rc"}},
		}},
		"helm chart": {"chartRef: {kind: HelmChart, name: s, namespace: flux}", []string{
			sourceObject("HelmChart", "flux", "chart: db, sourceRef: {kind: HelmRepository, name: s}"), sourceObject("HelmRepository", "flux", "url: 'https://c.example'"),
		}, Install{
			Source: SourceRef{"HelmRepository", "flux", "s"}, ChartName: "db",
			Remote: &render.Remote{Kind: render.RemoteChart, URL: "https://c.example", Chart: "db", Ref: render.Ref{SemVer: "*"}},
		}},
	} {
		got, err := readAmong(t, test.spec, test.sources...)
		if resolved := got.Resolved != nil; resolved != strings.HasPrefix(test.spec, "chartRef") {
			t.Errorf("%s: it resolves to %q", name, got.Resolved)
		}
		if got.Release, got.Resolved = (render.Release{}), nil; err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v with %+v, %v", name, got, got.Remote, err)
		}
	}
}

func TestReleaseSettings(t *testing.T) {
	got, err := readAmong(t, `targetNamespace: sales, install: {crds: Skip, disableSchemaValidation: true}, postRenderStrategy: nohooks, commonMetadata: {labels: {a: b}},
  chart: {spec: {chart: web, valuesFile: a.yaml, valuesFiles: [b.yaml], ignoreMissingValuesFiles: true, sourceRef: {kind: Bucket, name: s}}},
  postRenderers: [{kustomize: {images: [{name: web, newTag: "2"}], patches: [{patch: p, target: {kind: Pod}}],
    patchesStrategicMerge: [{kind: Job}], patchesJson6902: [{target: {name: a}, patch: [{op: remove}]}]}}]`)
	var want render.Release
	if err := yaml.Unmarshal([]byte(`{name: sales-web, namespace: sales, skipCRDs: true, skipSchema: true, hooksAsRendered: true, labels: {a: b},
  valuesFiles: [a.yaml, b.yaml], ignoreMissingFiles: true, postRenderers: [{images: [{name: web, newTag: "2"}],
  patches: [{patch: p, target: {kind: Pod}}, {patch: '{"kind":"Job"}'}, {patch: '[{"op":"remove"}]', target: {name: a}}]}]}`), &want); err != nil {
		t.Fatal(err)
	}
	if err != nil || !reflect.DeepEqual(got.Release, want) {
		t.Errorf("got %+v, %v", got.Release, err)
	}
	got, _ = readAmong(t, fromGit+", targetNamespace: "+strings.Repeat("n", 50))
	if want := strings.Repeat("n", 40) + "-61dfa7c26e9c"; got.Release.Name != want {
		t.Errorf("the long name is %s", got.Release.Name)
	}
}

func TestReleaseValues(t *testing.T) {
	objects := []string{
		valuesObject("ConfigMap", "c", `data: {values.yaml: "a: {b: map, c: map}\nl: [1, 2]", more: "a: {c: more}\nl: [3]", empty: "# none", number: "7", quoted: "'7'", text: "x,y"}`),
		valuesObject("Secret", "s", "data: {values.yaml: "+base64.StdEncoding.EncodeToString([]byte("a: {p: hunter2}"))+"}, stringData: {plain: hunter2}"),
		valuesObject("Secret", "sealed", "data: {values.yaml: 'ENC[AES256_GCM,data:x]'}, sops: {mac: m}"),
	}
	const configMap = "{kind: ConfigMap, name: c"
	for name, test := range map[string]struct{ from, inline, want, public, unknown string }{
		"inline alone":  {"", "{a: null}", `{"a":null}`, "", ""},
		"order":         {configMap + "}, " + configMap + ", valuesKey: more}", "{a: {b: inline}}", `{"a":{"b":"inline","c":"more"},"l":[3]}`, "same", ""},
		"nothing added": {configMap + ", valuesKey: empty}, " + configMap + ", valuesKey: gone, optional: true}", "{a: 1}", `{"a":1}`, "", ""},
		"target types": {
			configMap + ", valuesKey: number, targetPath: a}, " + configMap + ", valuesKey: quoted, targetPath: b}, " + configMap + ", valuesKey: text, targetPath: 'c[0]', literal: true}",
			"{}", `{"a":7,"b":"7","c":["x,y"]}`, "same", "",
		},
		"target beats a nested inline value": {configMap + ", valuesKey: number, targetPath: a.b}", "{a: {b: inline}}", `{"a":{"b":7}}`, "same", ""},
		"and not one at the top":             {configMap + ", valuesKey: number, targetPath: a}", "{a: inline}", `{"a":"inline"}`, "", ""},
		"secrets": {
			"{kind: Secret, name: s}, {kind: Secret, name: s, valuesKey: plain, targetPath: q}, " + configMap + ", valuesKey: more}", "{}",
			`{"a":{"c":"more","p":"zqxunknown"},"l":[3],"q":"zqxunknown"}`, `{"a":{"c":"more"},"l":[3]}`, "Values come from the Secret shop/s, and the chart gets stand-ins for them.",
		},
		"encrypted": {"{kind: Secret, name: sealed}", "{a: 1}", `{"a":1}`, "", "Values come from the Secret shop/sealed, which is encrypted."},
		"not in git": {
			"{kind: ConfigMap, name: gone, targetPath: image.tag}", "{}", `{"image":{"tag":"` + render.StandInUnknown + `"}}`, "",
			"Values come from the ConfigMap shop/gone, which is not in git.",
		},
	} {
		got, err := readAmong(t, fromGit+", valuesFrom: ["+test.from+"], values: "+test.inline, objects...)
		if err != nil || len(got.Release.Values) != 1 {
			t.Errorf("%s: got %+v, %v", name, got.Release.Values, err)
			continue
		}
		if values, _ := yaml.YAMLToJSON([]byte(got.Release.Values[0].Text)); string(values) != test.want || strings.Join(got.Release.Unknown, " ") != test.unknown {
			t.Errorf("%s: got %s and %q", name, values, got.Release.Unknown)
		}
		resolved, _ := yaml.YAMLToJSON(got.Resolved)
		if public := strings.Replace(test.public, "same", test.want, 1); (public == "") != (got.Resolved == nil) || public != "" && !strings.Contains(string(resolved), `"values":`+public+",") {
			t.Errorf("%s: it resolves to %s", name, resolved)
		}
	}
}

func TestResolvedKeepsTheRest(t *testing.T) {
	got, err := readAmong(t, "values: {tag: '1.10', size: 12345678}, chartRef: {kind: OCIRepository, name: s}", sourceObject("OCIRepository", "shop", "url: 'oci://r.example/app', ref: {tag: '2.0'}"))
	const want = `apiVersion: helm.toolkit.fluxcd.io/v2
extra: 9007199254740993
kind: HelmRelease
metadata:
  name: web
  namespace: shop
spec:
  chart:
    spec:
      chart: app
      version: "2.0"
  chartRef:
    kind: OCIRepository
    name: s
  values:
    size: 12345678
    tag: "1.10"
`
	if err != nil || string(got.Resolved) != want {
		t.Errorf("got %s, %v", got.Resolved, err)
	}
}

func TestReleaseProblems(t *testing.T) {
	bomb := "a: &a " + strings.Repeat("x", 100_000) + `\nb: [` + strings.Repeat("*a,", 100) + "]"
	secret := valuesObject("Secret", "s", `stringData: {broken: "a: *hunter2", scalar: hunter2, comma: "a,x"}`)
	large := valuesObject("ConfigMap", "c", `data: {bomb: "`+bomb+`", lists: "x`+strings.Repeat(",a[65000]=x", 20)+`"}`)
	from := func(fields string) string { return fromGit + ", valuesFrom: [{kind: Secret, name: s, " + fields + "}]" }
	for spec, want := range map[string]string{
		"":                                      "the HelmRelease web names no chart",
		fromGit + ", values: [a]":               "the values of web are not a mapping",
		fromGit + ", postRenderers: {a: b}":     "a field in the postRenderers of web has the wrong type",
		fromGit + ", valuesFrom: [{kind: Pod}]": "valuesFrom names a Pod, and takes only a ConfigMap or a Secret",
		from("valuesKey: gone"):                 "the Secret shop/s has no key gone",
		from("valuesKey: broken"):               "the key broken of the Secret shop/s is not valid YAML",
		from("valuesKey: scalar"):               "the values in the Secret shop/s are not a mapping",
		from("valuesKey: comma, targetPath: a"): "the value in the Secret shop/s cannot be set at its targetPath",
		fromGit + ", valuesFrom: [{kind: ConfigMap, name: c, valuesKey: bomb}]":                 "with its values the release is past the limit of 8 MiB",
		fromGit + ", valuesFrom: [{kind: ConfigMap, name: c, valuesKey: lists, targetPath: b}]": "with its values the release is past the limit of 8 MiB",
		fromGit + ", valuesFrom: [" + strings.Repeat("{kind: Secret},", 101) + "]":              "valuesFrom is past the limit of 100 entries",
	} {
		_, err := readAmong(t, spec, secret, large)
		if problem, ok := model.AsProblem(err); !ok || problem.Message != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
