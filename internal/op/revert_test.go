package op_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/filetree"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/sets"
)

// revertHistory has the commit "after", with its parent "before", and the tree "now".
type revertHistory struct {
	op.History
	trees map[string]stepsTree
}

func (h revertHistory) Read(commit, path string) ([]byte, error) {
	return filetree.ReadIfExists(h.trees[commit], path)
}

func (h revertHistory) between(from, to string) []string {
	a, b := h.trees[from], h.trees[to]
	return slices.DeleteFunc(sets.Sorted(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))), func(path string) bool { return a[path] == b[path] })
}

func (h revertHistory) ChangedSince(commit string) ([]string, error) {
	return h.between(commit, "now"), nil
}

func (h revertHistory) Change(context.Context, string) (op.Committed, error) {
	return op.Committed{Commit: "after", Parent: "before", Files: h.between("before", "after")}, nil
}

// reverted returns now without the change from before to after.
func reverted(t *testing.T, before, after, now stepsTree) (stepsTree, error) {
	planned, err := plan.Make(t.Context(), plan.Input{Caller: access.Owner(), Input: op.Input{
		Snapshot: now.open(t), Request: op.Request{Operation: op.Revert("after")},
		History: revertHistory{trees: map[string]stepsTree{"before": before, "after": after, "now": now}},
	}})
	if err != nil {
		return nil, err
	}
	now = maps.Clone(now)
	for _, file := range planned.Files {
		if now[file.Path] = string(file.After); file.After == nil {
			delete(now, file.Path)
		}
	}
	return now, nil
}

func TestRevertFindsItsLines(t *testing.T) {
	t.Parallel()
	type files = stepsTree
	replaced := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	annotated := func(text string, lines ...string) string {
		return replaced(text, "\nspec:\n", "\n"+fixture.Annotated(lines...)+"spec:\n")
	}
	deployment := func(name string) string {
		return "# Owned by ops.\n" + replaced(fixture.Deployment(name, "", "example.com/"+name+":1.0.0"), "\nspec:\n", "\nspec:\n  replicas: 2  # peak load\n")
	}
	web, cart := deployment("web"), deployment("cart")
	const automated, locked, lockedBy = `fluxcd.io/automated: "true"`, `fluxcd.io/locked: "true"`, `fluxcd.io/locked_user: "ops"`
	const sep, team = "---\n", `team: ops # on call`
	one := func(documents ...string) files { return files{"a.yaml": strings.Join(documents, sep)} }
	v2 := func(text string) string { return replaced(text, "1.0.0", "2.0.0") }
	scaled := func(text string) string { return replaced(text, "replicas: 2", "replicas: 5") }
	moved := func(text string) string { return replaced(text, "namespace: shop", "namespace: store") }
	under := func(key, text string) string { return replaced(text, "\nspec:\n", "\n  "+key+"\nspec:\n") }
	east, west := under("labels: {region: east}", web), under("labels: {region: west}", web)
	pod := func(annotations string) files {
		return files{"a.json": "{\n  \"kind\": \"Pod\",\n  \"metadata\": {\n    \"name\": \"web\"" + annotations + "\n  }\n}\n"}
	}
	ports := func(items string) files { return one(web + "        ports:\n" + items) }
	const http, admin = "        - containerPort: 80\n", "        - containerPort: 90\n"
	script := func(lines string) files {
		return one("kind: ConfigMap\nmetadata: {name: a}\ndata:\n  run: |\n" + lines)
	}
	for name, test := range map[string]struct {
		before, after, now, want files
		conflict                 string
	}{
		"a line beside it changed":    {one(web), one(annotated(web, locked)), one(annotated(moved(scaled(web)), locked)), one(moved(scaled(web))), ""},
		"a bare key":                  {one(under("annotations:", web)), one(annotated(web, locked)), one(annotated(v2(web), locked)), one(under("annotations:", v2(web))), ""},
		"an empty mapping":            {one(under("annotations: {}", web)), one(annotated(web, locked)), one(annotated(v2(web), locked)), one(under("annotations: {}", v2(web))), ""},
		"a spelling":                  {one(annotated(web, "a: 'x'")), one(annotated(web, `a: "y"`)), one(annotated(v2(web), `a: "y"`, team)), one(annotated(v2(web), "a: 'x'", team)), ""},
		"its key is now needed":       {one(web), one(annotated(web, "# why", locked, lockedBy)), one(annotated(web, "# why", locked, team, lockedBy, automated)), one(annotated(web, team, automated)), ""},
		"its key has come back":       {one(annotated(web, team)), one(web), one(annotated(web, locked)), one(annotated(web, team, locked)), ""},
		"its key has gone":            {one(annotated(web, team, locked)), one(annotated(web, locked)), one(web), one(annotated(web, team)), ""},
		"the same line, by value":     {one(under("labels: {a: b}", web)), one(under("labels: {a: b, c: d}", web)), one(under("labels: {a: b, c: d, e: f}", web)), one(under("labels: {a: b, e: f}", web)), ""},
		"a comment joined the line":   {one(web), one(v2(web)), one(replaced(web, "1.0.0", "2.0.0 # ours")), one(replaced(web, "1.0.0", "1.0.0 # ours")), ""},
		"commas":                      {pod(""), pod(",\n    \"a\": \"1\""), pod(",\n    \"a\": \"1\",\n    \"b\": \"2\""), pod(",\n    \"b\": \"2\""), ""},
		"a list without names":        {ports(http), ports(http + admin), ports(http + "          protocol: UDP\n" + admin), ports(http + "          protocol: UDP\n"), ""},
		"a text":                      {script("    a\n    b\n"), script("    c\n    b\n"), script("    c\n    d\n"), script("    a\n    d\n"), ""},
		"a renamed file":              {one(web), one(v2(web)), files{"b/c.yaml": moved(v2(web))}, files{"b/c.yaml": moved(web)}, ""},
		"a renamed kustomization":     {files{"a/values.yaml": "a: 1\nb: 2\nc: 3\n"}, files{"a/values.yaml": "a: 9\nb: 2\nc: 3\n"}, files{"b/values.yaml": "a: 9\nb: 2\nc: 4\n"}, files{"b/values.yaml": "a: 1\nb: 2\nc: 4\n"}, ""},
		"renamed twins":               {files{"a/w.yaml": web, "b/w.yaml": v2(web)}, files{"a/w.yaml": v2(web), "b/w.yaml": v2(web)}, files{"x/a/w.yaml": v2(web), "x/b/w.yaml": v2(web)}, files{"x/a/w.yaml": web, "x/b/w.yaml": v2(web)}, ""},
		"moved within its file":       {one(web, cart), one(scaled(web), cart), one(scaled(cart), scaled(web)), one(scaled(cart), web), ""},
		"moved to another file":       {one(web, cart), one(v2(web), cart), files{"a.yaml": cart, "b.yaml": sep + v2(web)}, files{"a.yaml": cart, "b.yaml": sep + web}, ""},
		"twins changed places":        {one(east, west), one(v2(east), west), one(west, v2(east)), one(west, east), ""},
		"it added a document":         {one(web), one(web, cart), one(v2(web), deployment("api"), cart), one(v2(web), deployment("api")), ""},
		"it added the first one":      {one(web), one(cart, web), one(cart, v2(web)), one(v2(web)), ""},
		"it removed a document":       {one(cart, web), one(web), one(v2(web)), one(cart, v2(web)), ""},
		"it removed one, since moved": {one(web, cart), one(web), files{"b.yaml": web}, files{"b.yaml": web + sep + cart}, ""},
		"it reordered documents":      {one(cart, web), one(web, cart), one(v2(web), v2(cart)), one(v2(cart), v2(web)), ""},
		"it renamed a file":           {one(web), files{"b.yaml": web}, files{"b.yaml": v2(web)}, one(v2(web)), ""},
		"it split a file":             {one(web, cart), files{"a.yaml": web, "b.yaml": cart}, files{"a.yaml": web, "b.yaml": v2(cart)}, one(web, v2(cart)), ""},
		"it renamed an object":        {one(web), one(replaced(web, "name: web", "name: site")), one(replaced(v2(web), "name: web", "name: site")), one(v2(web)), ""},
		"it moved a namespace":        {one(web), one(moved(web)), one(moved(v2(web))), one(v2(web)), ""},
		"it deleted a file":           {files{"a.yaml": web, "b.yaml": cart}, one(v2(web)), one(scaled(v2(web))), files{"a.yaml": scaled(web), "b.yaml": cart}, ""},
		"it dropped a separator":      {one("# Header.\n", web), one("# Header.\n" + web), one("# Header.\n" + v2(web)), one("# Header.\n", v2(web)), ""},
		"the same value":              {one(cart, web), one(cart, v2(web)), files{"a.yaml": cart, "b.yaml": deployment("api") + sep + replaced(web, "1.0.0", "3.0.0")}, nil, "b.yaml: line 27:"},
		"what it added has changed":   {one(web), one(web, cart), one(web, scaled(cart)), nil, "a.yaml: line 22:"},
		"its item has grown":          {ports(http), ports(http + admin), ports(http + admin + "          protocol: UDP\n"), nil, "a.yaml: line 17:"},
		"its key is set elsewhere":    {one(annotated(web, "a: x", "b: y")), one(annotated(web, "b: y")), one(annotated(web, "b: y", "a: z")), nil, "a.yaml: line 9:"},
		"only its twin is left":       {one(east, west), one(v2(east), v2(west)), one(scaled(v2(west))), nil, "a.yaml: line 1:"},
		"a twin was renamed instead":  {files{"a/w.yaml": web, "b/w.yaml": v2(web)}, files{"a/w.yaml": v2(web), "b/w.yaml": v2(web)}, files{"b/x.yaml": v2(web)}, nil, "a/w.yaml: line 1:"},
	} {
		for style, save := range fixture.SavedAs {
			t.Run(name+"/"+style, func(t *testing.T) {
				got, err := reverted(t, test.before.saved(save), test.after.saved(save), test.now.saved(save))
				if test.conflict != "" {
					fixture.WantRefusal(t, err, model.ReasonRefused, test.conflict)
					return
				}
				if err != nil {
					t.Fatal(err)
				}
				stepsWantFiles(t, got, test.want.saved(save))
			})
		}
	}
}

func TestRevertFollowsAChangeOfLineEnds(t *testing.T) {
	t.Parallel()
	before, after := stepsTree{"a.yaml": fixture.Deployment("web", "«|"+fixture.Locked+"»", "web:1")}.sides()
	got, err := reverted(t, before, after, after.saved(fixture.SavedAs["CRLF"]))
	if err != nil {
		t.Fatal(err)
	}
	stepsWantFiles(t, got, before.saved(fixture.SavedAs["CRLF"]))
}
