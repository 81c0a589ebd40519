package drift

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
)

// desired is an object that git wants to be live.
type desired struct {
	Ref
	id identity
	// region is set for a Cloud Run manifest that names one, once [repository.match] has run.
	region string
	// build is nil for an object that is compared as it is written.
	build    *snapshot.Build
	rendered render.Object
	// source is where it is written. A rendered object has none before [repository.locate].
	source catalog.Object
}

// repository is what a snapshot wants to be live.
type repository struct {
	*snapshot.Snapshot
	roots        []*render.Inputs
	environments []snapshot.Environment
	desired      []*desired
	// unbuilt has the objects in the files of roots that do not build. Their names and values are not final.
	unbuilt []*desired
	// sealed has the names of the objects that are generated from encrypted files, which only the controller can build.
	sealed            []string
	problems          []model.Problem
	hasApplicationSet bool

	written       map[string][]catalog.Object
	clusterScoped map[identity]bool
	parsed        map[string][]*value
	variables     map[*render.Inputs]*placeholder
	trials        int
}

// newRepository renders nothing, and so has no objects yet.
func newRepository(ctx context.Context, s *snapshot.Snapshot) (r *repository, err error) {
	r = &repository{
		Snapshot: s, written: map[string][]catalog.Object{}, clusterScoped: map[identity]bool{},
		parsed: map[string][]*value{}, variables: map[*render.Inputs]*placeholder{},
	}
	for _, o := range s.Whole().Objects() {
		r.written[o.File] = append(r.written[o.File], o)
		r.clusterScoped[writtenRef(o).identity().in("").collection()] = o.ClusterScoped
		r.hasApplicationSet = r.hasApplicationSet || o.Kind == "ApplicationSet"
	}
	if r.environments, err = s.Environments(ctx); err != nil {
		return nil, err
	}
	r.roots, err = s.AllInputs(ctx)
	return r, err
}

func readRepository(ctx context.Context, s *snapshot.Snapshot) (*repository, error) {
	r, err := newRepository(ctx, s)
	if err != nil {
		return nil, err
	}
	var builds []*snapshot.Build
	used := map[string]bool{}
	for _, in := range r.roots {
		for file, role := range in.Roles {
			used[file] = used[file] || role != render.AsDeclaration
		}
		if slices.ContainsFunc(in.Order, s.IsManifest) {
			builds = append(builds, &snapshot.Build{In: in})
		}
	}
	if err := cores.Each(ctx, builds, func(b *snapshot.Build) (err error) {
		b.Rendering, err = s.Render(ctx, b.In)
		return err
	}); err != nil {
		return nil, err
	}
	for _, b := range builds {
		r.addBuild(b)
	}
	if err := r.narrow(ctx, builds); err != nil {
		return nil, err
	}
	for _, file := range s.Whole().Files {
		for _, name := range file.Names {
			used[name] = true // the patch of an unused component is no whole object
		}
	}
	for _, file := range s.Files {
		for _, o := range r.written[file.Path] {
			if !used[o.File] {
				r.desired = append(r.desired, r.named(writtenRef(o), desired{source: o}))
			}
		}
	}
	return r, nil
}

// writtenRef lacks the version, which only the object's file has.
func writtenRef(o catalog.Object) Ref { return Ref{o.Group + "/", o.Kind, o.Namespace, o.Name} }

func (r *repository) named(ref Ref, d desired) *desired {
	if r.clusterScoped[ref.identity().in("").collection()] {
		ref.Namespace = ""
	}
	d.Ref, d.id = ref, ref.identity()
	return &d
}

func (r *repository) addBuild(b *snapshot.Build) {
	for _, o := range b.Objects {
		if isSealed(o) {
			r.sealed = append(r.sealed, o.Name)
		} else if o.APIVersion != "" {
			r.desired = append(r.desired, r.named(Ref{o.APIVersion, o.Kind, o.Namespace, o.Name}, desired{build: b, rendered: o}))
		}
	}
	if b.Fault == nil {
		return
	}
	r.problems = append(r.problems, snapshot.Unbuilt(b.In.Root, "", b.Fault))
	defined := map[identity]bool{}
	for _, file := range b.In.Order {
		for _, o := range r.written[file] {
			ref, namespaces := writtenRef(o), b.In.Namespaces[file]
			// A patch may be all that is known of an object from a remote base.
			if b.In.Roles[file]&render.AsPatch != 0 && !defined[ref.identity().in("")] {
				namespaces = []string{""}
			}
			for _, namespace := range namespaces {
				ref.Namespace, defined[ref.identity().in("")] = cmp.Or(namespace, o.Namespace), true
				if declared := b.In.Root.Declared; declared != nil {
					ref.Namespace = cmp.Or(ref.Namespace, declared.DefaultNamespace)
				}
				r.unbuilt = append(r.unbuilt, r.named(ref, desired{build: b, source: o}))
			}
		}
	}
}

// narrow keeps, for a snapshot of a folder, the objects that the folder's files define, include or declare.
func (r *repository) narrow(ctx context.Context, builds []*snapshot.Build) error {
	if r.Index == r.Whole() {
		return nil
	}
	included := map[string]bool{}
	for _, file := range r.Paths() {
		if included[file] = true; model.IsKustomizationFile(file) {
			in, err := r.Inputs(ctx, render.Root{Path: path.Dir(file), Kind: render.RootFolder})
			if err != nil {
				return err
			}
			for _, name := range in.Order {
				included[name] = true
			}
		}
	}
	partly := map[*snapshot.Build]bool{}
	for _, b := range builds {
		partly[b] = !r.IsManifest(b.In.Root.File) && slices.ContainsFunc(b.In.Order, func(file string) bool { return !included[file] && file != b.In.Root.File })
	}
	outside := func(d *desired) bool { return partly[d.build] && !included[d.source.File] }
	err := r.locate(ctx, slices.DeleteFunc(slices.Clone(r.desired), func(d *desired) bool { return !outside(d) }))
	r.desired, r.unbuilt = slices.DeleteFunc(r.desired, outside), slices.DeleteFunc(r.unbuilt, outside)
	return err
}

// read returns an object as it would be applied.
func (r *repository) read(d *desired) (*value, error) {
	if d.rendered.Text == nil {
		return r.readSource(d.source)
	}
	documents, err := decodeYAML(d.rendered.Text)
	if err != nil {
		return nil, &model.Problem{File: d.build.In.Where(), Message: d.id.String() + " cannot be read as it is rendered: " + err.Error()}
	}
	return documents[0], nil
}

func (r *repository) documents(file string) (_ []*value, err error) {
	if r.parsed[file] == nil {
		var src []byte
		if src, err = r.Tree.Read(file); err == nil {
			r.parsed[file], err = decodeYAML(src)
		}
	}
	return r.parsed[file], err
}

// readSource returns a copy of an object as its file has it. Its apiVersion and kind may be its List's.
func (r *repository) readSource(o catalog.Object) (object *value, _ error) {
	items, err := r.documents(o.File)
	apiVersion := ""
	for _, i := range slices.Concat([]int{o.Document}, o.Items) {
		if err != nil || i >= len(items) || !items[i].is(kindMapping) {
			return nil, &model.Problem{File: o.File, Message: "the file changed while it was being read; try again"}
		}
		object = items[i]
		apiVersion, items = cmp.Or(object.str("apiVersion"), apiVersion), object.at("items").list()
	}
	object = object.clone()
	object.fields["apiVersion"], object.fields["kind"] = newString(apiVersion), newString(o.Kind)
	return object, nil
}

// Wanted lists, once each, the objects to read from a cluster for [Compare].
func Wanted(ctx context.Context, s *snapshot.Snapshot) (refs []Ref, _ error) {
	repo, err := readRepository(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, d := range slices.Concat(repo.desired, repo.unbuilt) {
		if strings.HasSuffix(d.APIVersion, "/") {
			if repo.parsed[d.source.File] == nil {
				clear(repo.parsed) // objects come file by file
			}
			object, err := repo.read(d)
			if err != nil {
				return nil, err
			}
			d.APIVersion = object.str("apiVersion")
		}
		refs = append(refs, d.Ref)
	}
	return sets.Distinct(refs), nil
}
