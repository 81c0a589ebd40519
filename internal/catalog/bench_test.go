package catalog_test

import (
	"fmt"
	"testing"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
)

// listedTree keeps the hashing of files out of the measurement, as git does.
type listedTree struct {
	filetree.Tree
	list []filetree.File
}

func (l listedTree) Files() ([]filetree.File, error) { return l.list, nil }

func BenchmarkIndex(b *testing.B) {
	tree := listedTree{Tree: fixture.Generated(10_000)}
	tree.list, _ = tree.Tree.Files()
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			fixture.Index(b, tree)
		}
	})
	b.Run("warm", func(b *testing.B) {
		var indexer catalog.Indexer
		run := func() {
			if _, err := indexer.Index(b.Context(), tree); err != nil {
				b.Fatal(err)
			}
		}
		run()
		for b.Loop() {
			run()
		}
	})
}

// BenchmarkWideFile indexes one file of many images, at two sizes to show growth.
func BenchmarkWideFile(b *testing.B) {
	for name, shape := range map[string]struct{ head, line string }{
		"markers":      {"", "k%d: web:1" + fixture.Mark("ops:web") + "\n"},
		"marked tags":  {"", "k%d: v1" + fixture.Mark("ops:web:tag") + "\n"},
		"dead markers": {"", "k%d: web:1" + fixture.Mark("ops:web") + " x\n"},
		"values":       {"", "k%d: {image: {repository: web, tag: v1}}\n"},
		"one name":     {"kind: Pod\nmetadata: {name: a}\ncontainers:\n", "- {name: a, image: web:%d}\n"},
		"entries":      {"kind: Kustomization\nimages:\n", "- name: web%d\n"},
	} {
		for _, count := range []int{10_000, 40_000} {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				text := []byte(shape.head)
				for i := range count {
					text = fmt.Appendf(text, shape.line, i)
				}
				for b.Loop() {
					fixture.Index(b, fixture.Files{"a.yaml": string(text)})
				}
			})
		}
	}
}
