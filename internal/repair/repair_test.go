package repair_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
)

const web = `# Owned by ops.

---
kind: Deployment
apiVersion: apps/v1
metadata:
    name: web   # public
    labels: &labels
        app: 'web'
    annotations:
        # Read by the pager.
        owner: ops  # on call

spec:
    selector: *labels
    mode: 0644
    script: |
        echo one
        echo two
    containers:
        # The main one.
        - name: app
          image: app:1 # {"$imagepolicy": "ns:app"}
          args: [a, "b"]
        # Ships logs.
        - name: logs
          image: logs:1
# The end.
---
# Its service.
kind: Service
metadata: {name: web}
`

// with replaces texts in pairs, each of which must be there.
func with(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			panic(fmt.Sprintf("%q is not in %s", pair[0], text))
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

var savedAs = map[string]func(string) string{
	"plain":            func(s string) string { return s },
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":              func(s string) string { return "\ufeff" + s },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

// TestJSONRoundTrip has a tool make a change and drop all that JSON cannot represent.
func TestJSONRoundTrip(t *testing.T) {
	t.Parallel()
	const app = "        # The main one.\n        - name: app\n          image: app:1 # {\"$imagepolicy\": \"ns:app\"}\n          args: [a, \"b\"]\n"
	const logs = "        # Ships logs.\n        - name: logs\n          image: logs:1\n"
	for name, change := range map[string][]string{
		"nothing":          nil,
		"an image":         {"app:1", "app:2"},
		"an anchored one":  {"'web'", "'shop'"},
		"a block's line":   {"echo two", "echo three"},
		"a new key":        {"logs:1\n", "logs:1\n    replicas: 3\n"},
		"a new item":       {logs, "        - name: proxy\n" + logs},
		"a new flow item":  {`"b"]`, `"b", c]`},
		"a removed key":    {"    mode: 0644\n", ""},
		"reordered items":  {app + logs, logs + app},
		"a renamed object": {"name: web ", "name: shop "},
	} {
		for style, save := range savedAs {
			t.Run(name+"/"+style, func(t *testing.T) {
				want := with(web, change...)
				damaged := asJSON(t, want)
				got, result := repaired(t, save(web), damaged, damaged)
				// A list's order is meaning, so it stays, and is listed.
				if got != save(want) || len(result.Offers) > 0 || len(result.Gaps) > 0 != (name == "reordered items") {
					t.Errorf("%+v %+v\n%s", result.Gaps, result.Offers, patch(save(want), got))
				}
			})
		}
	}
}

func TestRepairs(t *testing.T) {
	t.Parallel()
	const a, b, c = "kind: A\nmetadata: {name: a}\n", "kind: B\nmetadata: {name: b}\n", "kind: C\nmetadata: {name: c}\n"
	const merged = "base: &b\n  x: 1 # one\n  z: 2\nuse:\n  <<: *b\n  k: 3\n"
	for name, c := range map[string]struct{ before, damaged, current, want, gap string }{
		"no damage":               {before: "a: 1 # c\n", damaged: "a: 2 # c\nb:   3\n", want: "a: 2 # c\nb:   3\n"},
		"a reworded comment":      {before: "# old words\na:   1\n", damaged: "# new words\na: 1\n", want: "# new words\na:   1\n"},
		"a flattened block":       {before: "a: >\n  one\n  two\n", damaged: "a: \"one two\\n\"\n", want: "a: >\n  one\n  two\n"},
		"a mangled template":      {before: "a: {{ x }}\nb:  1\n", damaged: "a: {? {x: ''} : ''}\nb: 2\n", want: "a: {{ x }}\nb:  2\n"},
		"only a mangled template": {before: "a: {{ x }}\n", damaged: "a: {? {x: ''} : ''}\n", want: "a: {{ x }}\n"},
		"JSON stays JSON":         {before: "{\n\t\"b\": 1,\n\t\"a\": 2\n}\n", damaged: `{"a":3,"b":1,"c":true}`, want: "{\n\t\"b\": 1,\n\t\"a\": 3,\n\t\"c\": true\n}\n"},
		"reordered documents":     {before: "# a\n" + a + "---\n# b\n" + b, damaged: b + "---\n" + a, want: "# a\n" + a + "---\n# b\n" + b},
		"reordered later":         {before: "# a\n" + a + "---\n" + b, damaged: a + "---\n" + b, current: b + "---\n" + a, want: b + "---\n# a\n" + a},
		"empty documents":         {before: "---\n" + a + "---\n# none\n---\n" + b + "...\n", damaged: a + "---\n" + b, want: "---\n" + a + "---\n# none\n---\n" + b + "...\n"},
		"a removed document":      {before: "# Licence\n\n# a\n" + a + "---\n# b\n" + b, damaged: b, want: "# Licence\n\n# b\n" + b, gap: "A a was deleted"},
		"later documents":         {before: "---\n# a\n" + a, damaged: a, current: "# b\n" + b + "---\n" + a + "---\n# c\n" + c, want: "---\n# b\n" + b + "---\n# a\n" + a + "---\n# c\n" + c},
		"an unwrapped List": {
			before:  "kind: List\nitems:\n# first\n- kind: A\n  metadata: {name: a}\n  v: 1\n- kind: B\n  metadata: {name: b}\n",
			damaged: a + "v: 2 # new\n---\n" + b,
			want:    "kind: List\nitems:\n# first\n- kind: A\n  metadata: {name: a}\n  v: 2 # new\n- kind: B\n  metadata: {name: b}\n",
		},
		"later entries keep place, spelling and comments": {
			before:  "top:\n    a: 1 # one\n    z: 2\n",
			damaged: "top:\n  a: 1\n  z: 2\n",
			current: "top:\n  a: 1\n  # why\n  m:\n    q: 'x'  # q\n    on: yes\n    l: [1,2]\n    e:\n    s: | # run\n      hi\n\n        there\n  z: 3\n# end\n",
			want:    "top:\n    a: 1 # one\n    # why\n    m:\n        q: 'x'  # q\n        on: yes\n        l: [1,2]\n        e:\n        s: | # run\n          hi\n\n            there\n    z: 3\n# end\n",
		},
		"comments deleted and reworded later": {
			before:  "# gone\na:   1 # old\n# one\n# two\n# three\nb:   2\n",
			damaged: "# gone\na: 1 # old\n# one\n# two\n# three\nb: 2\n",
			current: "a: 1 # new\n# one\n# 2\n# three\nb: 2\n",
			want:    "a:   1 # new\n# one\n# 2\n# three\nb:   2\n",
		},
		"a comment moved later":             {before: "a:   1 # m\nb: 2\n", damaged: "a: 1 # m\nb: 2\n", current: "a: 1\nb: 2 # m\n", want: "a:   1\nb: 2 # m\n"},
		"a comment the tool moved":          {before: "a:   1 # m\nb: 2\n", damaged: "a: 1\n# m\nb: 2\n", want: "a:   1 # m\nb: 2\n"},
		"a later comment above":             {before: "# old\na: 1\n", damaged: "a: 1\n", current: "# new\na: 1\n", want: "# old\n# new\na: 1\n"},
		"a later comment beside":            {before: "a:  1 # old\n", damaged: "a: 1\n", current: "a: 1 # new\n", want: "a:  1 # new\n", gap: "“# old” is not restored"},
		"a removed entry":                   {before: "a: 1 # one\nb: 2 # two\n", damaged: "a: 1\n", want: "a: 1 # one\n", gap: "“# two” is not restored"},
		"a string became a number":          {before: "v: \"1.10\" # c\n", damaged: "v: 1.1\n", want: "v: 1.1 # c\n", gap: "change of meaning"},
		"a string became a boolean":         {before: "v: 'on' # c\n", damaged: "v: on\n", want: "v: on # c\n", gap: "change of meaning"},
		"an expanded merge":                 {before: merged, damaged: "base: {x: 5, z: 2}\nuse: {k: 3, x: 5, z: 2}\n", want: with(merged, "x: 1", "x: 5")},
		"a merged key differs":              {before: merged, damaged: "base: {x: 5, z: 2}\nuse: {k: 3, x: 1, z: 2}\n", want: with(merged, "x: 1", "x: 5") + "  x: 1\n", gap: "laid out or spelled differently"},
		"a merged key went":                 {before: merged, damaged: "base: {x: 1, z: 2}\nuse: {k: 3, x: 1}\n", want: with(merged, "  <<: *b\n", "") + "  x: 1\n", gap: "*b is written out"},
		"an alias differs":                  {before: "a: &x 1\nb: *x # b\nc: *x\n", damaged: "a: 2\nb: 1\nc: 2\n", want: "a: &x 2\nb: 1 # b\nc: *x\n", gap: "*x is written out"},
		"an anchor went":                    {before: "a: &x 1\nb: *x # b\n", damaged: "b: 1\n", want: "b: 1 # b\n", gap: "its anchor was removed"},
		"renamed anchors":                   {before: "a: &x [1]\nb: *x\n", damaged: "a: &id001\n- 1\nb: *id001\n", want: "a: &x [1]\nb: *x\n"},
		"comments copied with an expansion": {before: "a: &x\n  k: 1 # c\nb: *x\n", damaged: "a:\n  k: 1 # c\nb:\n  k: 1 # c\n", want: "a: &x\n  k: 1 # c\nb: *x\n"},
		"later anchors":                     {before: "a:   1 # c\n", damaged: "a: 1\n", current: "a: &x 1\nb: *x\n", want: "a: &x 1 # c\nb: *x\n", gap: "gained anchors"},
		"a dropped duplicate":               {before: "a: 1\nb: 0 # c\na: 2\n", damaged: "a: 2\nb: 0\n", want: "a: 2\nb: 0 # c\n"},
		"dropped empty annotations":         {before: "metadata:\n  annotations: {} # none\n  name: a\nv: 1\n", damaged: "metadata:\n  name: a\nv: 2\n", want: "metadata:\n  annotations: {} # none\n  name: a\nv: 2\n"},
		"dropped bare annotations":          {before: "metadata:\n  annotations:\n    # a: b\nv: 1\n", damaged: "v: 2\n", want: "metadata:\n  annotations:\n    # a: b\nv: 2\n"},
		"a List's metadata":                 {before: "kind: List\nmetadata: {resourceVersion: ''}\nitems: []\n", damaged: "kind: List\nitems: []\n", want: "kind: List\nmetadata: {resourceVersion: ''}\nitems: []\n"},
		"a patch's null is meant":           {before: "metadata:\n  name:  a\n  annotations: null\n", damaged: "metadata:\n  name: a\n", want: "metadata:\n  name:  a\n"},
		"null for an empty document":        {before: a + "---\n# none\n", damaged: a + "--- null\n...\n", want: a + "---\n# none\n"},
		"a blank line became a comment":     {before: "# a\r\n\r\nb: 1\r\n", damaged: "# a\r\n# \nb: 2\n", want: "# a\r\n\r\nb: 2\r\n"},
		"a bare # among new words":          {before: "a:  1\n", damaged: "# x\n#\n# y\na: 1\n", want: "# x\n#\n# y\na:  1\n"},
		"new keys keep their type":          {before: "a:  1\n", damaged: "a: 1\n80: x\n'b': {c: 1}\n", want: "a:  1\n80: x\n'b': {c: 1}\n"},
		"a renamed key and a new kind":      {before: "bases:\n  - ../b # b\nv: 1\n", damaged: "v: 1\nkind: K\nresources:\n- ../b\n", want: "resources:\n  - ../b # b\nv: 1\nkind: K\n"},
		"a misread octal":                   {before: "m:  0644\n", damaged: "m: 644\n", want: "m:  644\n", gap: "0644 is now 644"},
		"a respelled boolean":               {before: "m:  yes\nn: no\n", damaged: "m: true\nn: true\n", want: "m:  true\nn: true\n", gap: "yes is now true"},
		"a respelled time":                  {before: "m:  2020-01-01T10:00:00Z\n", damaged: "m: 2020-01-01 10:00:00+00:00\n", want: "m:  2020-01-01 10:00:00+00:00\n", gap: "is now 2020"},
		"an order that may matter":          {before: "- name: b\n  v:  1\n- name: a\n", damaged: "- name: a\n- name: b\n  v: 1\n", want: "- name: a\n- name: b\n  v:  1\n", gap: "the order changed"},
		"another kind":                      {before: "kind: A # k\nmetadata: {name: a}\nv:  [1, 2]\n", damaged: "kind: B\nmetadata: {name: a}\nv: [1, 2]\n", want: "kind: B # k\nmetadata: {name: a}\nv:  [1, 2]\n"},
		"a swallowed line":                  {before: "--- # c\na: 1\nb: 2\n", damaged: "# ca: 1\nb: 2\n", want: "--- # c\n# ca: 1\nb: 2\n", gap: "part of the comment"},
		"a deletion by hand":                {before: a + "---\n" + b, damaged: a + "\nv:\n      w:  1\n", want: a + "\nv:\n      w:  1\n", gap: "B b was deleted"},
		"invalid now":                       {before: "a: 1 # c\n", damaged: "a: 1\n", current: "a: [\n", want: "a: [\n", gap: "current version cannot be read"},
		"invalid before":                    {before: "a: [ # c\n", damaged: "a: 1\n", want: "a: 1\n", gap: "before the damage cannot be read"},
		"sops":                              {before: "a: 1 # c\n", damaged: "a: 1\nsops: {mac: x}\n", want: "a: 1\nsops: {mac: x}\n", gap: "sops"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.current == "" {
				c.current = c.damaged
			}
			got, result := repaired(t, c.before, c.damaged, c.current)
			if got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			if c.gap == "" && len(result.Gaps) > 0 || c.gap != "" && !slices.ContainsFunc(result.Gaps, func(g repair.Gap) bool { return strings.Contains(g.Text, c.gap) && g.Line > 0 }) {
				t.Errorf("gaps %+v, want %q", result.Gaps, c.gap)
			}
		})
	}
}

func TestAnnotationsAndLabelsAreOnlyOffered(t *testing.T) {
	t.Parallel()
	const owner = "    annotations:\n        # Read by the pager.\n        owner: ops  # on call\n"
	before := with(web, "{name: web}", "{name: web, labels: {tier: front}}")
	damaged := asJSON(t, with(web, owner, "", "app:1", "app:2"))
	got, result := repaired(t, before, damaged, damaged)
	if asJSON(t, got) != damaged || len(result.Offers) != 2 {
		t.Fatalf("%+v\n%s", result.Offers, got)
	}
	annotation, label := result.Offers[0], result.Offers[1]
	want := repair.Offer{ID: annotation.ID, Kind: "annotation", File: "app.yaml", Resource: "default:deployment/web", Text: `owner: "ops" in metadata.annotations`}
	if annotation != want || label.Kind != "label" || !regexp.MustCompile(`^[0-9a-f]{12}$`).MatchString(label.ID) {
		t.Fatalf("%+v", result.Offers)
	}
	// The offers stay open after a repair that took none.
	for _, current := range []string{damaged, got} {
		got, result := repaired(t, before, damaged, current, annotation.ID)
		if want := with(web, "app:1", "app:2"); got != want || !result.Offers[0].Chosen || result.Offers[1].Chosen {
			t.Errorf("%+v\n%s", result.Offers, patch(want, got))
		}
	}
	if got, _ = repaired(t, before, damaged, damaged, annotation.ID, label.ID); got != with(before, "app:1", "app:2") {
		t.Errorf("got\n%s", got)
	}
	// What someone removed on purpose afterwards is not the damage's doing.
	if _, result = repaired(t, before, asJSON(t, before), damaged); len(result.Offers) > 0 {
		t.Errorf("%+v", result.Offers)
	}
	if _, err := repair.Plan(nil, []string{"abc"}); !errors.Is(err, repair.ErrUnknownOffer) {
		t.Errorf("an unknown ID gives %v", err)
	}
}

func TestLocalConfigIsOnlyOffered(t *testing.T) {
	t.Parallel()
	const local = "# Setters.\nkind: ConfigMap\nmetadata:\n  name: setters\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"
	const other = "kind: Service\nmetadata: {name: web}\n"
	for name, c := range map[string]struct {
		before string
		after  []byte
		want   string
	}{
		"a file":              {before: local, want: local},
		"a document":          {before: local + "---\n" + other, after: []byte(other), want: local + "---\n" + other},
		"part of a lost file": {before: other + "---\n" + local, want: local},
	} {
		files := []repair.File{{Path: "a.yaml", Before: []byte(c.before), Damaged: c.after, Current: c.after}, {Path: "b.yaml", Before: []byte("a: 1\n")}}
		result := plan(t, files)
		if len(result.Files) > 0 || len(result.Offers) != 1 || result.Offers[0].Kind != repair.KindLocalConfig {
			t.Fatalf("%s: %+v", name, result)
		}
		result = plan(t, files, result.Offers[0].ID)
		if len(result.Files) != 1 || string(result.Files[0].After) != c.want || (result.Files[0].Before == nil) != (c.after == nil) {
			t.Errorf("%s: %q", name, result.Files)
		}
		moved := plan(t, append(files, repair.File{Path: "c.yaml", Damaged: []byte(local), Current: []byte(local)}))
		if len(moved.Offers)+len(moved.Files) > 0 {
			t.Errorf("%s, moved to another file: %+v", name, moved)
		}
	}
}

func TestSortedImagesGoBackUnlessTheirOrderMatters(t *testing.T) {
	t.Parallel()
	const web, api, cart = "- name: web # ours\n  newTag: a\n", "- name: api\n  newName: host:5000/x\n", "- name: cart\n"
	for name, c := range map[string]struct{ path, before, damaged, want string }{
		"independent":  {"kustomization.yaml", web + api, api + cart + web, web + api + cart},
		"chained":      {"kustomization.yaml", web + with(api, "host:5000/x", "web"), with(api, "host:5000/x", "web") + web, ""},
		"a pattern":    {"kustomization.yaml", web + "- name: .*\n", "- name: .*\n" + web, ""},
		"not sorted":   {"kustomization.yaml", api + web, web + api, ""},
		"another file": {"values.yaml", web + api, api + web, ""},
	} {
		damaged := []byte("images:\n" + c.damaged)
		result := plan(t, []repair.File{{Path: c.path, Before: []byte("images:\n" + c.before), Damaged: damaged, Current: damaged}})
		stays := len(result.Files) == 0 && len(result.Gaps) == 1
		if c.want == "" && !stays || c.want != "" && (len(result.Files) != 1 || string(result.Files[0].After) != "images:\n"+c.want) {
			t.Errorf("%s: %q, %+v", name, result.Files, result.Gaps)
		}
	}
}

func TestARenamedFileIsRepairedUnderItsNewName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ from, to, before string }{{"a.yaml", "b.yaml", web}, {"a/values.yaml", "b/values.yml", "x: 1 # c\nw: 2\nimage: app:1\n"}} {
		want := with(c.before, "app:1", "app:2")
		damaged := []byte(asJSON(t, want))
		result := plan(t, []repair.File{{Path: c.from, Before: []byte(c.before)}, {Path: c.to, Damaged: damaged, Current: damaged}})
		if len(result.Files) != 1 || result.Files[0].Path != c.to || string(result.Files[0].After) != want || len(result.Gaps) > 0 {
			t.Errorf("%q, %+v", result.Files, result.Gaps)
		}
	}
}

func TestWhatAnObjectLostOnTheWayToAnotherFileIsListed(t *testing.T) {
	t.Parallel()
	const a, b = "kind: A\nmetadata: {name: a}\n", "kind: B\nmetadata: {name: b}\n"
	result := plan(t, []repair.File{
		{Path: "a.yaml", Before: []byte(a + "---\n" + b + "v: 1 # why\n"), Damaged: []byte(a), Current: []byte(a)},
		{Path: "b.yaml", Damaged: []byte(b + "v: 1\n"), Current: []byte(b + "v: 1\n")},
	})
	if len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Text, "# why") {
		t.Errorf("%+v", result.Gaps)
	}
}

func TestSecretsAreNotQuoted(t *testing.T) {
	t.Parallel()
	const before = "kind:  Secret\nmetadata:\n  name: db\n  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{\"stringData\":{\"a\":\"hunter2\"}}'\n" +
		"stringData:\n  a: hunter2 # was hunter2\n  pin: \"4711\"\n"
	const damaged = "kind: Secret\nmetadata:\n  name: db\nstringData:\n  pin: 4711\n"
	_, result := repaired(t, before, damaged, damaged)
	if len(result.Offers) != 1 || len(result.Gaps) != 2 {
		t.Fatalf("%+v %+v", result.Offers, result.Gaps)
	}
	if text := fmt.Sprint(result.Offers[0].Text, result.Gaps); strings.Contains(text, "hunter2") || strings.Contains(text, "4711") {
		t.Error(text)
	}
}

func TestFileThatLeftAfterTheDamageIsAGap(t *testing.T) {
	t.Parallel()
	result := plan(t, []repair.File{
		{Path: "damaged.yaml", Before: []byte(web), Damaged: []byte(asJSON(t, web))},
		{Path: "sound.yaml", Before: []byte("a: 1\n"), Damaged: []byte("a: 2\n")},
	})
	if len(result.Files) > 0 || len(result.Gaps) != 1 || result.Gaps[0].File != "damaged.yaml" || !strings.Contains(result.Gaps[0].Text, "renamed or deleted") {
		t.Errorf("%+v", result)
	}
}

func TestIsExpected(t *testing.T) {
	t.Parallel()
	for _, kind := range []diff.LossKind{diff.LossComment, diff.LossMarker, diff.LossAnnotation, diff.LossLabel, diff.LossDocument, diff.LossFile, diff.LossType} {
		if repair.IsExpected(diff.Loss{Kind: kind}) {
			t.Errorf("%s is expected", kind)
		}
	}
	losses := diff.Compare([]model.FileChange{{Path: "a.yaml", Before: []byte(asJSON(t, web)), After: []byte(web)}}).Losses
	if len(losses) == 0 || slices.ContainsFunc(losses, func(l diff.Loss) bool { return !repair.IsExpected(l) }) {
		t.Errorf("%+v", losses)
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, entries := range []int{2000, 20000} {
		var before, damaged strings.Builder
		for i := range entries {
			fmt.Fprintf(&before, "# on %d\n- name:  n%d # old\n  v: 1\n", i, i)
			fmt.Fprintf(&damaged, "- name: n%d\n  v: 2 # new\n  w: 'x'\n", entries-1-i)
		}
		files := []repair.File{{Path: "a.yaml", Before: []byte(before.String()), Damaged: []byte(damaged.String()), Current: []byte(damaged.String())}}
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			for b.Loop() {
				if result, err := repair.Plan(files, nil); err != nil || len(result.Files) != 1 || len(result.Gaps) > 0 {
					b.Fatal(err)
				}
			}
		})
	}
}
