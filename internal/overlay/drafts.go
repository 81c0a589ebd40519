package overlay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
)

// drafts collects edits, so that each file goes through the editor once.
type drafts struct {
	source  *snapshot
	edits   map[string][]pendingEdit
	created map[string][]byte
	done    map[string]bool
}

type pendingEdit struct {
	at   address
	edit editor.Edit
}

func newDrafts(source *snapshot) *drafts {
	return &drafts{source: source, edits: map[string][]pendingEdit{}, created: map[string][]byte{}, done: map[string]bool{}}
}

func (d *drafts) edit(file string, at address, edit func(editor.Path) editor.Edit) {
	d.edits[file] = append(d.edits[file], pendingEdit{at, edit(at.path).InDocument(at.document)})
}

// isFirst reports whether a step is new. Roots that share a file ask for the same one, and adding or removing an item must not repeat.
func (d *drafts) isFirst(file string, at address, step ...string) bool {
	key := fmt.Sprintf("%q %q %q", file, at, step)
	first := !d.done[key]
	d.done[key] = true
	return first
}

func (d *drafts) remove(file string, at address) {
	if d.isFirst(file, at) {
		d.edit(file, at, func(path editor.Path) editor.Edit { return editor.Delete(path).Prune() })
	}
}

// create adds a file beside another, with that one's line ends and a name that is free.
func (d *drafts) create(beside, stem string, content []byte) string {
	name := path.Join(path.Dir(beside), stem+".yaml")
	for i := 2; d.source.isFile(name) || d.created[name] != nil; i++ {
		name = path.Join(path.Dir(beside), stem+"-"+strconv.Itoa(i)+".yaml")
	}
	if neighbour, _ := d.source.read(beside); bytes.Contains(neighbour, []byte("\r\n")) {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	d.created[name] = content
	return name
}

// node reads a file as it was. What is not there is a null.
func (d *drafts) node(file string, at address) editor.Node {
	src, _ := d.source.read(file) // a build has read it
	if at.host != nil {
		src = []byte(d.node(file, *at.host).Text())
	}
	documents, _ := editor.Documents(src)
	if at.document >= len(documents) {
		return editor.Node{}
	}
	node, _ := documents[at.document].Get(at.path)
	return node
}

func (d *drafts) has(file string, at address) bool { return d.node(file, at).Kind() != editor.KindNull }

func refusalIn(file string, err error) error {
	if refusal, ok := errors.AsType[*editor.Error](err); ok {
		return &manifest.Error{Reason: manifest.ReasonRefused, File: file, Line: refusal.Line, Message: refusal.Message, Err: err}
	}
	return err
}

// inOrder puts the removal of list items last, and from the end, so that every index holds.
func inOrder(pending []pendingEdit) []editor.Edit {
	itemOf := func(p pendingEdit) int {
		if len(p.at.path) != 1 {
			return 0
		}
		text := p.at.path[0].String()
		index, err := strconv.Atoi(text[1:max(1, len(text)-1)])
		if err != nil || p.at.path[0] != editor.Index(index) {
			return 0
		}
		return maxValues - index
	}
	slices.SortStableFunc(pending, func(a, b pendingEdit) int { return cmp.Compare(itemOf(a), itemOf(b)) })
	edits := make([]editor.Edit, len(pending))
	for i, p := range pending {
		edits[i] = p.edit
	}
	return edits
}

func (d *drafts) files() ([]manifest.FileChange, error) {
	var files []manifest.FileChange
	for name, content := range d.created {
		files = append(files, manifest.FileChange{Path: name, After: content})
	}
	for name, pending := range d.edits {
		before, err := d.source.read(name)
		if err != nil {
			return nil, err
		}
		var direct []pendingEdit
		inline := map[string][]pendingEdit{}
		for _, p := range pending {
			if p.at.host == nil {
				direct = append(direct, p)
			} else {
				inline[p.at.host.String()] = append(inline[p.at.host.String()], p)
			}
		}
		for _, group := range inline {
			host := *group[0].at.host
			patch, err := editor.Apply([]byte(d.node(name, host).Text()), inOrder(group)...)
			if err != nil {
				line, _ := d.node(name, host).Position()
				return nil, refuse(Place{name, line}, "in this patch: %v", err)
			}
			direct = append(direct, pendingEdit{host, editor.Set(host.path, editor.String(string(patch.Bytes))).InDocument(host.document)})
		}
		after, err := editor.Apply(before, inOrder(direct)...)
		if err != nil {
			return nil, refusalIn(name, err)
		}
		if !bytes.Equal(before, after.Bytes) {
			files = append(files, manifest.FileChange{Path: name, Before: before, After: after.Bytes})
		}
	}
	slices.SortFunc(files, func(a, b manifest.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}
