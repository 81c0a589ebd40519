package manifest_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func annotated(lines ...string) string {
	return "  annotations:\n    " + strings.Join(lines, "\n    ") + "\n"
}

func TestStateIsRead(t *testing.T) {
	for _, test := range []struct {
		annotation, marker         string
		automated, locked, ignored bool
		note                       string
	}{
		{annotation: `fluxcd.io/automated: "true"`, automated: true},
		{annotation: `flux.weave.works/automated: True`, automated: true},
		{annotation: `fluxcd.io/automated: "True"`},
		{annotation: `fluxcd.io/locked: on`, locked: true},
		{annotation: `fluxcd.io/ignore: "true"`, ignored: true},
		{annotation: `fluxcd.io/ignore: sync_only`},
		{annotation: `a: b`, marker: mark("ops:web"), automated: true},
		{annotation: `fluxcd.io/automated: false`, marker: mark("ops:web")},
		{annotation: "fluxcd.io/automated: 'false'\n    flux.weave.works/automated: 'true'", note: "at random"},
		{annotation: "fluxcd.io/locked: 'true'\n    fluxcd.io/locked: 'false'", locked: true},
		{annotation: `fluxcd.io/tag.app: "regexp:("`, note: "matches nothing"},
	} {
		w := index(t, files{"a.yaml": deployment("web", annotated(test.annotation), "web:1"+test.marker)}).Workloads[0]
		notes := strings.Join(w.Notes, " ")
		if w.Automated != test.automated || w.Locked != test.locked || w.Ignored != test.ignored || !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%s: %+v", test.annotation, w)
		}
	}
}

func TestStateIsWritten(t *testing.T) {
	for name, test := range map[string]struct {
		op               op
		metadata, marker string
		removed          int
	}{
		"automate reuses the key":    {op: op{Action: manifest.ActionAutomate}, metadata: annotated(`flux.weave.works/automated: '«false|true»'`)},
		"automate ends disagreement": {op: op{Action: manifest.ActionAutomate}, metadata: annotated(`fluxcd.io/automated: "true"`, `flux.weave.works/automated: "«no|true»"`)},
		"off removes every spelling": {op: op{Action: manifest.ActionDeautomate}, metadata: "«" + annotated(`fluxcd.io/automated: "true"`, `flux.weave.works/automated: "true"`) + "|»", removed: 2},
		"off with a marker":          {op: op{Action: manifest.ActionDeautomate}, metadata: "«|" + annotated(`fluxcd.io/automated: "false"`) + "»", marker: mark("ops:web")},
		"off already":                {op: op{Action: manifest.ActionDeautomate}},
		"lock with a message only":   {op: op{Action: manifest.ActionLock, Message: "sale\n日"}, metadata: "«|" + annotated(`fluxcd.io/locked: "true"`, `fluxcd.io/locked_msg: "sale\n日"`) + "»"},
		"lock again": {op: op{Action: manifest.ActionLock, User: "release-team"}, removed: 1,
			metadata: isLocked + "    flux.weave.works/locked_user: «ops|release-team»\n«    fluxcd.io/locked_msg: old\n|»"},
		"filter reuses the key":  {op: op{Action: manifest.ActionAnnotate, Key: "fluxcd.io/tag.app", Value: "glob:2.*"}, metadata: annotated("filter.fluxcd.io/app: glob:«1|2».*")},
		"filter off":             {op: op{Action: manifest.ActionAnnotate, Key: "fluxcd.io/tag.app", Remove: true}, metadata: "«" + annotated("filter.fluxcd.io/app: a", "fluxcd.io/tag.app: a") + "|»", removed: 2},
		"bare number is quoted":  {op: op{Action: manifest.ActionAnnotate, Key: "port", Value: "http"}, metadata: annotated(`port: «80|"http"` + "»")},
		"empty value":            {op: op{Action: manifest.ActionAnnotate, Key: "a"}, metadata: annotated(`a: "«b|»"`)},
		"invalid key is removed": {op: op{Action: manifest.ActionAnnotate, Key: "a b", Remove: true}, metadata: "«" + annotated("a b: c") + "|»", removed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			test.op.Workload = web
			result := files{"a.yaml": deployment("web", test.metadata, "web:1"+test.marker)}.change(t, test.op)
			if len(result.Removed) != test.removed {
				t.Errorf("removed %v", result.Removed)
			}
		})
	}
}

func TestDuplicateAnnotationIsRefused(t *testing.T) {
	tree := files{"a.yaml": deployment("web", annotated(`fluxcd.io/automated: "true"`, `fluxcd.io/automated: "false"`), "web:1")}
	tree.refuses(t, manifest.ReasonRefused, "duplicate", op{Action: manifest.ActionAutomate, Workload: web})
}

func TestOperationsSeeEarlierOnes(t *testing.T) {
	lock, unlock := op{Action: manifest.ActionLock, Workload: web}, op{Action: manifest.ActionUnlock, Workload: web}
	if result := (files{"a.yaml": deployment("web", "", "web:1")}).change(t, lock, unlock); len(result.Touched) > 0 {
		t.Errorf("touched %v", result.Touched)
	}
	files{"a.yaml": deployment("web", isLocked, "«web:1|api:3»")}.change(t, unlock, release(web, "", "api:2"), release("", "", "api:3"), lock)
	files{"a.yaml": strings.Replace(deployment("web", "", "web:«1|3»"), "shop", "«shop|store»", 1)}.change(t,
		release(web, "", "web:2"), op{Action: manifest.ActionSetNamespace, Namespace: "store"}, release("store:deployment/web", "", "web:3"))
	files{"a.yaml": helmRelease("«|"+annotated(`repository.fluxcd.io/api: "ref"`)+"»", "ref: api:«1|2»")}.change(t,
		op{Action: manifest.ActionAnnotate, Workload: "helmrelease/web", Key: "repository.fluxcd.io/api", Value: "ref"}, release("helmrelease/web", "api", "api:2"))
}

func TestSummaries(t *testing.T) {
	tree := files{"a.yaml": deployment("web", "", "r.io/o/web:1") + "---\n" + deployment("api", "", "api:1")}
	lock := func(id string) op { return op{Action: manifest.ActionLock, Workload: id} }
	for want, operations := range map[string][]op{
		"Automate shop:deployment/web":             {{Action: manifest.ActionAutomate, Workload: "Deployment/web"}},
		"Release web:1.5.0 to shop:deployment/web": {release(web, "", "r.io/o/web:1.5.0")},
		"Release 2 images to 2 workloads":          {release(web, "", "web:2"), release("deployment/api", "", "api:2")},
		"Lock 2 workloads":                         {lock(web), lock("deployment/api")},
		"Update shop:deployment/web":               {lock(web), {Action: manifest.ActionAutomate, Workload: web}},
		"Set team on shop:deployment/web":          {{Action: manifest.ActionAnnotate, Workload: web, Key: "team", Value: "a"}},
		"Set namespace store on 2 resources":       {{Action: manifest.ActionSetNamespace, Namespace: "store"}},
	} {
		if _, result := tree.apply(t, operations...); result.Summary != want {
			t.Errorf("got %q, want %q", result.Summary, want)
		}
	}
}

const (
	overlay   = "prod/kustomization.yaml"
	overlayID = "file:" + overlay
	images    = "images:\n- name: r.io/web\n  newTag: v1\n"
)

func TestFileWorkloadKeepsItsStateInTheSettings(t *testing.T) {
	lock, unlock := op{Action: manifest.ActionLock, Workload: overlayID, User: "ops"}, op{Action: manifest.ActionUnlock, Workload: overlayID}
	for name, settings := range map[string]string{
		"none": "", "other settings": "# ours\nwindows: [friday]\n", "CRLF": "windows: [friday]\r\n",
		"another file":      "files:\n  values.yaml:\n    annotations:\n      a: b\n",
		"another key":       "files:\n  " + overlay + ":\n    owner: ops\n",
		"other annotations": "files:\n  " + overlay + ":\n    annotations:\n      a: b\n",
	} {
		t.Run(name, func(t *testing.T) {
			before := files{overlay: images}
			if settings != "" {
				before[manifest.SettingsFile] = settings
			}
			locked, result := before.apply(t, lock)
			if w := index(t, locked).Workloads[0]; !w.Locked || w.LockedBy != "ops" || w.Kind != "Kustomization" || locked[overlay] != images {
				t.Fatalf("%+v\n%s", w, locked)
			}
			want := []manifest.Target{{Workload: overlayID, File: overlay}}
			if got := manifest.Affected(index(t, before), result.Files); !slices.Equal(got, want) || !slices.Equal(result.Touched, want) {
				t.Errorf("affected %v, touched %v", got, result.Touched)
			}
			locked.refuses(t, manifest.ReasonLocked, "locked by ops", release(overlayID, "", "r.io/web:v2"))
			back, _ := locked.apply(t, unlock)
			wantFiles(t, back, before)
		})
	}
}

func TestFilterOfAContainerNamedLikeAnImage(t *testing.T) {
	after, _ := files{overlay: images}.apply(t, op{Action: manifest.ActionAnnotate, Workload: overlayID, Key: "fluxcd.io/tag.r.io/web", Value: "v*"})
	if c := index(t, after).Workloads[0].Containers[0]; c.Filter != "v*" || !strings.Contains(after[manifest.SettingsFile], "fluxcd.io/tag.r.io_web") {
		t.Errorf("%+v\n%s", c, after)
	}
}

func TestMalformedSettingsLockFileWorkloads(t *testing.T) {
	for _, settings := range []string{"files: [\n", "- a\n", "files: [a]\n", "files:\n  a: b\n", "files: {}\nfiles: {}\n", "a: b\n---\nfiles: {}\n", "files:\n  ./a.yaml: {}\n"} {
		tree := files{overlay: images, manifest.SettingsFile: settings, "web.yaml": deployment("web", "", "web:1")}
		if problems := index(t, tree).Problems; len(problems) != 1 || problems[0].Line == 0 {
			t.Errorf("%q: problems %v", settings, problems)
		}
		tree.refuses(t, manifest.ReasonLocked, ".intact.yaml: line", release(overlayID, "", "r.io/web:v2"))
		tree.refuses(t, manifest.ReasonRefused, ".intact.yaml: line", op{Action: manifest.ActionUnlock, Workload: overlayID})
		tree.apply(t, release(web, "", "web:2"))
	}
}

func TestLockCaveat(t *testing.T) {
	automation := func(spec string) string {
		return "apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImageUpdateAutomation\nmetadata: {name: all, namespace: ops}\nspec: {" + spec + "}\n"
	}
	marked := deployment("web", "", "web:1"+mark("ops:web"))
	for _, test := range []struct{ workload, other, want string }{
		{deployment("web", "", "web:1"), automation(""), ""},
		{marked, automation("update: {path: ./apps}"), "suspend ImageUpdateAutomation ops/all"},
		{marked, automation("suspend: true"), ""},
		{marked, "", "any ImageUpdateAutomation"},
		{deployment("web", "  labels: {keel.sh/policy: minor}\n", "web:1"), "", "keel.sh/policy"},
		{deployment("web", "  labels: {keel.sh/policy: minor}\n"+annotated("keel.sh/policy: never"), "web:1"), "", ""},
	} {
		tree := files{"apps/web.yaml": test.workload, "flux.yaml": test.other}
		caveat := index(t, tree).Workloads[0].LockCaveat
		_, result := tree.apply(t, op{Action: manifest.ActionLock, Workload: web})
		if !strings.Contains(caveat, test.want) || (caveat == "") != (test.want == "") || (caveat == "") != (len(result.Cautions) == 0) {
			t.Errorf("want %q: %q, %v", test.want, caveat, result.Cautions)
		}
	}
}

func TestCheckLocks(t *testing.T) {
	locked, free := deployment("web", isLocked, "web:1"), "---\n"+deployment("api", "", "api:1")
	tree := files{"a.yaml": locked + free, overlay: images, manifest.SettingsFile: "files:\n  " + overlay + ":\n    annotations: {fluxcd.io/locked: 'true'}\n"}
	for _, test := range []struct{ path, after, phrase string }{
		{"a.yaml", "# note\n" + locked + "  replicas: 2\n", ""},
		{"a.yaml", deployment("web", "", "web:1") + free, ""},
		{"a.yaml", deployment("web", "", "web:2") + free, "alters its images"},
		{"a.yaml", locked + "      - {name: extra, image: extra:1}\n", "alters its images"},
		{"a.yaml", locked + "---\n" + deployment("web", "", "web:2"), "alters its images"},
		{"a.yaml", deployment("site", isLocked, "web:1"), "removes or renames"},
		{"a.yaml", "", "removes or renames"},
		{"a.yaml", "a: [", "unreadable"},
		{overlay, images + "  digest: " + shaA + "\n", "alters its images"},
		{"new.yaml", locked, ""},
	} {
		err := manifest.CheckLocks(index(t, tree), []manifest.FileChange{{Path: test.path, Before: []byte(tree[test.path]), After: []byte(test.after)}})
		if test.phrase != "" {
			wantRefusal(t, err, manifest.ReasonLocked, test.phrase)
		} else if err != nil {
			t.Errorf("%s: %v", test.after, err)
		}
	}
}

func TestAffected(t *testing.T) {
	before, after := sides("«|# a new line above\n»" + deployment("same", "", "a:1") + "---\n" + deployment("comment", "", "a:1«| # why»") + "---\n" + deployment("«old|new»", "", "a:1"))
	var got []string
	for _, target := range manifest.Affected(index(t, files{"a.yaml": before}), []manifest.FileChange{{Path: "a.yaml", Before: []byte(before), After: []byte(after)}}) {
		got = append(got, strings.TrimPrefix(target.Workload, "shop:deployment/"))
	}
	if !slices.Equal(got, []string{"comment", "new", "old"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnnotationOperations(t *testing.T) {
	state := func(entries string) string { return "files:\n  " + overlay + ":\n    annotations:\n" + entries }
	for name, test := range map[string]struct {
		path, text string
		operations int
	}{
		"set, changed and removed": {"a.yaml", deployment("web", "  annotations:\n    a: '«1|2»'\n«    b: '1'\n|»    c: '1'\n«|    d: '1'\n»", "web:1"), 3},
		"block comes":              {"a.yaml", deployment("web", "«|"+isLocked+"»", "web:1"), 1},
		"block goes":               {"a.yaml", deployment("web", "«"+isLocked+"|»", "web:1"), 1},
		"no workload":              {"a.yaml", deployment("web", "", "web:1") + object("v1 Service", "name: web, annotations: {a: '«1|2»'}", ""), 1},
		"one of two spellings":     {"a.yaml", deployment("web", "  annotations:\n    fluxcd.io/locked: '«true|false»'\n    flux.weave.works/locked: 'true'\n", "web:1"), 1},
		"filter changes spelling":  {"a.yaml", deployment("web", annotated("a: b", `«filter.fluxcd.io/app|fluxcd.io/tag.app»: "v*"`), "web:1"), 2},
		"state of a file":          {manifest.SettingsFile, state("      a: '«1|2»'\n«      b: '1'\n|»"), 2},
		"nothing":                  {"a.yaml", deployment("web", isLocked, "web:1"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{test.path: test.text, overlay: images}
			from, to := sides(test.text)
			operations := manifest.AnnotationOperations(test.path, []byte(from), []byte(to))
			if len(operations) != test.operations {
				t.Fatalf("got %+v", operations)
			}
			if len(operations) > 0 {
				tree.change(t, operations...)
			}
		})
	}
}

func TestAnnotationOperationsLeaveOutWhatTheyCannotName(t *testing.T) {
	for name, text := range map[string]string{
		"an image":       deployment("web", "", "web:«1|2»"),
		"renamed":        deployment("«web|api»", "«|"+isLocked+"»", "web:1"),
		"one ID twice":   deployment("web", "«|"+isLocked+"»", "web:1") + "---\n" + deployment("web", "", "web:1"),
		"now unreadable": deployment("web", "«"+isLocked+"|[»", "web:1"),
	} {
		from, to := sides(text)
		if operations := manifest.AnnotationOperations("a.yaml", []byte(from), []byte(to)); len(operations) > 0 {
			t.Errorf("%s: %+v", name, operations)
		}
	}
	const settings = "files:\n  a.yaml:\n    annotations: {a: b}\n"
	if operations := manifest.AnnotationOperations(manifest.SettingsFile, []byte(settings), []byte(settings+"[")); len(operations) > 0 {
		t.Errorf("unreadable settings: %+v", operations)
	}
}

func TestStoredOperationsStayReadable(t *testing.T) {
	const stored = `{"action":"lock","workload":"w","file":"f","container":"c","image":"i","policy":"p","force":true,"user":"u","message":"m",` +
		`"key":"k","value":"v","remove":true,"namespace":"n","from":"o","paths":["a"],"selection":[{"workload":"x","file":"y"}]}`
	want := op{
		Action: manifest.ActionLock, Workload: "w", File: "f", Container: "c", Image: "i", Policy: "p", Force: true, User: "u", Message: "m",
		Key: "k", Value: "v", Remove: true, Namespace: "n", From: "o", Paths: []string{"a"}, Selection: []manifest.Target{{Workload: "x", File: "y"}},
	}
	var got op
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}
