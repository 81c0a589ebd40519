package gitrepo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func BenchmarkTenThousandFiles(b *testing.B) {
	manifests := files{}
	for i := range 10_000 {
		manifests[fmt.Sprintf("apps/team-%d/app-%d.yaml", i%100, i)] = fmt.Sprintf("name: app-%d\n", i) + strings.Repeat("key: value\n", 100)
	}
	remote := gittest.New(b, manifests)
	for i := range 100 {
		remote.Commit(b, "Change one file", files{fmt.Sprintf("apps/team-%d/app-%[1]d.yaml", i): "changed"})
	}
	r := open(b, remote.Path)
	tip := fetch(b, r)
	each := func(name string, work func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work(b)
			}
		})
	}
	list := func(b *testing.B, visit func(*Snapshot, File)) {
		s, err := r.Snapshot(tip)
		must(b, err)
		defer s.Close()
		listed, err := s.Files()
		must(b, err)
		for _, file := range listed {
			visit(s, file)
		}
	}
	each("clone", func(b *testing.B) { open(b, remote.Path) })
	each("idle fetch", func(b *testing.B) { fetch(b, r) })
	each("list", func(b *testing.B) { list(b, func(*Snapshot, File) {}) })
	each("read all", func(b *testing.B) {
		list(b, func(s *Snapshot, file File) {
			_, err := s.Read(file.Path, 1<<20)
			must(b, err)
		})
	})
	each("read one", func(b *testing.B) {
		s, err := r.Snapshot(tip)
		must(b, err)
		defer s.Close()
		_, err = s.Read("apps/team-1/app-101.yaml", 1<<20)
		must(b, err)
	})
	each("changes of 100 commits", func(b *testing.B) {
		history, err := r.History()
		must(b, err)
		defer history.Close()
		for commit, err := range history.All(tip) {
			must(b, err)
			if len(commit.Parents) > 0 {
				_, err = history.Changes(commit)
				must(b, err)
			}
		}
	})
	count := 0
	each("fetch, build and push", func(b *testing.B) {
		count++
		must(b, r.Push(b.Context(), build(b, r, put("apps/team-1/app-1.yaml", fmt.Sprint(count)))))
	})
}
