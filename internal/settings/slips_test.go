package settings_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

// now is a Wednesday.
var now = time.Date(2098, 12, 31, 12, 0, 0, 0, time.UTC)

var repository = []string{".intact.yaml", "apps/cart/eu/app.yaml", "clusters/edge/sync.yaml", "prod/web.yaml", "staging/web.yaml"}

const clean = `automation:
  timeZone: America/New_York
  minimumAge: 2h
  windows:
    - days: [mon-fri]
      from: "09:00"
      to: "16:00"
      paths: [staging]
  freezes:
    - from: 2020-01-01T09:00:00Z
      to: 2099-01-03
      reason: year-end
      paths: [prod]
  overrides:
    - paths: [apps/*/eu]
      mode: review
review:
  - paths: [clusters/edge]
    groups: [leads]
environments:
  - name: live
    paths: [./prod]
`

// slip reads the clean file with one piece of text replaced.
func slip(t *testing.T, from, to string) *settings.Settings {
	t.Helper()
	if !strings.Contains(clean, from) {
		t.Fatalf("the file has no %q", from)
	}
	return settings.Parse([]byte(strings.Replace(clean, from, to, 1))).For(repository)
}

// meaning is all that the settings do to the repository.
func meaning(s *settings.Settings) string {
	covered := func(paths model.Paths) []string {
		return slices.DeleteFunc(slices.Clone(repository), func(file string) bool { return !paths.Covers(file) })
	}
	a := s.Automation
	var text strings.Builder
	fmt.Fprintln(&text, s.Problems, s.AutomationFault(now), s.Review.Fault, a.Zone, a.MinimumAge, s.Environments)
	for _, w := range a.Windows {
		fmt.Fprintln(&text, w.Days, w.From, w.To, covered(w.Paths))
	}
	for _, f := range a.Freezes {
		fmt.Fprintln(&text, f.From.UTC(), f.To.UTC(), f.Reason, covered(f.Paths))
	}
	for _, o := range a.Overrides {
		fmt.Fprintln(&text, o.Mode, covered(o.Paths))
	}
	for _, rule := range s.Review.Rules {
		fmt.Fprintln(&text, rule.Groups, covered(rule.Paths))
	}
	return text.String()
}

const cleanMeaning = `[] <nil> <nil> America/New_York 2h0m0s [{live [prod] []}]
[false true true true true true false] 9h0m0s 16h0m0s [staging/web.yaml]
2020-01-01 09:00:00 +0000 UTC 2099-01-04 05:00:00 +0000 UTC year-end [prod/web.yaml]
review [apps/cart/eu/app.yaml]
[leads] [clusters/edge/sync.yaml]
`

func TestOrdinarySpellingsMeanTheSame(t *testing.T) {
	t.Parallel()
	for from, spellings := range map[string][]string{
		"2099-01-03":           {"2099-1-3", "2099/01/03", "2099.1.3", `"2099-01-03"`, "2099-1-4 0:00"},
		"2020-01-01T09:00:00Z": {"2020-01-01t09:00:00z", "2020-1-1 9:00 UTC", "2020/01/01 10:00 +01:00", "2020-01-01T10:00:00.000+0100", "2020-01-01 4:00"},
		`"09:00"`:              {"9:00", "09:00:00"},
		"[prod]":               {"prod", "[prod/**]", `["**/prod"]`, "[prod/]", "[./prod]", "[/prod]", "[Prod]", "[PROD/**]", `"**/Prod"`, `"{Prod,prod/web.yaml}"`},
		"[staging]":            {"Staging/"},
		"[apps/*/eu]":          {"Apps/*/EU", "apps/**/eu"},
		"[clusters/edge]":      {"clusters/Edge"},
		"[./prod]":             {"Prod", "[prod/**]"},
		"[leads]":              {"leads"},
		"[mon-fri]":            {"mon-fri", "Mon - Fri", "Monday–Friday", "mon, tues, wed-fri"},
		"mode: review":         {"mode: Review", "Mode: REVIEW"},
		"America/New_York":     {"america/new_york", "America/New York"},
		"timeZone":             {"timezone", "time_zone"},
		"minimumAge":           {"minimum-age"},
		"freezes":              {"Freezes"},
		"days":                 {"Days"},
		"review:":              {"Review:"},
		"environments:":        {"Environments:"},
		"automation:\n": {
			"name: fleet\nnotes: {owner: shop, review: quarterly, environments: [dev, prod], reason: none}\nautomation:\n",
			"x-review: ask first\nreviewers: [ann]\nx-common: {annotations: {team: shop}}\nautomation:\n",
			"x-defaults: &defaults {minimumAge: 1h, paused: false}\nautomation:\n  <<: *defaults\n",
			"files:\n  prod/web.yaml: {note: ours, annotations: {review: x, fluxcd.io/locked: 'true'}}\nautomation:\n",
		},
		"review:\n  - paths: [clusters/edge]\n    groups: [leads]\n": {
			"shared:\n  rule: &rule {paths: [clusters/edge], groups: [leads]}\nreview: [*rule]\n",
			"paths: &edge [clusters/edge]\nreview: [{paths: *edge, groups: leads}]\n",
			"base: &base\n  review: [{paths: [clusters/edge], groups: leads}]\n<<: *base\n",
		},
	} {
		for _, to := range spellings {
			if got := meaning(slip(t, from, to)); got != cleanMeaning {
				t.Errorf("with %q:\n%s", to, got)
			}
		}
	}
	for name, save := range savedAs {
		if got := meaning(slip(t, clean, save(clean))); got != cleanMeaning {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

// stopped names what the settings' faults stop, and returns the last of those faults.
func stopped(s *settings.Settings, at time.Time) (what string, fault *model.Problem) {
	var names []string
	add := func(name string, found *model.Problem) {
		if found != nil {
			names, fault = append(names, name), found
		}
	}
	if add("releases", s.ReleaseFault(at)); fault == nil {
		add("automation", s.AutomationFault(at))
	}
	add("review", s.Review.Fault)
	add("locks", s.Unreadable)
	return strings.Join(names, " "), fault
}

func TestSlipsAreFaults(t *testing.T) {
	t.Parallel()
	const all, top = "releases review locks", "automation:\n"
	for _, test := range []struct {
		from, to, stops string
		line            int
		says            string
	}{
		{"year-end", "freeze: year end", all, 12, "put the value in quotes"},
		{"year-end", "\n        why: year end", "releases", 12, "put it in quotes"},
		{"[prod]", "[**/prod]", all, 13, "quote"},
		{"[prod]", "\n        - {prod,staging}", "releases", 14, "put quotes around"},
		{"2099-01-03", "03/01/2099", "releases", 11, "ambiguous, since it does not start with the full year: write it as 2026-12-20"},
		{"2099-01-03", "2099-31-01", "releases", 11, "write it as 2026-12-20"},
		{"America/New_York", "local", "releases", 2, "not a time zone"},
		{"freezes:", "freeze:", "releases", 9, "did you mean freezes?"},
		{"paths: [prod]", "path: prod", "releases", 13, "did you mean paths?"},
		{"paths: [prod]", "files: [prod]", "releases", 13, "use from, paths, reason and to"},
		{"  overrides:", "  Freezes: []\n  overrides:", "releases", 14, "duplicate"},
		{"review:", "Review: []\nreview:", "review", 18, "duplicate"},
		{"    - from: 2020", "      from: 2020", "releases", 9, `start each item with "- "`},
		{"      paths: [prod]", "  paths: [prod]", "releases", 13, "indent it like the other keys of its item"},
		{"      paths: [prod]", "    paths: [prod]", all, 13, "check its indentation"},
		{"    groups", "groups", "review", 19, "indent it like the other keys of its item"},
		{top, "Automation:\n", "releases", 1, "did you mean automation?"},
		{top, top + "  Paused: true\n", "releases", 2, "did you mean paused?"},
		{top, "freezes: [{reason: audit}]\n" + top, "releases", 1, "move it under automation"},
		{top, "freeze: [{reason: audit}]\n" + top, "releases", 1, "if you mean freezes, move it under automation"},
		{top, "paused: true\n" + top, "releases", 1, "move it under automation"},
		{top, "automation.paused: true\n" + top, "releases", 1, "a key of its own"},
		{top, "release:\n", "releases", 2, "move it under automation"},
		{top, "blackouts:\n  - {from: 2020-01-01, reason: audit}\n" + top, "releases", 2, "move it into the list automation.freezes"},
		{top, "x-unused: &unused {from: 2020-01-01, to: 2099-01-01}\n" + top, "releases", 1, "looks like a freeze"},
		{top, "files:\n  automation:\n    paused: true\n" + top, "releases", 2, "move it to the top level"},
		{top, "files:\n  a.yaml:\n    freezes: [{reason: audit}]\n" + top, "releases", 3, "move it under automation"},
		{top, "drift:\n  freezes: [{reason: audit}]\n" + top, "releases", 2, "move it under automation"},
		{top, top + "  commitMessage: |\n    chore\n    freezes:\n      - reason: audit\n", "releases", 2, "inside the text of commitMessage"},
		{top, top + "  review: [{paths: prod}]\n", "releases review", 2, "move it to the top level"},
		{"review:", "reviews:", "review", 17, "did you mean review?"},
		{"review:", "rveiew:", "review", 17, "did you mean review?"},
		{"review:", "approvals:", "review", 18, "looks like a review rule"},
		{"environments:", "environment:", "releases", 20, "did you mean environments?"},
		{"environments:", "envs:", "releases", 21, "move it into the list environments"},
		{top, "Files: {a.yaml: {}}\n" + top, all, 1, "did you mean files?"},
		{top, "files: {a.yaml: {Annotations: {}}}\n" + top, all, 1, "did you mean annotations?"},
		{top, "files: {a.yaml: {fluxcd.io/locked: 'true'}}\n" + top, all, 1, "move it under annotations"},
		{top, "a.yaml: {annotations: {fluxcd.io/locked: 'true'}}\n" + top, all, 1, "move it under a file's path in files"},
		{top, "drfit: {ignore: [replicas]}\n" + top, "", 1, "did you mean drift?"},
		{top, "drift: {ignore: [{path: a, annotations: {b: c}, environments: [prod], paused: true}]}\n" + top, "", 1, `unknown key "annotations"`},

		{"[prod]", "[prdo]", "releases", 13, `"prdo" matches no file; did you mean prod?`},
		{"[prod]", "[production]", "releases", 13, "did you mean prod?"},
		{"[prod]", "[fleet/prod]", "releases", 13, "did you mean prod?"},
		{"[prod]", "[edge]", "releases", 13, "did you mean clusters/edge?"},
		{"[prod]", `"{prod,stagin}"`, "releases", 13, `"stagin" matches no file; did you mean staging?`},
		{"[prod]", "\n        - prod\n        - elsewhere", "releases", 15, "correct it, or remove it"},
		{"[staging]", "[stagign]", "releases", 8, "did you mean staging?"},
		{"[apps/*/eu]", "[app/*/ue]", "automation", 15, "did you mean apps/*/eu?"},
		{"[apps/*/eu]", "[elsewhere]", "", 15, "matches no file"},
		{"[apps/*/eu]\n      mode: review", "[app]\n      mode: commit", "", 15, "did you mean apps?"},
		{"[clusters/edge]", "[cluster/edge]", "review", 18, "did you mean clusters/edge?"},
		{"[clusters/edge]", "[clusters/asia]", "", 18, "matches no file"},
	} {
		s := slip(t, test.from, test.to)
		stops, fault := stopped(s, now)
		if fault == nil && len(s.Problems) > 0 {
			fault = &s.Problems[0]
		}
		if stops != test.stops || fault == nil || fault.Line != test.line || !strings.Contains(fault.Message, test.says) || !slices.Contains(s.Problems, *fault) {
			t.Errorf("with %q: stops %q by %v, want %q by line %d: %s", test.to, stops, fault, test.stops, test.line, test.says)
		}
	}
}

func TestNoLostCharacterOrIndentationLiftsTheFreeze(t *testing.T) {
	t.Parallel()
	var texts []string
	for i := range len(clean) {
		texts = append(texts, clean[:i]+clean[i+1:])
	}
	lines := strings.SplitAfter(clean, "\n")
	for first := range lines {
		for end := first + 1; end <= len(lines); end++ {
			for _, shift := range []int{-6, -4, -2, -1, 1, 2, 4} {
				moved := slices.Clone(lines)
				for i, line := range lines[first:end] {
					text := strings.TrimLeft(line, " ")
					moved[first+i] = strings.Repeat(" ", max(0, len(line)-len(text)+shift)) + text
				}
				texts = append(texts, strings.Join(moved, ""))
			}
		}
	}
	for _, text := range texts {
		s := slip(t, clean, text)
		if s.ReleaseFault(now) == nil && !slices.ContainsFunc(s.Automation.Freezes, func(f settings.Freeze) bool { return f.IsActive(now) && f.Paths.Covers("prod/web.yaml") }) {
			t.Errorf("the freeze is lifted by:\n%s", text)
		}
	}
}

func TestAnUnmatchedPathStopsReleasesOnlyWhileItWouldCount(t *testing.T) {
	t.Parallel()
	freeze, window := slip(t, "[prod]", "[prdo]"), slip(t, "[staging]", "[stagign]")
	if fault := freeze.ReleaseFault(now.AddDate(0, 1, 0)); fault != nil {
		t.Errorf("after the freeze: %v", fault)
	}
	if fault := freeze.ReleaseFault(now.AddDate(-90, 0, 0)); fault != nil {
		t.Errorf("before the freeze: %v", fault)
	}
	if fault := window.ReleaseFault(now.Add(3 * time.Hour)); fault != nil {
		t.Errorf("in the window: %v", fault)
	}
	if over := slip(t, clean, "automation: {freezes: [{to: 2020-01-01, paths: gone}]}"); len(over.Problems) > 0 {
		t.Errorf("a freeze that is over has the problems %v", over.Problems)
	}
	if fault := slip(t, "[prod]\n", "[prdo]\n  paused: maybe\n").ReleaseFault(now); fault == nil || fault.Line != 14 {
		t.Errorf("an unmatched path outranks a fault: %v", fault)
	}
}

func TestLetterCaseCountsWhereBothExist(t *testing.T) {
	t.Parallel()
	s := settings.Parse([]byte("automation: {freezes: [{reason: audit, paths: Prod}]}")).For([]string{"Prod/a.yaml", "prod/a.yaml"})
	if paths := s.Automation.Freezes[0].Paths; !paths.Covers("Prod/a.yaml") || paths.Covers("prod/a.yaml") {
		t.Errorf("got %+v", paths)
	}
}

func TestForLeavesItsReceiverAlone(t *testing.T) {
	t.Parallel()
	text := []byte(strings.NewReplacer("prod", "Prod", "staging", "stagign", "apps", "app", "clusters", "cluster").Replace(clean))
	s := settings.Parse(text)
	if bound := s.For(repository); len(bound.Problems) != 3 || !reflect.DeepEqual(s, settings.Parse(text)) {
		t.Errorf("got %v, and left %+v", bound.Problems, s)
	}
}

func TestMisnamedFile(t *testing.T) {
	t.Parallel()
	for names, want := range map[string]string{
		".intact.yml": ".intact.yml", ".Intact.yaml": ".Intact.yaml", ".intact.yaml.txt": ".intact.yaml.txt", ".intact.yaml .intact.yml": ".intact.yml",
		".Intact.yaml .intact.yaml .intact.yaml.txt": "", ".intact.yaml.bak apps/.intact.yml intact.yaml": "",
	} {
		s := settings.Parse(nil).For(strings.Fields(names))
		fault := s.ReleaseFault(now)
		if (fault == nil) != (want == "") || fault != nil && (fault.File != want || !strings.Contains(fault.Message, "rename") || !slices.Contains(s.Problems, *fault)) {
			t.Errorf("%s: got %v, want %q", names, fault, want)
		}
	}
}

func TestChangesReview(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		from, to string
		want     bool
	}{
		{"automation:", "# ours\n\nautomation:", false},
		{"[clusters/edge]", "\n      - clusters/edge/ # the shops", false},
		{"2h", "3h", false},
		{"[clusters/edge]", "[clusters]", true},
		{"[leads]", "[all]", true},
		{"review:", "x-review:", true},
		{"[./prod]", "[staging]", true},
	} {
		if got := settings.ChangesReview([]byte(clean), []byte(strings.Replace(clean, test.from, test.to, 1))); got != test.want {
			t.Errorf("with %q: got %t", test.to, got)
		}
	}
}

func BenchmarkFor10000Files(b *testing.B) {
	var files []string
	for i := range 10_000 {
		files = append(files, fmt.Sprintf("apps/app%04d/%s/web.yaml", i/2, []string{"dev", "prod"}[i%2]))
	}
	for _, path := range []string{"apps/app4999", "**/prod", "Apps/*/Prod", "apps/*/prdo", "**/gone"} {
		s := settings.Parse([]byte("review: [{paths: '" + path + "'}]"))
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				s.For(files)
			}
		})
	}
}
