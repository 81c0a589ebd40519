package repair

import (
	"bytes"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// An object that moves to another file takes its damage along.

// ObjectName is what an object keeps when it moves, even to another namespace.
func ObjectName(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// Objects returns the [ObjectName] of each object in a file.
func Objects(src []byte) map[string]bool {
	names := map[string]bool{}
	for id := range identitiesIn(src) {
		if id != (identity{}) {
			names[ObjectName(id.kind, id.name)] = true
		}
	}
	return names
}

func (d *document) name() string {
	id := identify(d.root)
	return ObjectName(id.kind, id.name)
}

// gathered is the current version with the objects that have moved away put back in their places.
func (f File) gathered() []byte {
	if len(f.Moved) == 0 {
		return f.Current
	}
	damaged, damagedErr := yamlsrc.Parse(f.Damaged)
	current, currentErr := yamlsrc.Parse(f.Current)
	if damagedErr != nil || currentErr != nil {
		return f.Current
	}
	here := newVersion(current)
	header, rest := here.header, slices.Clone(here.written)
	var body []byte
	add := func(marker []byte, d *document) {
		if len(body) > 0 && !bytes.HasSuffix(body, []byte("\n")) {
			body = append(body, '\n')
		}
		if bytes.HasPrefix(d.body, []byte("---")) {
			marker = nil
		} else if len(body) > 0 && len(marker) == 0 {
			marker = []byte("---\n")
		}
		body = append(append(body, marker...), d.body...)
	}
	for place, was := range newVersion(damaged).written {
		same := func(d *document) bool { return d.name() == was.name() }
		if i := slices.IndexFunc(rest, same); i >= 0 {
			add(was.marker, rest[i])
			rest = slices.Delete(rest, i, i+1)
		} else if file, err := yamlsrc.Parse(f.Moved[was.name()].Content); err == nil {
			there := newVersion(file)
			if i := slices.IndexFunc(there.written, same); i >= 0 {
				add(was.marker, there.written[i])
				if place == 0 && i == 0 && len(header) == here.top() {
					header = there.header
				}
			}
		}
	}
	for _, d := range rest {
		add(d.marker, d)
	}
	return slices.Concat(header, body)
}

// reportMoved lists the losses of objects that are now in other files.
func (j *job) reportMoved() {
	if len(j.Moved) == 0 {
		return
	}
	before, err := yamlsrc.Parse(j.Before)
	if err != nil {
		return
	}
	documents := newVersion(before).written
	remains := lossKeys(diff.Compare([]model.FileChange{{Path: j.origin, Before: j.Before, After: j.gathered()}}).Losses)
	for _, loss := range j.losses[j.origin] {
		_, name, _ := strings.Cut(loss.Resource, ":")
		for _, d := range documents {
			if loss.Resource == "" && d.line <= loss.Line {
				name = d.name()
			}
		}
		if home, moved := j.Moved[name]; moved && remains[lossKey(loss)] && !j.deliberate[lossKey(loss)] {
			j.gap(loss.Line, "The object has moved to %s since, so this loss remains (%s): %s", home.Path, loss.Kind, loss.Text)
		}
	}
}

// Homes lists the files to which objects have moved.
func (f File) Homes() (paths []string) {
	for _, home := range f.Moved {
		paths = append(paths, home.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
