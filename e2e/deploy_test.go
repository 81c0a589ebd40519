//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/cluster/clustertest"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
)

// podSpec is the part of a pod that decides how the program starts.
type podSpec struct {
	Containers []struct {
		Args                                        []string
		Env                                         []struct{ Name, Value string }
		VolumeMounts                                []struct{ Name, MountPath string }
		StartupProbe, LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path string } }
	}
	Volumes []struct {
		Name      string
		ConfigMap *struct{ Name string }
		Secret    *struct{ SecretName string }
	}
}

func fromJSON[Value any](t *testing.T, text []byte) (value Value) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	return value
}

func buildManualsOverlay(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../deploy")); err != nil {
		t.Fatal(err)
	}
	writeText(t, filepath.Join(dir, "mine/kustomization.yaml"), fromManual(t, "deploy/mine/kustomization.yaml"))
	writeText(t, filepath.Join(dir, "mine/intact.yaml"), readText(t, "../deploy/base/intact.yaml"))
	kustomize := exec.Command("kustomize", "build", filepath.Join(dir, "mine"))
	kustomize.Stderr = os.Stderr
	built, err := kustomize.Output()
	if err != nil {
		t.Fatalf("kustomize build: %v", err)
	}
	return string(built)
}

func TestKustomizeBaseDeploysIntact(t *testing.T) {
	// Not parallel: another test could take the port that it leaves free.
	c := clustertest.Start(t)
	c.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: platform, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	c.Apply(t, buildManualsOverlay(t))
	spec := fromJSON[struct {
		Spec struct {
			Template struct{ Spec json.RawMessage }
		}
	}](t, c.Get(t, "/apis/apps/v1/namespaces/platform/deployments/intact")).Spec.Template.Spec

	// Pod Security judges pods only, and no controller runs here to make one.
	pod := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q, "namespace": "platform"}, "spec": %s}`
	c.Apply(t, fmt.Sprintf(pod, "intact", spec))
	asRoot := replaceOnce(t, string(spec), `"runAsNonRoot":true`, `"runAsNonRoot":false`)
	if err := c.TryApply(fmt.Sprintf(pod, "root", asRoot)); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("a pod that may be root gives %v", err)
	}

	t.Run("role", func(t *testing.T) { useDriftRole(t, c) })
	t.Run("program", func(t *testing.T) { runAsThePodWould(t, c, fromJSON[podSpec](t, spec)) })
}

func useDriftRole(t *testing.T, c *clustertest.Cluster) {
	binding := string(c.Get(t, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/intact-drift"))
	if !strings.Contains(binding, `{"kind":"ServiceAccount","name":"intact","namespace":"platform"}`) {
		t.Errorf("the role is not bound to the pod's account: %s", binding)
	}
	c.Apply(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: viewer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: intact-drift}, subjects: [{kind: User, name: viewer}]}`)
	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "wanted.yaml"), "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default, namespace: platform}\n---\n"+
		"apiVersion: v1\nkind: Secret\nmetadata: {name: intact, namespace: platform}\n")
	eventually(t, "the role reads the account, and not the Secret", func() bool {
		out, _ := command(nil, "drift", "-C", dir, "--kubeconfig", c.Kubeconfig, "--kube-context", "viewer", "--json").Output()
		read := fromJSON[api.DriftSource](t, out)
		return read.Compared == 1 && len(read.Warnings) == 1 && strings.Contains(read.Warnings[0], "secrets")
	})
}

// runAsThePodWould replaces only what lies outside the container: the volumes, the addresses and the registries.
func runAsThePodWould(t *testing.T, c *clustertest.Cluster, pod podSpec) {
	remote, root, address := gittest.New(t, map[string]string{"web.yaml": deploymentYAML}), t.TempDir(), freeAddress(t)
	container, mounted := pod.Containers[0], map[string]string{}
	addresses := strings.NewReplacer(
		"0.0.0.0:8080", strings.Replace(address, "127.0.0.1", "0.0.0.0", 1), "https://intact.example.com", "http://"+address,
		"https://git.example.com/platform/fleet.git", remote.ServeHTTP(t, "git-token-for-tests").URL,
	)
	outside := func(text string) string {
		return addresses.Replace(regexp.MustCompile(`(^| )/`).ReplaceAllString(text, "${1}"+root+"/"))
	}
	for _, mount := range container.VolumeMounts {
		mounted[mount.Name] = filepath.Join(root, mount.MountPath)
	}
	for _, volume := range pod.Volumes {
		var files map[string]string
		switch {
		case volume.ConfigMap != nil:
			files = fromJSON[struct{ Data map[string]string }](t, c.Get(t, "/api/v1/namespaces/platform/configmaps/"+volume.ConfigMap.Name)).Data
			files["intact.yaml"] = outside(files["intact.yaml"])
		case volume.Secret != nil:
			files = map[string]string{"database-url": pgtest.URL(t) + "\n", "git-token": "git-token-for-tests\n", "webhook-secret": hookSecret + "\n"}
		}
		for name, text := range files {
			writeText(t, filepath.Join(mounted[volume.Name], name), text)
		}
	}
	home := filepath.Join(root, "home")
	env, args := []string{"INTACT_AUTOMATION=off", "HOME=" + home}, []string{}
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+outside(variable.Value))
	}
	for _, arg := range container.Args {
		args = append(args, outside(arg))
	}

	s := start(t, env, args...)
	stranger := s.withToken(t, "")
	for _, path := range []string{container.StartupProbe.HTTPGet.Path, container.LivenessProbe.HTTPGet.Path, container.ReadinessProbe.HTTPGet.Path} {
		stranger.fetch(http.StatusOK, "GET "+path, "")
	}
	stranger.fetch(http.StatusUnauthorized, "GET /api/v1/workloads", "")
	s.withToken(t, hookSecret).fetch(http.StatusAccepted, "POST /hooks", "{}")
	link := s.await(t, `"msg":"Sign in .*token=([\w-]+)`)
	admin := s.withToken(t, call[api.Session](stranger, http.StatusCreated, "POST /sessions", `{"link": "`+link+`"}`).Token)
	admin.confirm(http.StatusOK, admin.propose("fleet", annotating("deployed")))
	if !strings.Contains(remote.Read(t, "web.yaml"), "deployed") {
		t.Error("nothing was pushed")
	}
	if code := s.signal(t, syscall.SIGTERM); code != 0 {
		t.Errorf("exit %d after SIGTERM", code)
	}
	if kept, _ := os.ReadDir(mounted["data"]); len(kept) == 0 {
		t.Error("the clone is not on the data volume")
	}
	if _, err := os.Stat(home); err == nil {
		t.Error("the program wrote to its home folder, which is read-only in the pod")
	}
}
