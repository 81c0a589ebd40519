package op

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// pinned names a target by its whole ID and its file, if it can be found. After a
// step that moves namespaces, only its file is filled in, since the index has the old ID.
func pinned(index *catalog.Index, target model.Target, accept catalog.Accepts, moved bool) model.Target {
	id := target.Workload
	if _, short, ok := strings.Cut(id, ":"); ok && moved && !strings.HasPrefix(id, model.FilePrefix) {
		id = short
	}
	r := index.Names().Only(id, target.File, accept)
	if r == nil {
		return target
	}
	if !moved {
		target.Workload = r.ID
	}
	// A file that was given may have a line, which tells two workloads of one file apart.
	target.File = cmp.Or(target.File, r.File)
	return target
}

// cutLine splits "path:line". The line is 0 if there is none.
func cutLine(index *catalog.Index, file string) (string, int) {
	if colon := strings.LastIndex(file, ":"); colon > 0 && index.File(file) == nil {
		if line, err := strconv.Atoi(file[colon+1:]); err == nil {
			return model.CleanPath(file[:colon]), line
		}
	}
	return model.CleanPath(file), 0
}

// NamesTwin reports whether a resolved request names an object by its line, or one whose ID another has too.
func (r Request) NamesTwin(index *catalog.Index) bool {
	return r.Environment == "" && slices.ContainsFunc(r.Info().Targets, func(target model.Target) bool {
		_, line := cutLine(index, target.File)
		return line > 0 || index.Names().Count(target.Workload) > 1
	})
}

// Aimed returns the request with the lines at which the objects that it named at [Options.SeenAt] are now.
// It refuses if one of them is gone, or cannot be told from another with its ID.
func (r Request) Aimed(in Input) (Request, error) {
	if r.SeenAt == "" || r.Environment != "" {
		return r, nil
	}
	changed, err := in.History.ChangedSince(r.SeenAt)
	if err != nil {
		return r, err
	}
	a := aimer{Input: in, seenAt: r.SeenAt, changed: changed, files: map[string]*followedFile{}}
	moved := map[string]string{}
	for _, target := range r.Info().Targets {
		if moved[target.File], err = a.aim(target); err != nil {
			return r, err
		}
	}
	r.SeenAt = ""
	return r.MovePaths(func(file string) string { return cmp.Or(moved[file], file) }), nil
}

type aimer struct {
	Input
	seenAt  string
	changed []string
	files   map[string]*followedFile
}

// followedFile has the objects of a file as they were and are, and which has become which.
type followedFile struct {
	old, now                   []catalog.Version
	oldResources, nowResources []*manifest.Resource
	found                      []int
}

func (a *aimer) follow(path string) (*followedFile, error) {
	if f := a.files[path]; f != nil {
		return f, nil
	}
	old, now, err := a.thenAndNow(a.seenAt, path)
	f := &followedFile{}
	f.old, f.oldResources = catalog.Versions(path, old)
	f.now, f.nowResources = catalog.Versions(path, now)
	f.found, a.files[path] = catalog.Follow(f.old, f.now), f
	return f, err
}

// aim returns a target's file, with its new line if it had one.
func (a *aimer) aim(target model.Target) (string, error) {
	path, line := cutLine(a.Index, target.File)
	if _, changed := slices.BinarySearch(a.changed, path); !changed || !a.IsManifest(path) {
		return target.File, nil
	}
	f, err := a.follow(path)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(f.oldResources, func(r *manifest.Resource) bool {
		return line == 0 && r.ID == target.Workload || r.Line <= line && line <= r.EndLine
	})
	if i < 0 || line == 0 && f.found[i] == catalog.Gone {
		return target.File, nil // looking it up says what is wrong
	}
	swapped := false
	if j := f.found[i]; j >= 0 && f.now[j].Text != f.old[i].Text {
		swapped, err = a.cameFromElsewhere(f.now[j])
	}
	switch {
	case err != nil:
		return "", err
	case f.found[i] < 0 || swapped:
		return "", refused(path, 0, "the file has changed, and the "+f.old[i].ID+" that was meant is gone or cannot be told from another with that ID; choose it again")
	case line == 0:
		return target.File, nil
	}
	return path + ":" + strconv.Itoa(f.nowResources[f.found[i]].Line), nil
}

// cameFromElsewhere reports whether an object is, to the byte, one that another file had and has no longer.
func (a *aimer) cameFromElsewhere(object catalog.Version) (bool, error) {
	for _, path := range a.changed {
		old, now, err := a.thenAndNow(a.seenAt, path)
		if err != nil {
			return false, err
		}
		if text := []byte(object.Text); path != object.File && bytes.Contains(old, text) && !bytes.Contains(now, text) {
			return true, nil
		}
	}
	return false, nil
}
