package helm_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/render"
)

// remotes answers with the files that it has under a remote's name.
func remotes(t *testing.T, known map[string]tree) render.Fetch {
	return func(remote render.Remote) (render.Fetched, error) {
		if files, ok := known[remote.String()]; ok {
			return render.Fetched{Files: files.list(t)}, nil
		}
		return render.Fetched{}, &render.Unavailable{Cause: "it is down"}
	}
}

func TestAccepts(t *testing.T) {
	files := small().with(tree{"both/Chart.yaml": "", "both/kustomization.yaml": ""}).list(t)
	for _, test := range []struct {
		root render.Root
		want bool
	}{
		{render.Root{Path: "web", Kind: render.RootFolder}, true},
		{render.Root{Path: "web", Kind: render.RootFlux}, false},
		{render.Root{Path: "both", Kind: render.RootArgo}, false},
		{render.Root{Path: "gone", Release: &render.Release{}}, true},
	} {
		if renderer.Accepts(files, test.root) != test.want {
			t.Errorf("%+v: want %t", test.root, test.want)
		}
	}
}

func TestChartThatNothingInstalls(t *testing.T) {
	data, _ := dataOf(t, small("a: {{ .Release.Name }}.{{ .Release.Namespace }}"), render.Root{Path: "web"}, nil)
	if data["a"] != "web.default" {
		t.Errorf("got %q", data)
	}
	if out, err := build(t, tree{"Chart.yaml": chartYAML("lib", "type: library")}, render.Root{Path: "."}, nil); err != nil || out.Objects != nil {
		t.Errorf("a library gives %s, %v", out, err)
	}
}

func TestDependenciesFromElsewhere(t *testing.T) {
	files := small(`a: "{{ range $name, $_ := .Subcharts }}{{ $name }}={{ .Chart.Version }}/{{ .Values.v }} {{ end }}"`).with(tree{
		"web/Chart.yaml": chartYAML("web", `dependencies:
- {name: lib, version: 1.0.0, repository: "file://../lib"}
- {name: db, version: 1.x, repository: "https://charts.example", alias: old}
- {name: db, version: 2.x, repository: "https://charts.example"}
- {name: my-cache, version: 1.0.0, repository: "oci://registry.example"}
`),
		"web/Chart.lock":                "dependencies: [{name: db, version: 1.0.0}, {name: db, version: 2.3.0}]",
		"web/values.yaml":               "old: {v: parent}",
		"web/prod.yaml":                 "db: {v: prod}",
		"web/.helmignore":               "*.md",
		"web/README.md":                 "",
		"web/charts/my-cache-1.0.0.tgz": tree{"Chart.yaml": chartYAML("my-cache", ""), "values.yaml": "v: packed"}.packed(t),
		"lib/Chart.yaml":                chartYAML("lib", ""),
		"lib/values.yaml":               "v: lib",
	})
	root := rootOf(render.Release{Values: []render.Values{{File: "web/prod.yaml"}, {File: "later.yaml", Optional: true}}})
	in, err := renderer.Gather(files.list(t), root, nil)
	must(t, err)
	order := []string{"lib/Chart.yaml", "lib/values.yaml", "web/.helmignore", "web/Chart.lock", "web/Chart.yaml", "web/charts/my-cache-1.0.0.tgz", "web/templates/a.yaml", "web/values.yaml", "web/prod.yaml"}
	var roles []render.Role
	for _, file := range in.Order {
		roles = append(roles, in.Roles[file])
	}
	const defaults, data = render.AsDefaults, render.AsData
	if !slices.Equal(in.Order, order) || !slices.Equal(roles, []render.Role{defaults, defaults, data, data, defaults, data, render.AsTemplate, defaults, render.AsValues}) {
		t.Errorf("got %q as %v", in.Order, roles)
	}
	if !in.Fetches || in.Fault != nil || in.Own != "" || !in.Reaches("lib/new") || !in.Reaches("web/new") || !in.Reaches("later.yaml") || in.Reaches("other") {
		t.Errorf("got %+v", in)
	}

	db := func(version string) tree {
		return tree{render.FetchedFile: tree{"Chart.yaml": "{apiVersion: v2, name: db, version: " + version + "}"}.packed(t)}
	}
	got, notes := dataOf(t, files, root, remotes(t, map[string]tree{"charts.example/db@1.0.0": db("1.0.0"), "charts.example/db@2.3.0": db("2.3.0")}))
	if got["a"] != "db=2.3.0/prod lib=1.0.0/lib my-cache=1.0.0/packed old=1.0.0/parent " || notes != "" || root.Release.Dependencies != nil {
		t.Errorf("got %q with the notes %q", got, notes)
	}

	in, err = renderer.Gather(files.list(t), root, remotes(t, nil))
	if must(t, err); in.Unavailable == nil || in.Fault.File != "web/Chart.yaml" || in.Fault.Line != 6 {
		t.Errorf("with the repository down, the fault is %v", in.Fault)
	}
}

func TestValuesFilesReplaceTheDefaults(t *testing.T) {
	source := small(`a: "{{ .Values.a }}"`, `b: "{{ .Values.b }}"`, `c: "{{ .Values.c }}"`).with(tree{"web/values.yaml": "{a: own, b: own}", "web/prod.yaml": "{b: prod, c: prod}"})
	chart := tree{}
	for name, text := range source {
		chart[strings.TrimPrefix(name, "web/")] = text
	}
	here := tree{"last.yaml": "c: last"}
	fetch := remotes(t, map[string]tree{"git.example/charts@main": source, "registry.example/web@1": {render.FetchedFile: chart.packed(t)}})
	for name, test := range map[string]struct {
		files        tree
		remote       *render.Remote
		path, folder string
	}{
		"folder":  {here.with(source), nil, "web", "./web/"},
		"archive": {here.with(source, tree{"web.tgz": chart.packed(t)}), nil, "web.tgz", "web/"},
		"git":     {here, &render.Remote{Kind: render.RemoteGit, URL: "https://git.example/charts", Ref: render.Ref{Branch: "main"}}, "web", "web/"},
		"oci":     {here, &render.Remote{Kind: render.RemoteOCI, URL: "oci://registry.example/web", Ref: render.Ref{Tag: "1"}}, "", ""},
	} {
		with := func(ignore bool, names ...string) render.Root {
			root := rootOf(render.Release{IgnoreMissingFiles: ignore, Values: []render.Values{{File: "last.yaml"}}})
			for _, name := range names {
				root.Release.ValuesFiles = append(root.Release.ValuesFiles, test.folder+name)
			}
			root.Path, root.Remote = test.path, test.remote
			return root
		}
		if got, _ := dataOf(t, test.files, with(true, "prod.yaml", "gone.yaml"), fetch); !maps.Equal(got, map[string]string{"a": "", "b": "prod", "c": "last"}) {
			t.Errorf("%s: got %q", name, got)
		}
		if got, _ := dataOf(t, test.files, with(false, "prod.yaml", "values.yaml"), fetch); !maps.Equal(got, map[string]string{"a": "own", "b": "own", "c": "last"}) {
			t.Errorf("%s, with values.yaml: got %q", name, got)
		}
		if _, err := build(t, test.files, with(false, "gone.yaml"), fetch); err == nil || !strings.Contains(err.Error(), "no values file") {
			t.Errorf("%s, with a missing file: got %v", name, err)
		}
		if in, _ := renderer.Gather(test.files.list(t), with(false), nil); in.Fetches != (test.remote != nil) || in.Fetches && !slices.Equal(in.Order, []string{"last.yaml"}) {
			t.Errorf("%s, with no fetch: it reads %q", name, in.Order)
		}
	}
}

func TestGatherFaults(t *testing.T) {
	depending := func(repository string) tree {
		return tree{"web/Chart.yaml": chartYAML("web", "dependencies: [{name: db, repository: '"+repository+"'}]")}
	}
	for want, files := range map[string]tree{
		"there is no chart at web":        {"web/values.yaml": ""},
		"there is no chart at db":         depending("file://../db"),
		"../db is outside the repository": depending("file://../../db"),
		"db is not in the charts folder":  depending("@stable"),
		"double-star":                     small().with(tree{"web/.helmignore": "**/a"}),
	} {
		if _, err := jobOf(t, files, rootOf(render.Release{}), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
