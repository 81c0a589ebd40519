package settings_test

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/snapshot"
)

// files is a tree in memory.
type files map[string]string

func (f files) Files() ([]filetree.File, error) {
	var list []filetree.File
	for path := range f {
		list = append(list, filetree.File{Path: path})
	}
	return list, nil
}

func (f files) Read(path string) ([]byte, error) {
	text, ok := f[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// open needs no worker, since nothing here is rendered.
func open(t testing.TB, tree files) *snapshot.Snapshot {
	t.Helper()
	opened, err := snapshot.NewCache(snapshot.Options{}).Open(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func index(t testing.TB, tree files) *catalog.Index {
	t.Helper()
	return open(t, tree).Index
}

// try plans the operations and returns the tree that they lead to.
func (f files) try(t testing.TB, operations ...op.Step) (files, *draft.Result, error) {
	t.Helper()
	edits, err := op.Steps(operations).Edits(t.Context(), op.Input{Snapshot: open(t, f)})
	if err != nil {
		return nil, nil, err
	}
	result := &edits.Result
	wantNoLoss(t, result)
	after := maps.Clone(f)
	for _, change := range result.Files {
		if before, existed := f[change.Path]; string(change.Before) != before || existed != (change.Before != nil) {
			t.Fatalf("%s: Before is %q, want %q", change.Path, change.Before, before)
		}
		if after[change.Path] = string(change.After); change.After == nil {
			delete(after, change.Path)
		}
	}
	return after, result, nil
}

// wantNoLoss has the preview judge a plan: it may lose only what was asked for,
// and the comments on those lines.
func wantNoLoss(t testing.TB, result *draft.Result) {
	t.Helper()
	versions := result.Files
	report := diff.Compare(versions)
	removedAt := 0
	for _, loss := range report.Losses {
		switch {
		case loss.Kind == diff.LossAnnotation && slices.Contains(result.Removed, draft.Removal{File: loss.File, Resource: loss.Resource, Key: loss.Key}):
			removedAt = loss.Line
		case loss.Kind == diff.LossComment && loss.Line == removedAt:
		case loss.Kind == diff.LossFile && loss.File == model.SettingsFile:
		default:
			t.Fatalf("a loss is reported: %+v\n%s", loss, diff.Patch(versions))
		}
	}
	edited := slices.ContainsFunc(report.Cautions, func(c model.Caution) bool { return c.Kind == diff.CautionComment })
	if edited || len(versions) > 0 && len(report.Changes) == 0 {
		t.Fatalf("the preview has the changes %v and the cautions %v\n%s", report.Changes, report.Cautions, diff.Patch(versions))
	}
}

// apply is try for operations that must succeed, and do nothing the second time.
func (f files) apply(t testing.TB, operations ...op.Step) (files, *draft.Result) {
	t.Helper()
	after, result, err := f.try(t, operations...)
	if err != nil {
		t.Fatal(err)
	}
	if len(operations) == 1 {
		if _, again, err := after.try(t, operations...); err != nil || len(again.Files) > 0 {
			t.Fatalf("the second run changed something or failed: %v, %s", err, after)
		}
	}
	return after, result
}

func (f files) refuses(t *testing.T, reason model.Reason, phrase string, operations ...op.Step) {
	t.Helper()
	_, _, err := f.try(t, operations...)
	wantRefusal(t, err, reason, phrase)
}

func wantRefusal(t *testing.T, err error, reason model.Reason, phrase string) {
	t.Helper()
	refusal, ok := errors.AsType[*model.Refusal](err)
	if !ok || refusal.Reason != reason || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %#v (%v), want %s with %q", err, err, reason, phrase)
	}
}

func wantFiles(t testing.TB, got, want files) {
	t.Helper()
	for _, side := range []files{got, want} {
		for path := range side {
			if got[path] != want[path] || len(got) != len(want) && got[path] == "" {
				t.Fatalf("%s is:\n%s\nwant:\n%s", path, got[path], want[path])
			}
		}
	}
}

// sides splits a fixture in which «old|new» marks each change.
func sides(text string) (before, after string) {
	for {
		head, rest, found := strings.Cut(text, "«")
		if !found {
			return before + head, after + head
		}
		change, tail, _ := strings.Cut(rest, "»")
		from, to, _ := strings.Cut(change, "|")
		before, after, text = before+head+from, after+head+to, tail
	}
}

func (f files) sides() (before, after files) {
	before, after = files{}, files{}
	for path, text := range f {
		before[path], after[path] = sides(text)
	}
	return before, after
}

// change checks that the operations make just the changes marked in f.
func (f files) change(t *testing.T, operations ...op.Step) {
	t.Helper()
	before, want := f.sides()
	got, _ := before.apply(t, operations...)
	wantFiles(t, got, want)
}

var spacedComment = regexp.MustCompile(`(?m)^( *(?:- )?[\w./-]+:(?: [\w./:@-]+| "[^"\n]*"| '[^'\n]*')?) +#`)

// savedAs are the ways in which people's editors save one file.
var savedAs = map[string]func(string) string{
	"plain":               func(s string) string { return s },
	"CRLF":                func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n") },
	"BOM":                 func(s string) string { return "\ufeff" + strings.TrimPrefix(s, "\ufeff") },
	"tab before comments": func(s string) string { return spacedComment.ReplaceAllString(s, "$1\t#") },
	"no final newline":    func(s string) string { return strings.TrimRight(s, "\r\n") },
}

func (f files) saved(save func(string) string) files {
	out := files{}
	for path, text := range f {
		out[path] = save(text)
	}
	return out
}

// deployment has the ID shop:deployment/NAME and one container, app.
func deployment(name, metadata, image string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\n  namespace: shop\n" + metadata +
		"spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: " + image + "\n"
}

const web = "shop:deployment/web"

var isLocked = annotated(`fluxcd.io/locked: "true"`)

func annotated(line string) string { return "  annotations:\n    " + line + "\n" }

func release(workload, container, image string) op.Step {
	return op.Step{Action: model.ActionSetImage, Workload: workload, Container: container, Image: image}
}
