package settings

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

var zoneWord = regexp.MustCompile(`[a-z]+`)

func (r *automationReader) readZone(c *yamlnav.Cursor) {
	name := strings.ReplaceAll(c.Text(), " ", "_")
	capitalised := zoneWord.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	if name != "" && capitalised != "Local" {
		for _, spelling := range []string{name, capitalised, strings.ToUpper(name)} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				r.Zone = zone
				return
			}
		}
	}
	r.fail(c, "%q is not a time zone: use a name such as Europe/Berlin or UTC", c.Text())
}

// readDays adds days and ranges of days, which may run over the weekend.
func (r *automationReader) readDays(c *yamlnav.Cursor, days *[7]bool) {
	for text := range strings.SplitSeq(strings.ReplaceAll(c.Text(), "–", "-"), ",") {
		from, to, isRange := strings.Cut(text, "-")
		if !isRange {
			to = from
		}
		first, last := weekday(from), weekday(to)
		if first < 0 || last < 0 {
			r.fail(c, "%q is not a day: write mon, tue, wed, thu, fri, sat, sun, or a range such as mon-fri", c.Text())
			return
		}
		for days[first] = true; first != last; days[first] = true {
			first = (first + 1) % len(days)
		}
	}
}

// weekday takes a day's name, or its first three letters or more. It returns -1 for anything else.
func weekday(name string) int {
	name = strings.ToLower(strings.TrimSpace(name))
	for d := time.Sunday; d <= time.Saturday; d++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(d.String()), name) {
			return int(d)
		}
	}
	return -1
}

var clockPattern = regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::00)?$`)

func (r *automationReader) clockTime(c *yamlnav.Cursor) time.Duration {
	if parts := clockPattern.FindStringSubmatch(c.Text()); parts != nil {
		hours, _ := strconv.Atoi(parts[1])
		minutes, _ := strconv.Atoi(parts[2])
		if at := time.Duration(hours*60+minutes) * time.Minute; at <= model.Day {
			return at
		}
	}
	r.fail(c, "%q is not a time of day: write it as 09:00 or 17:30", c.Text())
	return 0
}

var (
	// momentPattern gives the year, month, day, time of day and offset.
	momentPattern = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|\s+)([\d:.]+)\s*(Z|UTC|[-+][\d:]+)?)?$`)
	yearLast      = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)
)

// moment reads a date and time. A date alone is the start of the day that is
// the given number of days after it.
func (r *automationReader) moment(c *yamlnav.Cursor, daysAfter int) time.Time {
	text, fault := strings.ToUpper(strings.TrimSpace(c.Text())), "is not a date"
	if parts := momentPattern.FindStringSubmatch(text); parts != nil {
		text = strings.Join(parts[1:4], "-") + " " + parts[4] + strings.Replace(parts[5], "UTC", "Z", 1)
		if date, err := time.Parse("2006-1-2 ", text); err == nil {
			return startOfDay(date.AddDate(0, 0, daysAfter), r.Zone)
		}
		for _, clock := range []string{"15:04", "15:04:05"} {
			for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
				if at, err := time.ParseInLocation("2006-1-2 "+clock+offset, text, r.Zone); err == nil {
					return at
				}
			}
		}
	} else if yearLast.MatchString(text) {
		fault = "is ambiguous, since it does not start with the full year"
	}
	r.fail(c, "%q %s: write it as 2026-12-20, 2026-12-20 18:00 or 2026-12-20T18:00:00+01:00", c.Text(), fault)
	return time.Time{}
}

func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() { // the clocks skip this midnight
		_, start = start.ZoneBounds()
	}
	return start
}
