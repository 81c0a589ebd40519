package policy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/policy"
)

func TestClosed(t *testing.T) {
	t.Parallel()
	const (
		berlin  = "timeZone: Europe/Berlin\n  "
		office  = berlin + "windows: [{days: [mon-fri], from: 09:00, to: 16:00}]"
		night   = "windows: [{days: [Friday], from: '22:00', to: '02:00'}]"
		holiday = "freezes: [{from: 2026-06-10, to: 2026-06-12, reason: launch}]\n  timeZone: Europe/Berlin"
		open    = ""
		endless = "endless"
	)
	for _, test := range []struct{ settings, at, until, says string }{
		{office, "06-10 07:00", open, ""},
		{office, "06-10 06:59", "06-10 07:00", "Wed 10 Jun 2026 09:00 CEST"},
		{office, "06-10 14:00", "06-11 07:00", "No release window"},
		{office, "06-12 14:00", "06-15 07:00", ""},
		{office, "03-27 15:00", "03-30 07:00", ""}, // the clocks go forward on the Sunday
		{office, "10-23 14:00", "10-26 08:00", ""}, // and back
		{night, "06-12 23:00", open, ""},
		{night, "06-13 01:59", open, ""},
		{night, "06-13 02:00", "06-19 22:00", ""},
		{night, "06-12 01:00", "06-12 22:00", ""},
		{"windows: [{days: [sat-mon]}]", "06-15 23:59", open, ""},
		{"windows: [{from: '18:00', to: '24:00'}]", "06-10 00:00", "06-10 18:00", ""},
		{"windows: [{days: [sun]}, {days: [thu]}]", "06-10 12:00", "06-11 00:00", ""},
		{"windows: [{days: [sun], paths: [prod]}]", "06-10 12:00", open, ""},
		{berlin + "windows: [{from: '02:30', to: '04:00'}]", "03-29 00:00", "03-29 01:00", "03:00 CEST"}, // 02:30 is skipped
		{berlin + "windows: [{from: '02:00', to: '02:30'}]", "03-29 00:00", "03-30 00:00", ""},
		{berlin + "windows: [{from: '02:00', to: '02:30'}]", "10-25 00:45", "10-25 01:00", "02:00 CET"}, // 02:00 comes twice
		{holiday, "06-09 21:59", open, ""},
		{holiday, "06-09 22:00", "06-12 22:00", "A freeze is on (launch)"},
		{holiday, "06-12 22:00", open, ""},
		{berlin + "freezes: [{from: 2026-06-10 13:00, to: '2026-06-10T15:30:00Z'}]", "06-10 11:00", "06-10 15:30", ""},
		{"timeZone: America/Santiago\n  freezes: [{to: 2026-09-05}]", "09-05 12:00", "09-06 04:00", ""}, // midnight is skipped
		{"freezes: [{to: 2026-06-10}, {from: 2026-06-11, to: 2026-06-11}]", "06-10 12:00", "06-12 00:00", ""},
		{office + "\n  freezes: [{to: 2026-06-12}]", "06-10 12:00", "06-15 07:00", "A freeze"},
		{office + "\n  freezes: [{from: 2026-06-11, to: 2026-06-11}]", "06-10 18:00", "06-12 07:00", "No release window"},
		{"freezes: [{from: 2026-06-01, paths: [./apps/]}]", "06-10 12:00", endless, "no end"},
		{"freezes: [{from: 2026-06-01, paths: [prod]}]", "06-10 12:00", open, ""},
		{"paused: true", "06-10 12:00", open, ""},
		{"windows: [{days: [sun]}, {days: [wde]}]", "06-10 12:00", open, ""},
		{"freezes: [{reason: audit}]\n  unknown: 1", "06-10 12:00", endless, "audit"},
	} {
		at, err := time.Parse("2006-01-02 15:04", "2026-"+test.at)
		if err != nil {
			t.Fatal(err)
		}
		why, until := policy.Closed(files{}.settings(test.settings).index(t), webFile, at)
		got := until.UTC().Format("01-02 15:04")
		if until.IsZero() {
			got = map[bool]string{true: open, false: endless}[why == ""]
		}
		if got != test.until || !strings.Contains(why, test.says) {
			t.Errorf("%s at %s: got %q (%s), want %q (%s)", test.settings, test.at, got, why, test.until, test.says)
		}
		if why != "" {
			wantSentence(t, why)
		}
	}
}

// Closed's arithmetic must agree with looking at the clock every quarter of an hour.
func TestWindowsAgreeWithTheClock(t *testing.T) {
	t.Parallel()
	const step = 15 * time.Minute
	random := rand.New(rand.NewPCG(1, 2))
	changes := map[string]time.Time{
		"Europe/Berlin": time.Date(2026, 3, 29, 0, 0, 0, 0, time.UTC), "America/New_York": time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC),
		"Australia/Lord_Howe": time.Date(2026, 4, 5, 0, 0, 0, 0, time.UTC), "America/Santiago": time.Date(2026, 9, 6, 0, 0, 0, 0, time.UTC),
	}
	for _, name := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for range 100 {
			day, from := time.Weekday((6+random.IntN(3))%7), random.IntN(96)*15
			to := (from + (1+random.IntN(95))*15) % 1440
			isOpen := func(at time.Time) bool {
				local := at.In(zone)
				minute := local.Hour()*60 + local.Minute()
				return local.Weekday() == day && minute >= from && (minute < to || to < from) || to < from && local.Weekday() == (day+1)%7 && minute < to
			}
			window := fmt.Sprintf("windows: [{days: [%s], from: '%d:%02d', to: '%d:%02d'}]", day, from/60, from%60, to/60, to%60)
			at := changes[name].Add(time.Duration(random.IntN(300)-200) * step)
			want := at
			for !isOpen(want) {
				want = want.Add(step)
			}
			why, until := policy.Closed(files{}.settings("timeZone: "+name, window).index(t), webFile, at)
			if (why == "") != isOpen(at) || why != "" && !until.Equal(want) {
				t.Fatalf("%s in %s at %s: got %s (%s), want %s", window, name, at, until, why, want)
			}
		}
	}
}
