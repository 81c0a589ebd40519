package overlay

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

type files map[string]string

func (f files) tree() memory {
	tree := memory{}
	for name, text := range f {
		tree[name] = []byte(text)
	}
	return tree
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) after(result *manifest.Result) files {
	all := maps.Clone(f)
	for _, file := range result.Files {
		all[file.Path] = string(file.After)
	}
	return all
}

func (f files) edit(t testing.TB, name, old, text string) []manifest.FileChange {
	t.Helper()
	if !strings.Contains(f[name], old) {
		t.Fatalf("%s has no %q", name, old)
	}
	return []manifest.FileChange{{Path: name, Before: []byte(f[name]), After: []byte(strings.Replace(f[name], old, text, 1))}}
}

func ok[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openWith(t testing.TB, r *Renderer, tree manifest.Tree) *View {
	t.Helper()
	return ok(r.Open(tree, ok(new(manifest.Indexer).Index(t.Context(), tree))(t)))(t)
}

func (f files) view(t testing.TB) *View { return openWith(t, NewRenderer(), f.tree()) }

func (f files) state(t testing.TB) *State {
	t.Helper()
	return ok(f.view(t).State(t.Context()))(t)
}

// images has "environment container image" for each container.
func (f files) images(t testing.TB) []string {
	t.Helper()
	state := f.state(t)
	if len(state.Problems) > 0 {
		t.Fatal(state.Problems)
	}
	var list []string
	for _, w := range state.Workloads {
		for _, c := range w.Containers {
			list = append(list, fmt.Sprintf("%s %s %s", w.Environment, c.Name, c.Image))
		}
	}
	return list
}

func wantRefusal(t testing.TB, err error, reason manifest.Reason, phrases ...string) {
	t.Helper()
	refusal, refused := errors.AsType[*manifest.Error](err)
	if !refused || refusal.Reason != reason {
		t.Fatalf("got %v, want a refusal for the reason %q", err, reason)
	}
	wantPhrases(t, err.Error(), phrases...)
}

func wantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func wantList(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func deployment(name, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %s
spec:
  template:
    spec:
      containers:
      - name: %[1]s
        image: %s
`, name, image)
}

func fluxKustomization(name, path, more string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %s
spec:
  sourceRef: {kind: GitRepository, name: fleet}
  path: %s
%s`, name, path, more)
}

const onBase = "resources:\n- ../base\n"

// shop has a base and three overlays that change only the namespace.
func shop() files {
	return files{
		"base/kustomization.yaml":       "resources:\n- web.yaml\n",
		"base/web.yaml":                 deployment("web", "example.com/web:1.0"),
		"dev/kustomization.yaml":        "namespace: dev\n" + onBase,
		"staging/kustomization.yaml":    "namespace: staging\n" + onBase,
		"production/kustomization.yaml": "namespace: production\n" + onBase,
	}
}

const (
	lockPatch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  annotations:\n    fluxcd.io/locked: \"true\"\n    fluxcd.io/locked_user: ops\n"
	locking   = onBase + "patches:\n- path: lock.yaml\n"
)

// fleet has a base HelmRelease for each application and a patch of it for each
// cluster, of which a third set the image. Policies get their rules from a
// patch that an annotation selects.
func fleet(applications, clusters int) files {
	f := files{}
	base, automation := "resources:\n", "namespace: flux-system\nresources:\n"
	for a := range applications {
		name := fmt.Sprintf("app%03d", a)
		base += "- ../apps/" + name + "/release.yaml\n"
		automation += "- ../apps/" + name + "/policy.yaml\n- ../apps/" + name + "/repository.yaml\n"
		head := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + name + "\nspec:\n  values:\n    java:\n"
		f["apps/"+name+"/release.yaml"] = head + fmt.Sprintf("      replicas: 2\n      image: example.com/%s:prod-aaa-100 # {\"$imagepolicy\": \"flux-system:%[1]s\"}\n", name)
		f["apps/"+name+"/repository.yaml"] = fmt.Sprintf("apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImageRepository\nmetadata:\n  name: %s\nspec:\n  image: example.com/%[1]s\n", name)
		f["apps/"+name+"/policy.yaml"] = fmt.Sprintf("apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImagePolicy\nmetadata:\n  name: %s\n  annotations:\n    example.com/rule: %s\nspec:\n  imageRepositoryRef:\n    name: %[1]s\n",
			name, []string{"prod", "preview"}[a%2])
		for c := range clusters {
			patch := head + fmt.Sprintf("      host: %s.c%d.example.com\n", name, c)
			if (a+c)%3 == 1 {
				patch += fmt.Sprintf("      image: example.com/%s:pr-%d\n", name, c)
			}
			f[fmt.Sprintf("apps/%s/c%d.yaml", name, c)] = patch
		}
	}
	f["base/kustomization.yaml"] = base
	f["automation/kustomization.yaml"] = automation + "patches:\n"
	for _, rule := range []string{"prod", "preview"} {
		f["automation/kustomization.yaml"] += fmt.Sprintf("- path: %s.yaml\n  target:\n    kind: ImagePolicy\n    annotationSelector: example.com/rule=%[1]s\n", rule)
		f["automation/"+rule+".yaml"] = "apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImagePolicy\nmetadata:\n  name: any\nspec:\n  filterTags:\n    pattern: '^" + rule +
			"-[a-f0-9]+-(?P<n>[0-9]+)'\n    extract: $n\n  policy:\n    numerical:\n      order: asc\n"
	}
	f["management/automation.yaml"] = fluxKustomization("automation", "./automation", "")
	for c := range clusters {
		var k strings.Builder
		fmt.Fprintf(&k, "namespace: c%d\nresources:\n- ../../base\npatches:\n", c)
		for a := range applications {
			fmt.Fprintf(&k, "- path: ../../apps/app%03d/c%d.yaml\n", a, c)
		}
		f[fmt.Sprintf("overlays/c%d/kustomization.yaml", c)] = k.String()
		f[fmt.Sprintf("clusters/c%d/apps.yaml", c)] = fluxKustomization("apps", fmt.Sprintf("./overlays/c%d", c), "")
	}
	return f
}
