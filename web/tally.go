package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/intact/intact/store"
)

// share is how many commits have a name, such as an author's.
type share struct {
	Name    string
	Commits int
}

const sharesShown = 6

// tally returns the commonest of the names that commits have.
func tally(commits []store.Commit, namesOf func(store.Commit) []string) []share {
	counts := map[string]int{}
	for _, commit := range commits {
		for _, name := range namesOf(commit) {
			counts[name]++
		}
	}
	var shares []share
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		shares = append(shares, share{name, counts[name]})
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.Commits, a.Commits) })
	return shares[:min(len(shares), sharesShown)]
}

// bar is the commits of some days, from Start.
type bar struct {
	Start   time.Time
	Commits int
}

const chartBars = 30

// chart spreads commits over bars of equal length that end today, and returns that length in days.
func chart(commits []store.Commit, now time.Time) (bars []bar, days, tallest int) {
	const day = 24 * time.Hour
	// Git takes any date, and one from a wrong clock must not squeeze the rest into a single bar.
	const maxAgeDays = 10 * 365
	end := now.UTC().Truncate(day).Add(day)
	age := func(commit store.Commit) int { return min(max(int(end.Sub(commit.Time)/day), 0), maxAgeDays) }
	days = 1
	for _, commit := range commits {
		days = max(days, age(commit)/chartBars+1)
	}
	bars = make([]bar, chartBars)
	for i := range bars {
		bars[i].Start = end.AddDate(0, 0, (i-chartBars)*days)
	}
	for _, commit := range commits {
		b := &bars[chartBars-1-age(commit)/days]
		b.Commits++
		tallest = max(tallest, b.Commits)
	}
	return bars, days, tallest
}
