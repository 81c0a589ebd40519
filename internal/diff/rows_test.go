package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/intact/intact/internal/model"
)

// anyText has few distinct lines, so that two draws have much in common.
var anyText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a: 1\n", "b: 2\n", "b: 3\r\n", "  c: é\n", "\n", "\r\n", "# 注\n", "---\n", "- x\n", "-- y\n", "\\ z\n", "\r", "end", bom,
}), 0, 30), func(parts []string) string { return strings.Join(parts, "") })

func TestColumnsRebuildTheirFiles(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		before, after := anyText.Draw(t, "before"), anyText.Draw(t, "after")
		files := Compare(one(before, after)).Files
		if before == after {
			if len(files) != 0 {
				t.Fatal("identical files have a diff")
			}
			return
		}
		if older, newer := columns(files[0]); older != before || newer != after {
			t.Fatalf("the columns are %q and %q", older, newer)
		}
		for _, section := range files[0].Sections {
			changed := slices.ContainsFunc(section.Rows, func(r Row) bool { return r.Changed })
			if section.Count != len(section.Rows) || section.Folded == changed || section.Folded && section.Count < 3 {
				t.Fatalf("bad section %+v", section)
			}
			for _, row := range section.Rows {
				same := row.Old != nil && row.New != nil && row.Old.Text == row.New.Text && row.Old.End == row.New.End
				if same == row.Changed {
					t.Fatalf("bad row %+v %+v", row.Old, row.New)
				}
			}
		}
	})
}

// marked writes a line with its marks in brackets.
func marked(line *Line) string {
	if line == nil {
		return "-"
	}
	text := line.Text
	for _, m := range slices.Backward(line.Marks) {
		text = text[:m.Start] + "«" + text[m.Start:m.End] + "»" + text[m.End:]
	}
	return text
}

func changedRows(files []model.FileChange) (rows []string) {
	for _, section := range Compare(files).Files[0].Sections {
		for _, row := range section.Rows {
			if row.Changed {
				rows = append(rows, marked(row.Old)+" | "+marked(row.New))
			}
		}
	}
	return rows
}

func TestChangedRows(t *testing.T) {
	t.Parallel()
	expect(t, "whole tag", changedRows(one("image: a/b:1.4.0-rc.1 # x\n", "image: a/b:1.4.1-rc.1 # x\n")),
		"image: a/b:«1.4.0-rc.1» # x | image: a/b:«1.4.1-rc.1» # x")
	expect(t, "two places", changedRows(one("a: [é1, same, 値2]\n", "a: [é3, same, 値4]\n")), "a: [«é1», same, «値2»] | a: [«é3», same, «値4»]")
	expect(t, "by similarity", changedRows(one("image: a:1\n", "name: x\nimage: a:2\nport: 80\n")),
		"- | name: x", "image: a:«1» | image: a:«2»", "- | port: 80")
	expect(t, "indentation", changedRows(one("a:\n  b: 1\n", "a:\n    b: 1\n")), "«  »b: 1 | «    »b: 1")
}

func TestRowsAreStorable(t *testing.T) {
	t.Parallel()
	older, _ := columns(Compare(one("a: \xff\x00\n", "a: 1\n")).Files[0])
	if !utf8.ValidString(older) || older != "a: \uFFFD\uFFFD\n" {
		t.Errorf("got %q", older)
	}
}

func TestFolding(t *testing.T) {
	t.Parallel()
	shape := func(lines int, changed ...int) []string {
		var before, after strings.Builder
		for i := 1; i <= lines; i++ {
			fmt.Fprintf(&before, "k%d: false\n", i)
			fmt.Fprintf(&after, "k%d: %t\n", i, slices.Contains(changed, i))
		}
		return mapped(Compare(one(before.String(), after.String())).Files[0].Sections, func(s Section) string { return fmt.Sprint(s.Folded, s.Count) })
	}
	expect(t, "two at each end", shape(11, 6), "false 11")
	expect(t, "three at each end", shape(13, 7), "true 3", "false 7", "true 3")
	expect(t, "two between", shape(10, 1, 10), "false 10")
	expect(t, "three between", shape(11, 1, 11), "false 4", "true 3", "false 4")
}

// With no unique line to go by, the alignment slides a window, and must still find the few edits.
func TestAlignLongRepetitiveInput(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var a, b []int
	for i := range 20_000 {
		item := random.IntN(20)
		if a = append(a, item); i%500 != 7 {
			b = append(b, item)
		}
	}
	pairs := align(a, b)
	for i, p := range pairs {
		if a[p.older] != b[p.newer] || i > 0 && (p.older <= pairs[i-1].older || p.newer <= pairs[i-1].newer) {
			t.Fatalf("bad pair %d: %v", i, p)
		}
	}
	if len(pairs) != len(b) {
		t.Errorf("matched %d of %d", len(pairs), len(b))
	}
}

// go-diff alone panics on this many distinct lines.
func TestAlignMoreItemsThanRunes(t *testing.T) {
	t.Parallel()
	a := make([]int, 1_200_000)
	for i := range a {
		a[i] = i
	}
	if got := len(align(a, slices.Concat([]int{-1}, a, []int{-2}))); got != len(a) {
		t.Errorf("matched %d of %d", got, len(a))
	}
}
