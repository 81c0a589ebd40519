package editor_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/editor"
)

type limitCase struct{ name, src, hint string }

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

// bomb nests 40 anchors, each of which uses the one before ten times.
func bomb(format string) string {
	var src strings.Builder
	src.WriteString("a0: &a0 {k: v}\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&src, "a%d: &a%[1]d "+format+"\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return src.String()
}

func pastLimits() []limitCase {
	return []limitCase{
		{"size", "a: " + strings.Repeat("x", 16<<20-2), "16 MiB"},
		{"flow nesting", "a: " + nested(200, ""), "200"},
		{"block nesting", strings.Repeat("- ", 201) + "x", "200"},
		{"JSON nesting", nested(5000, ""), "200"},
		{"nesting without end", strings.Repeat("{a: ", 1<<20), "200"},
		{"nesting through an alias", "a: &a " + nested(150, "") + "\nb: " + nested(150, "*a"), "200"},
		{"aliases of aliases", bomb("[%s]"), "1,000,000"},
		{"merges of merges", bomb("{<<: [%s]}"), "1,000,000"},
		{"anchor inside itself", "a: &a [*a]\n", "own anchor"},
		{"anchor that merges itself", "a: &a\n  <<: *a\n", "own anchor"},
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range pastLimits() {
		_, applying := editor.Apply([]byte(c.src), set("z", v))
		_, reading := editor.Get([]byte(c.src), at("z"))
		_, rewriting := editor.Rewrite([]byte("a: 1\n"), c.src)
		for _, err := range []error{applying, reading, rewriting} {
			if e, ok := errors.AsType[*editor.Error](err); !ok || e.Reason != editor.ErrLimit || e.Line == 0 || !strings.Contains(e.Message, c.hint) {
				t.Errorf("%s: got %v", c.name, err)
			}
		}
	}
}

func TestInputAtALimitIsEdited(t *testing.T) {
	t.Parallel()
	for name, rest := range map[string]string{
		"size":    "#" + strings.Repeat("x", 16<<20-len("z: 1\n#")),
		"nesting": "a: " + nested(199, ""),
		"aliases": "a: &a [" + strings.Repeat("x,", 999) + "]\nb: [" + strings.Repeat("*a,", 1000) + "]",
	} {
		if apply(t, "z: 1\n"+rest, set("z", v)) != "z: v\n"+rest {
			t.Errorf("%s: more than z changed", name)
		}
	}
}

// The list is long enough to be stored in several chunks, and to split one.
func TestBatchInALongList(t *testing.T) {
	t.Parallel()
	const n = 3000
	want := slices.Collect(strings.Lines(numbered(n, "- id: n%d\n")))
	src := strings.Join(want, "")
	var batch []editor.Edit
	for i := range n {
		place, id := n/2+i%7, fmt.Sprint("new", i)
		batch = append(batch, insert(fmt.Sprintf("[%d]", place), editor.Mapping(pair("id", str(id)))))
		want = slices.Insert(want, place, "- id: "+id+"\n")
		if i%3 == 0 {
			gone := scatter(i, len(want))
			batch = append(batch, del("[id="+strings.Fields(want[gone])[2]+"]"))
			want = slices.Delete(want, gone, gone+1)
		}
	}
	if apply(t, src, batch...) != strings.Join(want, "") {
		t.Error("the list differs from the same edits made in a slice")
	}
}
