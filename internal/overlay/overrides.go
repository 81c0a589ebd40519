package overlay

import (
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
)

// overlayOf returns the mapping whose "images" and "patches" apply to a workload's root, and to no copy of it that must stay as it is.
func (p *planner) overlayOf(w *Workload, readers map[string][]string) (file string, at address, err error) {
	b := w.build
	spared := slices.ContainsFunc(p.state.builds, func(other *builtRoot) bool {
		twin := other.object(w.rendered.File)
		return other.in.roles[b.in.own] != 0 && p.workloads[twin] != nil && p.wanted[twin] == nil
	})
	switch d := b.in.root.declared; {
	case b.in.own != "" && len(readers[b.in.own]) == 0 && !spared:
		return b.in.own, address{}, nil
	// Argo CD's settings for kustomize are for a folder that has a kustomization.
	case d != nil && (d.kind == RootFlux || b.in.own != ""):
		return d.file, address{document: d.document, path: d.settingsAt}, nil
	}
	return "", address{}, refuse(Place{File: b.in.root.Path}, "%s has no kustomization of its own to hold an override; add one that includes this folder", p.environment)
}

func (p *planner) addOverrides(wishes []*wish, readers map[string][]string) error {
	var workloads []*Workload
	patched := map[*Workload][]*wish{}
	for _, w := range wishes {
		file, at, err := p.overlayOf(w.workload, readers)
		if err != nil {
			return err
		}
		if name := manifest.SplitImage(w.old).Name; suitsEntry(w, wishes) {
			if p.drafts.isFirst(file, at, "images", name) {
				p.addEntry(w, file, at)
			}
			continue
		}
		workloads, patched[w.workload] = append(workloads, w.workload), append(patched[w.workload], w)
	}
	for _, w := range distinct(workloads) {
		file, at, _ := p.overlayOf(w, readers)
		if err := p.addPatch(w, patched[w], file, at); err != nil {
			return err
		}
	}
	return nil
}

// suitsEntry reports whether an entry of "images", which reaches every container with the image's name, does just what is wished.
func suitsEntry(w *wish, wishes []*wish) bool {
	isContainer := func(w *wish) bool {
		n := len(w.keys)
		return n > 3 && w.keys[n-1] == "image" && (w.keys[n-3] == "containers" || w.keys[n-3] == "initContainers")
	}
	name, want := manifest.SplitImage(w.old).Name, manifest.SplitImage(w.text)
	if !isContainer(w) || want.Tag+want.Digest == "" {
		return false
	}
	users := 0
	for _, other := range w.workload.build.index().Workloads {
		for _, c := range other.Containers {
			if runs(other) && manifest.SplitImage(c.Image).Name == name {
				users++
			}
		}
	}
	for _, other := range wishes {
		if other.workload.build == w.workload.build && isContainer(other) && other.text == w.text && manifest.SplitImage(other.old).Name == name {
			users--
		}
	}
	return users == 0
}

func (p *planner) addEntry(w *wish, file string, at address) {
	old, want := manifest.SplitImage(w.old), manifest.SplitImage(w.text)
	images := at.join(editor.Key("images"))
	if root := w.workload.build.in.root; root.Kind == RootArgo && file == root.File {
		text := w.text
		if want.Name != old.Name {
			text = old.Name + "=" + text
		}
		p.drafts.edit(file, images, func(path editor.Path) editor.Edit { return editor.Append(path, editor.String(text)) })
		return
	}
	// An entry that only renames the image gets the version too.
	for i, entry := range p.drafts.node(file, images).Items() {
		if newName, _ := entry.Get(editor.Keys("newName")); newName.Text() == old.Name {
			p.editEntry(file, images.join(editor.Index(i)), old, want)
			return
		}
	}
	if want.Name == old.Name {
		want.Name = ""
	}
	entry := mapping("name", old.Name, "newName", want.Name, "newTag", want.Tag, "digest", want.Digest)
	p.drafts.edit(file, images, func(path editor.Path) editor.Edit { return editor.Append(path, editor.Mapping(entry...)) })
}

// mapping takes keys and values in turn, and leaves out empty values.
func mapping(pairs ...string) []editor.Field {
	var fields []editor.Field
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			fields = append(fields, editor.Field{Key: pair[0], Value: editor.String(pair[1])})
		}
	}
	return fields
}

func (p *planner) addPatch(w *Workload, wishes []*wish, file string, at address) error {
	documents := w.provenance().documents
	if len(documents) == 0 {
		return refuse(Place{File: w.Root}, "where %s comes from could not be traced; edit the files", w.ID)
	}
	defined, namespace := documents[0], ""
	for _, other := range p.workloads {
		if other != w && other.build == w.build && len(other.Sources) > 0 && other.provenance().documents[0].name == defined.name && other.Kind == w.Kind {
			namespace = w.Namespace
		}
	}
	object := w.build.objects[slices.IndexFunc(w.build.objects, func(o object) bool { return o.file == w.rendered.File })]
	// Kustomize merges the items of a list by name only in Kubernetes' own kinds.
	group, _, _ := strings.Cut(object.apiVersion, "/")
	var merged, replaced []*wish
	for _, each := range wishes {
		if each.inList() && (!slices.Contains([]string{"v1", "apps", "batch"}, group) || slices.Contains(each.names, "")) {
			replaced = append(replaced, each)
		} else {
			merged = append(merged, each)
		}
	}
	var patches []editor.Value
	if len(merged) > 0 {
		identity := &wish{leaf: leaf{keys: []string{"metadata", "name"}, names: []string{notAnItem, notAnItem}, text: defined.name}}
		fields := append(mapping("apiVersion", object.apiVersion, "kind", w.Kind), mergeFields(append([]*wish{identity}, merged...), 0)...)
		patches = append(patches, editor.Mapping(fields...))
	}
	if len(replaced) > 0 {
		patches = append(patches, operationsOf(replaced))
	}
	target := editor.Field{Key: "target", Value: editor.Mapping(mapping("kind", w.Kind, "name", defined.name, "namespace", namespace)...)}
	for _, patch := range patches {
		written, err := editor.Apply(nil, editor.Set(nil, patch))
		if err != nil {
			return refusalIn(file, err)
		}
		if !p.drafts.isFirst(file, at, w.Kind, defined.name, namespace, string(written.Bytes)) {
			continue
		}
		entry := []editor.Field{{Key: "patch", Value: editor.Literal(string(written.Bytes))}}
		if file == w.build.in.own {
			entry = mapping("path", path.Base(p.drafts.create(file, fileName(defined.name)+"-"+fileName(w.Kind), written.Bytes)))
		}
		p.drafts.edit(file, at.join(editor.Key("patches")), func(path editor.Path) editor.Edit {
			return editor.Append(path, editor.Mapping(append(entry, target)...))
		})
	}
	return nil
}

func fileName(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
}

// splitAt groups wishes by their key at a depth, in order.
func splitAt(wishes []*wish, depth int) [][]*wish {
	var groups [][]*wish
	for _, w := range wishes {
		if i := slices.IndexFunc(groups, func(group []*wish) bool { return group[0].keys[depth] == w.keys[depth] }); i >= 0 {
			groups[i] = append(groups[i], w)
		} else {
			groups = append(groups, []*wish{w})
		}
	}
	return groups
}

// mergeFields is the part of a strategic merge patch below the wishes' first keys.
func mergeFields(wishes []*wish, depth int) []editor.Field {
	var fields []editor.Field
	for _, group := range splitAt(wishes, depth) {
		first := group[0]
		field := editor.Field{Key: first.keys[depth]}
		switch {
		case len(first.keys) == depth+1:
			field.Value = first.value()
		case first.names[depth+1] == notAnItem:
			field.Value = editor.Mapping(mergeFields(group, depth+1)...)
		default:
			var items []editor.Value
			for _, item := range splitAt(group, depth+1) {
				items = append(items, editor.Mapping(append(mapping("name", item[0].names[depth+1]), mergeFields(item, depth+2)...)...))
			}
			field.Value = editor.List(items...)
		}
		fields = append(fields, field)
	}
	return fields
}

// operationsOf is a JSON patch. It goes by position, so it tests each item's name first.
func operationsOf(wishes []*wish) editor.Value {
	pointer := func(keys []string) string {
		return strings.NewReplacer("~", "~0", "/", "~1", "\x00", "/").Replace("\x00" + strings.Join(keys, "\x00"))
	}
	var operations []editor.Value
	for _, w := range wishes {
		for i, name := range w.names {
			if name != notAnItem && name != "" {
				operations = append(operations, editor.Mapping(mapping("op", "test", "path", pointer(w.keys[:i+1])+"/name", "value", name)...))
			}
		}
		operation := mapping("op", "remove", "path", pointer(w.keys))
		if !w.remove {
			operation = append(mapping("op", "add", "path", pointer(w.keys)), editor.Field{Key: "value", Value: w.value()})
		}
		operations = append(operations, editor.Mapping(operation...))
	}
	return editor.List(operations...)
}
