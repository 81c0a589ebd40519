package op_test

import (
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
)

func TestRevertIsWholeOrAConflict(t *testing.T) {
	t.Parallel()
	type files = stepsTree
	one := func(documents ...string) files { return files{"a.yaml": strings.Join(documents, "---\n")} }
	list := func(items ...string) files {
		return one("kind: Role\nmetadata: {name: a}\nrules:\n" + strings.Join(items, ""))
	}
	rule := func(resource string, verbs ...string) string {
		return "- resources:\n  - " + resource + "\n  verbs:\n  - " + strings.Join(verbs, "\n  - ") + "\n"
	}
	host := func(name, service, port string) string {
		return "- host: " + name + "\n  backend:\n    name: " + service + "\n    port: " + port + "\n"
	}
	mount := func(path, more string) string {
		return "- name: data\n  mountPath: " + path + "\n  subPath: x\n" + more
	}
	config := func(items ...string) files {
		return one("kind: ConfigMap\nmetadata: {name: a}\ndata:\n  rules: |\n    " + strings.ReplaceAll(strings.Join(items, ""), "\n", "\n    ") + "# end\n")
	}
	secrets, pods, deletesPods := rule("secrets", "get"), rule("pods", "get"), rule("pods", "get", "delete")
	app := func(name string, annotations ...string) string {
		if len(annotations) == 0 {
			return fixture.Deployment(name, "", "example.com/app:1")
		}
		return fixture.Deployment(name, fixture.Annotated(annotations...), "example.com/app:1")
	}
	web, cart, shop := app("web"), app("cart"), app("shop")
	v2 := strings.Replace(web, "app:1", "app:2", 1)
	const locked, byOps, why = `fluxcd.io/locked: "true"`, `fluxcd.io/locked_user: "ops"`, `fluxcd.io/locked_msg: "audit"`
	const service, kustomization = "kind: Service\nmetadata: {name: s}\n", "resources: []\n"
	overlays := func(names ...string) files {
		tree := files{"a/kustomization.yaml": kustomization, "b/kustomization.yaml": kustomization}
		for _, name := range names {
			tree[name] = web
		}
		return tree
	}
	for name, test := range map[string]struct {
		before, after, now, want files
		conflict                 string
	}{
		"rules changed places":        {list(secrets, deletesPods), list(secrets, pods), list(pods, secrets), list(deletesPods, secrets), ""},
		"hosts changed places":        {list(host("a", "web", "1"), host("b", "web", "1")), list(host("a", "web", "1"), host("b", "new", "1")), list(host("b", "new", "1"), host("a", "web", "1")), list(host("b", "web", "1"), host("a", "web", "1")), ""},
		"mounts changed places":       {list(mount("/a", ""), mount("/b", "  readOnly: true\n")), list(mount("/a", ""), mount("/b", "")), list(mount("/b", ""), mount("/a", "")), list(mount("/b", "  readOnly: true\n"), mount("/a", "")), ""},
		"a comment's item moved":      {list(secrets, rule("pods", "get # why")), list(secrets, pods), list(pods, secrets), list(rule("pods", "get # why"), secrets), ""},
		"a comment's line moved in":   {list("- a\n# why\n- b\n"), list("- a\n- b\n"), list("  - a\n  - b\n"), list("  - a\n  # why\n  - b\n"), ""},
		"its item changed elsewhere":  {list(host("a", "x", "1"), host("b", "web", "1")), list(host("a", "x", "1"), host("b", "new", "1")), list(host("a", "x", "1"), host("b", "new", "2")), list(host("a", "x", "1"), host("b", "web", "2")), ""},
		"an item came before its own": {list(secrets, deletesPods), list(secrets, pods), list(rule("nodes", "get"), secrets, pods), list(rule("nodes", "get"), secrets, deletesPods), ""},
		"its item was replaced":       {list(secrets, deletesPods), list(secrets, pods), list(secrets, rule("nodes", "get")), nil, "a.yaml: line 9:"},
		"its only item was replaced":  {list(deletesPods), list(pods), list(secrets), nil, "a.yaml: line 5:"},
		"items in a text moved":       {config(secrets, deletesPods), config(secrets, pods), config(pods, secrets), nil, "a.yaml: line 6:"},

		"its object was renamed":        {one(web), one(web, cart), one(web, shop), nil, "shop:deployment/cart may have been renamed"},
		"renamed, and its file too":     {one(web), files{"a.yaml": v2, "b.yaml": cart}, files{"a.yaml": v2, "c.yaml": shop}, nil, "c.yaml: line 1:"},
		"its object was deleted":        {one(web), one(v2, cart), one(v2, service), one(web, service), ""},
		"its item was renamed":          {list("- name: a\n"), list("- name: a\n", "- name: b\n"), list("- name: a\n", "- name: c\n"), nil, "a.yaml: line 5:"},
		"its argument was changed":      {list("- a\n"), list("- a\n", "- v=1\n"), list("- a\n", "- v=2\n"), nil, "a.yaml: line 5:"},
		"its key was renamed":           {one(web), one(app("web", "team: ops")), one(app("web", "owner: ops")), nil, "a.yaml: line 7:"},
		"it sorted keys":                {one("b: 1\nc: 1\na: 1\n"), one("a: 1\nb: 1\nc: 1\n"), one("a: 2\nb: 1\nc: 1\n"), nil, "a.yaml: line 1:"},
		"a newer lock":                  {one(web), one(app("web", locked, byOps)), one(app("web", locked, byOps, why)), nil, "a.yaml: line 7:"},
		"a newer lock with no message":  {one(web), one(app("web", locked, byOps, why)), one(app("web", locked, byOps)), nil, "a.yaml: line 7:"},
		"a lock after its unlock":       {one(app("web", locked, why)), one(web), one(app("web", locked)), nil, "a.yaml: line 7:"},
		"added again in another file":   {one(web), files{}, files{"b.yaml": web}, nil, "b.yaml: line 1:"},
		"its old name is taken":         {one(web), one(strings.Replace(web, "web", "site", 1)), one(strings.Replace(web, "web", "site", 1), v2), nil, "a second time"},
		"added again in its overlay":    {overlays("a/x.yaml"), overlays(), overlays("a/y.yaml"), nil, "a/y.yaml: line 1:"},
		"added again in another one":    {overlays("a/x.yaml"), overlays(), overlays("b/x.yaml"), overlays("a/x.yaml", "b/x.yaml"), ""},
		"its twin was there, and moved": {files{"a.yaml": web, "b.yaml": web}, files{"b.yaml": web}, files{"c.yaml": v2}, files{"a.yaml": web, "c.yaml": v2}, ""},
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

func TestRevertUndoesLineEndsAfterLaterEdits(t *testing.T) {
	t.Parallel()
	crlf := fixture.SavedAs["CRLF"]
	const old, later = "# Ours.\na: 1\nb: 1\nc: 1\n", "# Ours.\na: 1\nb: 1\nc: 2\nd: 1\n---\nkind: Service\nmetadata: {name: s}\n"
	for name, test := range map[string]struct{ before, after, file, now, want string }{
		"to CRLF":          {old, crlf(old), "a.yaml", crlf(later), later},
		"to LF":            {crlf(old), old, "a.yaml", later, crlf(later)},
		"a renamed file":   {old, crlf(old), "b.yaml", crlf(old + "d: 1\n"), old + "d: 1\n"},
		"mixed by a tool":  {crlf(old), "# Ours.\r\na: 9\nb: 1\n\nc: 1\n", "a.yaml", "# Ours.\r\na: 9\nb: 1\n\nc: 2\n", crlf("# Ours.\na: 1\nb: 1\nc: 2\n")},
		"converted since":  {old, "# Ours.\na: 9\r\nb: 1\nc: 1\n", "a.yaml", crlf("# Ours.\na: 9\nb: 1\nc: 1\n"), crlf(old)},
		"mixed beforehand": {"a: 1\r\nb: 1\nc: 1\n", "a: 1\nb: 1\nc: 1\n", "a.yaml", "a: 1\nb: 1\nc: 2\n", "a: 1\r\nb: 1\nc: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := reverted(t, stepsTree{"a.yaml": test.before}, stepsTree{"a.yaml": test.after}, stepsTree{test.file: test.now})
			if err != nil {
				t.Fatal(err)
			}
			stepsWantFiles(t, got, stepsTree{test.file: test.want})
		})
	}
}
