package editor_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/sharedtest"
)

// FuzzApply reads a batch of edits from choices. The batch must be refused
// with a typed error, or mean what its edits mean when made one at a time.
func FuzzApply(f *testing.F) {
	for i, c := range editCases {
		f.Add([]byte(c.src), []byte{byte(i), 1, 0, byte(i / 5), byte(i / 2), 2, 1, 0, 3}, "1.10")
	}
	f.Fuzz(func(t *testing.T, src, choices []byte, text string) { checkBatch(t, src, choices, text) })
}

// TestBatchesOnTheSuite starts the same check from far odder layouts.
func TestBatchesOnTheSuite(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(sharedtest.Dir(t, "yaml-test-suite"), "*", "*.yaml"))
	if len(files) == 0 {
		t.Fatal("the suite has no files")
	}
	random, choices := rand.NewChaCha8([32]byte{}), make([]byte, 24)
	tried, applied := 0, 0
	for _, file := range files {
		src, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			for _, text := range sampleTexts {
				_, _ = random.Read(choices)
				tried++
				if checkBatch(t, src, choices, text) {
					applied++
				}
			}
		}
	}
	t.Logf("%d of %d batches had several edits and were applied", applied, tried)
	// Many files are invalid on purpose, and many random edits make no sense.
	if applied*4 < tried {
		t.Error("want at least a quarter")
	}
}

// checkBatch leaves refused edits out of the batch, and reports whether it compared a batch of several.
func checkBatch(t *testing.T, src, choices []byte, text string) (applied bool) {
	var batch []editor.Edit
	current := src
	for c := (chooser{choices}); len(c.left) > 0 && len(batch) < 4; {
		roots, err := editor.Documents(current)
		if err != nil {
			requireRefusal(t, err)
			return false
		}
		edit, check := c.edit(roots, text)
		result, err := editor.Apply(current, edit)
		if err != nil {
			requireRefusal(t, err)
			continue
		}
		checkResult(t, current, result)
		check(t, result.Bytes)
		batch, current = append(batch, edit), result.Bytes
	}
	result, err := editor.Apply(src, batch...)
	if err != nil {
		requireRefusal(t, err)
		return false
	}
	checkResult(t, src, result)
	if together, apart := spellFile(t, result.Bytes), spellFile(t, current); together != apart {
		t.Fatalf("%q became %q as a batch, but %q one edit at a time", src, result.Bytes, current)
	}
	return len(batch) > 1
}

func requireRefusal(t *testing.T, err error) {
	if e, ok := errors.AsType[*editor.Error](err); !ok || e.Reason == "" || e.Message == "" {
		t.Fatalf("untyped error %#v", err)
	}
}

func checkResult(t *testing.T, src []byte, result editor.Result) {
	if fromSpans(string(src), result) != string(result.Bytes) || bytes.Equal(src, result.Bytes) != (len(result.Spans) == 0) {
		t.Fatalf("%q became %q, with spans %v", src, result.Bytes, result.Spans)
	}
}

// spellFile returns what src means, whatever the order of its keys.
func spellFile(t *testing.T, src []byte) string {
	roots, err := editor.Documents(src)
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	if len(roots) == 0 {
		roots = []editor.Node{{}}
	}
	var all []string
	for _, root := range roots {
		all = append(all, spellNode(root))
	}
	return strings.Join(all, "---")
}

func spellNode(n editor.Node) string {
	if n.Kind() == editor.KindNull {
		return "null"
	}
	var parts []string
	for key, value := range n.Entries() {
		parts = append(parts, key+":"+spellNode(value))
	}
	slices.Sort(parts)
	for _, item := range n.Items() {
		parts = append(parts, spellNode(item))
	}
	return n.Kind().String() + "(" + n.Text() + strings.Join(parts, ",") + ")"
}

// chooser turns the fuzzer's bytes into choices.
type chooser struct{ left []byte }

func (c *chooser) below(n int) int {
	if len(c.left) == 0 || n == 0 {
		return 0
	}
	choice := int(c.left[0]) % n
	c.left = c.left[1:]
	return choice
}

func (c *chooser) path(n editor.Node) (path editor.Path) {
	for {
		var steps []editor.Step
		for key := range n.Entries() {
			steps = append(steps, editor.Key(key))
		}
		for i, item := range n.Items() {
			steps = append(steps, editor.Index(i))
			for key, value := range item.Entries() {
				steps = append(steps, editor.Match(key, value.Text()))
			}
		}
		choice := c.below(len(steps) + 1)
		if choice == 0 {
			return path
		}
		path = path.Join(steps[choice-1])
		n, _ = n.Get(path[len(path)-1:])
	}
}

// edit returns an edit, and a check of the file that it gives.
func (c *chooser) edit(roots []editor.Node, text string) (editor.Edit, func(*testing.T, []byte)) {
	action, document := c.below(5), c.below(len(roots))
	var path editor.Path
	if len(roots) > 0 {
		path = c.path(roots[document])
	}
	values := []editor.Value{str(text), editor.Int(7), editor.Null(), editor.List(), editor.List(str(text)), editor.Mapping(pair(text, two))}
	choice := c.below(len(values))
	value := values[choice]
	edit := []editor.Edit{
		editor.Set(path, value), editor.Set(path.Join(editor.Key(text)), value), editor.Insert(path, value), editor.Append(path, value),
		editor.Delete(path),
	}[action].InDocument(document)
	return edit, func(t *testing.T, got []byte) {
		again, err := editor.Apply(got, edit)
		if action <= 1 && err == nil && len(again.Spans) > 0 {
			t.Fatalf("setting %s again changed %q to %q", path, got, again.Bytes)
		}
		roots, _ := editor.Documents(got)
		if action == 0 && choice == 0 {
			if n, err := roots[document].Get(path); err == nil && n.Text() != text {
				t.Fatalf("%s in %q reads %q, not %q", path, got, n.Text(), text)
			}
		}
	}
}

// FuzzRewrite requires that the result has the lines that were typed, and that
// the original comes back from its own text.
func FuzzRewrite(f *testing.F) {
	f.Add([]byte("\ufeffa: 1\r\nb: 2\nc: 3\r\r"), "b: 2\r\n\r\nd: 4\r\na: 1")
	f.Add([]byte("a: [\n"), "")
	lines := func(text string) string {
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(text, "\ufeff"))
	}
	f.Fuzz(func(t *testing.T, original []byte, typed string) {
		result, err := editor.Rewrite(original, typed)
		if err != nil {
			requireRefusal(t, err)
			return
		}
		checkResult(t, original, result)
		if lines(string(result.Bytes)) != lines(typed) {
			t.Fatalf("typing %q over %q gave %q", typed, original, result.Bytes)
		}
		same, err := editor.Rewrite(original, strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n").Replace(string(original)))
		if err != nil || !bytes.Equal(same.Bytes, original) {
			t.Fatalf("%q came back as %q, %v", original, same.Bytes, err)
		}
	})
}
