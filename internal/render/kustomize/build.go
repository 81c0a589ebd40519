package kustomize

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// mount is where kustomize finds the repository.
const mount = "/repository"

// sandbox is a build's files. Kustomize calls only the two methods below; the rest see an empty disk.
type sandbox struct {
	filesys.FileSystem
	files   filetree.Memory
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

// Render implements [render.Renderer].
func (*Renderer) Render(job render.Job) (render.Output, error) {
	objects, err := build(job.Files, job.Path)
	if err != nil {
		return render.Output{}, masked(err)
	}
	return output(job.Spec, objects, filesOf(job.Files, job.Path, objects))
}

// build runs kustomize on a folder.
func build(files filetree.Memory, folder string) ([]*resource.Resource, error) {
	box := sandbox{FileSystem: filesys.MakeFsInMemory(), files: files, folders: map[string]bool{}}
	for file := range files {
		box.folders[path.Dir(file)] = box.folders[path.Dir(file)] || model.IsKustomizationFile(file)
	}
	options := &krusty.Options{Reorder: krusty.ReorderOptionUnspecified, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	built, err := krusty.MakeKustomizer(options).Run(box, path.Join(mount, folder))
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// kustomizationIn reads that of a folder in a job. It is empty if there is none that can be read, which the build reports.
func kustomizationIn(files filetree.Memory, folder string) (file string, k *types.Kustomization) {
	for _, name := range model.KustomizationNames {
		file, k = path.Join(folder, name), &types.Kustomization{}
		if src, ok := files[file]; ok && k.Unmarshal(src) == nil {
			k.FixKustomization()
			return file, k
		}
	}
	return file, &types.Kustomization{}
}

// causeOf keeps the last link of kustomize's chain of errors, without the
// objects, patches, literals and addresses that it quotes, which may be secret.
func causeOf(message string) string {
	const longest = 400
	text := strings.ReplaceAll(message, mount+"/", "")
	for _, link := range []string{"recursed accumulation of path ", "recursed merging from path "} {
		if i := strings.LastIndex(text, link); i >= 0 {
			text = "in " + text[i+len(link):]
		}
	}
	if before, _, ok := strings.Cut(text, " with config: `"); ok {
		text = before + text[strings.LastIndex(text, "`")+1:]
	}
	for _, quote := range []string{"\n", "://", "[patch: ", "literal source", " in object ", "map[", "{", "`", "invalid utf8", " value: ", ", got "} {
		if before, _, ok := strings.Cut(text, quote); ok {
			text = before + "…"
		}
	}
	text = strings.NewReplacer("accumulating resources: ", "", "accumulation err=", "").Replace(text)
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}
