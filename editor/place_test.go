package editor_test

import (
	"errors"
	"testing"

	"github.com/intact/intact/editor"
)

func TestPlace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		src, path, want string
		next            editor.Step
		refusal         error
	}{
		"before a key":      {src: "a: 1\n# on b\nb: 2\n", next: editor.Key("b"), want: "a: 1\nk: 5\n# on b\nb: 2\n"},
		"last":              {src: "a: 1\n", want: "a: 1\nk: 5\n"},
		"no such neighbour": {src: "a: 1\n", next: editor.Key("z"), want: "a: 1\nk: 5\n"},
		"on a dash":         {src: "- a: 1\n", path: "[0]", next: editor.Key("a"), want: "- k: 5\n  a: 1\n"},
		"in flow":           {src: "{a: 1, b: 2}\n", next: editor.Key("b"), want: "{a: 1, k: 5, b: 2}\n"},
		"over a merged key": {src: "a: &x {k: 1}\nb:\n  <<: *x\n", path: "b", want: "a: &x {k: 1}\nb:\n  <<: *x\n  k: 5\n"},
		"own key":           {src: "k: 1\n", refusal: editor.ErrExists},
		"through an alias":  {src: "a: &x {j: 1}\nb: *x\n", path: "b", refusal: editor.ErrAlias},
		"no mapping":        {src: "a: 1\n", path: "b", refusal: editor.ErrNotFound},
		"a list":            {src: "- 1\n", refusal: editor.ErrType},
	} {
		got, err := editor.Apply([]byte(c.src), editor.Place(editor.MustParsePath(c.path), editor.Field{Key: "k", Value: editor.Int(5)}, c.next))
		if !errors.Is(err, c.refusal) || string(got.Bytes) != c.want {
			t.Errorf("%s: got %q, %v; want %q, %v", name, got.Bytes, err, c.want, c.refusal)
		}
	}
}
