package diff

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// Every secret in these tests is the word in testSecret, in some surroundings.
const testSecret = "tangerine"

const secretHead = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"

var secretCases = map[string]string{
	"plain":              secretHead + "data:\n  a: tangerine # tangerine\n  b:\ntype: Opaque\n",
	"quoted":             secretHead + "stringData:\n  a: \"tangerine\"\n  b: 'tangerine'\n  c: !!binary tangerine\n",
	"several lines":      secretHead + "stringData:\n  a: tangerine\n    tangerine\n  b: \"tangerine\n\n    tangerine\"\n",
	"block":              secretHead + "stringData:\n  a: |- # tangerine\n    tangerine\n\n    tangerine\n  b: >\n    tangerine\n",
	"flow":               "{kind: Secret, metadata: {name: db}, data: {a: tangerine, b: \"tangerine\"}}\n",
	"json":               "{\n  \"data\": {\n    \"a\": \"tangerine\"\n  },\n  \"kind\": \"Secret\"\n}\n",
	"list":               "kind: List\nitems:\n- kind: Secret\n  metadata: {name: db}\n  data:\n    a: tangerine\n",
	"secret list":        "kind: SecretList\nitems:\n- metadata: {name: db}\n  data:\n    a: tangerine\n",
	"alias":              "x: &p tangerine\n" + secretHead + "data:\n  a: *p\n",
	"merge":              "x: &m\n  a: tangerine\n" + secretHead + "data:\n  <<: *m\n",
	"duplicate data":     secretHead + "data:\n  a: tangerine\ndata:\n  a: tangerine\n",
	"last applied":       secretHead + "  annotations:\n    " + lastApplied + ": |\n      tangerine\n",
	"copied in JSON":     `{"kind": "Secret", "metadata": {"annotations": {"kapp.k14s.io/original": "tangerine"}}}` + "\n",
	"generator":          "secretGenerator:\n- name: db\n  literals:\n  - A=tangerine # tangerine\n  - \"B=tangerine\"\n",
	"second":             service + "---\n" + secretHead + "data:\n  a: tangerine\n",
	"patch file":         "- op: add\n  path: /data/a\n  value: tangerine\n- op: add\n  path: /stringData\n  value:\n    b: tangerine\n",
	"patch file in JSON": `[{"op": "replace", "path": "/data", "value": {"a": "tangerine"}}]` + "\n",
	"patch":              "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      a: tangerine\n",
}

func shape(t *testing.T, src []byte) (nodes []string) {
	t.Helper()
	file, err := yamlsrc.Parse(src)
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	for _, root := range file.Documents {
		walk(root, func(n *yaml.Node) { nodes = append(nodes, fmt.Sprint(n.Kind, n.Style, n.Anchor, len(n.Content))) })
	}
	return nodes
}

func TestMaskChangesOnlyTheValues(t *testing.T) {
	t.Parallel()
	for name, src := range secretCases {
		for _, src := range []string{src, bom + crlf(src), strings.TrimSuffix(src, "\n")} {
			got, changed := Mask([]byte(src))
			if want := strings.ReplaceAll(src, testSecret, Placeholder); !changed || string(got) != want {
				t.Errorf("%s:\n got  %q\n want %q", name, got, want)
			}
			expect(t, name, shape(t, got), shape(t, []byte(src))...)
		}
	}
}

func TestMaskLeavesTheRest(t *testing.T) {
	t.Parallel()
	for _, src := range []string{
		"", web, "kind: ConfigMap\ndata:\n  a: b\n", secretHead + "# owner: ops\ndata:\n  # Filled in by hand.\n",
		"- {op: add, path: /database/a, value: b}\n", "probe: {path: /data, value: b}\n",
		"- op: add\n  path: /data/image\n  value: web:1 # {\"$imagepolicy\": \"ops:web\"}\n",
		"- target: {kind: ConfigMap}\n  patch: |\n    - {op: add, path: /data/a, value: b}\n",
		"- target: {kind: ConfigMap}\n  patch:\n  - {op: add, path: /data/a, value: b}\n",
		"kind: SealedSecret\ndata:\n  a: [b\n",
		"kind: HelmRelease\nvaluesFrom:\n- kind: Secret\n  name: db\n",
		"kind: HelmRelease\nvaluesFrom:\n- kind: Secret\n  name: [db\n",
	} {
		if got, changed := Mask([]byte(src)); changed || string(got) != src {
			t.Errorf("%q became %q", src, got)
		}
	}
}

func TestMaskKeepsCommentsOutsideTheData(t *testing.T) {
	t.Parallel()
	src := "# The database.\n" + secretHead + "data:\n  a: tangerine\n# Not a TLS pair.\ntype: Opaque # the default\n"
	if got, _ := Mask([]byte(src)); string(got) != edit(src, testSecret, Placeholder) {
		t.Errorf("got\n%s", got)
	}
}

func TestMaskBrokenFile(t *testing.T) {
	t.Parallel()
	src := service + "---\n" + secretHead + "data: # why\n  a: tangerine\n  b:tangerine\nc: tangerine\n  d: |\n    # tangerine\ntype: Opaque\n"
	want := service + "---\n" + secretHead + "data: # why\n  a: (hidden)\n  (hidden)\nc: (hidden)\n  (hidden)\n    (hidden)\ntype: Opaque\n"
	if got, _ := Mask([]byte(src)); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func everythingShown(t *testing.T, files []model.FileChange) string {
	t.Helper()
	report, err := json.Marshal(Compare(files))
	if err != nil {
		t.Fatal(err)
	}
	return string(report) + string(Patch(files))
}

// Each fixture is damaged in every way that one line can be, and compared in both directions.
func TestSecretsNeverShow(t *testing.T) {
	t.Parallel()
	compared := 0
	for name, src := range secretCases {
		others := [][]byte{
			nil, {}, []byte(web),
			[]byte(strings.ReplaceAll(src, testSecret, testSecret+"2")),
			[]byte(strings.NewReplacer("Secret", "ConfigMap", "secretGen", "configMapGen").Replace(src)),
			[]byte(strings.NewReplacer("Secret", "ConfigMap", "secretGen", "configMapGen", "db", "other").Replace(src)),
			[]byte(strings.NewReplacer("data", "dta", "Data", "Dta").Replace(src)),
		}
		lines := splitLines([]byte(src))
		for i, line := range lines {
			for _, damaged := range []string{"", " " + line, strings.TrimLeft(line, " "), "\t" + line, line + "[\n", strings.Replace(line, ": ", ":", 1)} {
				others = append(others, []byte(strings.Join(slices.Replace(slices.Clone(lines), i, i+1, damaged), "")))
			}
		}
		for _, other := range others {
			for _, f := range []model.FileChange{{Path: "a.yaml", Before: []byte(src), After: other}, {Path: "a.yaml", Before: other, After: []byte(src)}} {
				compared++
				if shown := everythingShown(t, []model.FileChange{f}); strings.Contains(shown, testSecret) {
					t.Errorf("%s: a secret shows when comparing\n%s\nwith\n%s", name, f.Before, f.After)
				}
			}
		}
	}
	t.Logf("%d comparisons of %d fixtures", compared, len(secretCases))
}

func TestSecretsInOddPlacesNeverShow(t *testing.T) {
	t.Parallel()
	plain := secretCases["plain"]
	for name, files := range map[string][]model.FileChange{
		"kind and value edited":       one(plain, edit(plain, "Secret", "ConfigMap", testSecret, testSecret+"2")),
		"moved and edited":            {{Path: "a", Before: []byte(plain), After: nil}, {Path: "b", Before: nil, After: []byte(edit(plain, testSecret, testSecret+"2"))}},
		"unquoted star":               one(plain, edit(plain, testSecret, "*"+testSecret)),
		"name from the secret":        one("", "kind: Secret\nmetadata:\n  name: &n tangerine\ndata:\n  a: *n\n"),
		"missing space in flow":       one("", secretHead+"data: {a:tangerine}\n"),
		"comment in a block":          one(secretHead+"stringData:\n  a: |\n    # tangerine\n[\n", secretHead),
		"told above the value":        one("", secretHead+"data:\n  # echo -n tangerine | base64\n  a: b\n"),
		"told above, broken":          one("", secretHead+"data:\n  # echo -n tangerine | base64\n  a: b\n[\n"),
		"told below the value":        one("", secretHead+"data:\n  a: b\n  # was tangerine\n"),
		"told beside the key":         one("", secretHead+"data:\n  a: # tangerine\n    b\n"),
		"told beside an alias":        one("", "x: &p b\n"+secretHead+"data:\n  a: *p # tangerine\n"),
		"told beside flow data":       one("", secretHead+"data: {a: b} # tangerine\n"),
		"told beside a patch":         one("", "- op: add\n  path: /data/a\n  value: b # tangerine\n"),
		"told, then dropped":          one(secretHead+"data:\n  # tangerine\n  a: b # tangerine\n", secretHead+"data:\n  a: b\n"),
		"told, then reworded":         one(secretHead+"data:\n  a: b # tangerine\n", secretHead+"data:\n  a: b # tangerine2\n"),
		"literal commented out":       one("", "secretGenerator:\n- name: db\n  literals:\n  # - A=tangerine\n  - B=c\n"),
		"commented out":               one(plain, edit(plain, "  a: ", "  # a: ")),
		"last one commented out":      one(secretHead+"data:\n  a: tangerine\n", secretHead+"data:\n#  a: tangerine\n"),
		"block commented out":         one("", secretHead+"stringData:\n  a: b\n  # c: |\n  #   tangerine\n  #\n  #   tangerine\ntype: Opaque\n"),
		"commented value deleted":     one(edit(plain, "  a: ", "  # a: "), edit(plain, "  a: tangerine # tangerine\n", "")),
		"commented value changed":     one(edit(plain, "  a: ", "  # a: "), edit(plain, "  a: ", "  # a: 2")),
		"all commented out":           one(plain, "# "+strings.ReplaceAll(plain, "\n", "\n# ")),
		"commented out, broken":       one("", edit(plain, "  a: ", "  # a: ")+"[\n"),
		"targeted patch":              one("", "patches:\n- target: {kind: Secret}\n  patch: |\n    - op: add\n      path: /data/a\n      value: tangerine\n"),
		"JSON patch":                  one("", "- {op: add, path: /stringData/a, value: tangerine}\n"),
		"patch with no target kind":   one("", "patches:\n- target: {name: db}\n  patch: |\n    - op: add\n      path: /data/a\n      value: tangerine\n"),
		"patch commented out":         one("", "# - op: add\n#   path: /data/a\n#   value: tangerine\n"),
		"broken, with CR line ends":   one("", cr("# note\n"+plain+"[\n")),
		"patch with CR line ends":     one("", cr(edit(secretCases["patch"], "    kind", "    # note\n    kind"))),
		"JSON List cut short":         one("", `{"kind":"List","items":[{"kind":"Secret","data":{"a":"tangerine"}}`),
		"template":                    one("", "kind: Secret\nstringData:\n  {{- if .x }}\n  name: tangerine\n  {{- end }}\n"),
		"last applied, broken":        one("", secretCases["last applied"]+" bad\n"),
		"last applied inline, broken": one("", secretHead+"  annotations:\n    "+lastApplied+": '{\"a\":\"tangerine\"}'\n bad\n"),
	} {
		if shown := everythingShown(t, files); strings.Contains(shown, testSecret) {
			t.Errorf("%s: %s", name, shown)
		}
	}
	utf16 := strings.Join(strings.Split(plain, ""), "\x00")
	if masked, _ := Mask([]byte(utf16)); strings.Contains(strings.ReplaceAll(string(masked), "\x00", ""), testSecret) {
		t.Errorf("UTF-16: %q", masked)
	}
}

func TestChangedSecretShowsAsChangedAndNoMore(t *testing.T) {
	t.Parallel()
	plain := secretCases["plain"]
	files := one(plain, edit(plain, testSecret, "x"))
	expect(t, "rows", changedRows(files), "  a: «(hidden) # (hidden)» |   a: «(hidden) # (hidden)»")
	report := Compare(files)
	expect(t, "changes", changesOf(report), "changed data.a: (hidden) -> (hidden)")
	if !report.Files[0].Masked || len(report.Losses) > 0 {
		t.Errorf("got %+v", report)
	}
	if everythingShown(t, files) != everythingShown(t, one(edit(plain, testSecret, "short"), edit(plain, testSecret, strings.Repeat("long", 50)))) {
		t.Error("what is shown depends on the secret")
	}
}

func TestMergeRestoresMaskedValues(t *testing.T) {
	t.Parallel()
	for name, src := range secretCases {
		for _, src := range []string{src, bom + crlf(src), strings.TrimSuffix(src, "\n")} {
			masked, _ := Mask([]byte(src))
			lines, shown := splitLines([]byte(src)), splitLines(masked)
			for i := range lines {
				edits := []func([]string) []string{func(l []string) []string { return slices.Insert(l, i, "# new\n") }}
				if lines[i] == shown[i] {
					edits = append(edits, func(l []string) []string { return slices.Replace(l, i, i+1, "edited"+l[i]) })
				}
				for _, apply := range edits {
					got, err := Merge(masked, []byte(src), []byte(strings.Join(apply(slices.Clone(shown)), "")))
					if want := strings.Join(apply(slices.Clone(lines)), ""); err != nil || string(got) != want {
						t.Errorf("%s, line %d: got %q, %v; want %q", name, i+1, got, err, want)
					}
				}
			}
		}
	}
}

func TestEditingAMaskedLineConflicts(t *testing.T) {
	t.Parallel()
	src := []byte(secretCases["plain"])
	masked, _ := Mask(src)
	_, err := Merge(masked, src, []byte(edit(string(masked), Placeholder, "new")))
	if conflict, ok := errors.AsType[*Conflict](err); !ok || conflict.Line != 6 {
		t.Errorf("got %v", err)
	}
}
