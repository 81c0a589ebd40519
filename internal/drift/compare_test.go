package drift_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
)

type comparisonCase struct {
	name, git, live string
	want            []string
}

func deploymentCases(t *testing.T) []comparisonCase {
	live := func(pairs ...string) string { return edited(export(t, "kubectl.yaml"), pairs...) }
	inPod := func(field string) string { return live("        dnsPolicy", "        "+field+"\n        dnsPolicy") }
	inApp := func(field string) string {
		return live("          name: app\n", "          name: app\n          "+field+"\n")
	}
	const app = "containers[name=app]."
	return []comparisonCase{
		{"as applied", cart, live(), nil},
		{"saved on Windows", "\ufeff" + strings.ReplaceAll(cart, "\n", "\r\n"), "\ufeff" + strings.ReplaceAll(live(), "\n", "\r\n"), nil},
		{"image", cart, live("cart:1.0.0", "cart:1.1.0"), []string{app + "image: example.com/cart:1.0.0 => example.com/cart:1.1.0"}},
		{"replicas", cart, live("replicas: 2", "replicas: 0"), []string{"spec.replicas: 2 => 0"}},
		{"scaled up from none", edited(cart, "replicas: 2", "replicas: 0"), live(), []string{"spec.replicas: 0 => 2"}},
		{"replicas left to an autoscaler", edited(cart, "  replicas: 2  # peak\n", ""), live(), nil},
		{"quantity", cart, live("1Gi", "1G"), []string{app + "resources.limits.memory: 1024Mi => 1G"}},
		{"live annotation", cart, live("annotations:\n", "annotations:\n      example.com/on: \"true\"\n"), []string{`metadata.annotations["example.com/on"]: - => true`}},
		{"empty live label", cart, live("    name: cart\n", "    name: cart\n    labels: {canary: \"\"}\n"), []string{"metadata.labels.canary: - => "}},
		{"annotation only in git", edited(cart, "  name: cart\n", "  name: cart\n  annotations:\n    team: a\n"), live(), []string{"metadata.annotations.team: a => -"}},
		{"default changed", cart, live("dnsPolicy: ClusterFirst", "dnsPolicy: Default"), []string{"dnsPolicy: - => Default"}},
		{"pull policy changed", cart, live("IfNotPresent", "Always"), []string{app + "imagePullPolicy: - => Always"}},
		{"pull policy of latest", edited(cart, ":1.0.0", ":latest"), live(":1.0.0", ":latest", "IfNotPresent", "Always"), nil},
		{"pull policy of no tag", edited(cart, "com/cart:1.0.0", "com:5000/cart"), live("com/cart:1.0.0", "com:5000/cart", "IfNotPresent", "Always"), nil},
		{"pull policy of a placeholder", edited(cart, "example.com/cart:1.0.0", "<image>"), live("example.com/cart:1.0.0", "<image>"), nil},
		{"pull policy of a digest", edited(cart, ":1.0.0", "@sha256:ab"), live(":1.0.0", "@sha256:ab"), nil},
		{"zero in git against a default", edited(cart, "  selector:", "  strategy: {rollingUpdate: {maxUnavailable: 0}}\n  selector:"), live(), []string{"spec.strategy.rollingUpdate.maxUnavailable: 0 => 25%"}},
		{"zero only live", cart, live("maxSurge: 25%", "maxSurge: 0"), []string{"spec.strategy: - => rollingUpdate: maxSurge: 0"}},
		{"blanks in git", edited(cart, "      containers:", "      hostNetwork: false\n      dnsPolicy: ''\n      volumes: []\n      affinity:\n      containers:"), live(), nil},
		{"root user", cart, inApp("securityContext: {runAsUser: 0}"), []string{app + "securityContext.runAsUser: - => 0"}},
		{"probe", cart, inApp("livenessProbe: {httpGet: {path: /up, port: 80, scheme: HTTP}, periodSeconds: 10}"), []string{app + "livenessProbe: - => httpGet: path: /up port: 80"}},
		{"variable added first", cart, live("env:\n", "env:\n          - {name: DEBUG, value: \"1\"}\n"), []string{app + `env[name=DEBUG]: - => name: DEBUG value: "1"`}},
		{"last variable removed", cart, live("          env:\n          - name: MODE\n            value: live\n", ""), []string{app + "env[name=MODE]: name: MODE value: live => -"}},
		{"variable emptied", cart, live("            value: live\n", ""), []string{app + "env[name=MODE].value: live => -"}},
		{"variable is no quantity", edited(cart, "'live'", "1000m"), live("value: live", `value: "1"`), []string{app + "env[name=MODE].value: 1000m => 1"}},
		{"argument changed", cart, live("--port=80", "--port=81"), []string{app + "args[1]: --port=80 => --port=81"}},
		{"argument added", cart, live("- --fast\n", "- -v\n          - --fast\n"), []string{app + "args[0]: - => -v"}},
		{"argument removed", cart, live("          - --fast\n", ""), []string{app + "args[0]: --fast => -"}},
		{"port changed", cart, live("containerPort: 80", "containerPort: 81"), []string{app + "ports[containerPort=80]: containerPort: 80 => -", app + "ports[containerPort=81]: - => containerPort: 81"}},
		{"sidecar", cart, live("containers:\n", "containers:\n        - {name: proxy, image: 'proxy:1', imagePullPolicy: IfNotPresent, resources: {}}\n"), []string{"containers[name=proxy]: - => name: proxy image: proxy:1"}},
		{"first volume", cart, inPod("volumes: [{name: tmp, emptyDir: {}}]"), []string{"volumes[name=tmp]: - => name: tmp emptyDir: {}"}},
		{"toleration of everything", cart, inPod("tolerations: [{operator: Exists}]"), []string{"tolerations: - => - operator: Exists"}},
		{"node selector", cart, inPod("nodeSelector: {example.com/pool: big}"), []string{`nodeSelector["example.com/pool"]: - => big`}},
	}
}

func cloudRunCases(t *testing.T) []comparisonCase {
	live := func(pairs ...string) string {
		return edited(export(t, "cloud-run.yaml"), append(pairs, "        autoscaling.knative.dev/maxScale: '100'\n", "")...)
	}
	probed := hello + "        livenessProbe: {httpGet: {path: /up}}\n"
	withProbe := func(probe string) string {
		return live("        ports:", "        livenessProbe: "+probe+"\n        ports:")
	}
	return []comparisonCase{
		{"as deployed", hello, live(), nil},
		{"project by its ID", edited(hello, "  name: hello\n", "  name: hello\n  namespace: my-project\n"), live(), nil},
		{"maxScale", hello, export(t, "cloud-run.yaml"), []string{maxScaleDrift}},
		{"service image", hello, live("hello:1", "hello:2"), []string{"containers[0].image: example.com/hello:1 => example.com/hello:2"}},
		{"memory", hello, live("512Mi", "2Gi"), []string{"containers[0].resources.limits.memory: - => 2Gi"}},
		{"concurrency", hello, live("Concurrency: 80", "Concurrency: 1"), []string{"containerConcurrency: - => 1"}},
		{"concurrency of two CPUs", hello + "        resources: {limits: {cpu: 2}}\n", live("Concurrency: 80", "Concurrency: 160", "1000m", "2000m"), nil},
		{"concurrency of half a CPU", hello + "        resources: {limits: {cpu: 0.5}}\n", live("Concurrency: 80", "Concurrency: 1", "1000m", "500m"), nil},
		{"service account", hello, live("123456789012-compute@developer.gserviceaccount.com", "app@example.com"), []string{"serviceAccountName: - => app@example.com"}},
		{"probe's port filled in", probed, withProbe("{httpGet: {path: /up, port: 8080}}"), nil},
		{"probe added", hello, withProbe("{tcpSocket: {port: 8080}}"), []string{"containers[0].livenessProbe: - => tcpSocket: port: 8080"}},
		{"traffic pinned", hello, live("latestRevision: true", "revisionName: hello-1"), []string{"spec.traffic: - => - percent: 100 revisionName: hello-1"}},
		{"traffic split", hello, live("    percent: 100\n", "    percent: 90\n  - {revisionName: hello-1, percent: 10}\n"), []string{"spec.traffic: - => - latestRevision: true percent: 90 - percent: 10 revisionName: hello-1"}},
	}
}

func otherKindCases() []comparisonCase {
	pair := func(name, apiVersion, kind, git, live string, want ...string) comparisonCase {
		return comparisonCase{name, object(apiVersion, kind, git), object(apiVersion, kind, live), want}
	}
	return []comparisonCase{
		pair("service", "v1", "Service", "spec: {ports: [{port: 80}]}", "spec: {clusterIP: 10.0.0.9, type: ClusterIP, ports: [{port: 80, targetPort: 80, protocol: TCP}]}"),
		pair("target port", "v1", "Service", "spec: {ports: [{port: 80}]}", "spec: {ports: [{port: 80, targetPort: 81}]}", "spec.ports[port=80].targetPort: - => 81"),
		pair("one port twice", "v1", "Service", "spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}", "spec: {ports: [{name: b, port: 53, protocol: UDP}, {name: a, port: 53, protocol: TCP}]}"),
		pair("data is text", "v1", "ConfigMap", "data: {wait: 5m}", "data: {wait: 5m0s, periodSeconds: '10'}", "data.periodSeconds: - => 10", "data.wait: 5m => 5m0s"),
		pair("no history", "batch/v1", "CronJob", "spec: {failedJobsHistoryLimit: 0}", "spec: {failedJobsHistoryLimit: 1, suspend: false}", "spec.failedJobsHistoryLimit: 0 => 1"),
		pair("suspended", "batch/v1", "CronJob", "spec: {schedule: '@daily'}", "spec: {schedule: '@daily', suspend: true}", "spec.suspend: - => true"),
		pair("open policy", "networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}}", "spec: {podSelector: {}, ingress: [{}], policyTypes: [Ingress]}", "spec.ingress: - => - {}"),
		pair("scaling rules filled in", "autoscaling/v2", "HorizontalPodAutoscaler", "spec: {behavior: {scaleDown: {selectPolicy: Min}}}", "spec: {behavior: {scaleDown: {selectPolicy: Min}, scaleUp: {selectPolicy: Max, stabilizationWindowSeconds: 0}}}"),
		pair("scaling rules added", "autoscaling/v2", "HorizontalPodAutoscaler", "spec: {maxReplicas: 3}", "spec: {maxReplicas: 3, behavior: {scaleDown: {selectPolicy: Disabled}}}", "spec.behavior: - => scaleDown: selectPolicy: Disabled"),
		pair("custom defaults", "example.com/v1", "Widget", "spec: {interval: 5m, on: yes}", "spec: {interval: 5m0s, on: true, colour: red}"),
		pair("custom change", "example.com/v1", "Widget", "spec: {size: 1, shape: round}", "spec: {size: 2}", "spec.shape: round => -", "spec.size: 1 => 2"),
	}
}

func comparisonCases(t *testing.T) []comparisonCase {
	return slices.Concat(deploymentCases(t), cloudRunCases(t), otherKindCases())
}

func TestQuantityThatTheServerRoundsIsNoDrift(t *testing.T) {
	t.Parallel()
	pod := func(memory string) string {
		return object("v1", "Pod", "spec: {containers: [{name: a, resources: {limits: {memory: "+memory+"}}}]}")
	}
	git := files{"a.yaml": pod("0.3333Gi")}
	wantDrift(t, git.compare(t, pod("357878149940m")))
	for _, live := range []string{"357878149939m", "357878149941m"} {
		wantDrift(t, git.compare(t, pod(live)), "spec.containers[name=a].resources.limits.memory: 0.3333Gi => "+live)
	}
}

func TestCompare(t *testing.T) {
	t.Parallel()
	for _, test := range comparisonCases(t) {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			tree := files{"app.yaml": test.git}
			wantDrift(t, tree.compare(t, test.live), test.want...)

			live, err := drift.ParseExport([]byte(test.live))
			check(t, err)
			wantDrift(t, tree.compare(t, string(live.Encode())), test.want...)
		})
	}
}

func TestDifferenceNamesItsPlace(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "kubectl.yaml"), "cart:1.0.0", "cart:2", "    name: cart\n", "    name: cart\n    labels: {a: b}\n")
	found := files{"apps/cart.yaml": cart}.compare(t, live).Differences
	for i, line := range []int{4, 17} {
		if d := found[i]; d.ID != "shop:deployment/cart" || d.File != "apps/cart.yaml" || d.Line != line {
			t.Errorf("got %+v, want line %d", d, line)
		}
	}
}

func TestQuantities(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"1000m", "1", true}, {"0.5", "500m", true}, {".5", "500m", true}, {"1.5Gi", "1536Mi", true}, {"1e3", "1k", true},
		{"129e6", "129M", true}, {"1E", "1000P", true}, {"+1", "1000000u", true},
		{"1G", "1Gi", false}, {"1m", "1M", false}, {"1K", "1k", false}, {"big", "0", false}, {"1e999", "1", false},
	} {
		quota := func(amount string) string { return object("v1", "ResourceQuota", "spec: {hard: {cpu: '"+amount+"'}}") }
		if found := (files{"a.yaml": quota(test.a)}).compare(t, quota(test.b)).Differences; (len(found) == 0) != test.same {
			t.Errorf("%s against %s: %q", test.a, test.b, lines(found))
		}
	}
}

func TestWhichObjectIsCompared(t *testing.T) {
	t.Parallel()
	changed := edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 5")
	const scaled = "spec.replicas: 2 => 5"
	t.Run("one with no namespace", func(t *testing.T) {
		t.Parallel()
		wantDrift(t, files{"a.yaml": edited(cart, "  namespace: shop\n", "")}.compare(t, changed), scaled)
	})
	t.Run("none of another namespace", func(t *testing.T) {
		t.Parallel()
		if report := (files{"a.yaml": edited(cart, "shop", "test")}).compare(t, changed); report.Compared+len(report.Missing) > 0 {
			t.Errorf("got %+v", report)
		}
	})
	t.Run("the closest of two", func(t *testing.T) {
		t.Parallel()
		report := files{"a.yaml": edited(cart, "1.0.0", "0.9.0"), "b.yaml": cart}.compare(t, changed)
		if wantDrift(t, report, scaled); !strings.Contains(report.Differences[0].Suggestion, "2 versions") {
			t.Errorf("got %+v", report.Differences)
		}
	})
	t.Run("not an export saved beside it", func(t *testing.T) {
		t.Parallel()
		wantDrift(t, files{"a.yaml": cart, "live.yaml": changed}.compare(t, changed), scaled)
		described := export(t, "cloud-run.yaml")
		wantDrift(t, files{"a.yaml": hello, "live.yaml": described}.compare(t, described), maxScaleDrift)
	})
	t.Run("an export, if git has nothing else", func(t *testing.T) {
		t.Parallel()
		wantDrift(t, files{"a.yaml": export(t, "kubectl.yaml")}.compare(t, changed), scaled)
	})
}

func TestMissingOnlyWhereTheExportLooked(t *testing.T) {
	t.Parallel()
	tree := files{"cart.yaml": cart, "till.yaml": edited(cart, "name: cart", "name: till"), "hello.yaml": hello}
	if got := tree.compare(t, export(t, "kubectl.yaml")).Missing; !slices.Equal(got, []model.Target{{Workload: "shop:deployment/till", File: "till.yaml"}}) {
		t.Errorf("of a list: %v", got)
	}
	if got := tree.compare(t, cart).Missing; len(got) > 0 {
		t.Errorf("of one object: %v", got)
	}
}
