package settings_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

func TestAutomationSettingsAreRead(t *testing.T) {
	t.Parallel()
	const text = `other: {is: left alone}
automation:
  paused: yes # for now
  minimumAge: 1d12h
  freezes:
    - from: 2026-12-20
      to: 2027-01-03 08:00
      reason: >
        year
        end
  windows:
    - days: [fri-sun, Tue]
      from: 22:00
      to: "6:30"
      paths:
        - /prod/
        - apps/*/eu
  overrides:
    - {paths: [staging], mode: off, minimumAge: 0}
  commitMessage: |
    chore: {{ .Subject }}

    {{ .Body }}
  timeZone: Asia/Tokyo
`
	for name, save := range savedAs {
		x := index(t, files{model.SettingsFile: save(text), "prod/a.txt": "", "apps/web/eu/a.txt": "", "staging/a.txt": ""})
		a := x.Settings.Automation
		if len(x.Problems) > 0 || a.Fault != nil || !a.Paused || a.MinimumAge != 36*time.Hour {
			t.Fatalf("%s: got %+v, %v", name, a, x.Problems)
		}
		if f := a.Freezes[0]; f.From.Format(time.RFC3339) != "2026-12-20T00:00:00+09:00" || f.To.Format(time.RFC3339) != "2027-01-03T08:00:00+09:00" || f.Reason != "year end" {
			t.Errorf("%s: got %+v", name, f)
		}
		w := a.Windows[0]
		if w.Days != [7]bool{0: true, 2: true, 5: true, 6: true} || w.From != 22*time.Hour || w.To != 390*time.Minute {
			t.Errorf("%s: got %+v", name, w)
		}
		for file, want := range map[string]bool{"prod/a/b.yaml": true, "production/a.yaml": false, "apps/web/eu/a.yaml": true, "apps/a/b/eu/a.yaml": false} {
			if w.Paths.Covers(file) != want {
				t.Errorf("%s: %s is covered: %t", name, file, !want)
			}
		}
		if o := a.Overrides[0]; o.Mode != "off" || *o.MinimumAge != 0 {
			t.Errorf("%s: got %+v", name, o)
		}
		if got := a.Message(settings.MessageData{Subject: "S", Body: "B"}); got != "chore: S\n\nB" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBadAutomationSettingsAreFaultsAndLockNothing(t *testing.T) {
	t.Parallel()
	// "!" marks the line of the fault.
	for text, says := range map[string]string{
		"!automation: [a]":                                          "must be a mapping",
		"!automation: off":                                          "must be a mapping",
		"!automaton:\n  paused: true":                               "did you mean automation?",
		"automation: {}\n!automation: {}":                           "duplicate",
		"~minimumAge: 1h\n!  minimumAge: 2h":                        "duplicate",
		"~!window:\n  - days: [mon]":                                "did you mean windows?",
		"~!paused: maybe":                                           "true or false",
		"~!paused:":                                                 "true or false",
		"~!minimumAge: 2":                                           "not an age",
		"~!minimumAge: -1h":                                         "not an age",
		"~!timeZone: Berlin":                                        "not a time zone",
		"~!timeZone: Local":                                         "not a time zone",
		"~!windows:\n    days: [mon]":                               "must be a list",
		"~windows:\n!  - mon":                                       "must be a mapping",
		"~windows:\n!  - paths: [a]":                                "needs days",
		"~windows:\n!  - from: 09:00":                               "needs days",
		"~windows:\n!  - days: []":                                  "is empty",
		"~windows:\n  - days:\n!    - mon-":                         "not a day",
		"~!windows: [{from: 9, to: 17:00}]":                         "not a time of day",
		"~!windows: [{from: 9:00, to: 24:01}]":                      "not a time of day",
		"~!windows: [{from: 9:00, to: 09:00}]":                      "another time",
		"~!freezes: [{}]":                                           "needs from",
		"~!freezes: [{from: 2026-02-30}]":                           "not a date",
		"~!freezes: [{reason: a, to: }]":                            "not a date",
		"~!freezes: [{reason: a, paths: }]":                         "is empty",
		"~!freezes: [{reason: a, paths: [..]}]":                     "not a path",
		"~!freezes: [{reason: a, paths: [a**]}]":                    "not a valid pattern",
		"~!freezes: [{from: 2026-02-03, to: 2026-02-01}]":           "must end after",
		"~!overrides: [{mode: commit}]":                             "needs paths",
		"~!overrides: [{paths: [a], mode: auto}]":                   "review, commit or off",
		"~!freezes: [" + strings.Repeat("{reason: a}, ", 201) + "]": "limit of 200",
	} {
		text = strings.Replace(text, "~", "automation:\n  ", 1)
		above, _, _ := strings.Cut(text, "!")
		line := 1 + strings.Count(above, "\n")
		x := index(t, files{model.SettingsFile: strings.Replace(text, "!", "", 1) + "\n", "values.yaml": "image: web:1\n"})
		fault := x.Settings.Automation.Fault
		if fault == nil || fault.Line != line || !strings.Contains(fault.Message, says) || !slices.Contains(x.Problems, *fault) || x.Workloads[0].Locked {
			t.Errorf("%s\ngot %v, want line %d: %s", text, fault, line, says)
		}
	}
	for _, text := range []string{"", "automation:\n", "automation: {}\n", "automation:\n  windows:\n  freezes: []\n"} {
		if x := index(t, files{model.SettingsFile: text}); len(x.Problems) > 0 || x.Settings.Automation.Fault != nil {
			t.Errorf("%q: got %v", text, x.Problems)
		}
	}
}

func TestBadTemplatesAreProblems(t *testing.T) {
	t.Parallel()
	for template, says := range map[string]string{
		"{{ .Subject":    "unclosed",
		"{{ .Changed }}": "Changed",
		"{{ range .Updates }}{{ .Tag }}{{ end }}": "Tag",
		"{{ index .Updates 1 }}":                  "index",
		" ":                                       "no text",
		"":                                        "no text",
		"{{ range 9999999999 }}{{ end }}":         "only go over .Updates",
		"{{ range .Updates }}{{ range $.Updates }}{{ end }}{{ end }}":   "inside another",
		`{{ if 1 }}{{ len (printf "%999999d" 1) }}{{ end }}`:            "printf",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`: "another template",
		strings.Repeat("a", 5000):                                       "4 KiB",
	} {
		x := index(t, files{model.SettingsFile: "automation:\n  commitMessage: '" + template + "'\n"})
		if len(x.Problems) != 1 || x.Problems[0].Line != 2 || !strings.Contains(x.Problems[0].Message, says) || x.Settings.Automation.Fault != nil {
			t.Errorf("%.60s: got %v", template, x.Problems)
		}
	}
}
