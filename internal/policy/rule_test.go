package policy_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/policy"
)

const followDigest = `intact/follow-digest.app: "true"`

func TestRuleIsDescribed(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		tree               files
		description        string
		filtered, editable bool
	}{
		{web("web:a"), "any tag", false, true},
		{filtered("web:a", "glob:*"), "glob:*", false, true},
		{filtered("web:a", "regexp:.*"), "regexp:.*", false, true},
		{filtered("web:a", "semver:*"), "semver:*", true, true},
		{filtered("web:a", "regexp:("), "regexp:(", true, true},
		{web("web:a", followDigest), "the digest of a", true, true},
		{marked("web:1", numerical), "ImagePolicy ops:web (numerical)", true, false},
		{marked("web:1", alphabetical), "ImagePolicy ops:web (alphabetical)", false, false},
		{marked("web:1", semverRange("^1")), "ImagePolicy ops:web (semver ^1)", true, false},
		{keel("web:1.0", "minor"), "keel.sh/policy minor", true, true},
		{keel("web:a", "force"), "keel.sh/policy force", false, true},
	} {
		r := test.tree.rule(t)
		if r.Description != test.description || r.Filtered != test.filtered || r.Editable != test.editable || r.Repository != "docker.io/library/web" {
			t.Errorf("%s: got %q, filtered %t, editable %t, %s", test.description, r.Description, r.Filtered, r.Editable, r.Repository)
		}
	}
}

func TestWhatIf(t *testing.T) {
	t.Parallel()
	tags := bare("1.0.1 1.1.0")
	rule := web("web:1.0.0", `fluxcd.io/locked: "true"`, "fluxcd.io/tag.app: semver:~1.0").rule(t)
	for want, r := range map[string]policy.Rule{
		"":          rule,
		"web:1.0.1": rule.AsAutomated(),
		"web:1.1.0": rule.AsAutomated().WithFilter("semver:^1"),
	} {
		if got := r.Decide(tags, nil, now).Next; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if broken := rule.WithFilter("regexp:("); broken.Problem == "" || broken.WithFilter("").Problem != "" || broken.WithFilter("").Filtered {
		t.Errorf("a filter outlasts its replacement: %+v", broken.WithFilter(""))
	}
	if !marked("web:1.0.0", anyVersion).rule(t).WithFilter("glob:x").Takes("1.1.0") {
		t.Error("a filter overrides an ImagePolicy")
	}
}

func TestOwnSettings(t *testing.T) {
	t.Parallel()
	plain, tags := filtered("web:1.0.0", "semver:*"), bare("1.1.0")
	with := func(annotation string) files { return filtered("web:1.0.0", "semver:*", annotation) }
	const name = "ghcr.io/shop/web"
	state := func(key string) files {
		return files{"kustomization.yaml": "images: [{name: " + name + ", newTag: 1.0.0}]\n", model.SettingsFile: "files: {kustomization.yaml: {annotations: {" +
			automated + ", " + model.FilterKey(name) + ": 'semver:*', " + key + ": 'true'}}}\n"}
	}
	run(t, []scenario{
		{name: "manual container", tree: with(`intact/manual.app: "true"`), tags: tags, hold: policy.HoldManual, says: "intact/manual.app"},
		{name: "manual is false", tree: with(`intact/manual.app: "false"`), tags: tags, next: "web:1.1.0"},
		{name: "manual is neither", tree: with(`intact/manual.app: "yes"`), tags: tags, hold: policy.HoldBroken, says: `"yes"`},
		{name: "bad age", tree: with("intact/minimum-age: soon"), tags: tags, hold: policy.HoldBroken, says: "intact/minimum-age"},
		{name: "file workload", tree: state("other"), tags: tags, next: name + ":1.1.0"},
		{name: "manual in a file workload", tree: state(model.ManualKey(name)), tags: tags, hold: policy.HoldManual},
		{name: "follow pins", tree: web("web:latest", automated, followDigest), tags: built("latest z"), next: pinned("latest")},
		{name: "follow moves", tree: web("web:dev@"+digest("x"), automated, followDigest), tags: built("dev z"), next: pinned("dev")},
		{name: "follow with a filter", tree: with(followDigest), tags: built("1.0.0 1.1.0"), next: pinned("1.1.0")},
		{name: "follow needs automation", tree: web("web:dev", followDigest), tags: built("dev"), hold: policy.HoldManual},
		{name: "follow needs a tag", tree: web("web", automated, followDigest), tags: built("latest"), hold: policy.HoldBroken},
		{name: "followed tag is gone", tree: web("web:dev", automated, followDigest), tags: built("z"), hold: policy.HoldNoMatch, says: "dev"},
		{name: "paused", tree: plain.settings("paused: true"), tags: tags, hold: policy.HoldPaused},
		{name: "off", tree: plain.settings("overrides: [{paths: [apps], mode: off}]"), tags: tags, hold: policy.HoldOff},
		{name: "off in another case", tree: plain.settings("overrides: [{paths: Apps, mode: Off}]"), tags: tags, hold: policy.HoldOff},
		{name: "off for a mistyped path", tree: plain.settings("overrides: [{paths: [aps], mode: off}]"), tags: tags, hold: policy.HoldBroken, says: "did you mean apps"},
		{name: "review for a mistyped path", tree: plain.settings("overrides: [{paths: [aps], mode: review}]"), tags: tags, hold: policy.HoldBroken, says: "did you mean apps"},
		{name: "off for a path to come", tree: plain.settings("overrides: [{paths: [edge], mode: off}]"), tags: tags, next: "web:1.1.0"},
		{name: "frozen for a mistyped path", tree: plain.settings("freezes: [{reason: audit, paths: aps}]"), tags: tags, hold: policy.HoldBroken, says: "did you mean apps"},
		{name: "off elsewhere", tree: plain.with("app/a.txt", "").with("apps/web/a.txt", "").settings("overrides: [{paths: [app, apps/web], mode: off}]"), tags: tags, next: "web:1.1.0"},
		{name: "the last override wins", tree: plain.settings("overrides: [{paths: [.], mode: off}, {paths: ['*/w*.yaml'], mode: commit}]"), tags: tags, next: "web:1.1.0"},
		{name: "frozen", tree: plain.settings("freezes: [{reason: audit}]"), tags: tags, hold: policy.HoldFrozen, says: "(audit)"},
		{name: "frozen with nothing newer", tree: plain.settings("freezes: [{reason: audit}]"), tags: bare("1.0.0"), hold: policy.HoldCurrent},
		{name: "outside the window", tree: plain.settings("windows: [{days: [thu]}]"), tags: tags, hold: policy.HoldWindow, says: "Thu 11 Jun 2026 00:00 UTC"},
		{name: "bad settings", tree: plain.settings("pause: true"), tags: tags, hold: policy.HoldBroken, says: ".intact.yaml: line 2"},
		{name: "unreadable settings", tree: plain.with(model.SettingsFile, "a: [\n"), tags: tags, hold: policy.HoldBroken},
		{name: "a bad template blocks nothing", tree: plain.settings("commitMessage: '{{'"), tags: tags, next: "web:1.1.0"},
	})
	if !policy.Paused(plain.settings("paused: true").index(t)) || policy.Paused(plain.index(t)) {
		t.Error("Paused does not follow the settings")
	}
}

func TestAgeAndRejectionLetTheNextBestThrough(t *testing.T) {
	t.Parallel()
	tags := bare("0.9.0 1.1.0 1.2.0 1.3.0")
	tags[1].FirstSeen, tags[2].FirstSeen, tags[3].FirstSeen = now.Add(-5*time.Hour), now.Add(-2*time.Hour), now.Add(-time.Hour)
	plain := filtered("web:1.0.0", "semver:*")
	aged := func(age string) files { return filtered("web:1.0.0", "semver:*", "intact/minimum-age: "+age) }
	for name, test := range map[string]struct {
		tree           files
		rejected, next string
		hold           policy.Hold
		wait           time.Duration
	}{
		"just old enough":     {tree: aged("2h"), next: "web:1.2.0"},
		"all too young":       {tree: aged("1d"), hold: policy.HoldTooYoung, wait: 19 * time.Hour},
		"from the settings":   {tree: plain.settings("minimumAge: 3h"), next: "web:1.1.0"},
		"from an override":    {tree: plain.settings("minimumAge: 3h", "overrides: [{paths: [apps], minimumAge: 0}]"), next: "web:1.3.0"},
		"the annotation wins": {tree: aged("90m").settings("overrides: [{paths: [apps], minimumAge: 3d}]"), next: "web:1.2.0"},
		"best rejected":       {tree: plain, rejected: "web:1.3.0", next: "web:1.2.0"},
		"all rejected":        {tree: plain, rejected: "web:1.1.0 web:1.2.0 web:1.3.0", hold: policy.HoldRejected},
		"rejected or young":   {tree: aged("3h"), rejected: "web:1.1.0 web:1.2.0", hold: policy.HoldTooYoung, wait: 2 * time.Hour},
	} {
		d := test.tree.rule(t).Decide(tags, func(image string) bool { return slices.Contains(strings.Fields(test.rejected), image) }, now)
		if d.Next != test.next || d.Hold != test.hold || d.Newer != 3 || d.Latest != "1.3.0" || d.Until.IsZero() != (test.wait == 0) || test.wait > 0 && d.Until.Sub(now) != test.wait {
			t.Errorf("%s: got %+v", name, d)
		}
		wantSentence(t, d.Why)
	}
	if d := aged("1h").rule(t).Decide([]policy.Tag{{Name: "1.1.0"}}, nil, now); d.Hold != policy.HoldTooYoung {
		t.Errorf("a tag of unknown age got through: %+v", d)
	}
}

func TestNeeds(t *testing.T) {
	t.Parallel()
	tags := bare("0.9.0 1.0.0 1.1.0 1.2.0 latest")
	for name, test := range map[string]struct {
		tree                  files
		built, digests, fresh string
	}{
		"semver":             {tree: filtered("web:1.0.0", "semver:*")},
		"alphabetical":       {tree: marked("web:1.0.0", alphabetical)},
		"numerical":          {tree: marked("web:1", numerical)},
		"manual":             {tree: web(pinned("1.0.0"), followDigest)},
		"off":                {tree: web("web:1.0.0", automated).settings("overrides: [{paths: [apps], mode: off}]")},
		"broken":             {tree: filtered(pinned("1.0.0"), "regexp:(")},
		"only itself":        {tree: filtered("web:latest", "latest")},
		"glob":               {tree: filtered("web:0.9.0", "glob:1.*"), built: "0.9.0 1.0.0 1.1.0 1.2.0"},
		"pinned":             {tree: filtered(pinned("1.0.0"), "semver:*"), digests: "1.1.0 1.2.0"},
		"IfNotPresent":       {tree: marked("web:1.2.0", anyVersion+ifNotPresent), digests: "1.2.0"},
		"IfNotPresent, done": {tree: marked(pinned("1.2.0"), anyVersion+ifNotPresent)},
		"Always":             {tree: marked(pinned("1.1.0"), anyVersion+always), digests: "1.1.0 1.2.0", fresh: "1.1.0 1.2.0"},
		"followed":           {tree: web("web:latest", automated, followDigest), digests: "latest", fresh: "latest"},
		"digest alone":       {tree: filtered("web@"+digest("x"), "semver:^1"), digests: "1.0.0 1.1.0 1.2.0"},
	} {
		t.Run(name, func(t *testing.T) { wantNeeds(t, test.tree.rule(t).Needs(tags), test.built, test.digests, test.fresh) })
	}
}

func TestPermitsRefuses(t *testing.T) {
	t.Parallel()
	plain := filtered("web:1.1.0", "semver:^1")
	for _, test := range []struct {
		tree        files
		image, says string
	}{
		{web("web:1.1.0"), "web:1.2.0", "not automated"},
		{web("web:1.1.0", automated, `fluxcd.io/locked: "true"`), "web:1.2.0", "locked"},
		{web("web:1.1.0", automated, `fluxcd.io/ignore: "true"`), "web:1.2.0", "ignore"},
		{plain.settings("paused: true"), "web:1.2.0", "paused"},
		{plain.settings("overrides: [{paths: [apps], mode: off}]"), "web:1.2.0", "off for this path"},
		{plain.settings("freezes: [{to: 2026-06-10}]"), "web:1.2.0", "freeze"},
		{plain.settings("windows: [{days: [sun]}]"), "web:1.2.0", "window"},
		{marked("web:1.1.0", anyVersion+", suspend: true"), "web:1.2.0", "suspended"},
		{filtered("web:1.1.0", "regexp:("), "web:1.2.0", "matches nothing"},
		{plain, "web:2.0.0", "does not match semver:^1"},
		{plain, "web:1.0.0", "never downgrades"},
		{plain, "other:1.2.0", "now runs web"},
		{web("web:1.1.0", automated), "web:1.0.0", "never downgrades"},
		{marked("web:main-aa-900", timestamps), "web:main-ff-800", "never downgrades"},
		{filtered("web:latest", "semver:*"), "web:1.0.0", "never downgrades"},
		{filtered(pinned("1.1.0"), "semver:^1"), "web:1.2.0", "pinned"},
		{filtered(pinned("1.1.0"), "semver:^1"), "web:1.1.0@" + digest("x"), "not followed"},
	} {
		err := test.tree.rule(t).Permits(test.image, now)
		if err == nil || !strings.Contains(err.Error(), test.says) {
			t.Fatalf("%s: got %v, want %q", test.image, err, test.says)
		}
		wantSentence(t, err.Error())
	}
	if err := plain.rule(t).Permits("web:1.1.0", now); err != nil {
		t.Errorf("a release that has landed is refused: %v", err)
	}
}

func TestSuggestFilter(t *testing.T) {
	t.Parallel()
	for tag, want := range map[string]string{
		"4.12.3": "semver:~4.12", "v0.3.1": "semver:~0.3", "1.27": "semver:~1.27",
		"2026.11.2": "semver:>=2026.11", "2026.01.09": "semver:>=2026.1",
		"main-7041e52": "glob:main-*", "main-7041952": "glob:main-*", "feature-x-0ab12cd-1781092800": "glob:feature-x-*",
		"7041e52": "regexp:^[0-9a-f]{7,}$", "20260610-0ab12cd": `regexp:^\d+-[0-9a-f]{7,}$`,
		"1.27-alpine": `regexp:^1\.\d+-alpine$`, "1.27.3-alpine3.20": `regexp:^1\.27\.\d+-alpine\d+\.\d+$`,
		"v1.2.3-4-g0ab12cd": `regexp:^v1\.2\.\d+-\d+-g[0-9a-f]{7,}$`, "2026.11-slim": `regexp:^\d+\.\d+-slim$`,
		"build-41": `regexp:^build-\d+$`, "1041": `regexp:^\d+$`, "16-alpine": `regexp:^\d+-alpine$`,
		"latest": "", "stable": "", "": "", "${TAG:=1}": "",
	} {
		got := policy.SuggestFilter(tag)
		if got != want || got != "" && !filtered("web:"+tag, got).rule(t).Takes(tag) {
			t.Errorf("%s: got %q, want %q, and it must take the tag", tag, got, want)
		}
	}
}

func TestCommitMessage(t *testing.T) {
	t.Parallel()
	update := func(name, from, to string) policy.Update {
		return policy.Update{Workload: "shop:deployment/" + name, File: name + ".yaml", Container: "app", Repository: "r.io/web", From: "r.io/web:" + from, To: "r.io/web:" + to}
	}
	one, two := []policy.Update{update("web", "1.0", "1.1")}, []policy.Update{update("web", "1.0", "1.1"), update("api", "0.9", "1.1")}
	const ofOne = "Auto-release shop:deployment/web from 1.0 to 1.1\n\n- shop:deployment/web app (web.yaml): r.io/web 1.0 -> 1.1"
	a, b := "dev@sha256:"+strings.Repeat("a", 12), "dev@sha256:"+strings.Repeat("b", 12)
	for _, test := range []struct {
		template string
		updates  []policy.Update
		want     string
	}{
		{"", one, ofOne},
		{"", two, "Auto-release web:1.1 to 2 workloads\n\n- shop:deployment/api app (api.yaml): r.io/web 0.9 -> 1.1\n- shop:deployment/web app (web.yaml): r.io/web 1.0 -> 1.1"},
		{"", []policy.Update{update("web", a+"aaaa", b+"bbbb")}, strings.NewReplacer("1.0", a, "1.1", b).Replace(ofOne)},
		{"{{.Subject}} [skip ci]", append(two, update("job", "1", "2")), "Auto-release 2 images to 3 workloads [skip ci]"},
		{"{{len .Updates}}:{{range .Updates}} {{.File}} {{.OldTag}}>{{.NewTag}}{{end}}", two, "2: api.yaml 0.9>1.1 web.yaml 1.0>1.1"},
		{"{{.Missing}}", one, ofOne},
	} {
		tree := files{}
		if test.template != "" {
			tree = tree.settings("commitMessage: '" + test.template + "'")
		}
		if got := policy.CommitMessage(tree.index(t), test.updates); got != test.want {
			t.Errorf("got\n%s\nwant\n%s", got, test.want)
		}
	}
	wordy := files{}.settings("commitMessage: '{{range .Updates}}{{$.Body}}{{end}}'").index(t)
	if got := policy.CommitMessage(wordy, slices.Repeat(one, 100)); !strings.HasPrefix(got, "Auto-release") {
		t.Errorf("a message past the limit has %d bytes", len(got))
	}
}
