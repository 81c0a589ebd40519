package web

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/live"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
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

func TestNoDriftIsSaidOnlyOfAWholeFreshComparison(t *testing.T) {
	t.Parallel()
	verdict := func(page DriftPage, source store.LiveSource, report drift.Report) string {
		var text strings.Builder
		report.Compared = 1
		if err := driftVerdict(page, live.Comparison{LiveSource: source, Report: &report}, 0).Render(t.Context(), &text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	failed := DriftPage{ClusterError: "refused"}
	if got := verdict(failed, store.LiveSource{}, drift.Report{}); !strings.Contains(got, "No drift") {
		t.Errorf("an export: %s", got)
	}
	for name, got := range map[string]string{
		"a cluster that cannot be read": verdict(failed, store.LiveSource{FromCluster: true}, drift.Report{}),
		"a forbidden kind":              verdict(DriftPage{}, store.LiveSource{Warnings: []string{"forbidden"}}, drift.Report{}),
		"a missing object":              verdict(DriftPage{}, store.LiveSource{}, drift.Report{Missing: []model.Target{{}}}),
		"a root that does not build":    verdict(DriftPage{}, store.LiveSource{}, drift.Report{Problems: []model.Problem{{File: "a.yaml"}}}),
	} {
		if strings.Contains(got, "No drift") || !strings.Contains(got, "No differences found in 1 object") {
			t.Errorf("%s: %s", name, got)
		}
	}
}
