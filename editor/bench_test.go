package editor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/editor"
)

// numbered repeats a format, which contains one %d.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// growthCases are a file of n units, and an edit for each unit.
var growthCases = []struct {
	name                string
	before, unit, after string
	edit                func(i, n int) editor.Edit
}{
	{"set keys", "", "k%d: x # c\n", "", func(i, _ int) editor.Edit { return set(fmt.Sprint("k", i), v) }},
	{"add keys", "", "k%d: x\n", "", func(i, _ int) editor.Edit { return set(fmt.Sprint("n", i), v) }},
	{"delete keys", "", "k%d: x\n", "", func(i, n int) editor.Edit { return del(fmt.Sprint("k", scatter(i, n))) }},
	{"insert items", "", "- %d\n", "", func(i, n int) editor.Edit { return insert(fmt.Sprintf("[%d]", scatter(i, n)), v) }},
	{"match items", "", "- name: n%d\n", "", func(i, n int) editor.Edit { return set(fmt.Sprintf("[name=n%d].name", scatter(i, n)), v) }},
	{"documents", "", "---\nm:\n  a: %d\n", "", func(i, _ int) editor.Edit { return lock.InDocument(i) }},
	{"one line", "{", `"k%d":{"a":1},`, `"z":1}`, func(i, _ int) editor.Edit { return set(fmt.Sprintf("k%d.b", i), v) }},
	{"delete on one line", "{", "k%d: é, ", "z: 1}", func(i, _ int) editor.Edit { return del(fmt.Sprint("k", i)) }},
	{"aliases", "x: &x {a: 1}\n", "k%d: {<<: *x}\n", "", func(i, _ int) editor.Edit { return set(fmt.Sprintf("k%d.b", i), v) }},
	{"comment lines", "", "# %d\n", "a: 1\n", func(int, int) editor.Edit { return set("a", v) }},
	{"long scalar", "a: ", "word%d ", "\n", func(int, int) editor.Edit { return set("a", v) }},
}

// scatter visits 0 to n-1 out of order. No n used here is a multiple of the stride.
func scatter(i, n int) int { return i * 7919 % n }

// BenchmarkGrowth reports the time for each unit, which stays level as long as
// the work is linear.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range growthCases {
		for _, n := range []int{2_000, 20_000, 200_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				src, batch := []byte(c.before+numbered(n, c.unit)+c.after), make([]editor.Edit, n)
				for i := range batch {
					batch[i] = c.edit(i, n)
				}
				for b.Loop() {
					if _, err := editor.Apply(src, batch...); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/unit")
			})
		}
	}
}

// BenchmarkGrowthOfRewrite renames every other key of a file, and moves its comments.
func BenchmarkGrowthOfRewrite(b *testing.B) {
	for _, n := range []int{2_000, 20_000, 200_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			src, typed := []byte(numbered(n, "# c\na%d: x\nb%[1]d: x\n")), numbered(n, "a%d: x\r\n# c\r\nc%[1]d: x\r\n")
			for b.Loop() {
				if _, err := editor.Rewrite(src, typed); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/unit")
		})
	}
}

// BenchmarkRefusal times the refusal of input that is past each limit.
func BenchmarkRefusal(b *testing.B) {
	for _, c := range pastLimits() {
		src := []byte(c.src)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := editor.Apply(src, set("z", v)); err == nil {
					b.Fatal("not refused")
				}
			}
		})
	}
}
