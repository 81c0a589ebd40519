package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
)

func TestRuleHidesWhatItNames(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "cloud-run.yaml"), "minScale: '1'", "minScale: '2'", "hello:1", "hello:2")
	const (
		minScale = `spec.template.metadata.annotations["autoscaling.knative.dev/minScale"]: 1 => 2`
		image    = "containers[0].image: example.com/hello:1 => example.com/hello:2"
	)
	for rule, left := range map[string][]string{
		maxScale:           {minScale, image},
		"spec." + maxScale: {minScale, image},
		"/spec/template/metadata/annotations/autoscaling.knative.dev~1maxScale": {minScale, image},
		"template.metadata.annotations":                                         {image},
		"template.metadata.annotations.*":                                       {image},
		"*.metadata.annotations":                                                {image},
		"template.spec.containers[0].image":                                     {maxScaleDrift, minScale},
		"template.spec.containers[*].image":                                     {maxScaleDrift, minScale},
		"/spec/template/spec/containers/0/image":                                {maxScaleDrift, minScale},
		"template.spec.containers[image=example.com/hello:2]":                   {maxScaleDrift, minScale},
		"*": nil,
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			report := files{"hello.yaml": hello}.compare(t, live, rule)
			wantDrift(t, report, left...)
			hid := slices.DeleteFunc(report.Ignored, func(d drift.Difference) bool {
				return d.Rule != rule || strings.HasPrefix(d.Path, "metadata") || strings.Contains(d.Path, "labels")
			})
			if len(hid) != 3-len(left) || len(report.Unmatched) > 0 {
				t.Errorf("it hid %q; unmatched: %v", lines(hid), report.Unmatched)
			}
		})
	}
}

func TestRuleReachesIntoABlockThatOnlyOneSideHas(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "kubectl.yaml"), "maxSurge: 25%", "maxSurge: 1", "maxUnavailable: 25%", "maxUnavailable: 2")
	wantDrift(t, files{"cart.yaml": cart}.compare(t, live, "strategy.rollingUpdate.maxSurge"), "spec.strategy.rollingUpdate.maxUnavailable: - => 2")
}

func TestRulePicksAnItemByName(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "kubectl.yaml"), "containers:\n", "containers:\n        - {name: proxy, image: 'proxy:1'}\n", "env:\n", "env:\n          - {name: BUILD_ID, value: b7}\n")
	git := edited(cart, "        env:\n        - name: MODE\n          value: 'live'\n", "")
	report := files{"cart.yaml": git}.compare(t, live, "template.spec.containers[name=proxy]", "template.spec.containers[*].env[name=BUILD_ID]")
	wantDrift(t, report, "containers[name=app].env[name=MODE]: - => name: MODE value: live")
}

func TestRuleScope(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 5")
	for scope, hides := range map[string]bool{
		"": true, "kind: deployment": true, "namespace: shop": true, "kind: Deployment, namespace: shop, name: cart": true,
		"kind: StatefulSet": false, "namespace: default": false, "kind: Deployment, name: till": false,
	} {
		report := files{"cart.yaml": cart, model.SettingsFile: "drift: {ignore: [{path: replicas, " + scope + "}]}"}.compare(t, live)
		if (len(report.Differences) == 0) != hides || (len(report.Unmatched) == 0) != hides {
			t.Errorf("%q: drift %q, unmatched %v", scope, lines(report.Differences), report.Unmatched)
		}
	}
}

func TestMalformedRuleIsAProblemAndHidesNothing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		settings string
		line     int
		phrase   string
	}{
		{"drift:\n  ignore:\n  - template.metadata.annotations[\"a\n", 3, "column 31: this quote is never closed"},
		{"drift:\n  ignore:\n  - kind: Service\n    path: template..metadata\n", 4, "column 9"},
		{"drift:\n  ignore:\n  - path: template\n    names: other\n", 4, `unknown key "names"`},
		{"drift:\n  ignore:\n  - path: template\n    name: [a, b]\n", 4, "one piece of text"},
		{"drift:\n  ignore:\n  - kind: Service\n", 3, `needs a "path"`},
		{"drift:\n  ignore: template\n", 2, "must be a list"},
		{"drift:\n  ignored: [template]\n", 2, `unknown key "ignored"`},
		{"drift: [template]\n", 1, "must be a mapping"},
		{"drift: 'template\n", 1, "invalid YAML"},
	} {
		report := files{"hello.yaml": hello, model.SettingsFile: test.settings}.compare(t, export(t, "cloud-run.yaml"))
		wantDrift(t, report, maxScaleDrift)
		if p := report.Problems; len(p) != 1 || p[0].File != model.SettingsFile || p[0].Line != test.line || !strings.Contains(p[0].Message, test.phrase) {
			t.Errorf("%q: got %v, want %q on line %d", test.settings, p, test.phrase, test.line)
		}
	}
}

func TestOnlyTheDriftSectionsProblemsAreReported(t *testing.T) {
	t.Parallel()
	tree := files{"hello.yaml": hello, model.SettingsFile: "automation: [a]\ndrift:\n  ignore: template\nreview: b\n"}
	all, got := tree.snapshot(t).Settings.Problems, tree.compare(t, export(t, "cloud-run.yaml")).Problems
	if len(all) != 3 || !slices.Equal(got, all[1:2]) {
		t.Errorf("got %v of %v", got, all)
	}
}

func TestUnmatchedRuleSuggestsTheNearestPath(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]string{
		"template.metadata.annotations.autoscalingKnativeDevMaxScale":          maxScale,
		"spec.template.metadata.annotations.autoscalingKnativeDevMaxScale":     "spec." + maxScale,
		"template.metadata.annotations.autoscaling.knative.dev/maxScale":       maxScale,
		`template.metadata.annotations["autoscaling.knative.dev/maxscale"]`:    maxScale,
		`metadata.annotations["autoscaling.knative.dev/maxScale"]`:             maxScale,
		"/spec/template/metadata/annotations/autoscaling.knative.dev/maxScale": "spec." + maxScale,
		"template.spec.containers.image":                                       "template.spec.containers[0].image",
		"template.spec.containers[3].imgae":                                    "template.spec.containers[0].image",
		"zzz":                                                                  "",
	} {
		report := files{"hello.yaml": hello}.compare(t, export(t, "cloud-run.yaml"), rule)
		if wantDrift(t, report, maxScaleDrift); !slices.Equal(report.Unmatched, []drift.Unmatched{{Rule: rule, Suggestion: want}}) {
			t.Errorf("%s: got %v, want %s", rule, report.Unmatched, want)
		}
	}
}

func TestSoundRuleWithNothingToHideIsNotReported(t *testing.T) {
	t.Parallel()
	tree := files{"hello.yaml": hello, "cart.yaml": cart, model.SettingsFile: "drift: {ignore: [{path: replicas, name: cart}]}"}
	if got := tree.compare(t, export(t, "cloud-run.yaml"), "template.spec.containers[*].image", "status.url", "metadata.uid").Unmatched; len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestPresetsGoKeyByKey(t *testing.T) {
	t.Parallel()
	compare := func(block, key string) *drift.Report {
		git := object("serving.knative.dev/v1", "Service", "spec: {}")
		return files{"a.yaml": git}.compare(t, edited(git, "name: web", fmt.Sprintf("name: web, %s: {%s: x}", block, key)))
	}
	drift.PresetKeys(func(preset, block, key string) {
		if got := compare(block, key).Ignored; len(got) != 1 || got[0].Rule != "preset: "+preset {
			t.Errorf("%s of %s: ignored %+v", key, block, got)
		}
		if len(compare(block, key+"-2").Differences) != 1 {
			t.Errorf("%s of %s hides a longer key", key, block)
		}
	})
	for key, suggested := range map[string]bool{
		"autoscaling.knative.dev/maxScale": true, "autoscaling.knative.dev/max-scale": true, "run.googleapis.com/maxScale": true,
		"run.googleapis.com/ingress": true, "run.googleapis.com/sandbox": true, "run.googleapis.com/vpc-access-egress": true,
		"run.googleapis.com/startup-cpu-boost": true, "kubectl.kubernetes.io/restartedAt": true,
		"autoscaling.knative.dev/minScale": false, "run.googleapis.com/cloudsql-instances": false, "run.googleapis.com/vpc-access-connector": false,
		"run.googleapis.com/cpu-throttling": false, "run.googleapis.com/launch-stage": false, "serving.knative.dev/no-gc": false,
		"serving.knative.dev/rollout-duration": false, "serving.knative.dev/progress-deadline": false,
		"cloud.googleapis.com/location": false, // the server's as a label only
	} {
		if got := compare("annotations", key).Differences; len(got) != 1 || (got[0].Suggestion != "") != suggested {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}
