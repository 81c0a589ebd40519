package diff

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sharedtest"
	"github.com/intact/intact/internal/yamlsrc"
)

func eachFile(t *testing.T, dir string, visit func(path string, src []byte)) {
	t.Helper()
	seen := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, ".yml") {
			return err
		}
		src, err := os.ReadFile(path)
		if err == nil {
			seen++
			visit(path, src)
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d files in %s: %v", seen, dir, err)
	}
}

func TestExactEditsLoseOnlyWhatTheyRemove(t *testing.T) {
	t.Parallel()
	removes := map[string][]string{
		"deautomate-comment-on-key": {"annotation fluxcd.io/automated"},
		"deautomate-only-entry":     {"annotation fluxcd.io/automated"},
		"unlock-old-prefix":         {"annotation flux.weave.works/locked", "annotation flux.weave.works/locked_msg"},
	}
	eachFile(t, filepath.Join("..", "..", "testdata", "cases"), func(path string, want []byte) {
		dir, name := filepath.Split(path)
		if name != "want.yaml" {
			return
		}
		input, err := os.ReadFile(dir + "input.yaml")
		if err != nil {
			t.Fatal(err)
		}
		report := Compare([]model.FileChange{{Path: path, Before: input, After: want}})
		expect(t, dir, mapped(report.Losses, func(l Loss) string { return string(l.Kind) + " " + l.Key }), removes[filepath.Base(dir)]...)
		if bytes.Equal(input, want) != (len(report.Changes) == 0) {
			t.Errorf("%s: changes are %v", dir, report.Changes)
		}
	})
}

func TestCorpusRewrittenByKyaml(t *testing.T) {
	t.Parallel()
	rewritten, changed := 0, 0
	eachFile(t, sharedtest.Dir(t, "corpus"), func(path string, src []byte) {
		if report := Compare([]model.FileChange{{Path: path, Before: src, After: src}}); !reflect.DeepEqual(report, Report{}) {
			t.Errorf("%s differs from itself: %+v", path, report)
		}
		var out bytes.Buffer
		pipe := &kio.ByteReadWriter{Reader: bytes.NewReader(src), Writer: &out}
		if (kio.Pipeline{Inputs: []kio.Reader{pipe}, Outputs: []kio.Writer{pipe}}).Execute() != nil {
			return
		}
		rewritten++
		report := Compare(one(string(src), out.String()))
		for _, d := range report.Files {
			if before, after := columns(d); !d.Masked && (before != string(src) || after != out.String()) {
				t.Errorf("%s: the columns do not rebuild the files", path)
			}
		}
		differs := !bytes.Equal(src, out.Bytes())
		if differs {
			changed++
		}
		if differs != (len(report.Losses) > 0 || editsComments(report)) {
			t.Errorf("%s: bytes differ: %t, losses: %v\n%s", path, differs, report.Losses, Patch(one(string(src), out.String())))
		}
	})
	t.Logf("kyaml rewrote %d files and changed %d", rewritten, changed)
	if changed == 0 {
		t.Error("kyaml changed nothing, so nothing was tested")
	}
}

func editsComments(r Report) bool {
	return slices.ContainsFunc(r.Cautions, func(c model.Caution) bool { return c.Kind == CautionComment })
}

// checkAccounted fails if the bytes differ by more than added comments and blank lines,
// and the report does not say so.
func checkAccounted(t interface{ Fatalf(string, ...any) }, before, after string) {
	report := Compare(one(before, after))
	if len(report.Changes)+len(report.Losses) > 0 || editsComments(report) {
		return
	}
	split := func(src string) (code, comments []string, blanks int) {
		file, err := yamlsrc.Parse([]byte(src))
		if err != nil {
			return []string{src}, nil, 0
		}
		for _, c := range slices.Backward(file.Comments()) {
			comments = append(comments, c.Text)
			src = src[:c.Span.Start] + src[c.Span.End:]
		}
		for line := range strings.Lines(src) {
			if line = strings.TrimRight(strings.TrimPrefix(line, bom), " \t\r\n"); line == "" {
				blanks++
			} else {
				code = append(code, line)
			}
		}
		return code, comments, blanks
	}
	oldCode, oldComments, oldBlanks := split(before)
	newCode, newComments, newBlanks := split(after)
	added := len(newComments) > len(oldComments) || newBlanks > oldBlanks || before == after
	if !slices.Equal(oldCode, newCode) || !isSubsequence(oldComments, newComments) || newBlanks < oldBlanks || !added {
		t.Fatalf("nothing is reported between\n%q\nand\n%q", before, after)
	}
}

func TestEveryDifferenceIsAccountedFor(t *testing.T) {
	t.Parallel()
	var seeds []string
	for _, c := range lossCases {
		seeds = append(seeds, c.before)
	}
	snippets := []string{"", " ", "  ", "\n", "\r\n", "\t", "# c\n", " # c", "\"", "'", "x", ",", "---\n", "...\n", "&a ", "!!str ", "k: v\n", "- ", "? "}
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SampledFrom(seeds).Draw(t, "before")
		after := before
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			start := rapid.IntRange(0, len(after)).Draw(t, "start")
			end := min(len(after), start+rapid.IntRange(0, 2).Draw(t, "length"))
			after = after[:start] + rapid.SampledFrom(snippets).Draw(t, "snippet") + after[end:]
		}
		checkAccounted(t, before, after)
		checkAccounted(t, after, before)
	})
}

func TestEveryDeletedLineIsAccountedFor(t *testing.T) {
	t.Parallel()
	eachFile(t, sharedtest.Dir(t, "yaml-test-suite"), func(_ string, src []byte) {
		lines := splitLines(src)
		for i := range lines {
			shorter := strings.Join(slices.Concat(lines[:i], lines[i+1:]), "")
			checkAccounted(t, string(src), shorter)
			checkAccounted(t, shorter, string(src))
		}
	})
}

func FuzzCompare(f *testing.F) {
	for _, c := range lossCases {
		f.Add(c.before, c.after)
	}
	for _, src := range secretCases {
		f.Add(src, web)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		checkAccounted(t, before, after)
		masked, _ := Mask([]byte(before))
		if len(splitLines(masked)) != len(splitLines([]byte(before))) {
			t.Fatalf("masking changed the number of lines: %q", masked)
		}
		if _, err := yamlsrc.Parse([]byte(before)); err == nil {
			expect(t, "structure", shape(t, masked), shape(t, []byte(before))...)
		}
	})
}
