package main

import (
	"bytes"
	"fmt"
	"strings"
)

// table counts, for each tool, the files that came out wrong. So that the rows
// compare, only files that every tool reads are counted.
type table struct {
	rows                 []*row
	files, read, withSet int
}

type row struct {
	tool
	unread, rewritten, overSet int
}

func newTable(tools []tool) *table {
	t := &table{}
	for _, tool := range tools {
		t.rows = append(t.rows, &row{tool: tool})
	}
	return t
}

func (t *table) measure(src []byte) {
	t.files++
	kept, allRead := map[*row]bool{}, true
	for _, r := range t.rows {
		if r.missing != "" {
			continue
		}
		exact, read := r.gives(src, nil, src)
		if kept[r] = exact; !read {
			r.unread++
			allRead = false
		}
	}
	if !allRead {
		return
	}
	t.read++
	keys, want := chooseValue(src)
	if keys != nil {
		t.withSet++
	}
	for r, exact := range kept {
		if !exact {
			r.rewritten++
		}
		if keys == nil {
			continue
		}
		if exact, _ := r.gives(src, keys, want); !exact {
			r.overSet++
		}
	}
}

// gives reports whether any of the tool's settings turns src into want, and
// whether any ran without an error.
func (t tool) gives(src []byte, keys []string, want []byte) (exact, ran bool) {
	for _, setting := range t.settings {
		got, err := setting(src, keys)
		if err == nil && bytes.Equal(got, want) {
			return true, true
		}
		ran = ran || err == nil
	}
	return false, ran
}

func (t *table) markdown() string {
	var b strings.Builder
	b.WriteString("| Tool | Files changed by reading and writing | Files changed beyond the one value set | Files it cannot read |\n|---|---:|---:|---:|\n")
	for _, r := range t.rows {
		if r.missing != "" {
			fmt.Fprintf(&b, "| %s | not measured: %s | | |\n", r.name, r.missing)
			continue
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %d of %d |\n", r.name, share(r.rewritten, t.read), share(r.overSet, t.withSet), r.unread, t.files)
	}
	return b.String()
}

func share(part, whole int) string {
	if whole == 0 {
		return "no files"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}
