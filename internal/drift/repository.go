package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// desired is an object of git as one build gives it.
type desired struct {
	catalog.Object
	// id is what it is called once built.
	id identity
	// layers are the kustomizations that it passes through, innermost first.
	layers []*kustomization
	// unbuilt marks the file as it stands, when kustomizations build on it. That
	// counts only for a live object which no build gives.
	unbuilt bool
}

// source is the outermost file that has a say in the object.
func (d *desired) source() string {
	if len(d.layers) == 0 {
		return d.File
	}
	return d.layers[len(d.layers)-1].file
}

// repository is what a tree wants to be live. It parses an object's file only when asked for it.
type repository struct {
	tree     filetree.Tree
	parsed   map[string][]*value
	desired  []*desired
	problems []model.Problem
}

func readRepository(tree filetree.Tree, index *catalog.Index) (*repository, error) {
	repo := &repository{tree: tree, parsed: map[string][]*value{}}
	objects := index.Objects()
	builds, err := readBuilds(repo, index, objects)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if builds.patchFiles[object.File] && len(builds.includers[object.File]) == 0 {
			continue // only a part of an object
		}
		chains := builds.chainsOf(object.File)
		for _, layers := range chains {
			repo.add(&desired{Object: object, layers: layers})
		}
		repo.add(&desired{Object: object, unbuilt: len(chains) > 0})
	}
	return repo, nil
}

func (r *repository) add(d *desired) {
	d.id = newIdentity(d.Group, d.Kind, d.Namespace, d.Name)
	for _, k := range d.layers {
		if k.deletes(d) {
			return
		}
		d.id = k.rename(d.id)
	}
	if d.ClusterScoped {
		d.id.namespace = ""
	}
	r.desired = append(r.desired, d)
}

func (r *repository) documents(file string) ([]*value, error) {
	if documents, ok := r.parsed[file]; ok {
		return documents, nil
	}
	src, err := r.tree.Read(file)
	if err == nil {
		r.parsed[file], err = decodeYAML(src)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return r.parsed[file], nil
}

// read returns an object as its file has it, and its apiVersion, which may be its List's.
func (r *repository) read(o catalog.Object) (object *value, apiVersion string, err error) {
	documents, err := r.documents(o.File)
	if err != nil {
		return nil, "", err
	}
	items := documents
	for _, i := range slices.Concat([]int{o.Document}, o.Items) {
		if i >= len(items) || !items[i].is(kindMapping) {
			return nil, "", fmt.Errorf("%s: the file changed while it was being read; try again", o.File)
		}
		object = items[i]
		apiVersion, items = cmp.Or(object.str("apiVersion"), apiVersion), object.at("items").list()
	}
	return object, apiVersion, nil
}

// render returns the object as it would be applied, ready to compare.
func (r *repository) render(d *desired) (*value, error) {
	written, apiVersion, err := r.read(d.Object)
	if err != nil {
		return nil, err
	}
	object := written.copyFrom("")
	object.fields["apiVersion"], object.fields["kind"] = newString(apiVersion), newString(d.Kind)
	id := newIdentity(d.Group, d.Kind, d.Namespace, d.Name)
	for _, k := range d.layers {
		k.transform(object, d, id)
		id = k.rename(id)
	}
	object.any(func(v *value) bool {
		if d.Encrypted && strings.HasPrefix(v.str(), "ENC[") {
			*v = value{kind: kindSecret, line: v.line}
		}
		return false
	})
	normalize(object)
	return object, nil
}

// Wanted lists, once each, the objects to read from a cluster for [Compare].
// It parses every file that holds one, so keep the result while the tree stays.
func Wanted(tree filetree.Tree, index *catalog.Index) ([]Ref, error) {
	repo, err := readRepository(tree, index)
	if err != nil {
		return nil, err
	}
	var refs []Ref
	seen := map[Ref]bool{}
	for _, d := range repo.desired {
		if repo.parsed[d.File] == nil {
			clear(repo.parsed) // objects come file by file
		}
		_, apiVersion, err := repo.read(d.Object)
		if err != nil {
			return nil, err
		}
		if ref := (Ref{apiVersion, d.Kind, d.id.namespace, d.id.name}); !d.unbuilt && !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	return refs, nil
}
