package drift_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"golang.org/x/text/encoding/unicode"
)

func TestExportForms(t *testing.T) {
	t.Parallel()
	item := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}}`, name)
	}
	for text, want := range map[string]int{
		cart + "---\n" + hello + "---\n":          2,
		cart + "---\n" + cart:                     1,
		item("a") + "\n" + item("b"):              2,
		item("a") + "\n---\n" + item("b"):         2,
		"[" + item("a") + "," + item("b") + "]":   2,
		"apiVersion: v1\nkind: List\nitems: []\n": 0,
		`{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "bare"}}]}`: 1,
	} {
		live, err := drift.ParseExport([]byte(text))
		if err != nil || live.Len() != want {
			t.Errorf("%s: %d objects, %v; want %d", text, live.Len(), err, want)
		}
		if again, err := drift.ParseExport(live.Encode()); err != nil || !bytes.Equal(again.Encode(), live.Encode()) {
			t.Errorf("%s does not read back: %v", live.Encode(), err)
		}
	}
}

func TestBadExportIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  password: "
	for _, test := range [][2]string{
		{"", "empty"},
		{"# nothing\n---\n", "empty"},
		{"NAME     READY\nhunter2  1/1\n", "line 1: expected an object"},
		{cart + "---\npassword: hunter2\n", "line 27: expected an object"},
		{secret + "*hunter2\n", "line 5"},
		{secret + "\"hunter2\\q\"\n", "line 5"},
		{"{\"kind\": \"Secret\",\n\"data\": {\"a\": \"hunter2", "ends too soon"},
		{"{\"kind\": \"Secret\",\n\"data\": hunter2]", "line 2: invalid JSON"},
		{strings.Repeat("[", 300), "deeper than the limit"},
		{strings.Repeat(" ", drift.MaxExportSize+1), "64 MiB"},
	} {
		if _, err := drift.ParseExport([]byte(test[0])); err == nil || !strings.Contains(err.Error(), test[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: got %v, want %q", test[0], err, test[1])
		}
	}
}

func TestSecretValuesAreNeverShownOrStored(t *testing.T) {
	t.Parallel()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	secret := func(fields string) string { return object("v1", "Secret", fields) }
	annotated := func(manifest, key string) string {
		return edited(manifest, "name: web", "name: web, annotations: {"+key+`: '{"stringData":{"password":"live-value"}}'}`)
	}
	const applied, changed = "kubectl.kubernetes.io/last-applied-configuration", "data.password: (hidden) => (hidden)"
	git, same := secret("stringData: {password: git-value}"), secret("type: Opaque, data: {password: "+encode("git-value")+"}")
	patched := func(kind, patch string) string {
		return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "spec: {patches: [{target: {kind: "+kind+"}, patch: '"+patch+"'}]}")
	}
	step := func(value string) string { return "[{op: add, path: /data/a, value: " + value + "}]" }
	bundled := func(value string) string {
		return object("v1", "ConfigMap", "data: {all.yaml: '{kind: Secret, stringData: {a: "+value+"}}'}")
	}
	other := "data: {password: " + encode("live-value") + "}"
	for _, test := range []comparisonCase{
		{"same value", git, same, nil},
		{"other value", git, secret(other), []string{changed}},
		{"key added", secret("data: {}"), secret(other), []string{"data.password: - => (hidden)"}},
		{"key removed", git, secret("type: Opaque"), []string{"data.password: (hidden) => -"}},
		{"last applied", git, annotated(same, applied), nil},
		{"last applied of another kind", object("v1", "ConfigMap", "data: {}"), annotated(object("v1", "ConfigMap", "data: {}"), applied), nil},
		{"copied to any annotation", git, annotated(same, "copy"), []string{"metadata.annotations.copy: - => (hidden)"}},
		{"in a list", git, "{apiVersion: v1, kind: List, items: [" + annotated(secret(other), applied) + "]}", []string{changed}},
		{"in a typed list", git, "{apiVersion: v1, kind: SecretList, items: [{metadata: {name: web}, " + other + "}]}", []string{changed}},
		{"data that is no mapping", git, secret("data: live-value"), []string{"data: password: (hidden) => (hidden)"}},
		{"misspelt data", secret("stringdata: {password: git-value}"), secret("type: Opaque"), []string{"stringdata: password: (hidden) => -"}},
		{"missing space", secret("data: {password:git-value}"), secret("data: {password:live-value}"), nil},
		{"in a string", bundled("git-value"), bundled("live-value"), []string{`data["all.yaml"]: (hidden) => (hidden)`}},
		{"in a JSON patch", patched("'.*'", step("git-value")), patched("'.*'", step("live-value")), []string{"spec.patches[0].patch: (hidden) => (hidden)"}},
		{"in a patch to a Secret", patched("Secret", "data: {a: git-value}"), patched("Secret", "data: {a: live-value}"), []string{"spec.patches[0].patch: (hidden) => (hidden)"}},
		{"in an equal patch", patched("Secret", step("git-value")), patched("Secret", step("git-value")), nil},
		{
			"inside another object", object("example.com/v1", "Bundle", "objects: []"), object("example.com/v1", "Bundle", "objects: [{kind: Secret, "+other+"}]"),
			[]string{"objects[0]: - => data: password: (hidden) kind: Secret"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			report := files{"secret.yaml": test.git}.compare(t, test.live)
			wantDrift(t, report, test.want...)
			for _, d := range report.Differences {
				if d.Adoption != nil {
					t.Errorf("%s can be adopted", d.Path)
				}
			}
			shown, err := json.Marshal(report)
			check(t, err)
			live, err := drift.ParseExport([]byte(test.live))
			check(t, err)
			for _, value := range []string{"git-value", "live-value", encode("git-value"), encode("live-value")} {
				if kept := string(shown) + string(live.Encode()); strings.Contains(kept, value) {
					t.Errorf("%s is in %s", value, kept)
				}
			}
		})
	}
}

func TestStoredSecretKeepsOnlyItsKeys(t *testing.T) {
	t.Parallel()
	stored := func(value string) string {
		live, err := drift.ParseExport([]byte(object("v1", "Secret", "stringData: {password: "+value+", token: t}")))
		check(t, err)
		return string(live.Encode())
	}
	if stored("one") != stored("two") {
		t.Errorf("what is stored depends on the value: %s", stored("one"))
	}
	wantDrift(t, files{"a.yaml": object("v1", "Secret", "stringData: {password: two}")}.compare(t, stored("one")), "data.token: - => (hidden)")
}

func TestStoredStringWithASecretIsNoDrift(t *testing.T) {
	t.Parallel()
	bundle := object("v1", "ConfigMap", "data: {all.yaml: '{kind: Secret, stringData: {a: b}}'}")
	live, err := drift.ParseExport([]byte(bundle))
	check(t, err)
	wantDrift(t, files{"a.yaml": bundle}.compare(t, string(live.Encode())))
}

func TestWhatOnlyNamesASecretIsShown(t *testing.T) {
	t.Parallel()
	release := func(name string) string {
		return object("example.com/v1", "Release", "spec: {from: {kind: Secret, name: "+name+"}, target: {kind: ConfigMap}, patch: '[{op: remove, path: /data/"+name+"}]'}")
	}
	wantDrift(t, files{"a.yaml": release("a")}.compare(t, release("b")),
		"spec.from.name: a => b", "spec.patch: [{op: remove, path: /data/a}] => [{op: remove, path: /data/b}]")
	wantDrift(t, files{"a.yaml": object("example.com/v1", "Secret", "spec: {region: a}")}.compare(t, object("example.com/v1", "Secret", "spec: {region: b}")), "spec.region: a => b")
}

// Windows PowerShell saves what is redirected to a file as UTF-16.
func TestExportInUTF16(t *testing.T) {
	t.Parallel()
	for _, text := range []string{cart, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"b": "é"}}`} {
		want, err := drift.ParseExport([]byte(text))
		check(t, err)
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		check(t, err)
		if got, err := drift.ParseExport(saved); err != nil || !bytes.Equal(got.Encode(), want.Encode()) {
			t.Errorf("got %s, %v; want %s", got.Encode(), err, want.Encode())
		}
	}
}

func TestSopsFileShowsNoLiveValue(t *testing.T) {
	t.Parallel()
	git := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  a: ENC[AES256_GCM,data:x,type:str]\nsops:\n  mac: ENC[AES256_GCM,data:y,type:str]\n  version: 3.9.0\n"
	report := files{"a.yaml": git}.compare(t, object("v1", "ConfigMap", "data: {a: plain, b: plain}"))
	if wantDrift(t, report, "data.b: - => (hidden)"); report.Differences[0].Adoption != nil {
		t.Error("it can be adopted")
	}
}
