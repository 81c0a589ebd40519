//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestDriftPageSaysWhatWasNotCompared(t *testing.T) {
	t.Parallel()
	settings := func(name, data string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata: {" + data + "}\n---\n"
	}
	f, b := newFleet(t, map[string]string{
		"flux.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n" +
			"spec: {path: ./apps, postBuild: {substituteFrom: [{kind: Secret, name: values}]}}\n",
		"apps/all.yaml": settings("db", `host: "${HOST}"`) + settings("web", "mode: fast"),
	}), newBrowser(t)
	export := filepath.Join(t.TempDir(), "prod.yaml")
	if err := os.WriteFile(export, []byte(settings("db", "host: made-up-value")+settings("web", "mode: slow")), 0o600); err != nil {
		t.Fatal(err)
	}
	b.open(f.url + "/drift")
	b.run("choose the export", chromedp.SetUploadFiles(chromedp.CSS("[name=export]"), []string{export}))
	b.click("#upload")
	b.see(".differences", "fast", "slow")
	b.click(".not-compared summary")
	b.see(".not-compared", "data.host", "Flux fills in a postBuild variable")

	b.click(".not-compared a")
	b.see(".drift", "No differences found in default:configmap/db", "Not everything could be compared", "1 difference in other objects")
	if text := b.text("main"); strings.Contains(text, "No drift") || strings.Contains(text, "made-up-value") || b.has(".adopt") {
		t.Errorf("the page has %s", text)
	}
}
