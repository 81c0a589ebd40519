package manifest_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

// listedTree keeps the hashing of files out of the measurement, as git does.
type listedTree struct {
	files
	list []manifest.File
}

func (l listedTree) Files() ([]manifest.File, error) { return l.list, nil }

func BenchmarkIndex(b *testing.B) {
	tree := listedTree{files: generated(10_000)}
	tree.list, _ = tree.files.Files()
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			index(b, tree)
		}
	})
	b.Run("warm", func(b *testing.B) {
		var indexer manifest.Indexer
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
		"markers":      {"", "k%d: web:1" + mark("ops:web") + "\n"},
		"marked tags":  {"", "k%d: v1" + mark("ops:web:tag") + "\n"},
		"dead markers": {"", "k%d: web:1" + mark("ops:web") + " x\n"},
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
					index(b, files{"a.yaml": string(text)})
				}
			})
		}
	}
}

// BenchmarkPlan releases and locks every workload, at two sizes to show growth.
func BenchmarkPlan(b *testing.B) {
	for _, count := range []int{1000, 4000} {
		many := generated(count)
		var operations []op
		for i := range count {
			id := fmt.Sprintf("shop:deployment/app-%d", i)
			operations = append(operations, release(id, "app", "r.io/app:2.0.0"), op{Action: manifest.ActionLock, Workload: id, User: "ops"})
		}
		operations = append(operations, op{Action: manifest.ActionSetNamespace, Namespace: "store"})
		one := files{"all.yaml": strings.Join(slices.Collect(maps.Values(many)), "---\n")}
		for layout, tree := range map[string]files{"many files": many, "one file": one} {
			b.Run(fmt.Sprintf("%s/%d", layout, count), func(b *testing.B) {
				built := index(b, tree)
				for b.Loop() {
					if _, err := manifest.Plan(tree, built, operations); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
