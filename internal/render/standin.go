package render

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// What a chart gets in place of random letters and digits, repeated or cut to the length that it asks for.
const (
	StandInLetters = "zqxrandom"
	StandInDigits  = "9081726354"
)

// StandInUnknown takes the place of a single value that git does not know.
const StandInUnknown = "zqxunknown"

// StandInTime is what a chart gets for the present.
var StandInTime = time.Date(1999, time.September, 9, 9, 9, 9, 0, time.UTC)

var (
	standInMarks = []string{
		StandInLetters[:4], strings.ToUpper(StandInLetters[:4]), StandInDigits[:6], StandInUnknown,
		StandInTime.Format(time.DateOnly), StandInTime.Format("20060102"), StandInTime.Format(time.TimeOnly), strconv.FormatInt(StandInTime.Unix(), 10),
	}
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{6,}`)
)

// HasStandIn reports whether rendered text has, plainly or in base64, something that Helm would make anew on each run, or that git does not know.
// It misses a stand-in that is too short to tell from other text.
func HasStandIn(text string) bool {
	// A Secret's data may encode what the template has encoded already.
	const encodings = 2
	return hasStandIn(text, encodings)
}

func hasStandIn(text string, encodings int) bool {
	for _, mark := range standInMarks {
		if strings.Contains(text, mark) {
			return true
		}
	}
	if encodings == 0 {
		return false
	}
	for _, run := range base64Run.FindAllString(text, -1) {
		if decoded, err := base64.RawStdEncoding.DecodeString(run); err == nil && hasStandIn(string(decoded), encodings-1) {
			return true
		}
	}
	return false
}
