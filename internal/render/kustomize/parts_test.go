package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/render"
)

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", apiVersion, kind, name, rest)
}

func workload(name, image, settings string) string {
	return object("apps/v1", "Deployment", name, fmt.Sprintf(
		"spec: {template: {spec: {serviceAccountName: %s, containers: [{name: main, image: %q, envFrom: [{configMapRef: {name: %[1]s}}]}]}}}", settings, image))
}

func streamOf(objects []*resource.Resource) string {
	var text strings.Builder
	for _, object := range objects {
		text.WriteString("---\n" + object.MustYaml())
	}
	return text.String()
}

// randomProject has few names, so that objects refer to and collide with each other in many ways.
func randomProject(t *rapid.T) filetree.Memory {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	name := func() string { return one("a", "b", "c", "d", "e", "f", "g", "p-a", "one") }
	image := func() string { return one("x", "y", "r.io/x", "rxio/x", "x:2") }
	files, made := filetree.Memory{}, 0
	var layer func(depth int, kind string) (folder string, workloads []string)
	layer = func(depth int, kind string) (folder string, workloads []string) {
		made++
		folder, lists := fmt.Sprint("d", made), map[string][]string{}
		add := func(list, format string, args ...any) {
			lists[list] = append(lists[list], fmt.Sprintf(format, args...))
		}
		for i := range rapid.IntRange(1, 3).Draw(t, "") {
			if depth > 0 && one("file", "folder") == "folder" {
				below, theirs := layer(depth-1, "Kustomization")
				add("resources", "../%s", below)
				workloads = append(workloads, theirs...)
				continue
			}
			own := name()
			text := workload(own, image(), name()) + one("---\n", "--- # next\r\n", "---\n---\n") + one(
				object("v1", "ServiceAccount", name(), ""), object("v1", "ConfigMap", name(), "data:\n  k: |+\n    v\n"), object("v1", "Namespace", name(), ""),
				object("v1", "Service", name()+", namespace: "+one("one", "three"), ""), object("example.com/v1", "Thing", name(), ""),
				object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", name(), "subjects: [{kind: ServiceAccount, namespace: "+one("default", "one")+", name: "+name()+"}]"))
			files[fmt.Sprintf("%s/%d.yaml", folder, i)], workloads = []byte(text), append(workloads, own)
			add("resources", "%d.yaml", i)
		}
		for range rapid.IntRange(0, 4).Draw(t, "") {
			switch target := one(workloads...); one("generator", "image", "image", "merge", "json", "every", "replicas", "delete", "component") {
			case "generator":
				add("configMapGenerator", "{name: %s, literals: [k=%s]}", name(), folder)
			case "image":
				add("images", "{name: %q, %s}", image(), one("newTag: '2'", "newName: y", "newName: r.io/x"))
			case "merge":
				add("patches", "{patch: %q}", workload(target, image(), name()))
			case "json":
				add("patches", `{target: {kind: Deployment, name: %s}, patch: '[{"op": "add", "path": "/spec/template/spec/serviceAccountName", "value": %q}]'}`, target, name())
			case "every":
				add("patches", "{target: {kind: Deployment, name: '[a-c]'}, patch: %q}", workload("any", image(), name()))
			case "replicas":
				add("replicas", "{name: %s, count: 0}", target)
			case "delete":
				add("patches", "{target: {kind: ConfigMap, name: %s}, patch: %q}", name(), object("v1", "ConfigMap", "any", "$patch: delete"))
			case "component":
				if depth > 0 {
					below, _ := layer(0, "Component")
					add("components", "../%s", below)
				}
			}
		}
		text := "kind: " + kind + "\n"
		if kind != "Component" {
			text += one("", "namePrefix: p-\n", "nameSuffix: -"+folder+"\n", "namePrefix: "+folder+"-\n") + one("", "namespace: one\n", "namespace: "+folder+"\n")
		}
		src := []byte(text)
		for list, entries := range lists {
			src = fmt.Appendf(src, "%s: [%s]\n", list, strings.Join(entries, ", "))
		}
		files[folder+"/kustomization.yaml"] = src
		return folder, workloads
	}
	layer(2, "Kustomization")
	return files
}

func TestPartsGiveWhatAWholeBuildGives(t *testing.T) {
	parted := 0
	rapid.Check(t, func(t *rapid.T) {
		files := randomProject(t)
		got, ok := newProject(files, "d1").buildInParts(1, 0)
		if !ok {
			return
		}
		parted++
		if want, err := newProject(files, "d1").build(nil); err != nil || streamOf(got) != streamOf(want) {
			t.Fatalf("%s\ngives\n%s\nand as a whole %v\n%s", files, streamOf(got), err, streamOf(want))
		}
	})
	if t.Logf("%d projects were built in parts", parted); parted < 10 {
		t.Error("too little was compared")
	}
}

func TestWhatLinksObjectsOtherwiseIsBuiltWhole(t *testing.T) {
	for more, want := range map[string]bool{
		"": true, "sortOptions: {order: fifo}": false,
		"replacements: [{source: {name: a}, targets: [{select: {name: b}, fieldPaths: [spec.template.spec.serviceAccountName]}]}]": false,
		`patches: [{target: {name: a}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "b"}]'}]`:                     false,
		"configMapGenerator: [{name: c, files: [a.yaml]}]":                                                                         false,
	} {
		files := filetree.Memory{"kustomization.yaml": []byte("resources: [a.yaml]\n" + more), "a.yaml": []byte(workload("a", "x", "s") + "---\n" + workload("b", "x", "s"))}
		if _, got := newProject(files, ".").buildInParts(1, 0); got != want {
			t.Errorf("with %q, built in parts: %t", more, got)
		}
	}
}

// services has three objects for each, in a folder of its own, and an overlay with a patch and an image for each.
func services(count int) filetree.Memory {
	files, resources, patches, images := filetree.Memory{}, "resources:\n", "patches:\n", "images:\n"
	for i := range count {
		name := fmt.Sprintf("app%04d", i)
		files[name+"/a.yaml"] = []byte(workload(name, "example.com/"+name, name) + "---\n" + object("v1", "Service", name, "spec: {ports: [{port: 80}]}"))
		files[name+"/kustomization.yaml"] = []byte("resources: [a.yaml]\nconfigMapGenerator: [{name: " + name + ", literals: [a=b]}]")
		files["prod/"+name+".yaml"] = []byte(object("apps/v1", "Deployment", name, "spec: {replicas: 2}"))
		resources, patches, images = resources+"- ../"+name+"\n", patches+"- path: "+name+".yaml\n", images+"- {name: example.com/"+name+", newTag: '2'}\n"
	}
	files["prod/kustomization.yaml"] = []byte("namespace: prod\n" + resources + patches + images)
	return files
}

func TestALargeRootIsBuiltInParts(t *testing.T) {
	got, ok := newProject(services(30), "prod").buildInParts(partSize, fewestToPart)
	want, err := newProject(services(30), "prod").build(nil)
	if !ok || err != nil || len(got) != 90 || streamOf(got) != streamOf(want) {
		t.Errorf("in parts: %t, with %d objects; as a whole: %v", ok, len(got), err)
	}
}

// BenchmarkRender sets a root's rendering beside kustomize's own build and YAML of it.
func BenchmarkRender(b *testing.B) {
	for _, count := range []int{10, 30, 100, 300, 1000} {
		job := render.Job{Spec: render.Spec{Path: "prod"}, Files: services(count)}
		b.Run(fmt.Sprintf("objects=%d/render", 3*count), func(b *testing.B) {
			for b.Loop() {
				if _, err := New().Render(job); err != nil {
					b.Fatal(err)
				}
			}
		})
		if count > 300 {
			continue
		}
		b.Run(fmt.Sprintf("objects=%d/kustomize", 3*count), func(b *testing.B) {
			for b.Loop() {
				objects, err := newProject(job.Files, job.Path).build(nil)
				if streamOf(objects); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
