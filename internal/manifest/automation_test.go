package manifest_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/manifest"
)

var pause, resume = op{Action: manifest.ActionPause}, op{Action: manifest.ActionResume}

func TestAutomationSettingsAreRead(t *testing.T) {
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
		x := index(t, files{manifest.SettingsFile: save(text)})
		a := x.Automation()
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
		if got := a.Message(manifest.MessageData{Subject: "S", Body: "B"}); got != "chore: S\n\nB" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBadAutomationSettingsHoldWithoutLocking(t *testing.T) {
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
		"~windows:\n!  - days: mon":                                 "must be a list",
		"~windows:\n  - days:\n!    - mon-":                         "not a day",
		"~!windows: [{from: 9, to: 17:00}]":                         "not a time of day",
		"~!windows: [{from: 9:00, to: 24:01}]":                      "not a time of day",
		"~!windows: [{from: 9:00, to: 09:00}]":                      "another time",
		"~!freezes: [{}]":                                           "needs from",
		"~!freezes: [{from: 2026-02-30}]":                           "not a date",
		"~!freezes: [{reason: a, to: }]":                            "not a date",
		"~!freezes: [{reason: a, paths: }]":                         "is empty",
		"~!freezes: [{reason: a, paths: [..]}]":                     "not a path",
		"~!freezes: [{reason: a, paths: [a/**]}]":                   "not a valid pattern",
		"~!freezes: [{from: 2026-02-03, to: 2026-02-01}]":           "must end after",
		"~!overrides: [{mode: commit}]":                             "needs paths",
		"~!overrides: [{paths: [a], mode: auto}]":                   "review, commit or off",
		"~!freezes: [" + strings.Repeat("{reason: a}, ", 201) + "]": "limit of 200",
	} {
		text = strings.Replace(text, "~", "automation:\n  ", 1)
		above, _, _ := strings.Cut(text, "!")
		line := 1 + strings.Count(above, "\n")
		x := index(t, files{manifest.SettingsFile: strings.Replace(text, "!", "", 1) + "\n", "values.yaml": "image: web:1\n"})
		fault := x.Automation().Fault
		if fault == nil || fault.Line != line || !strings.Contains(fault.Message, says) || !slices.Contains(x.Problems, *fault) || x.Workloads[0].Locked {
			t.Errorf("%s\ngot %v, want line %d: %s", text, fault, line, says)
		}
	}
	for _, text := range []string{"", "automation:\n", "automation: {}\n", "automation:\n  windows:\n  freezes: []\n"} {
		if x := index(t, files{manifest.SettingsFile: text}); len(x.Problems) > 0 || x.Automation().Fault != nil {
			t.Errorf("%q: got %v", text, x.Problems)
		}
	}
}

func TestBadTemplatesAreProblems(t *testing.T) {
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
		x := index(t, files{manifest.SettingsFile: "automation:\n  commitMessage: '" + template + "'\n"})
		if len(x.Problems) != 1 || x.Problems[0].Line != 2 || !strings.Contains(x.Problems[0].Message, says) || x.Automation().Fault != nil {
			t.Errorf("%.60s: got %v", template, x.Problems)
		}
	}
}

func TestPauseThenResumeGivesBackTheBytes(t *testing.T) {
	none := files{"values.yaml": "image: web:1\n"}
	paused, result := none.apply(t, pause)
	if !index(t, paused).Automation().Paused || result.Summary != "Pause automation" || len(result.Touched) > 0 {
		t.Fatalf("got %q, %+v", paused, result)
	}
	resumed, result := paused.apply(t, resume)
	if wantFiles(t, resumed, none); result.Summary != "Resume automation" {
		t.Errorf("got %q", result.Summary)
	}
	for _, operations := range [][]op{{resume}, {pause, resume}} {
		if _, result := none.apply(t, operations...); len(result.Files) > 0 {
			t.Errorf("%v changes %v", operations, result.Files)
		}
	}
	// The file goes with the last of its settings, whichever that is.
	lock, unlock := op{Action: manifest.ActionLock, Workload: "file:values.yaml"}, op{Action: manifest.ActionUnlock, Workload: "file:values.yaml"}
	both, _ := none.apply(t, lock, pause)
	unlocked, _ := both.apply(t, unlock)
	wantFiles(t, unlocked, paused)
	neither, _ := both.apply(t, resume, unlock)
	wantFiles(t, neither, none)

	for _, text := range []string{
		"# ours\nother: 1 # stays\n«|automation:\n  paused: true\n»",
		"automation:\n    minimumAge: 2h # stays\n«|    paused: true\n»other: 1\n",
		"automation: {unknown: 1«|, paused: true»}\n",
	} {
		before, after := files{manifest.SettingsFile: text}.sides()
		for _, save := range savedAs {
			got, _ := before.saved(save).apply(t, pause)
			wantFiles(t, got, after.saved(save))
			got, _ = got.apply(t, resume)
			wantFiles(t, got, before.saved(save))
		}
	}
	files{manifest.SettingsFile: "automation:\n  paused: «false|true» # switch\n"}.change(t, pause)
	files{manifest.SettingsFile: "a: [\n"}.refuses(t, manifest.ReasonRefused, manifest.SettingsFile, pause)
}

func TestIntactAnnotations(t *testing.T) {
	const name = "ghcr.io/shop/web"
	set := func(key, value string) op {
		return op{Action: manifest.ActionAnnotate, Workload: "file:kustomization.yaml", Key: key, Value: value}
	}
	tree := files{"kustomization.yaml": "images: [{name: " + name + ", newTag: v1}]\n"}
	byKey, _ := tree.apply(t, set(manifest.FilterKey(name), "v*"), set(manifest.ManualKey(name), "true"), set(manifest.FollowDigestKey(name), "true"), set(manifest.MinimumAgeKey, "3d"))
	byName, _ := tree.apply(t, set("fluxcd.io/tag."+name, "v*"), set("intact/manual."+name, "true"), set("intact/follow-digest."+name, "true"), set("intact/minimum-age", "3d"))
	wantFiles(t, byName, byKey)
	w := index(t, byKey).Workloads[0]
	if c := w.Containers[0]; c.Filter != "v*" || !c.Manual || !c.FollowDigest || w.MinimumAge != "3d" || len(w.Notes) > 0 {
		t.Errorf("got %+v", w)
	}
	tree.apply(t, set(manifest.FollowDigestKey(strings.Repeat("a/", 60)+"b"), "false"))
	tree.refuses(t, manifest.ReasonInvalid, `"true" or "false"`, set(manifest.ManualKey(name), "yes"))
	tree.refuses(t, manifest.ReasonInvalid, `"true" or "false"`, set(manifest.FollowDigestKey(name), ""))
	tree.refuses(t, manifest.ReasonInvalid, "not an age", set(manifest.MinimumAgeKey, "1w"))

	mistyped := index(t, files{"a.yaml": deployment("web", annotated("intact/manual.ap: true"), "web:1")}).Workloads[0]
	if len(mistyped.Notes) != 1 || !strings.Contains(mistyped.Notes[0], "names no container") {
		t.Errorf("got %q", mistyped.Notes)
	}
}

func TestKeelPolicyCountsAsAutomated(t *testing.T) {
	for policy, want := range map[string]bool{"minor": true, "glob:a*": true, "never": false, "mnior": false, "regexp:(": false} {
		if w := index(t, files{"a.yaml": deployment("web", annotated("keel.sh/policy: "+policy), "web:1")}).Workloads[0]; w.Automated != want || w.AutomatedByKeel != want {
			t.Errorf("%s: got %+v", policy, w)
		}
	}
	tree := files{"a.yaml": deployment("web", annotated("keel.sh/policy: minor«|\n    fluxcd.io/automated: \"false\"»"), "web:1")}
	tree.change(t, op{Action: manifest.ActionDeautomate, Workload: web})
	if _, after := tree.sides(); index(t, after).Workloads[0].Automated {
		t.Error("it is still automated")
	}
}

func TestChangedImages(t *testing.T) {
	api := "---\n" + deployment("api", "", "api:1")
	one, both := []string{web}, []string{"shop:deployment/api", web}
	for text, want := range map[string][]string{
		deployment("web", "", "web:«1|2»") + api:                                   one,
		deployment("web", "«|"+isLocked+"»", "web:1«| # why»") + api:               nil,
		"«" + deployment("web", "", "web:1") + "|»" + api:                          one,
		"«|" + deployment("web", "", "web:1") + "»" + api:                          one,
		deployment("web", "", "web:1") + api + "«|[»":                              both,
		strings.Replace(deployment("web", "", "web:1"), "shop", "«shop|x»", 1):     nil,
		strings.Replace(deployment("web", "", "web:«1|2»"), "shop", "«shop|x»", 1): {web, "x:deployment/web"},
		"«|kind: Service\nmetadata: {name: web}\n»" + api:                          nil,
	} {
		before, after := sides(text)
		var got []string
		for _, target := range manifest.ChangedImages(index(t, files{"a.yaml": before}), []manifest.FileChange{{Path: "a.yaml", Before: []byte(before), After: []byte(after)}}) {
			got = append(got, target.Workload)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot %v, want %v", text, got, want)
		}
	}
}

func TestSubjectOfAReleaseThatLocks(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for change, want := range map[string]string{
		"«1.3.0|1.2.0»":           "Roll back shop:deployment/web to 1.2.0 and lock it",
		"«main-a|main-b»":         "Roll back shop:deployment/web to main-b and lock it",
		"«dev|dev" + digest + "»": "Roll back shop:deployment/web to dev@sha256:aaaaaaaaaaaa and lock it",
		"«1.9.0|1.10.0»":          "Release web:1.10.0 to shop:deployment/web and lock it",
		"«9|10»":                  "Release web:10 to shop:deployment/web and lock it",
	} {
		from, to := sides("r.io/web:" + change)
		_, result := files{"a.yaml": deployment("web", "", from)}.apply(t, release(web, "", to), op{Action: manifest.ActionLock, Workload: web})
		if result.Summary != want {
			t.Errorf("got %q, want %q", result.Summary, want)
		}
	}
}
