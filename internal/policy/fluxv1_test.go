package policy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/policy"
)

func TestFilterPatterns(t *testing.T) {
	t.Parallel()
	signature := strings.Replace(digest("x"), ":", "-", 1)
	for _, test := range []struct{ pattern, takes, leaves string }{
		{"", "a 1.0 latest-1", "latest LATEST " + signature + " " + signature + ".sig " + signature + ".att " + signature + ".sbom"},
		{"glob:*", "a sha256-tool", "Latest " + signature + ".sig"},
		{"glob:main-*", "main- main-a1", "x-main-a1 Main-a1"},
		{"main-*-amd", "main-1-amd", "main-1-amd64"},
		{"glob:1.?", "1.?", "1.2"},
		{"glob:[ab]{1}", "[ab]{1}", "a a1"},
		{"glob:1.2", "1.2", "1x2"},
		{"Semver:*", "Semver:1", "1.0.0"},
		{"regexp:rc", "1.0-rc1 rc", "1.0"},
		{`regex:^v\d+$`, "v12", "v12a"},
		{"semver:^1", "1 v1.2 1.2.3 1.02.3", "2.0.0 main 1.2.3.4 1.3.0-rc.1"},
		{"semver: >= 2.0.0-rc.0, <2.0.1", "2.0.0-rc.3 2.0.0", "2.0.1 1.9.0"},
		{"semver:*", "1.0.0 16", "20260610 7041952 latest"},
		{"latest", "latest", "Latest 1.0"},
		{"glob:latest", "latest", "1.0"},
		{"glob:lat*", "later", "latest"},
		{"regexp:^latest$", "", "latest"},
		{"regexp:(", "", "( a 1.0.0"},
		{"semver:one", "", "1.0.0 one"},
		{"semver:", "", "1.0.0"},
	} {
		rule := filtered("web:1.0.0", test.pattern).rule(t)
		for list, want := range map[string]bool{test.takes: true, test.leaves: false} {
			for tag := range strings.FieldsSeq(list) {
				if rule.Takes(tag) != want {
					t.Errorf("%q takes %s: got %t", test.pattern, tag, !want)
				}
			}
		}
	}
}

func TestFluxV1(t *testing.T) {
	t.Parallel()
	reproducible := func(year int) []policy.Tag {
		tags := built("old new")
		tags[1].Built = time.Date(year, 1, 1, 0, 0, 1, 0, time.UTC)
		return tags
	}
	alias := "kind: Pod\nmetadata: {name: web, annotations: {" + automated + "}}\nx: &i web:a\nspec: {containers: [{name: app, image: *i}]}\n"
	run(t, []scenario{
		{name: "no filter takes the newest build", tree: web("web:b", automated), tags: built("c b a latest"), next: "web:a"},
		{name: "glob goes by build time", tree: filtered("web:main-c", "glob:main-*"), tags: built("main-c main-z main-a dev-b"), next: "web:main-a"},
		{name: "regexp goes by build time", tree: filtered("web:r9", "regexp:^r"), tags: built("r9 r8 x"), next: "web:r8"},
		{name: "semver needs no metadata", tree: filtered("web:1.9.0", "semver:^1"), tags: bare("1.10.0 1.9.0 1.9.5 2.0.0"), next: "web:1.10.0"},
		{name: "older prefix", tree: web("web:1.0.0", `flux.weave.works/automated: "true"`, "flux.weave.works/tag.app: semver:~1.0"), tags: bare("1.0.1 1.1.0"), next: "web:1.0.1"},
		{name: "filter prefix", tree: web("web:1.0.0", automated, "filter.fluxcd.io/app: semver:~1.0"), tags: bare("1.0.1 1.1.0"), next: "web:1.0.1"},
		{name: "tag_all is no annotation", tree: web("web:a", automated, "fluxcd.io/tag_all: glob:b"), tags: built("a b c"), next: "web:c"},
		{name: "a tie in time goes to the smaller name", tree: web("web:a", automated), tags: built("a z =m =n"), next: "web:m"},
		{name: "a tie in version goes to the larger name", tree: filtered("web:1.0", "semver:*"), tags: bare("1.10 1.10.0"), next: "web:1.10.0"},
		{name: "a tie with the current tag is not newer", tree: web("web:b", automated), tags: built("b =a"), hold: policy.HoldCurrent},
		{name: "the same version is not newer", tree: filtered("web:1.10", "semver:*"), tags: bare("1.10 1.10.0"), hold: policy.HoldCurrent},
		{name: "the name keeps its spelling", tree: filtered("index.docker.io/library/web:1.0.0", "semver:*"), tags: bare("1.1.0"), next: "index.docker.io/library/web:1.1.0"},
		{name: "a host with a port", tree: filtered("registry:5000/web:1.0.0", "semver:*"), tags: bare("1.1.0"), next: "registry:5000/web:1.1.0"},
		{name: "latest when asked for", tree: filtered("web:a", "glob:latest"), tags: built("a latest"), next: "web:latest"},
		{name: "from latest to a later build", tree: web("web:latest", automated), tags: built("a latest b"), next: "web:b"},
		{name: "serial numbers when the container runs one", tree: filtered("web:1041", "semver:*"), tags: bare("999 1042"), next: "web:1042"},
		{name: "a pinned image stays pinned", tree: filtered(pinned("1.0.0"), "semver:*"), tags: built("1.0.0 1.1.0"), next: pinned("1.1.0")},
		{name: "a pinned image waits for the digest", tree: filtered(pinned("1.0.0"), "semver:*"), tags: bare("1.0.0 1.1.0"), hold: policy.HoldUnknown, says: "digest of 1.1.0"},
		{name: "a pinned tag is not followed unasked", tree: filtered("web:1.0.0@"+digest("old"), "semver:*"), tags: built("1.0.0"), hold: policy.HoldCurrent},
		{name: "a digest alone is placed by its tag", tree: filtered("web@"+digest("1.0.0"), "semver:*"), tags: built("1.0.0 1.1.0"), next: pinned("1.1.0")},
		{name: "a digest that no tag has", tree: filtered("web@"+digest("x"), "semver:*"), tags: built("1.0.0 1.1.0"), hold: policy.HoldUnknown, says: "only a digest"},

		{name: "never down to the filter", tree: filtered("web:2.0.0", "semver:^1"), tags: bare("1.9.0 2.0.0"), hold: policy.HoldCurrent, says: "newer than 2.0.0"},
		{name: "never to an older build", tree: filtered("web:hotfix", "glob:main-*"), tags: built("main-a hotfix"), hold: policy.HoldCurrent},
		{name: "never to an old branch built again", tree: web("web:2.0.0", automated), tags: built("2.0.0 1.9.5"), hold: policy.HoldCurrent, says: "lower version"},
		{name: "nor with a prefix", tree: web("web:rel-2.0", automated), tags: built("rel-2.0 rel-2.1 rel-1.9"), next: "web:rel-2.1"},
		{name: "nor to the same version's candidate", tree: web("web:2.0.0", automated), tags: built("2.0.0 2.0.0-rc.1"), hold: policy.HoldCurrent},
		{name: "a hash after a version has no order", tree: web("web:2.0.0-fe01a2b", automated), tags: built("2.0.0-fe01a2b 2.0.0-0ab12cd"), next: "web:2.0.0-0ab12cd"},
		{name: "current tag gone", tree: filtered("web:main-x", "glob:main-*"), tags: built("main-a main-b"), hold: policy.HoldUnknown, says: "main-x is not in the registry"},
		{name: "current tag gone, but a higher version is there", tree: filtered("web:1.2.0", "glob:1.*"), tags: built("1.3.0 1.1.0"), next: "web:1.3.0"},
		{name: "current tag gone, but its digest is there", tree: web("web:x@"+digest("a"), automated), tags: built("a b"), next: pinned("b")},
		{name: "current tag without a time", tree: web("web:a", automated), tags: built("?a b"), hold: policy.HoldUnknown, says: "no build time"},
		{name: "current tag built in 1970", tree: web("web:new", automated), tags: reproducible(1970), hold: policy.HoldUnknown},
		{name: "current tag built in 1980", tree: web("web:new", automated), tags: reproducible(1980), hold: policy.HoldUnknown},
		{name: "versions without times", tree: web("web:1.0.0", automated), tags: built("?1.0.0 ?1.9.0 ?1.10.0"), next: "web:1.10.0"},
		{name: "a candidate without a time never wins", tree: web("web:a", automated), tags: built("a b ?c"), next: "web:b"},
		{name: "but is mentioned", tree: web("web:a", automated), tags: built("a ?c"), hold: policy.HoldCurrent, says: "such as c"},
		{name: "unless it is a higher version", tree: web("web:1.0", automated), tags: built("1.0 ?1.9 ?1.10"), next: "web:1.10"},
		{name: "a time not yet read stops all", tree: web("web:a", automated), tags: append(built("a b"), bare("c")...), hold: policy.HoldUnknown, says: "build time of c"},
		{name: "current tag is no version", tree: filtered("web:latest", "semver:*"), tags: bare("1.0.0 latest"), hold: policy.HoldUnknown, says: "latest is not a version"},
		{name: "no tag", tree: filtered("web", "semver:*"), tags: bare("1.0.0"), hold: policy.HoldUnknown, says: "names no tag"},
		{name: "placeholder tag", tree: filtered("web:${TAG}", "semver:*"), tags: bare("1.0.0"), hold: policy.HoldUnknown, says: "placeholder"},
		{name: "placeholder name", tree: filtered("${REGISTRY}/web:1.0.0", "semver:*"), tags: bare("1.1.0"), hold: policy.HoldUnscannable},
		{name: "alias", tree: files{webFile: alias}, tags: built("a b"), hold: policy.HoldBroken, says: "follows line 3"},

		{name: "broken regexp", tree: filtered("web:a", "regexp:("), tags: built("a b"), hold: policy.HoldBroken, says: "matches nothing"},
		{name: "broken range", tree: filtered("web:1.0.0", "semver:~one"), tags: bare("1.1.0"), hold: policy.HoldBroken, says: "semver:~one"},
		{name: "no match", tree: filtered("web:1.0.0", "semver:^3"), tags: bare("1.0.0"), hold: policy.HoldNoMatch, says: "semver:^3"},
		{name: "no tags", tree: filtered("web:1.0.0", "semver:^3"), hold: policy.HoldNoMatch},
		{name: "not automated", tree: web("web:1.0.0"), tags: bare("1.1.0"), hold: policy.HoldManual},
		{name: "quoted True is off", tree: web("web:a", `fluxcd.io/automated: "True"`), tags: built("a b"), hold: policy.HoldManual},
		{name: "locked", tree: filtered("web:1.0.0", "semver:*", `fluxcd.io/locked: "true"`, "fluxcd.io/locked_user: ops", `fluxcd.io/locked_msg: "bad\nbuild"`),
			tags: bare("1.1.0"), hold: policy.HoldLocked, says: "locked by ops (bad build)"},
		{name: "ignored", tree: filtered("web:1.0.0", "semver:*", `fluxcd.io/ignore: "true"`), tags: bare("1.1.0"), hold: policy.HoldIgnored},
		{name: "sync_only is not ignored", tree: filtered("web:1.0.0", "semver:*", "fluxcd.io/ignore: sync_only"), tags: bare("1.1.0"), next: "web:1.1.0"},
	})
}

func TestManualContainersAreRankedWithoutMetadata(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ current, filter, tags, newer string }{
		{"1.9.0", "", "1.8.0 1.9.0 1.10.0 2.0.0 1.10.1-rc.1 1.11 2026.01.02 latest", "2.0.0 1.10.0"},
		{"1.27-alpine", "", "1.26-alpine 1.28-alpine 1.29 1.29.1-alpine", "1.28-alpine"},
		{"v9", "", "v10 v8 10", "v10"},
		{"16", "", "17 20260610", "17"},
		{"main-7041e52", "", "main-9123e11 main-7041e52", ""},
		{"1.9.0", "glob:1.*", "1.9.0 1.10.0 2.0.0", "1.10.0"},
		{"1.9.0", "semver:~1.9", "1.9.1 1.10.0", "1.9.1"},
	} {
		rule := web("web:" + test.current).rule(t).WithFilter(test.filter)
		d := rule.Decide(bare(test.tags), nil, now)
		best, _, _ := strings.Cut(test.newer, " ")
		if got := names(d.Ranked[:d.Newer]); got != test.newer || d.Latest != best || d.Hold != policy.HoldManual {
			t.Errorf("%s: newer %q, latest %q, hold %q; want %q", test.current, got, d.Latest, d.Hold, test.newer)
		}
		wantNeeds(t, rule.Needs(bare(test.tags)), "", "", "")
	}
	if d := web("web:main-b").rule(t).Decide(built("main-c main-b main-a"), nil, now); d.Newer != 1 || d.Latest != "main-a" {
		t.Errorf("known build times are not used: %+v", d)
	}
}
