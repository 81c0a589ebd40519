package fluxtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type releaseSpec struct {
	ReleaseName, TargetNamespace string
	ChartRef                     reference
	Chart                        struct {
		Spec struct {
			Chart, Version string
			SourceRef      reference
			// ValuesFiles must start with the chart's own, since helm cannot leave that out.
			ValuesFiles []string
		}
	}
	ValuesFrom []struct {
		reference
		ValuesKey, TargetPath string
		Optional              bool
	}
	Values        json.RawMessage
	PostRenderers []struct{ Kustomize map[string]any }
}

var clusterScoped = []string{"Namespace", "CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding"}

func (j *Judge) release(ctx context.Context, release Object) ([]Object, error) {
	spec := field[releaseSpec](release, "spec")
	chart, err := j.chart(ctx, release, spec)
	if err != nil {
		return nil, err
	}
	values, err := j.values(release, spec)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+release.GetName(), "-"))
	namespace := cmp.Or(spec.TargetNamespace, release.GetNamespace())
	objects, err := j.objectsOf(ctx, "helm", append([]string{"template", name, chart, "--namespace", namespace, "--include-crds", "--skip-tests"}, values...)...)
	for i := 0; i < len(spec.PostRenderers) && err == nil; i++ {
		objects, err = j.postRender(ctx, objects, spec.PostRenderers[i].Kustomize)
	}
	// Installing does this, and printing does not.
	for _, o := range objects {
		if o.GetNamespace() == "" && !slices.Contains(clusterScoped, o.GetKind()) {
			o.SetNamespace(namespace)
		}
	}
	return objects, err
}

// values returns helm's flags for the layers, in Flux's order.
func (j *Judge) values(release Object, spec releaseSpec) (flags []string, _ error) {
	for _, file := range spec.Chart.Spec.ValuesFiles {
		flags = append(flags, "-f", filepath.Join(j.Repository, file))
	}
	var layers []string
	for _, from := range spec.ValuesFrom {
		holder, _ := j.find(release, from.reference)
		switch text, found := field[map[string]string](holder, "data")[cmp.Or(from.ValuesKey, "values.yaml")]; {
		case !found && from.Optional:
		case !found || from.Kind != "ConfigMap":
			return nil, fmt.Errorf("the values of the %s %s are not known", from.Kind, from.Name)
		case from.TargetPath != "":
			flags = append(flags, "--set", from.TargetPath+"="+text)
		default:
			layers = append(layers, text)
		}
	}
	for i, text := range append(layers, string(spec.Values)) {
		file, err := j.write(fmt.Sprint("values-", i), []byte(text))
		if err != nil {
			return nil, err
		}
		flags = append(flags, "-f", file)
	}
	return flags, nil
}

// chart returns the path of a folder or an archive.
func (j *Judge) chart(ctx context.Context, release Object, spec releaseSpec) (string, error) {
	wanted := spec.Chart.Spec
	ref := cmp.Or(spec.ChartRef, wanted.SourceRef)
	if ref.Kind == "GitRepository" {
		folder, err := j.source(ref)
		return filepath.Join(folder, wanted.Chart), err
	}
	source, _ := j.find(release, ref)
	address := field[string](source, "spec", "url")
	switch parsed, err := url.Parse(address); {
	case err != nil || parsed.Hostname() != "127.0.0.1":
		return "", fmt.Errorf("the %s %s is not on loopback", ref.Kind, ref.Name)
	case ref.Kind == "OCIRepository":
		version := field[struct{ Semver, Tag string }](source, "spec", "ref")
		return j.pull(ctx, address, "--version", cmp.Or(version.Semver, version.Tag))
	case parsed.Scheme == "oci":
		return j.pull(ctx, address+"/"+wanted.Chart, "--version", wanted.Version)
	}
	return j.pull(ctx, wanted.Chart, "--repo", address, "--version", wanted.Version)
}

func (j *Judge) pull(ctx context.Context, args ...string) (string, error) {
	folder := filepath.Join(j.Scratch, "charts", url.PathEscape(strings.Join(args, " ")))
	if _, err := os.Stat(folder); err != nil {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
		if _, _, err := j.run(ctx, "helm", append([]string{"pull", "--destination", folder, "--plain-http", "--registry-config", cmp.Or(j.RegistryConfig, "logins.json")}, args...)...); err != nil {
			return "", err
		}
	}
	archives, err := os.ReadDir(folder)
	if len(archives) == 0 {
		return "", cmp.Or(err, fmt.Errorf("helm could not pull %s", args[0]))
	}
	return filepath.Join(folder, archives[0].Name()), nil
}

// postRender leaves out definitions, which it takes for those of the crds folder.
func (j *Judge) postRender(ctx context.Context, objects []Object, kustomization map[string]any) ([]Object, error) {
	var definitions []Object
	kustomization["resources"] = []string{"rendered.yaml"}
	var stream []byte
	for _, o := range objects {
		if o.GetKind() == "CustomResourceDefinition" {
			definitions = append(definitions, o)
		} else {
			stream = fmt.Appendf(stream, "---\n%s\n", encode(o.Object))
		}
	}
	_, streamErr := j.write("rendered.yaml", stream)
	if _, err := j.writeJSON("kustomization.yaml", kustomization); err != nil || streamErr != nil {
		return nil, cmp.Or(err, streamErr)
	}
	built, err := j.objectsOf(ctx, "kustomize", "build", j.Scratch)
	return append(definitions, built...), err
}
