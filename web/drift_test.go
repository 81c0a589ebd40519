package web

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/live"
	"github.com/intact/intact/internal/model"
)

func TestOnlyAFaultInTheRulesIsABadRule(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{model.SettingsFile: ">Bad rule<", "base/web.yaml": ">Partly compared<"} {
		var page strings.Builder
		notes := driftNotes(live.Comparison{Report: &drift.Report{Problems: []model.Problem{{File: file, Message: "why"}}}})
		if err := notes.Render(t.Context(), &page); err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("%s: got %s, %v; want %s", file, &page, err, want)
		}
	}
}
