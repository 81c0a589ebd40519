package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func repeat(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// Each shape runs at two sizes, four times apart: the rate should be about the same at both.
func BenchmarkCompare(b *testing.B) {
	keys := func(n int) string { return repeat(n, "key%d: old # note\n") }
	documents := func(n int) string { return repeat(n/15, "---\n"+edit(web, "name: web", "name: web%d")) }
	renew := func(s string) (string, string) { return s, strings.ReplaceAll(s, "old", "new") }
	for _, shape := range []struct {
		name string
		make func(n int) (before, after string)
	}{
		{"one key", func(n int) (string, string) { return keys(n), edit(keys(n), "key99: old", "key99: new") }},
		{"every key", func(n int) (string, string) { return renew(keys(n)) }},
		{"every comment", func(n int) (string, string) { return keys(n), strings.ReplaceAll(keys(n), "note", "remark") }},
		{"reversed", func(n int) (string, string) {
			lines := splitLines([]byte(keys(n)))
			slices.Reverse(lines)
			return keys(n), strings.Join(lines, "")
		}},
		{"CRLF", func(n int) (string, string) { return keys(n), crlf(keys(n)) }},
		{"long scalar", func(n int) (string, string) { return renew("a: " + repeat(n, "word%d old ")) }},
		{"long JSON line", func(n int) (string, string) { return renew("[" + repeat(n/4, `{"a":%d,"b":"old"},`) + "0]") }},
		{"repetitive list", func(n int) (string, string) {
			return strings.Repeat("- a\n- b\n- c\n", n/3), strings.Repeat("- c\n- b\n- a\n- a\n", n/4)
		}},
		{"documents", func(n int) (string, string) { return documents(n), strings.ReplaceAll(documents(n), "shop", "mall") }},
		{"documents renamed", func(n int) (string, string) {
			return documents(n), strings.ReplaceAll(documents(n), "name: web", "name: site")
		}},
		{"banners", func(n int) (string, string) {
			return "a: 1\n" + repeat(n, "# DANGER %d\n\n") + "b: 1\n", "a: 2\n" + repeat(n, "# DANGER %d\n\n") + "b: 1\n"
		}},
		{"aliases", func(n int) (string, string) { return renew("a: &a old\n" + repeat(n, "key%d: *a\n")) }},
		{"secret", func(n int) (string, string) { return renew(secretHead + "data:\n" + repeat(n, "  key%d: old\n")) }},
		{"commented secret", func(n int) (string, string) { return renew(secretHead + "data:\n" + repeat(n, "  # key%d: old\n")) }},
		{"broken secret", func(n int) (string, string) { return renew(secretHead + "data: [\n" + repeat(n, "  key%d: old\n")) }},
		{"16 MiB", func(n int) (string, string) {
			src := repeat(n, "key%d: "+strings.Repeat("x", 71)+"\n")
			return src, edit(src, "key99: x", "key99: y")
		}},
	} {
		for _, n := range []int{50_000, 200_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				files := one(shape.make(n))
				b.SetBytes(int64(len(files[0].Before)))
				b.ReportAllocs()
				for b.Loop() {
					Compare(files)
				}
			})
		}
	}
}

func BenchmarkTypicalPreview(b *testing.B) {
	files := one(web, edit(web, "1.4.0", "1.5.0"))
	for b.Loop() {
		Compare(files)
	}
}
