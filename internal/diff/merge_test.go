package diff

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	t.Parallel()
	const base = "a: 1\nb: 2\nc: 3\n"
	const secrets, pods = "- resources:\n  - secrets\n  verbs:\n  - get\n", "- resources:\n  - pods\n  verbs:\n  - get\n"
	object := func(name, replicas string) string {
		return "---\nkind: Deployment\nmetadata: {name: " + name + "}\nreplicas: " + replicas + "\n"
	}
	for _, c := range []struct {
		name, base, ours, theirs, want string
		conflict                       int
	}{
		{name: "adjacent lines", base: base, ours: "a: 9\nb: 2\nc: 3\n", theirs: "a: 1\nb: 8\nc: 3\n", want: "a: 9\nb: 8\nc: 3\n"},
		{name: "deletion beside a change", base: base, ours: "a: 1\nc: 3\n", theirs: "a: 1\nb: 2\nc: 7\n", want: "a: 1\nc: 7\n"},
		{name: "insertion between changes", base: base, ours: "a: 9\nb: 8\nc: 3\n", theirs: "a: 1\nx: 0\nb: 2\nc: 3\n", want: "a: 9\nx: 0\nb: 8\nc: 3\n"},
		{name: "same change and one more", base: base, ours: "a: 9\nb: 8\nc: 3\n", theirs: "a: 9\nb: 2\nc: 3\n", want: "a: 9\nb: 8\nc: 3\n"},
		{name: "same insertion", base: base, ours: "a: 9\nx: 0\nb: 2\nc: 3\n", theirs: "a: 1\nx: 0\nb: 2\nc: 3\n", want: "a: 9\nx: 0\nb: 2\nc: 3\n"},
		{name: "append with no final newline", base: "a: 1\nb: 2", ours: "a: 1\nb: 2\nc: 3", theirs: "a: 1\nb: 8", want: "a: 1\nb: 8\nc: 3"},
		{name: "final newline added", base: "a: 1\nb: 2", ours: "a: 1\nb: 2\n", theirs: "a: 1\nb: 8", want: "a: 1\nb: 8\n"},
		{name: "same line", base: base, ours: "a: 1\nb: 8\nc: 3\n", theirs: "a: 1\nb: 9\nc: 3\n", conflict: 2},
		{name: "changed and deleted", base: base, ours: "a: 1\nb: 2\nc: 8\n", theirs: "a: 1\nb: 2\n", conflict: 3},
		{name: "two insertions", base: base, ours: "a: 1\nx: 0\nb: 2\nc: 3\n", theirs: "a: 1\ny: 0\nb: 2\nc: 3\n", conflict: 2},
		{name: "two appends", base: base, ours: base + "x: 0\n", theirs: base + "y: 0\n", conflict: 3},
		{name: "insertion in a deleted block", base: base, ours: "c: 3\n", theirs: "a: 1\nx: 0\nb: 2\nc: 3\n", conflict: 2},
		{name: "items changed places", base: secrets + pods, ours: pods + secrets, theirs: secrets + pods + "  - delete\n", conflict: 1},
		{name: "item replaced", base: secrets, ours: pods, theirs: secrets + "  - delete\n", conflict: 1},
		{name: "one item changed twice", base: secrets + pods, ours: secrets + pods + "  - list\n", theirs: secrets + edit(pods, "pods\n", "pods\n  - jobs\n"), want: secrets + edit(pods, "pods\n", "pods\n  - jobs\n") + "  - list\n"},
		{name: "keys changed places", base: "a:\n  x: 1\n  y: 1\nb:\n  x: 1\n  y: 1\n", ours: "b:\n  x: 1\n  y: 1\na:\n  x: 1\n  y: 1\n", theirs: "a:\n  x: 1\n  y: 2\nb:\n  x: 1\n  y: 1\n", conflict: 3},
		{name: "documents changed places", base: object("a", "1") + object("b", "1"), ours: object("b", "1") + object("a", "1"), theirs: object("a", "1") + object("b", "2"), conflict: 2},
		{name: "two documents changed", base: object("a", "1") + object("b", "1") + object("c", "1"), ours: object("a", "2") + object("b", "1") + edit(object("c", "1"), "}", ", namespace: x}"), theirs: object("a", "1") + object("b", "1") + object("c", "2"), want: object("a", "2") + object("b", "1") + edit(object("c", "2"), "}", ", namespace: x}")},
	} {
		for _, save := range []func(string) string{strings.Clone, func(s string) string { return bom + crlf(s) }} {
			for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
				got, err := Merge([]byte(save(c.base)), []byte(save(sides[0])), []byte(save(sides[1])))
				conflict, _ := errors.AsType[*Conflict](err)
				if c.conflict == 0 && (err != nil || string(got) != save(c.want)) || c.conflict != 0 && (conflict == nil || conflict.Line != c.conflict) {
					t.Errorf("%s: got %q, %v", c.name, got, err)
				}
			}
		}
	}
}

func TestMergeDoesNotSwapHiddenValues(t *testing.T) {
	t.Parallel()
	item := func(name, value string) string { return "- name: " + name + "\n  value: " + value + "\n" }
	a, b := item("A", Placeholder), item("B", Placeholder)
	got, err := Merge([]byte(a+b), []byte(item("A", "apple")+item("B", "pear")), []byte(b+a))
	if _, conflict := errors.AsType[*Conflict](err); !conflict {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMergeCombinesChangesToDifferentLines(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var base, want strings.Builder
		var sides [2]strings.Builder
		for i := range rapid.IntRange(1, 20).Draw(t, "lines") {
			line := fmt.Sprintf("%c: 0\n", 'a'+i)
			now := rapid.SampledFrom([]string{line, line, "", fmt.Sprintf("%c: 1\r\n", 'a'+i)}).Draw(t, "now")
			side := rapid.IntRange(0, 1).Draw(t, "side")
			base.WriteString(line)
			sides[side].WriteString(now)
			sides[1-side].WriteString(line)
			want.WriteString(now)
		}
		got, err := Merge([]byte(base.String()), []byte(sides[0].String()), []byte(sides[1].String()))
		if err != nil || string(got) != want.String() {
			t.Fatalf("got %q, %v; want %q", got, err, want.String())
		}
	})
}
