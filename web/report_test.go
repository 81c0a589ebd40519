package web

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
)

func TestFieldPathsWrapBetweenTheirSteps(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	if err := fieldTable([]diff.Change{{Path: `metadata.annotations["fluxcd.io/<é>"]`}}, false).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	const want = `<code>metadata.|annotations|[&#34;fluxcd.|io/|&lt;é&gt;&#34;]|</code>`
	if got := strings.ReplaceAll(page.String(), "<wbr>", "|"); !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s in it", got, want)
	}
}
