package web

import (
	"testing"
	"time"

	"github.com/intact/intact/store"
)

func TestChartIncludesEveryCommit(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, time.March, 31, 12, 0, 0, 0, time.UTC)
	at := func(daysAgo int) store.Commit { return store.Commit{Time: now.AddDate(0, 0, -daysAgo)} }
	bars, days, tallest := chart([]store.Commit{at(0), at(1), at(-400), at(59)}, now)
	if days != 2 || tallest != 3 || bars[chartBars-1].Commits != 3 || bars[0].Commits != 1 || bars[0].Start.Format(time.DateOnly) != "2026-01-31" {
		t.Errorf("%d days to a bar, the tallest %d: %v", days, tallest, bars)
	}
	if bars, _, _ := chart([]store.Commit{{}}, now); bars[0].Commits != 1 {
		t.Errorf("a commit of the year 1 gives %v", bars)
	}
}
