//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestOutsideCommitIsMaskedRedactedAndReverted(t *testing.T) {
	t.Parallel()
	const before = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n" +
		"        - name: app\n          image: registry.example.com/web:1.0.0\n          env:\n            - name: DB_PASSWORD\n              value: quince\n"
	f, b := newFleet(t, map[string]string{"web.yaml": before}, "--poll-interval", "200ms"), newBrowser(t)
	b.open(f.url + "/damage")
	b.see("#results", "1 commit")
	checkout := f.remote.Clone(t)
	if err := os.WriteFile(filepath.Join(checkout, "web.yaml"), []byte(strings.Replace(before, "1.0.0", "1.1.0", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	commit := exec.Command("git", "-C", checkout, "commit", "-am", "Release with the code medlar")
	commit.Env = append(gittest.Env(), "GIT_COMMITTER_DATE=2020-02-03T04:05:06Z")
	if out, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	gittest.Run(t, checkout, "push")

	b.open(f.url + "/audit")
	b.see(".events", "Release with the code medlar")
	b.click(".events .what a")
	b.see("main", "Seen by Intact", "DB_PASSWORD", "(hidden)")
	if text := b.text("main"); strings.Contains(text, "quince") {
		t.Errorf("the page shows the password: %s", text)
	}
	b.see(".facts", "2020-02-03")
	b.click("#ask-redact")
	b.see("main", "for good")
	b.fill("[name=reason]", "It names a code")
	b.click("#redact")
	b.see(".facts", "says by whom and why")
	if text := b.text("main"); strings.Contains(text, "medlar") {
		t.Errorf("the page still has the message: %s", text)
	}

	b.click("#revert")
	b.see("dialog .fields", "web:1.0.0")
	b.awaitDialog()
	b.click("#commit")
	b.see("#outcome", "Pushed to main")
	if got := f.remote.Read(t, "web.yaml"); got != before {
		t.Errorf("after the revert, the file is\n%s", got)
	}
	b.open(f.url + "/audit?action=redact")
	b.click(".events .what a")
	b.see(".facts", "It names a code")
}
