package op

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// kind is empty for what is no object.
func (d *document) kind() string {
	kind, _, _ := strings.Cut(d.ShortID, "/")
	return kind
}

func (d *document) isObject() bool { return d.ID != "" && d.ID != onlyComments }

// newcomers lists the documents that have been added, or given another ID, since the commit.
func (r *reversal) newcomers() []*document {
	known := map[*document]bool{}
	for done, now := range r.is {
		known[now] = now != nil && now.ID == done.ID
	}
	return slices.DeleteFunc(r.now.documents(), func(d *document) bool { return known[d] })
}

// restored lists the objects whose ID the commit took away, by deleting or renaming them.
func (r *reversal) restored() []*document {
	kept := map[*document]bool{}
	for done, was := range r.was {
		kept[was] = was.ID == done.ID
	}
	return slices.DeleteFunc(r.before.documents(), func(d *document) bool { return kept[d] || !d.isObject() })
}

// mayConcern returns a test for the other files that the revert must look in: those that its
// documents may have moved to, or that have others like them. It is nil if there is no need.
func (r *reversal) mayConcern() func(name string, then, now []byte) bool {
	missing := r.missing()
	sought := slices.Concat(missing, r.restored())
	if len(sought) == 0 {
		return nil
	}
	// What the commit added may have another name by now.
	kinds := map[string]bool{}
	for _, d := range missing {
		if r.was[d] == nil && d.isObject() {
			kinds[d.kind()] = true
		}
	}
	return func(name string, then, now []byte) bool {
		for kind := range kinds {
			if bytes.Contains(bytes.ToLower(now), []byte(kind)) {
				return true
			}
		}
		return slices.ContainsFunc(sought, func(d *document) bool {
			_, objectName, isObject := strings.Cut(d.ShortID, "/")
			if !isObject {
				return (then == nil) != (now == nil) || now != nil && path.Base(name) == path.Base(d.File)
			}
			return bytes.Contains(then, []byte(objectName)) || bytes.Contains(now, []byte(objectName))
		})
	}
}

// checkRenamed refuses if a document that the commit added is gone, and one that has come since may be it under another name.
func (r *reversal) checkRenamed() error {
	gone := slices.DeleteFunc(r.missing(), func(d *document) bool { return r.was[d] != nil })
	if len(gone) == 0 {
		return nil
	}
	followed, earlier := valueSet(r.is), r.before.documents()
	candidates := slices.DeleteFunc(r.now.documents(), func(d *document) bool {
		return followed[d] || slices.ContainsFunc(earlier, func(was *document) bool { return was.ID == d.ID && (d.isObject() || was.Text == d.Text) })
	})
	alike := follow(gone, candidates, func(d *document) catalog.Version { return catalog.Version{File: d.File, ID: d.kind(), Text: d.Text} })
	for _, done := range gone {
		now, found := alike[done]
		if at := slices.IndexFunc(candidates, func(d *document) bool { return d.isObject() && d.ShortID == done.ShortID }); at >= 0 {
			now, found = candidates[at], true
		}
		if now = cmp.Or(now, done); found {
			return conflictAt(now.File, now.line, cmp.Or(done.ID, "what this change added")+" may have been renamed or rewritten since")
		}
	}
	return nil
}

// checkDuplicates refuses to bring back an object whose ID another has taken since. Overlays repeat
// IDs by design, so for files under two kustomizations that is left to the check of their builds.
func (r *reverter) checkDuplicates(reversal *reversal) error {
	byID, renamed := map[string][]*document{}, valueSet(reversal.was)
	for _, d := range reversal.newcomers() {
		byID[d.ID] = append(byID[d.ID], d)
	}
	for _, was := range reversal.restored() {
		for _, other := range byID[was.ID] {
			// One that is back in its own file is compared with what it was, and so is one that has its old ID again.
			if !renamed[was] && other.in == reversal.home(was.File) || reversal.became(was) == other {
				continue
			}
			own, ownErr := kustomizationOver(was.File, func(name string) ([]byte, error) { return r.History.Read(r.past.Parent, name) })
			others, othersErr := kustomizationOver(other.File, func(name string) ([]byte, error) { return filetree.ReadIfExists(r.Tree, name) })
			if err := cmp.Or(ownErr, othersErr); err != nil {
				return err
			}
			if own == "" || others == "" || own == others {
				return conflictAt(other.File, other.line, was.ID+" has been added again here, and the revert would define it a second time in "+was.File)
			}
		}
	}
	return nil
}

// became gives a document of before as it is now, or nil.
func (r *reversal) became(was *document) *document {
	for done, earlier := range r.was {
		if earlier != was {
			continue
		}
		if now, there := r.is[done]; there || !bytes.Equal(r.now[was.File].src, was.in.src) {
			return now
		}
		return r.now[was.File].documents[slices.Index(was.in.documents, was)]
	}
	return nil
}

// kustomizationOver returns the nearest folder above a file that has a kustomization, or "".
func kustomizationOver(file string, read func(string) ([]byte, error)) (string, error) {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		for _, name := range model.KustomizationNames {
			if src, err := read(path.Join(dir, name)); src != nil || err != nil {
				return dir, err
			}
		}
	}
	return "", nil
}

// undoLineEnds gives a file that had one kind of line end that kind again, on later lines too, if the commit brought in the other.
func (r *reversal) undoLineEnds() {
	for _, name := range slices.Sorted(maps.Keys(r.before)) {
		before, after, home := r.before[name], r.after[name], r.home(name)
		if !bytes.Contains(before.src, []byte("\n")) || before.mixed || !bytes.Contains(after.src, []byte("\n")) || !after.mixed && after.lineEnd == before.lineEnd {
			continue
		}
		// A later change of the whole file's line ends stays, and so do those of a file that its documents have joined.
		if home != nil && (home.lineEnd == after.lineEnd || home.lineEnd == before.lineEnd) && (home.path == name || r.after[home.path].src == nil) {
			home.setLineEnds(before.lineEnd)
			home.edited = home.src != nil
		}
		after.setLineEnds(before.lineEnd)
	}
}

func (f *splitFile) setLineEnds(end string) {
	f.lineEnd = end
	for _, d := range f.documents {
		d.Text, d.separator = endLines(d.Text, end), endLines(d.separator, end)
	}
}

func endLines(text, end string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", end)
}
