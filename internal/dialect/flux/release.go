package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// Install is what a HelmRelease asks for.
type Install struct {
	Release render.Release
	// Remote is the chart, unless that is at Path in a GitRepository, a Bucket or an ExternalArtifact.
	Remote *render.Remote
	Path   string
	Source SourceRef
	// ChartVersion is as it is written, and so may be a range, a digest or empty.
	ChartName, ChartVersion string
	// Unknown is a clause that says why the chart cannot be told, if it cannot.
	Unknown   string
	Suspended bool
	// Resolved is the HelmRelease with what it refers to written into it: its chart, and its values but for those of Secrets.
	// It is nil if that changes nothing.
	Resolved []byte
}

// SourceRef names an object of source-controller.
type SourceRef struct{ Kind, Namespace, Name string }

// releaseReader reads one HelmRelease.
type releaseReader struct {
	Install
	object yamlnav.Document
	find   Lookup
	// spent counts the bytes of what has been decoded.
	spent int
}

// ReadRelease reads a rendered HelmRelease as helm-controller does. Its error is a [*model.Problem], beside which the chart is still given.
func ReadRelease(object yamlnav.Document, find Lookup) (Install, error) {
	r := &releaseReader{object: object, find: find}
	spec := object.At("spec")
	r.Suspended = isTrue(spec.At("suspend"))
	r.Release = render.Release{
		Name:            releaseName(object),
		Namespace:       cmp.Or(spec.Text("targetNamespace"), r.namespace()),
		SkipCRDs:        spec.Text("install", "crds") == "Skip" || spec.Text("install", "crds") == "" && isTrue(spec.At("install", "skipCRDs")),
		SkipHooks:       isTrue(spec.At("install", "disableHooks")) && isTrue(spec.At("upgrade", "disableHooks")),
		SkipSchema:      isTrue(spec.At("install", "disableSchemaValidation")) || isTrue(spec.At("upgrade", "disableSchemaValidation")),
		HooksAsRendered: spec.Text("postRenderStrategy") == "nohooks",
		Labels:          textsByKey(spec.At("commonMetadata", "labels")),
		Annotations:     textsByKey(spec.At("commonMetadata", "annotations")),
	}
	err := r.readChart()
	if err == nil {
		err = r.readContent()
	}
	return r.Install, err
}

func isTrue(c *yamlnav.Cursor) bool { return c.Text() == "true" }

func textsByKey(block *yamlnav.Cursor) map[string]string {
	if !block.IsMapping() {
		return nil
	}
	texts := map[string]string{}
	for entry := range block.Children() {
		texts[entry.Key] = entry.Text()
	}
	return texts
}

func (r *releaseReader) namespace() string { return r.object.Text("metadata", "namespace") }

func (r *releaseReader) problem(format string, args ...any) error {
	return &model.Problem{File: r.object.File, Line: r.object.Line(), Message: fmt.Sprintf(format, args...)}
}

func releaseName(object yamlnav.Document) string {
	const longest, hashBytes = 53, 6
	name := object.Text("metadata", "name")
	if target := object.Text("spec", "targetNamespace"); target != "" {
		name = target + "-" + name
	}
	if name = cmp.Or(object.Text("spec", "releaseName"), name); len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:longest-2*hashBytes-1], sum[:hashBytes])
}

func (r *releaseReader) readChart() error {
	template, ref := r.object.At("spec", "chart", "spec"), r.object.At("spec", "chartRef")
	switch {
	case !ref.IsEmpty():
		r.readChartRef(ref)
	case template.Text("chart") != "":
		r.readChartSpec(template, r.namespace())
	default:
		return r.problem("the HelmRelease %s names no chart", r.object.Text("metadata", "name"))
	}
	var remote render.Remote
	if r.Remote != nil {
		remote = *r.Remote
	}
	switch {
	case strings.Contains(remote.URL, "${"):
		r.Unknown = "the address of its " + r.Source.Kind + " has a variable"
	case strings.Contains(r.ChartName+r.Path, "${"):
		r.Unknown = "its chart has a variable"
	case strings.Contains(remote.Ref.String(), "${"):
		r.Unknown = "its chart's version has a variable"
	}
	return nil
}

// source makes the object that ref names the release's source, and returns its spec.
func (r *releaseReader) source(ref *yamlnav.Cursor, namespace string) (spec *yamlnav.Cursor, found bool) {
	r.Source = SourceRef{Kind: ref.Text("kind"), Namespace: cmp.Or(ref.Text("namespace"), namespace), Name: ref.Text("name")}
	object, found := r.find("source.toolkit.fluxcd.io", r.Source.Kind, r.Source.Namespace, r.Source.Name)
	if !found {
		// The repository that Flux was installed from need not declare itself.
		if r.Source.Kind != "GitRepository" || r.Source.Name != BootstrapName {
			r.Unknown = fmt.Sprintf("its %s %s is not in git", r.Source.Kind, path.Join(r.Source.Namespace, r.Source.Name))
		}
		return nil, false
	}
	return object.At("spec"), true
}

// readChartSpec reads the spec of a HelmChart, or a release's template for one.
func (r *releaseReader) readChartSpec(spec *yamlnav.Cursor, namespace string) {
	r.ChartName, r.ChartVersion = spec.Text("chart"), spec.Text("version")
	r.Release.ValuesFiles, r.Release.IgnoreMissingFiles = spec.At("valuesFiles").Texts(), isTrue(spec.At("ignoreMissingValuesFiles"))
	if file := spec.Text("valuesFile"); file != "" {
		r.Release.ValuesFiles = slices.Insert(r.Release.ValuesFiles, 0, file)
	}
	switch source, found := r.source(spec.At("sourceRef"), namespace); {
	case r.Source.Kind != "HelmRepository":
		r.Path = model.CleanPath(r.ChartName)
	case found:
		r.Remote = &render.Remote{
			Kind: render.RemoteChart, URL: source.Text("url"), Chart: r.ChartName,
			Ref: render.Ref{SemVer: cmp.Or(r.ChartVersion, "*")}, Insecure: isTrue(source.At("insecure")),
		}
	}
}

func (r *releaseReader) readChartRef(ref *yamlnav.Cursor) {
	switch source, found := r.source(ref, r.namespace()); {
	case r.Source.Kind == "ExternalArtifact":
		r.Path = "."
	case !found:
	case r.Source.Kind == "HelmChart":
		r.readChartSpec(source, r.Source.Namespace)
	case r.Source.Kind == "OCIRepository":
		at := source.At("ref")
		r.Remote = &render.Remote{
			Kind: render.RemoteOCI, URL: source.Text("url"), MediaType: source.Text("layerSelector", "mediaType"), Insecure: isTrue(source.At("insecure")),
			Ref: render.Ref{Tag: at.Text("tag"), SemVer: at.Text("semver"), SemVerFilter: at.Text("semverFilter"), Digest: at.Text("digest")},
		}
		r.ChartName, r.ChartVersion = path.Base(r.Remote.URL), cmp.Or(at.Text("tag"), at.Text("semver"), at.Text("digest"))
		if r.ChartVersion == "" {
			r.Remote.Ref.Tag = "latest"
		}
	default:
		r.Unknown = "its chartRef is of the kind " + r.Source.Kind + ", which holds no chart"
	}
}

// postRenderer has the fields of every version of the API.
type postRenderer struct {
	Kustomize struct {
		render.PostRenderer
		PatchesStrategicMerge []json.RawMessage
		PatchesJSON6902       []struct {
			Patch  json.RawMessage
			Target *types.Selector
		}
	}
}

// readContent reads the post-renderers and the values, and resolves the object.
func (r *releaseReader) readContent() error {
	whole, err := r.asJSON(r.object.Cursor)
	if err != nil {
		return err
	}
	var fields struct {
		Spec struct {
			PostRenderers json.RawMessage
			Values        json.RawMessage
		}
	}
	var steps []postRenderer
	if json.Unmarshal(whole, &fields) != nil || yaml.Unmarshal(fields.Spec.PostRenderers, &steps) != nil {
		return r.problem("a field in the postRenderers of %s has the wrong type", r.object.Text("metadata", "name"))
	}
	for _, step := range steps {
		k := step.Kustomize
		for _, patch := range k.PatchesStrategicMerge {
			k.Patches = append(k.Patches, types.Patch{Patch: string(patch)})
		}
		for _, patch := range k.PatchesJSON6902 {
			k.Patches = append(k.Patches, types.Patch{Patch: string(patch.Patch), Target: patch.Target})
		}
		// Flux has no such fields, and they would have kustomize read a file.
		for i := range k.Patches {
			k.Patches[i].Path, k.Patches[i].Options = "", nil
		}
		r.Release.PostRenderers = append(r.Release.PostRenderers, k.PostRenderer)
	}
	public, err := r.readValues(fields.Spec.Values)
	if err != nil {
		return err
	}
	return r.resolve(whole, public)
}

// resolve writes the values, unless they are nil, and the chart of a chartRef into the object.
func (r *releaseReader) resolve(whole []byte, values map[string]any) error {
	referred := !r.object.At("spec", "chartRef").IsEmpty() && r.ChartName != ""
	if values == nil && !referred {
		return nil
	}
	var object map[string]any
	if err := utiljson.Unmarshal(whole, &object); err != nil {
		return err
	}
	spec, _ := object["spec"].(map[string]any)
	if values != nil {
		spec["values"] = values
	}
	if referred {
		chart := map[string]string{"chart": r.ChartName}
		if r.ChartVersion != "" {
			chart["version"] = r.ChartVersion
		}
		spec["chart"] = map[string]any{"spec": chart}
	}
	var err error
	r.Resolved, err = yaml.Marshal(object)
	return err
}
