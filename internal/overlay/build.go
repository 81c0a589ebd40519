package overlay

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// mount is where kustomize finds the repository.
const mount = "/repository"

// sandbox is a build's files. Kustomize calls only the two methods below; the rest see an empty disk.
type sandbox struct {
	filesys.FileSystem
	files   memory
	folders map[string]bool
}

func inRepository(name string) string {
	name = path.Clean(filepath.ToSlash(name))
	if name == mount {
		return "."
	}
	return strings.TrimPrefix(name, mount+"/")
}

func (s sandbox) ReadFile(name string) ([]byte, error) { return s.files.Read(inRepository(name)) }

func (s sandbox) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if s.folders[inRepository(name)] {
		return filesys.ConfirmedDir(filepath.Clean(name)), "", nil
	}
	if _, ok := s.files[inRepository(name)]; ok {
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", fs.ErrNotExist
}

// printable changes nothing, and fails on an object that a replacement has left
// with a value that JSON cannot hold. Kustomize would exit on it a step later.
const printable = `{apiVersion: builtin, kind: PatchJson6902Transformer, metadata: {name: intact-printable}, target: {name: ".*"},
  jsonOp: '[{"op": "add", "path": "/_printable", "value": 1}, {"op": "remove", "path": "/_printable"}]'}`

// sandbox reads and checks a root's inputs.
func (r *Renderer) sandbox(files *snapshot, in *inputs) (sandbox, error) {
	box := sandbox{FileSystem: filesys.MakeFsInMemory(), files: memory{}, folders: map[string]bool{}}
	total, weights := in.inline, map[string]weight{}
	for _, file := range in.order {
		if in.roles[file]&(asData|asManifest) == 0 {
			continue
		}
		src, err := files.content(file)
		w := weight{bytes: len(src)}
		if err == nil && in.roles[file]&asManifest != 0 {
			w, err = parsed(files, r.weights, file, weighFile)
		}
		if err != nil {
			return box, err
		}
		if total.add(w, in.uses[file]); total.excess() != "" {
			return box, &fault{File: file, Message: "with this file the build is past the limit of " + total.excess()}
		}
		box.files[file], weights[file] = src, w
	}
	if err := in.checkSpread(weights); err != nil {
		return box, err
	}
	for folder, written := range in.kustomizations {
		name := kustomizationNames[0]
		if own := files.kustomizationsIn(folder); own != nil {
			name = path.Base(own[0])
		}
		served := *written
		if folder == in.root.Path && len(in.replacements) > 0 {
			served.Transformers = append(slices.Clip(served.Transformers), printable)
		}
		for folder, k := range withoutDeprecated(folder, served) {
			box.folders[folder], box.files[path.Join(folder, name)] = true, encode(*k)
		}
	}
	return box, nil
}

// Kustomize keeps its OpenAPI schema in a global. Builds with the built-in one
// share it; a build with its own runs alone.
var (
	schemaLock  sync.RWMutex
	limitCopies = sync.OnceFunc(func() { jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes })
)

func holdSchema(custom bool) (release func()) {
	if !custom {
		schemaLock.RLock()
		// Loaded now, it is only read from here on.
		openapi.Schema()
		return schemaLock.RUnlock
	}
	schemaLock.Lock()
	openapi.ResetOpenAPI()
	return func() {
		openapi.ResetOpenAPI()
		schemaLock.Unlock()
	}
}

// object is one document of a build's output.
type object struct {
	// file is a name for it that is unique in its build.
	file                   string
	apiVersion, kind, name string
	namespace              string
	text                   []byte
}

// declares reports whether the object is itself the declaration of a root.
func (o object) declares() bool { return declarationKind(o.apiVersion, o.kind) != "" }

func kustomize(box sandbox, in *inputs) (objects []object, err error) {
	where := cmp.Or(in.own, in.root.File, in.root.Path)
	limitCopies()
	trapFatal()
	defer holdSchema(in.customSchema)()
	defer recoverFault(where, &err)
	options := &krusty.Options{Reorder: krusty.ReorderOptionUnspecified, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	built, err := krusty.MakeKustomizer(options).Run(box, path.Join(mount, in.root.Path))
	if err != nil {
		return nil, &fault{File: where, Message: causeOf(err)}
	}
	taken := map[string]bool{}
	for _, resource := range built.Resources() {
		if d := in.root.declared; d != nil && d.defaultNamespace != "" && resource.GetNamespace() == "" && !resource.GetGvk().IsClusterScoped() {
			err = resource.SetNamespace(d.defaultNamespace)
		}
		o := object{apiVersion: resource.GetApiVersion(), kind: resource.GetKind(), name: resource.GetName(), namespace: resource.GetNamespace()}
		if err == nil {
			o.text, err = resource.AsYAML()
		}
		if err != nil {
			return nil, &fault{File: where, Message: causeOf(err)}
		}
		o.file = url.PathEscape(cmp.Or(o.namespace, "default") + "_" + strings.ToLower(o.kind) + "_" + o.name)
		for taken[o.file] {
			o.file += "_" + url.PathEscape(resource.GetGvk().Group)
		}
		taken[o.file] = true
		o.file += ".yaml"
		objects = append(objects, o)
	}
	return objects, nil
}

func recoverFault(file string, err *error) {
	if cause := recover(); cause != nil {
		*err = &fault{File: file, Message: "kustomize crashed: " + causeOf(fmt.Errorf("%v", cause))}
	}
}

// causeOf keeps the last link of kustomize's chain of errors, without the
// objects, patches and literals that it quotes, which may be secret.
func causeOf(err error) string {
	const longest = 400
	text := strings.ReplaceAll(err.Error(), mount+"/", "")
	for _, link := range []string{"recursed accumulation of path ", "recursed merging from path "} {
		if i := strings.LastIndex(text, link); i >= 0 {
			text = "in " + text[i+len(link):]
		}
	}
	if before, _, ok := strings.Cut(text, " with config: `"); ok {
		text = before + text[strings.LastIndex(text, "`")+1:]
	}
	for _, quote := range []string{"\n", "[patch: ", "literal source", " in object ", "map[", "{", "`", "invalid utf8", " value: ", ", got "} {
		if before, _, ok := strings.Cut(text, quote); ok {
			text = before + "…"
		}
	}
	text = strings.NewReplacer("accumulating resources: ", "", "accumulation err=", "").Replace(text)
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}
