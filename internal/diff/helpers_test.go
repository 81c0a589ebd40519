package diff

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later and can choose other seeds.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// web is the manifest that most tests edit.
const web = `# Owned by release-team.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    tier: front
  annotations:
    example.com/owner: "ops" # ask first
spec:
  replicas: 2

  template:
    metadata:
      annotations:
        example.com/scrape: "true"
    spec:
      containers:
        - name: app
          image: example.com/web:1.4.0 # {"$imagepolicy": "ops:web"}
          args: [--port, "8080"]
          command:
            - |
              # not a comment
              exec web
        - name: proxy
          image: "example.com/proxy:2.0.0"
`

const service = `# The way in.
apiVersion: v1
kind: Service
metadata:
  name: web # as the Deployment
  annotations:
    example.com/public: "true"
spec:
  ports:
    - port: 80
`

// edit applies pairs of old and new text, each of which must be found.
func edit(src string, pairs ...string) string {
	for p := range slices.Chunk(pairs, 2) {
		if !strings.Contains(src, p[0]) {
			panic(fmt.Sprintf("%q is not in the fixture", p[0]))
		}
		src = strings.Replace(src, p[0], p[1], 1)
	}
	return src
}

func one(before, after string) []model.FileChange {
	return []model.FileChange{{Path: "app.yaml", Before: []byte(before), After: []byte(after)}}
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func cr(s string) string { return strings.ReplaceAll(s, "\n", "\r") }

func changesOf(r Report) []string {
	return mapped(r.Changes, func(c Change) string { return fmt.Sprintf("%s %s: %s -> %s", c.Kind, c.Path, c.Old, c.New) })
}

func lossesOf(r Report) []string {
	return mapped(r.Losses, func(l Loss) string { return fmt.Sprintf("%s %d: %s", l.Kind, l.Line, l.Text) })
}

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got  %q\n want %q", what, got, want)
	}
}

// columns rebuilds both files from the rows.
func columns(d FileDiff) (before, after string) {
	var older, newer strings.Builder
	for _, section := range d.Sections {
		for _, row := range section.Rows {
			if row.Old != nil {
				older.WriteString(row.Old.Text + row.Old.End.bytes())
			}
			if row.New != nil {
				newer.WriteString(row.New.Text + row.New.End.bytes())
			}
		}
	}
	return older.String(), newer.String()
}
