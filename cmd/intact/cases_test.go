package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// savedAs are the ways in which an editor may save a file. Each applies to a
// case's input and to its wanted result alike.
var savedAs = map[string]func(string) string{
	"as-is": func(text string) string { return text },
	"crlf": func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	},
	"bom": func(text string) string { return "\uFEFF" + strings.TrimPrefix(text, "\uFEFF") },
	"no-final-newline": func(text string) string {
		return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	},
}

func TestEveryCaseThroughTheCommand(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("../../testdata/cases/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	word := regexp.MustCompile(`"[^"]*"|\S+`)
	for _, folder := range folders {
		files := gittest.ReadDir(t, folder, "")
		for name, save := range savedAs {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) {
				before := map[string]string{"input.yaml": save(files["input.yaml"])}
				dir := folderOf(t, before)
				args := []string{"-C", dir}
				for _, arg := range word.FindAllString(files["args"], -1) {
					args = append(args, strings.Trim(arg, `"`))
				}
				if phrase, refused := files["want.err"]; refused {
					got := intact(t, args...)
					got.stderr = strings.ToLower(got.stderr)
					got.exits(exitRefused, strings.ToLower(strings.TrimSpace(phrase)))
					wantFolder(t, dir, before)
					return
				}
				after := map[string]string{"input.yaml": save(files["want.yaml"])}

				patch := intact(t, append(args, "--dry-run")...).succeeds().stdout
				wantFolder(t, dir, before)
				if before["input.yaml"] != after["input.yaml"] {
					patched := folderOf(t, before)
					gitApply(t, patched, patch)
					wantFolder(t, patched, after)
				}

				intact(t, args...).succeeds()
				wantFolder(t, dir, after)
				intact(t, args...).succeeds("Nothing to change")
				wantFolder(t, dir, after)
			})
		}
	}
}

func gitApply(t *testing.T, dir, patch string) {
	t.Helper()
	gittest.Run(t, dir, "apply", "--whitespace=nowarn", filepath.Join(folderOf(t, map[string]string{"patch": patch}), "patch"))
}
