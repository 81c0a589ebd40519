package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/programtest"
)

func (w workCopy) wantFile(name, want string) {
	w.t.Helper()
	if got := w.read(name); got != want {
		w.t.Fatalf("%s holds\n%q\nwant\n%q", name, got, want)
	}
}

func TestRepairAfterYqLeavesOnlyTheIntendedLine(t *testing.T) {
	t.Parallel()
	w := newWorkCopy(t, shopFiles())
	w.yq(`.spec.replicas = 3 | ... comments = ""`, cartFile)
	if err := os.Chmod(filepath.Join(w.dir, cartFile), 0o640); err != nil {
		t.Fatal(err)
	}
	damaged, want := w.read(cartFile), strings.Replace(cartYAML, "replicas: 2", "replicas: 3", 1)

	patch := w.intact("repair", "--dry-run").succeeds("would repair apps/cart.yaml").stdout
	w.wantFile(cartFile, damaged)
	w.write("repair.patch", patch)
	w.git("apply", "--check", "repair.patch")

	w.intact("repair").succeeds("Repaired apps/cart.yaml", "# peak", "indentation changed")
	w.wantFile(cartFile, want)
	if info, err := os.Stat(filepath.Join(w.dir, cartFile)); err != nil || info.Mode().Perm() != 0o640 {
		t.Fatalf("the mode changed: %v, %v", info, err)
	}
	w.wantLosses("")
	w.intact("repair").succeeds("Nothing to repair")
}

func TestRepairAfterKustomizeEdit(t *testing.T) {
	t.Parallel()
	kustomize := programtest.Path(t, "kustomize")
	const before = `# Production.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: prod   # ours
resources:
  - cart.yaml  # the shop

images:
  # The shop.
  - name: web
    newTag: "1.0"  # {"$imagepolicy": "shop:web:tag"}
  - name: api
    newTag: v1
`
	for command, change := range map[string][2]string{
		"set image web:2.0":        {`"1.0"`, `"2.0"`},
		"set image cart:v3":        {"newTag: v1\n", "newTag: v1\n  - name: cart\n    newTag: v3\n"},
		"set namespace dev":        {"prod ", "dev "},
		"add resource search.yaml": {"# the shop\n", "# the shop\n  - search.yaml\n"},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			files := shopFiles()
			files["apps/kustomization.yaml"] = strings.ReplaceAll(before, "\n", eol)
			apps := workCopy{t, filepath.Join(newWorkCopy(t, files).dir, "apps")}
			edit := exec.CommandContext(t.Context(), kustomize, strings.Fields("edit "+command)...)
			edit.Dir = apps.dir
			if out, err := edit.CombinedOutput(); err != nil {
				t.Fatalf("kustomize edit %s: %v\n%s", command, err, out)
			}
			apps.intact("check").exits(1).prints("marker")
			apps.intact("repair").succeeds().omits("Not restored")
			apps.wantFile("kustomization.yaml", strings.ReplaceAll(strings.Replace(before, change[0], change[1], 1), "\n", eol))
			apps.wantLosses("")
		}
	}
}

func TestRepairKeepsToItsBaseAndPaths(t *testing.T) {
	t.Parallel()
	w := newWorkCopy(t, map[string]string{cartFile: cartYAML, "apps/a.yaml": "a: 1 # x\n", "b.yaml": "b: 1 # y\n"})
	w.replace(cartFile, "2  # peak", "2")
	w.write("apps/a.yaml", "a: 2\n")
	w.write("b.yaml", "b: 2\n")
	w.commit("Damage")
	apps := workCopy{t, filepath.Join(w.dir, "apps")}
	apps.intact("repair").succeeds("--base")
	apps.intact("repair", "--base", "HEAD~", "cart.yml").exits(1, "no file at cart.yml")
	apps.intact("repair", "--base=--all").exits(1, "names no commit")
	apps.intact("repair", "").exits(2)

	apps.intact("repair", "--base", "HEAD~", "./cart.yaml").succeeds("Repaired cart.yaml")
	w.wantFile(cartFile, cartYAML)
	w.wantFile("apps/a.yaml", "a: 2\n")
	apps.intact("repair", "--base", "HEAD~").succeeds("Repaired a.yaml")
	w.wantFile("apps/a.yaml", "a: 2 # x\n")
	w.wantFile("b.yaml", "b: 2\n")
}

func TestRepairOffersWhatChangesTheMeaning(t *testing.T) {
	t.Parallel()
	owned, settings := annotated(cartYAML, "example.com/owner: ops"), annotated(searchYAML, `config.kubernetes.io/local-config: "true"`)
	w := newWorkCopy(t, map[string]string{cartFile: owned, "fn/settings.yaml": settings})
	w.write(cartFile, cartYAML)
	w.git("rm", "-q", "fn/settings.yaml")

	result := printedJSON[repairResult](w.intact("repair", "--json").succeeds())
	if result.State != api.Unchanged || len(result.Offers) != 2 || result.Offers[0].File != cartFile {
		t.Fatalf("got %+v", result)
	}
	id := result.Offers[0].ID
	w.intact("repair").succeeds("--restore "+id, "example.com/owner")
	w.intact("repair", "--restore", id, "fn").exits(1, "not on offer")
	w.wantFile(cartFile, cartYAML)
	w.intact("repair", "--restore", id).succeeds().omits(id)
	w.wantFile(cartFile, owned)
	w.intact("repair", "--restore", "all").succeeds()
	wantFolder(t, w.dir, map[string]string{cartFile: owned, "fn/settings.yaml": settings})
}

func TestRepairListsWhatItCannotRestore(t *testing.T) {
	t.Parallel()
	w := newWorkCopy(t, shopFiles())
	w.write(cartFile, "a: [\n")
	w.intact("repair").succeeds("Not restored:", cartFile)
	w.wantFile(cartFile, "a: [\n")
}

func TestRepairWritesTheLineEndsOfTheCheckout(t *testing.T) {
	t.Parallel()
	withCRLFCheckouts(t, func(w workCopy) {
		w.write(cartFile, strings.Replace(cartYAML, "2  # peak", "3", 1))
		w.intact("repair").succeeds()
		w.wantFile(cartFile, strings.NewReplacer("\n", "\r\n", "replicas: 2", "replicas: 3").Replace(cartYAML))
	})
}
