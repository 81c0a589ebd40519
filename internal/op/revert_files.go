package op

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/yamlsrc"
)

// splitFile is one version of a file, cut at its "---" lines. All of its lines are ended.
type splitFile struct {
	path string
	// src is nil if there is no such file.
	src       []byte
	documents []*document
	style     fileStyle
	// lineEnd is that of most lines, and mixed is set if some have the other.
	lineEnd       string
	mixed, edited bool
}

// fileStyle is what belongs to a file, whichever documents it has.
type fileStyle struct{ bom, opensWithSeparator, noFinalNewline bool }

type document struct {
	// Text is what follows the separator, and starts on line.
	catalog.Version
	separator string
	line      int
	in        *splitFile
}

// onlyComments stands for the ID of a document that has no value.
const onlyComments = "#"

var (
	separatorLine = regexp.MustCompile(`(?m)^---(?:[ \t][^\n]*|\r)?\n`)
	codeLine      = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)
)

func split(path string, src []byte) *splitFile {
	f := &splitFile{path: path, src: src, lineEnd: "\n"}
	text, bom := strings.CutPrefix(string(src), yamlsrc.BOM)
	lines, crlf := strings.Count(text, "\n"), strings.Count(text, "\r\n")
	if f.mixed = crlf > 0 && crlf < lines; 2*crlf > lines {
		f.lineEnd = "\r\n"
	}
	if f.style = (fileStyle{bom: bom, noFinalNewline: text != "" && !strings.HasSuffix(text, "\n")}); f.style.noFinalNewline {
		text += f.lineEnd
	}
	start, line, separator := 0, 1, ""
	for _, at := range append(separatorLine.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		body := text[start:at[0]]
		if body+separator != "" {
			d := &document{Version: catalog.Version{File: path, Text: body}, separator: separator, line: line, in: f}
			if objects, _ := catalog.Versions(path, []byte(body)); len(objects) == 1 {
				d.ID, d.ShortID = objects[0].ID, objects[0].ShortID
			} else if !codeLine.MatchString(body) && path != model.SettingsFile {
				d.ID, d.ShortID = onlyComments, onlyComments
			}
			f.documents = append(f.documents, d)
		}
		start, line, separator = at[1], line+strings.Count(body, "\n")+1, text[at[0]:at[1]]
	}
	f.style.opensWithSeparator = len(f.documents) > 0 && f.documents[0].separator != ""
	return f
}

func (f *splitFile) join() []byte {
	var text strings.Builder
	if f.style.bom {
		text.WriteString(yamlsrc.BOM)
	}
	for i, d := range f.documents {
		switch {
		case i > 0 && d.separator == "":
			text.WriteString("---" + f.lineEnd)
		case i > 0 || f.style.opensWithSeparator || strings.TrimSpace(d.separator) != "---":
			text.WriteString(d.separator)
		}
		text.WriteString(d.Text)
	}
	if f.style.noFinalNewline {
		return []byte(strings.TrimSuffix(strings.TrimSuffix(text.String(), "\n"), "\r"))
	}
	return append([]byte{}, text.String()...)
}

// follow pairs documents. One that is left out is gone, and one that is paired with nil cannot be told from another.
func follow(from, to []*document, version func(*document) catalog.Version) map[*document]*document {
	versions := func(documents []*document) (all []catalog.Version) {
		for _, d := range documents {
			all = append(all, version(d))
		}
		return all
	}
	pairs := map[*document]*document{}
	for i, j := range catalog.Follow(versions(from), versions(to)) {
		if j >= 0 {
			pairs[from[i]] = to[j]
		} else if j == catalog.Unsure {
			pairs[from[i]] = nil
		}
	}
	return pairs
}

func asWritten(d *document) catalog.Version { return d.Version }

// splitTree has some files of one version of the tree, by path.
type splitTree map[string]*splitFile

func (t splitTree) documents() (all []*document) {
	for _, path := range slices.Sorted(maps.Keys(t)) {
		all = append(all, t[path].documents...)
	}
	return all
}

// reversal takes a commit back document by document, since those are what later commits move about.
type reversal struct {
	// before has the commit's files. after and now may have more, into which documents have moved.
	before, after, now splitTree
	// was and is give a document of after as it was before, and as it is now.
	was, is map[*document]*document
	// placed gives a document of before as it is now, if the commit did not move it, and returning does if it did.
	placed, returning map[*document]*document
}

func newReversal(done []model.FileChange, now map[string][]byte) *reversal {
	r := &reversal{before: splitTree{}, after: splitTree{}, now: splitTree{}, placed: map[*document]*document{}, returning: map[*document]*document{}}
	for _, file := range done {
		versions := [][]byte{file.Before, file.After, now[file.Path]}
		// The settings file comes and goes with its first and last entry.
		ownSettings := file.Path == model.SettingsFile && slices.ContainsFunc(versions[:2], func(src []byte) bool { return bytes.HasPrefix(src, []byte(settings.Header)) })
		for i, tree := range []splitTree{r.before, r.after, r.now} {
			if tree[file.Path] = split(file.Path, versions[i]); ownSettings && versions[i] == nil {
				tree[file.Path].documents = split(file.Path, []byte(settings.Header)).documents
				tree[file.Path].documents[0].in = tree[file.Path]
			}
		}
	}
	r.was, r.is = follow(r.after.documents(), r.before.documents(), asWritten), follow(r.after.documents(), r.now.documents(), asWritten)
	maps.DeleteFunc(r.was, func(_, was *document) bool { return was == nil })
	// What the commit renamed is known by its text.
	paired := valueSet(r.was)
	for d, was := range follow(
		slices.DeleteFunc(r.after.documents(), func(d *document) bool { return r.was[d] != nil }),
		slices.DeleteFunc(r.before.documents(), func(d *document) bool { return paired[d] }),
		func(d *document) catalog.Version { return catalog.Version{File: d.File, ID: d.ID, Text: d.Text} },
	) {
		if was != nil {
			r.was[d] = was
		}
	}
	return r
}

func valueSet(pairs map[*document]*document) map[*document]bool {
	set := map[*document]bool{}
	for _, d := range pairs {
		set[d] = true
	}
	return set
}

// missing lists the documents that the commit left in its files, and that are no longer there.
func (r *reversal) missing() []*document {
	return slices.DeleteFunc(r.after.documents(), func(d *document) bool { _, there := r.is[d]; return there })
}

// widen also looks in files that the commit did not touch, given as they were then and are now.
func (r *reversal) widen(since []model.FileChange) {
	for _, file := range since {
		r.after[file.Path], r.now[file.Path] = split(file.Path, file.Before), split(file.Path, file.After)
	}
	r.is = follow(r.after.documents(), r.now.documents(), asWritten)
}

func conflictAt(file string, line int, what string) error {
	return refused(file, line, what+"; revert the later change first, or make the edit directly")
}

const changedAgain = "what this change touched has changed again since"

// files returns the new versions.
func (r *reversal) files() (files []model.FileChange, err error) {
	paths := slices.Sorted(maps.Keys(r.before))
	leaving := map[*document]bool{}
	r.undoLineEnds()
	for _, path := range paths {
		if err := r.undoDocuments(path, leaving); err != nil {
			return nil, err
		}
	}
	for _, f := range r.now {
		f.documents = slices.DeleteFunc(f.documents, func(d *document) bool { return leaving[d] })
	}
	for _, path := range paths {
		if err := r.bringBack(path); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.now)) {
		f := r.now[path]
		if !f.edited {
			continue
		}
		text := f.join()
		empty := len(f.documents) == 0 || path == model.SettingsFile && (string(text) == settings.Header || settings.IsEmpty(text))
		if before := r.before[path]; empty && (before == nil || !model.SameContent(text, before.src)) {
			text = nil
		}
		files = append(files, model.FileChange{Path: path, Before: f.src, After: text})
	}
	return files, nil
}

// undoDocuments takes back what the commit did to the documents that it left in a file, and notes those that it put there.
func (r *reversal) undoDocuments(path string, leaving map[*document]bool) error {
	lastLine := 0
	for _, done := range r.after[path].documents {
		was := r.was[done]
		now, there := r.is[done]
		stays := was != nil && was.File == path && was.line > lastLine
		if stays {
			lastLine, r.placed[was] = was.line, now
		}
		switch {
		case stays && was.Text == done.Text && was.separator == done.separator:
			continue
		case !there && (was == nil || model.SameContent(r.now[path].src, r.before[path].src)):
			continue
		case !there:
			return conflictAt(path, done.line, cmp.Or(done.ID, "what this change touched")+" has been deleted or moved since, or renamed")
		case now == nil:
			return conflictAt(path, done.line, "several documents could now be the one that this change touched")
		case was == nil && withLineEnds(done.Text, done.in, now.in) != now.Text:
			return conflictAt(now.File, now.line+firstDifference(done.Text, now.Text)-1, changedAgain)
		}
		now.in.edited, leaving[now] = true, !stays
		if was == nil {
			continue
		}
		text, err := undoDocument(withLineEnds(was.Text, done.in, now.in), withLineEnds(done.Text, done.in, now.in), now.Text, path == model.SettingsFile)
		if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
			return conflictAt(now.File, now.line+conflict.Line-1, changedAgain)
		}
		now.Text, now.separator = text, undone(withLineEnds(was.separator, done.in, now.in), withLineEnds(done.separator, done.in, now.in), now.separator)
		if !stays {
			r.returning[was] = now
		}
	}
	return nil
}

// undone is the value from before a change, unless that has been changed again.
func undone[T comparable](before, after, now T) T {
	if now == after {
		return before
	}
	return now
}

// withLineEnds follows a later change of a whole file's line ends.
func withLineEnds(text string, from, to *splitFile) string {
	if from.lineEnd == to.lineEnd || from.src == nil || to.src == nil {
		return text
	}
	return endLines(text, to.lineEnd)
}

// home returns what has become of a file, which is nil if it has been deleted since the commit.
func (r *reversal) home(path string) *splitFile {
	if now := r.now[path]; now.src != nil || r.after[path].src == nil || len(now.documents) > 0 {
		return now
	}
	for _, d := range r.after[path].documents {
		if now := r.is[d]; now != nil {
			return now.in
		}
	}
	return nil
}

// bringBack returns to a file the documents that the commit took out of their places, each after the one that it followed.
func (r *reversal) bringBack(path string) error {
	before, after, home := r.before[path], r.after[path], r.home(path)
	if before.src == nil {
		return nil
	}
	if home != nil && (home.src == nil || after.src != nil && before.style != after.style) {
		home.edited, home.style = true, fileStyle{
			undone(before.style.bom, after.style.bom, home.style.bom),
			undone(before.style.opensWithSeparator, after.style.opensWithSeparator, home.style.opensWithSeparator),
			undone(before.style.noFinalNewline, after.style.noFinalNewline, home.style.noFinalNewline),
		}
		if home.src == nil {
			home.style, home.lineEnd = before.style, before.lineEnd
		}
	}
	followed := valueSet(r.is)
	var previous *document
	for _, was := range before.documents {
		if now, stayed := r.placed[was]; stayed {
			if now != nil && now.in == home {
				previous = now
			}
			continue
		}
		if home == nil {
			return conflictAt(path, was.line, "the file has been deleted or moved since")
		}
		returning := cmp.Or(r.returning[was], &document{Version: was.Version, separator: withLineEnds(was.separator, after, home)})
		if r.returning[was] == nil {
			returning.Text = withLineEnds(was.Text, after, home)
			// It may have been added again.
			again := slices.IndexFunc(home.documents, func(d *document) bool {
				return d.in == home && !followed[d] && d.ID == was.ID && (d.ID != onlyComments || d.Text == returning.Text)
			})
			if again >= 0 {
				if previous = home.documents[again]; previous.Text != returning.Text {
					return conflictAt(home.path, previous.line+firstDifference(returning.Text, previous.Text)-1, changedAgain)
				}
				followed[previous] = true
				continue
			}
		}
		at := slices.Index(home.documents, previous) + 1
		home.documents, home.edited, previous = slices.Insert(home.documents, at, returning), true, returning
	}
	return nil
}
