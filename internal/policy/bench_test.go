package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/policy"
)

func BenchmarkDecide1000Tags(b *testing.B) {
	var versions, builds strings.Builder
	for i := range 1000 {
		n := i * 617 % 1000
		fmt.Fprintf(&versions, "1.%d.%d ", n/10, n%10)
		fmt.Fprintf(&builds, "main-%s-%d ", digest(fmt.Sprint(n))[7:14], n)
	}
	first := strings.Fields(builds.String())[0]
	for _, test := range []struct {
		name string
		tree files
		tags []policy.Tag
	}{
		{"semver", filtered("web:1.50.0", "semver:^1"), bare(versions.String())},
		{"glob", filtered("web:"+first, "glob:main-*"), built(builds.String())},
		{"numerical", marked("web:"+first, timestamps), bare(builds.String())},
		{"manual", web("web:1.50.0"), bare(versions.String())},
	} {
		b.Run(test.name, func(b *testing.B) {
			rule := test.tree.rule(b)
			for b.Loop() {
				if d := rule.Decide(test.tags, nil, now); d.Newer == 0 {
					b.Fatal(d.Why)
				}
			}
		})
	}
}

func BenchmarkFor10000Workloads(b *testing.B) {
	tree := marked("web:1.0.0", anyVersion)
	for i := range 5000 {
		tree[fmt.Sprintf("apps/%d/marked.yaml", i)] = tree[webFile]
		tree[fmt.Sprintf("apps/%d/filtered.yaml", i)] = deployment(fmt.Sprintf("web%d:1.0.0", i), automated, fmt.Sprintf("fluxcd.io/tag.app: semver:~1.%d", i%50))
	}
	index := tree.index(b)
	for b.Loop() {
		for _, w := range index.Workloads {
			if rule := policy.For(index, w, w.Containers[0]); !rule.Automated || rule.Problem != "" {
				b.Fatal(rule.Problem)
			}
		}
	}
}
