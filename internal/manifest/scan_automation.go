package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container image may have no zone files

	"github.com/agnivade/levenshtein"
)

const (
	automationKey = "automation"
	pausedKey     = "paused"
)

// automationReader reads the "automation" section strictly.
type automationReader struct {
	settingsReader
	Automation
}

func (s *scanner) scanAutomation(root *cursor) *Automation {
	r := &automationReader{settingsReader{scanner: s}, Automation{Zone: time.UTC}}
	for entry := range root.children() {
		// Other sections are not ours to judge, but a slip here would hide a freeze.
		if key := entry.step.key; key != automationKey && len(key) < 2*len(automationKey) && levenshtein.ComputeDistance(strings.ToLower(key), automationKey) <= 2 {
			r.fail(entry, "unknown key %q; did you mean %s?", key, automationKey)
		}
	}
	section := root.at(automationKey)
	if r.Fault = r.fault; section == nil {
		return &r.Automation
	}
	if duplicate := s.duplicateOnWay(section); duplicate != nil {
		r.failAt(duplicate.Line, duplicate.Message)
	}
	// The zone comes first wherever it is written, since freezes are in it.
	if zone := section.at("timeZone"); zone != nil {
		r.readZone(zone)
	}
	if !section.isScalar() || section.text() != "" {
		r.fields(section, automationKey, readers{
			pausedKey:       r.readPaused,
			"minimumAge":    func(c *cursor) { r.MinimumAge = r.age(c) },
			"commitMessage": r.readMessage,
			"timeZone":      func(*cursor) {},
			"windows":       func(c *cursor) { r.items(c, r.readWindow) },
			"freezes":       func(c *cursor) { r.items(c, r.readFreeze) },
			"overrides":     func(c *cursor) { r.items(c, r.readOverride) },
		})
	}
	if r.Fault = r.fault; r.Fault != nil {
		r.Windows = nil // with one missing, the rest would refuse releases that are allowed
	}
	return &r.Automation
}

func (r *automationReader) readPaused(c *cursor) {
	value := c.flag()
	r.Paused, r.pausedKey = r.Paused || value.isTrue(), r.pausedKey || !value.isFalse()
	if !value.isTrue() && !value.isFalse() {
		r.fail(c, "paused must be true or false")
	}
}

func (r *automationReader) readZone(c *cursor) {
	zone, err := time.LoadLocation(c.text())
	if err != nil || c.text() == "" || c.text() == "Local" {
		r.fail(c, "%q is not a time zone: use a name such as Europe/Berlin or UTC", c.text())
		return
	}
	r.Zone = zone
}

func (r *automationReader) age(c *cursor) time.Duration {
	age, err := ParseAge(c.text())
	if err != nil {
		r.fail(c, "%v", err)
	}
	return age
}

// readMessage reports a bad template without a Fault: no release depends on it.
func (r *automationReader) readMessage(c *cursor) {
	var err error
	if r.message, err = parseMessage(c.text()); err != nil {
		r.report(r.keyLine(c), fmt.Sprintf("commitMessage is not usable, so the default is used: %v", err))
	}
}

func (r *automationReader) readOverride(c *cursor) {
	var o Override
	good := r.fields(c, "an override", readers{
		"paths":      func(c *cursor) { o.Paths = r.paths(c) },
		"minimumAge": func(c *cursor) { o.MinimumAge = new(r.age(c)) },
		"mode": func(c *cursor) {
			if o.Mode = c.text(); !slices.Contains([]string{"review", "commit", "off"}, o.Mode) {
				r.fail(c, "mode must be review, commit or off, not %q", o.Mode)
			}
		},
	})
	switch {
	case !good:
	case c.at("paths") == nil || o.Mode == "" && o.MinimumAge == nil:
		r.fail(c, "an override needs paths, and mode or minimumAge")
	default:
		r.Overrides = append(r.Overrides, o)
	}
}

const day = 24 * time.Hour

func (r *automationReader) readWindow(c *cursor) {
	w := Window{To: day}
	good := r.fields(c, "a window", readers{
		"days":  func(c *cursor) { r.words(c, func(item *cursor) { r.readDays(item, &w.Days) }) },
		"from":  func(c *cursor) { w.From = r.clockTime(c) },
		"to":    func(c *cursor) { w.To = r.clockTime(c) },
		"paths": func(c *cursor) { w.Paths = r.paths(c) },
	})
	hasFrom, hasTo, hasDays := c.at("from") != nil, c.at("to") != nil, c.at("days") != nil
	if !hasDays {
		w.Days = [7]bool{true, true, true, true, true, true, true}
	}
	switch {
	case !good:
	case hasFrom != hasTo || !hasFrom && !hasDays:
		r.fail(c, "a window needs days, or from and to, or all three")
	case w.From == w.To || w.From == day:
		r.fail(c, "a window must open before 24:00 and close at another time; for whole days, leave out from and to")
	default:
		r.Windows = append(r.Windows, w)
	}
}

// readDays adds a day or a range of days, which may run over the weekend.
func (r *automationReader) readDays(c *cursor, days *[7]bool) {
	from, to, isRange := strings.Cut(c.text(), "-")
	if !isRange {
		to = from
	}
	first, last := weekday(from), weekday(to)
	if first < 0 || last < 0 {
		r.fail(c, "%q is not a day: write mon, tue, wed, thu, fri, sat, sun, or a range such as mon-fri", c.text())
		return
	}
	for days[first] = true; first != last; days[first] = true {
		first = (first + 1) % len(days)
	}
}

func weekday(name string) int {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(name, d.String()) || strings.EqualFold(name, d.String()[:3]) {
			return int(d)
		}
	}
	return -1
}

var clockPattern = regexp.MustCompile(`^(\d\d?):([0-5]\d)$`)

func (r *automationReader) clockTime(c *cursor) time.Duration {
	if parts := clockPattern.FindStringSubmatch(c.text()); parts != nil {
		hours, _ := strconv.Atoi(parts[1])
		minutes, _ := strconv.Atoi(parts[2])
		if at := time.Duration(hours*60+minutes) * time.Minute; at <= day {
			return at
		}
	}
	r.fail(c, "%q is not a time of day: write it as 09:00 or 17:30", c.text())
	return 0
}

func (r *automationReader) readFreeze(c *cursor) {
	var f Freeze
	good := r.fields(c, "a freeze", readers{
		"from":  func(c *cursor) { f.From = r.moment(c, 0) },
		"to":    func(c *cursor) { f.To = r.moment(c, 1) },
		"paths": func(c *cursor) { f.Paths = r.paths(c) },
		"reason": func(c *cursor) {
			if f.Reason = oneLine(c.text()); !c.isScalar() {
				r.fail(c, "reason must be text")
			}
		},
	})
	switch {
	case !good:
	case f.From.IsZero() && f.To.IsZero() && f.Reason == "":
		r.fail(c, "a freeze needs from, to or a reason")
	case !f.To.IsZero() && !f.To.After(f.From):
		r.fail(c, "a freeze must end after it starts")
	default:
		r.Freezes = append(r.Freezes, f)
	}
}

// moment reads a date and time. A date alone is the start of the day that is
// the given number of days after it.
func (r *automationReader) moment(c *cursor, daysAfter int) time.Time {
	text := strings.Replace(c.text(), " ", "T", 1)
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return startOfDay(date.AddDate(0, 0, daysAfter), r.Zone)
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, r.Zone); err == nil {
			return at
		}
	}
	r.fail(c, "%q is not a date: write it as 2026-12-20, 2026-12-20 18:00 or 2026-12-20T18:00:00+01:00", c.text())
	return time.Time{}
}

func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() { // the clocks skip this midnight
		_, start = start.ZoneBounds()
	}
	return start
}
