package settings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/settings"
)

func TestEnvironmentPatterns(t *testing.T) {
	t.Parallel()
	paths := []string{
		"boot/Chart.yaml", "boot/values-prod.yaml", "boot/values-dev.yaml", "boot/values-eu-staging.yaml", "boot/values-old/x.yaml",
		"clusters/README.md", "clusters/.git/x", "clusters/prod/prod.yaml", "clusters/qa/prod.yaml", "clusters/template/a.yaml",
	}
	for i := range 201 {
		paths = append(paths, fmt.Sprintf("many/%d/a.yaml", i))
	}
	slices.Sort(paths)
	for entry, want := range map[string]string{
		`{name: "{env}", path: boot, values: ["boot/values-{env}.yaml"]}`:               "[{dev [boot] [boot/values-dev.yaml]} {eu-staging [boot] [boot/values-eu-staging.yaml]} {prod [boot] [boot/values-prod.yaml]}]",
		`{name: "c-{env}", path: "clusters/{env}", values: ["boot/values-{env}.yaml"]}`: "[{c-qa [clusters/qa] []} {c-prod [clusters/prod] [boot/values-prod.yaml]}]",
		`{name: "{env}", paths: [boot, "clusters/{env}/{env}.yaml"]}`:                   "[{prod [boot clusters/prod/prod.yaml] []}]",
		`{name: one, path: Boot, values: boot/values-dev.yaml}`:                         "[{one [boot] [boot/values-dev.yaml]}]",

		`{name: "{env}", path: "cluster/{env}"}`:                            `line 3: the pattern "cluster/{env}" matches nothing`,
		`{name: "{env}", path: boot}`:                                       `line 3: the name "{env}" has {env}, but no path`,
		`{name: one, path: "clusters/{env}"}`:                               `line 3: {env} makes an environment for each match`,
		`{name: {env}, path: "clusters/{env}"}`:                             "line 3: put quotes around {env}",
		`{name: one, path: boot, values: [../a.yaml]}`:                      "line 3: the path \"../a.yaml\" is outside",
		`{name: "{env}", path: "many/{env}"}`:                               "line 3: this makes more than the limit of 200",
		"{name: qa, path: boot}\n- {name: '{env}', path: 'clusters/{env}'}": "line 4: there is already an environment called qa",
	} {
		bound := settings.Parse([]byte("exclude: [clusters/template]\nenvironments:\n- " + entry + "\n")).For(paths)
		got := fmt.Sprint(bound.Environments)
		if bound.EnvironmentsFault != nil && bound.Environments == nil && slices.Contains(bound.Problems, *bound.EnvironmentsFault) {
			got = bound.EnvironmentsFault.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", entry, got, want)
		}
	}
}

func TestExclude(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"": false, "exclude:": false, "exclude: []": false, "exclude: [doc]": false, "exclude: [docs, ../a]": false,
		"exclude: docs": true, `exclude: ["**/a"]`: true, "exclude: [.]": true,
	} {
		if read := settings.Parse([]byte(text)); read.Excludes("docs/a/b.yaml") != want || read.Excludes(".intact.yaml") {
			t.Errorf("with %q, the file is not excluded=%t, or the settings are", text, want)
		}
	}
	const rules = "review: [{paths: [.]}]\n"
	if !settings.ChangesReview([]byte(rules), []byte(rules+"exclude: [docs]")) || settings.ChangesReview(nil, []byte("exclude: [docs]")) ||
		settings.ChangesReview([]byte(rules+"exclude: [docs]"), []byte("# note\n"+rules+"exclude: [docs]")) {
		t.Error("a change of exclude must take an admin exactly while there are review rules")
	}
	if settings.Parse([]byte("exclude:\n- docs\n- paths: [prod]\n  groups: [ops]\n")).Review.Fault == nil {
		t.Error("a review rule that slipped under exclude is missed")
	}
}
