package settings

import (
	"text/template"
	"time"

	"github.com/intact/intact/internal/model"
)

// Automation is the "automation" section of the settings.
type Automation struct {
	Paused     bool
	MinimumAge time.Duration
	// Zone is the time zone of the windows and freezes. It is never nil.
	Zone      *time.Location
	Windows   []Window
	Freezes   []Freeze
	Overrides []Override
	// Fault is the first problem that makes the section unsafe to act on. Windows
	// is then empty, and Freezes has those that could be read.
	Fault *model.Problem

	message *template.Template
	// HasPausedKey is set when "paused" is there with any value but false.
	HasPausedKey bool
}

// Window is a weekly time in which releases may go.
type Window struct {
	// Days are those on which it opens, by [time.Weekday].
	Days [7]bool
	// From and To are times on the clock, from midnight. When To is less than
	// From, the window closes on the next day.
	From, To time.Duration
	Paths    model.Paths
}

// Freeze is a time in which no release may go, from From until just before To.
// A zero time leaves that side open.
type Freeze struct {
	From, To time.Time
	Reason   string
	Paths    model.Paths
}

// Override changes settings for some paths. An empty or nil field changes nothing.
type Override struct {
	// Mode is "review", "commit" or "off".
	Mode       string
	MinimumAge *time.Duration
	Paths      model.Paths
}
