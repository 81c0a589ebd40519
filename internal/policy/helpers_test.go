package policy_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/snapshot"
)

// now is a Wednesday.
var now = time.Date(2026, 6, 10, 12, 0, 0, 0, time.UTC)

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

func (f files) with(path, text string) files {
	more := maps.Clone(f)
	more[path] = text
	return more
}

func (f files) settings(lines ...string) files {
	return f.with(model.SettingsFile, "automation:\n  "+strings.Join(lines, "\n  ")+"\n")
}

// open needs no worker, since nothing here is rendered.
func (f files) open(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	opened, err := snapshot.NewCache(snapshot.Options{}).Open(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func (f files) index(t testing.TB) *catalog.Index {
	t.Helper()
	return f.open(t).Index
}

// rule is that of the first workload's first container.
func (f files) rule(t testing.TB) policy.Rule {
	t.Helper()
	index := f.index(t)
	return policy.For(index, index.Workloads[0], index.Workloads[0].Containers[0])
}

// rules are those of the first workload, by container.
func (f files) rules(t testing.TB) map[string]policy.Rule {
	t.Helper()
	index, rules := f.index(t), map[string]policy.Rule{}
	for _, c := range index.Workloads[0].Containers {
		rules[c.Name] = policy.For(index, index.Workloads[0], c)
	}
	return rules
}

// release sets the image of the container that rule is about.
func (f files) release(t testing.TB, image string) files {
	t.Helper()
	opened := f.open(t)
	w := opened.Workloads[0]
	steps := op.Steps{{Action: model.ActionSetImage, Workload: w.ID, File: w.File, Container: w.Containers[0].Name, Image: image}}
	result, err := steps.Edits(t.Context(), op.Input{Snapshot: opened})
	if err != nil || len(result.Files) != 1 {
		t.Fatalf("releasing %s: %v, %+v", image, err, result)
	}
	return f.with(w.File, string(result.Files[0].After))
}

const (
	webFile   = "apps/web.yaml"
	automated = `fluxcd.io/automated: "true"`
)

func deployment(image string, annotations ...string) string {
	block := ""
	if len(annotations) > 0 {
		block = "  annotations:\n    " + strings.Join(annotations, "\n    ") + "\n"
	}
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  namespace: shop\n" + block +
		"spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: " + image + "\n"
}

func web(image string, annotations ...string) files {
	return files{webFile: deployment(image, annotations...)}
}

// filtered is an automated workload with a Flux v1 filter.
func filtered(image, pattern string, annotations ...string) files {
	return web(image, append(annotations, automated, "fluxcd.io/tag.app: '"+pattern+"'")...)
}

func digest(tag string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(tag))) }

// pinned is the reference of a tag with the digest that built gives it.
func pinned(tag string) string { return "web:" + tag + "@" + digest(tag) }

// bare lists tags of which only the names are known.
func bare(names string) []policy.Tag {
	var tags []policy.Tag
	for name := range strings.FieldsSeq(names) {
		tags = append(tags, policy.Tag{Name: name, FirstSeen: now.AddDate(0, -1, 0)})
	}
	return tags
}

// built lists tags, oldest build first. "=" before one gives it the time of the
// tag before it, and "?" no time.
func built(names string) []policy.Tag {
	tags, at := bare(names), now.AddDate(-1, 0, 0)
	for i := range tags {
		tag := &tags[i]
		if tag.Name[0] != '=' {
			at = at.Add(time.Hour)
		}
		if tag.BuiltKnown = true; tag.Name[0] != '?' {
			tag.Built = at
		}
		tag.Name = strings.TrimLeft(tag.Name, "=?")
		tag.Digest = digest(tag.Name)
	}
	return tags
}

func names(tags []policy.Tag) string {
	var list []string
	for _, tag := range tags {
		list = append(list, tag.Name)
	}
	return strings.Join(list, " ")
}

// scenario wants the image next or, if there is none, the reason.
type scenario struct {
	name string
	tree files
	tags []policy.Tag
	next string
	hold policy.Hold
	says string
}

// run also checks that each release is permitted, can be written, and is the last.
func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			rule := s.tree.rule(t)
			d := rule.Decide(s.tags, nil, now)
			if d.Next != s.next || d.Hold != s.hold || !strings.Contains(d.Why, s.says) {
				t.Fatalf("got %q, hold %q: %s\nwant %q, hold %q: %s", d.Next, d.Hold, d.Why, s.next, s.hold, s.says)
			}
			wantSentence(t, d.Why)
			if d.Next == "" {
				return
			}
			if err := rule.Permits(d.Next, now); err != nil {
				t.Errorf("the release is not permitted: %v", err)
			}
			if again := s.tree.release(t, d.Next).rule(t).Decide(s.tags, nil, now); again.Hold != policy.HoldCurrent {
				t.Errorf("after the release: %q, hold %q: %s", again.Next, again.Hold, again.Why)
			}
		})
	}
}

func wantSentence(t testing.TB, text string) {
	t.Helper()
	if !strings.HasSuffix(text, ".") || strings.HasSuffix(text, "..") || strings.HasPrefix(text, " ") ||
		strings.Contains(text, "\n") || strings.Contains(text, "  ") || strings.Contains(text, "%!") {
		t.Errorf("not one sentence: %q", text)
	}
}

func wantNeeds(t *testing.T, got policy.Needs, built, digests, fresh string) {
	t.Helper()
	if !slices.Equal(got.Built, strings.Fields(built)) || !slices.Equal(got.Digest, strings.Fields(digests)) || !slices.Equal(got.Fresh, strings.Fields(fresh)) {
		t.Errorf("needs %+v, want built %q, digests %q, fresh %q", got, built, digests, fresh)
	}
}
