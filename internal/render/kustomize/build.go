package kustomize

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
)

// mount is where kustomize finds the repository.
const mount = "/repository"

// sandbox is a build's files. Kustomize calls only the two methods below; the rest see an empty disk.
type sandbox struct {
	filesys.FileSystem
	*project
	// changed takes the place of the project's files, and reads counts how often each of its turns was read.
	changed filetree.Memory
	reads   map[string]int
}

func inRepository(name string) string {
	name = path.Clean(filepath.ToSlash(name))
	if name == mount {
		return "."
	}
	return strings.TrimPrefix(name, mount+"/")
}

func (s sandbox) ReadFile(name string) ([]byte, error) {
	name = inRepository(name)
	if src, ok := s.changed[name]; ok {
		return src, nil
	}
	if turns := s.turns[name]; s.reads[name] < len(turns) {
		s.reads[name]++
		return turns[s.reads[name]-1], nil
	}
	return s.files.Read(name)
}

func (s sandbox) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if slices.ContainsFunc(model.KustomizationNames, func(file string) bool { return s.isFile(path.Join(inRepository(name), file)) }) {
		return filesys.ConfirmedDir(filepath.Clean(name)), "", nil
	}
	if s.isFile(inRepository(name)) {
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", fs.ErrNotExist
}

// Render implements [render.Renderer].
func (r *Renderer) Render(job render.Job) (render.Output, error) {
	p := newProject(job.Files, job.Path)
	notes, err := r.inflate(job, p)
	if err != nil {
		return render.Output{}, err
	}
	objects, ok := p.buildInParts(partSize, fewestToPart)
	if !ok {
		if objects, err = p.build(nil); err != nil {
			return render.Output{}, masked(err)
		}
	}
	out, err := output(job.Spec, objects, p.filesOf(objects))
	out.Notes = sets.Distinct(append(notes, out.Notes...))
	return out, err
}

// build runs kustomize on the project, with some files changed.
func (p *project) build(changed filetree.Memory) ([]*resource.Resource, error) {
	box := sandbox{FileSystem: filesys.MakeFsInMemory(), project: p, changed: changed, reads: map[string]int{}}
	options := &krusty.Options{Reorder: krusty.ReorderOptionUnspecified, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	built, err := krusty.MakeKustomizer(options).Run(box, path.Join(mount, p.root))
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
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
