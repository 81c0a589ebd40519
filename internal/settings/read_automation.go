package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/yamlnav"
)

const (
	automationKey = "automation"
	pausedKey     = "paused"
)

// PausedPath leads to the switch that pauses all automation.
var PausedPath = editor.Keys(automationKey, pausedKey)

// automationReader reads the "automation" section.
type automationReader struct {
	*reader
	*Automation
}

func (a *Automation) read(from *reader, root *yamlnav.Cursor) {
	r := &automationReader{from, a}
	r.failMisspelt(root, automationKey, 2)
	section := root.At(automationKey)
	if section == nil {
		return
	}
	r.isUnique(section)
	// The zone comes first wherever it is written, since freezes are in it.
	if zone := section.At("timeZone"); zone != nil {
		r.readZone(zone)
	}
	if !section.IsEmpty() {
		r.fields(section, automationKey, readers{
			pausedKey:       r.readPaused,
			"minimumAge":    func(c *yamlnav.Cursor) { r.MinimumAge = r.age(c) },
			"commitMessage": r.readMessage,
			"timeZone":      func(*yamlnav.Cursor) {},
			"windows":       func(c *yamlnav.Cursor) { r.items(c, r.readWindow) },
			"freezes":       func(c *yamlnav.Cursor) { r.items(c, r.readFreeze) },
			"overrides":     func(c *yamlnav.Cursor) { r.items(c, r.readOverride) },
		})
	}
	if len(r.faults) > 0 {
		r.Windows = nil // with one missing, the rest would name the wrong time
	}
}

func (r *automationReader) readPaused(c *yamlnav.Cursor) {
	value := c.Flag()
	r.Paused, r.HasPausedKey = r.Paused || value.IsTrue(), r.HasPausedKey || !value.IsFalse()
	if !value.IsTrue() && !value.IsFalse() {
		r.fail(c, "paused must be true or false")
	}
}

func (r *automationReader) readZone(c *yamlnav.Cursor) {
	zone, err := time.LoadLocation(c.Text())
	if err != nil || c.Text() == "" || c.Text() == "Local" {
		r.fail(c, "%q is not a time zone: use a name such as Europe/Berlin or UTC", c.Text())
		return
	}
	r.Zone = zone
}

func (r *automationReader) age(c *yamlnav.Cursor) time.Duration {
	age, err := model.ParseAge(c.Text())
	if err != nil {
		r.fail(c, "%v", err)
	}
	return age
}

// readMessage reports a bad template without a Fault: no release depends on it.
func (r *automationReader) readMessage(c *yamlnav.Cursor) {
	var err error
	if r.message, err = parseMessage(c.Text()); err != nil {
		r.report(r.keyLine(c), fmt.Sprintf("commitMessage is not usable, so the default is used: %v", err))
	}
}

func (r *automationReader) readOverride(c *yamlnav.Cursor) {
	var o Override
	good := r.fields(c, "an override", readers{
		"paths":      func(c *yamlnav.Cursor) { o.Paths = r.paths(c) },
		"minimumAge": func(c *yamlnav.Cursor) { o.MinimumAge = new(r.age(c)) },
		"mode": func(c *yamlnav.Cursor) {
			if o.Mode = c.Text(); !slices.Contains([]string{"review", "commit", "off"}, o.Mode) {
				r.fail(c, "mode must be review, commit or off, not %q", o.Mode)
			}
		},
	})
	switch {
	case !good:
	case c.At("paths") == nil || o.Mode == "" && o.MinimumAge == nil:
		r.fail(c, "an override needs paths, and mode or minimumAge")
	default:
		r.Overrides = append(r.Overrides, o)
	}
}

func (r *automationReader) readWindow(c *yamlnav.Cursor) {
	w := Window{To: model.Day}
	good := r.fields(c, "a window", readers{
		"days":  func(c *yamlnav.Cursor) { r.words(c, func(item *yamlnav.Cursor) { r.readDays(item, &w.Days) }) },
		"from":  func(c *yamlnav.Cursor) { w.From = r.clockTime(c) },
		"to":    func(c *yamlnav.Cursor) { w.To = r.clockTime(c) },
		"paths": func(c *yamlnav.Cursor) { w.Paths = r.paths(c) },
	})
	hasFrom, hasTo, hasDays := c.At("from") != nil, c.At("to") != nil, c.At("days") != nil
	if !hasDays {
		w.Days = [7]bool{true, true, true, true, true, true, true}
	}
	switch {
	case !good:
	case hasFrom != hasTo || !hasFrom && !hasDays:
		r.fail(c, "a window needs days, or from and to, or all three")
	case w.From == w.To || w.From == model.Day:
		r.fail(c, "a window must open before 24:00 and close at another time; for whole days, leave out from and to")
	default:
		r.Windows = append(r.Windows, w)
	}
}

// readDays adds a day or a range of days, which may run over the weekend.
func (r *automationReader) readDays(c *yamlnav.Cursor, days *[7]bool) {
	from, to, isRange := strings.Cut(c.Text(), "-")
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

func weekday(name string) int {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(name, d.String()) || strings.EqualFold(name, d.String()[:3]) {
			return int(d)
		}
	}
	return -1
}

var clockPattern = regexp.MustCompile(`^(\d\d?):([0-5]\d)$`)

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

func (r *automationReader) readFreeze(c *yamlnav.Cursor) {
	var f Freeze
	good := r.fields(c, "a freeze", readers{
		"from":  func(c *yamlnav.Cursor) { f.From = r.moment(c, 0) },
		"to":    func(c *yamlnav.Cursor) { f.To = r.moment(c, 1) },
		"paths": func(c *yamlnav.Cursor) { f.Paths = r.paths(c) },
		"reason": func(c *yamlnav.Cursor) {
			if f.Reason = phrase.OneLine(c.Text()); !c.IsScalar() {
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
func (r *automationReader) moment(c *yamlnav.Cursor, daysAfter int) time.Time {
	text := strings.Replace(c.Text(), " ", "T", 1)
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return startOfDay(date.AddDate(0, 0, daysAfter), r.Zone)
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, r.Zone); err == nil {
			return at
		}
	}
	r.fail(c, "%q is not a date: write it as 2026-12-20, 2026-12-20 18:00 or 2026-12-20T18:00:00+01:00", c.Text())
	return time.Time{}
}

func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() { // the clocks skip this midnight
		_, start = start.ZoneBounds()
	}
	return start
}
