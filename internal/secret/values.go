package secret

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Values are a repository's secret values. They do not change, and are safe for
// concurrent use. With a nil Values, only credentials under their names are hidden.
type Values struct {
	entries   []Entry
	copies    []Copy
	chartKeys []string
	// certain are hidden however short or common they are.
	certain []string

	files map[string]File
	// isName reports whether a value is part of an object's name, an image or a path. Those are
	// on every page, and hiding one in a diff would only tell that a Secret has it too.
	isName func(string) bool
	// folder is where the paths that are asked about start.
	folder string

	// inRendering is set for the result of Rendered.
	inRendering bool

	finder   func() *finder
	rendered func() *Values
}

// Tree is where the files that generators name are found.
type Tree struct {
	Paths func() ([]string, error)
	// Read returns nil for a file that is not there.
	Read func(path string) ([]byte, error)
}

// New returns an empty set.
func New(isName func(value string) bool) *Values { return (&Values{isName: isName}).sealed() }

// With returns the values with those of some more sources.
func (v *Values) With(tree Tree, sources ...Sources) (*Values, error) {
	more := &Values{files: map[string]File{}}
	for _, s := range sources {
		more.entries, more.copies = append(more.entries, s.Entries...), append(more.copies, s.Copies...)
		more.chartKeys = append(more.chartKeys, s.ChartKeys...)
		for _, file := range s.Files {
			names, err := file.in(tree)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				content, err := tree.Read(name)
				if err != nil {
					return nil, err
				}
				if more.entries = append(more.entries, file.entries(content)...); !file.IsPatch {
					more.files[name] = file
				}
			}
		}
	}
	return v.And(more.sealed()), nil
}

// WithTexts returns the values with some more, which are hidden however short or common they are.
func (v *Values) WithTexts(texts ...string) *Values {
	var lines []string
	for _, text := range texts {
		lines = append(lines, Copy{}.partsOf(text)...)
	}
	return v.And((&Values{certain: lines}).sealed())
}

// And returns the values of both.
func (v *Values) And(other *Values) *Values {
	if v == nil || other == nil || v == other {
		return cmp.Or(v, other)
	}
	both := &Values{entries: slices.Concat(v.entries, other.entries), copies: slices.Concat(v.copies, other.copies), certain: slices.Concat(v.certain, other.certain),
		chartKeys: slices.Concat(v.chartKeys, other.chartKeys), files: map[string]File{}, isName: v.isName}
	maps.Copy(both.files, v.files)
	maps.Copy(both.files, other.files)
	return both.sealed()
}

func (v *Values) sealed() *Values {
	v.finder = sync.OnceValue(func() *finder { return newFinder(v.distinctive()) })
	v.rendered = sync.OnceValue(func() *Values {
		r := *v
		r.inRendering = true
		r.finder = sync.OnceValue(func() *finder { return newFinder(slices.Concat(v.distinctive(), v.copied(), v.givenToCharts())) })
		return &r
	})
	return v
}

// Rendered returns the values to hide in what a build gives. There, one that a replacement
// copies from a Secret is hidden however short or common it is, and so is what a chart is given from one.
func (v *Values) Rendered() *Values {
	if v == nil {
		return nil
	}
	return v.rendered()
}

// From returns the values for files whose paths start at a folder.
func (v *Values) From(folder string) *Values {
	if v == nil {
		return nil
	}
	moved := *v
	moved.folder = folder
	return &moved
}

// IsFile reports whether a Secret generator reads a file, so that all of it is secret.
func (v *Values) IsFile(name string) bool {
	if v == nil {
		return false
	}
	_, is := v.files[path.Join(v.folder, name)]
	return is
}

// InFile lists the values in a version of a file that a generator reads.
func (v *Values) InFile(name string, content []byte) []Entry {
	if !v.IsFile(name) {
		return nil
	}
	return v.files[path.Join(v.folder, name)].entries(content)
}

// Hide replaces each secret value in a text with the [Placeholder]. It keeps the lines.
func (v *Values) Hide(text string) string {
	if v != nil && v.inRendering {
		text = v.finder().hideEncoded(text)
	}
	if v != nil {
		text = v.finder().hide(text)
	}
	return hideWritten(text)
}

// HideEach is [Values.Hide] in place.
func (v *Values) HideEach(texts ...*string) {
	for _, text := range texts {
		*text = v.Hide(*text)
	}
}

// HideIn is [Values.Hide] for text of a file. Of one that a generator reads, only the indentation is left.
func (v *Values) HideIn(file, text string) string {
	if !v.IsFile(file) {
		return v.Hide(text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if content := strings.Trim(line, " \t\r\n\uFEFF"); content != "" {
			line = strings.Replace(line, content, Placeholder, 1)
		}
		out.WriteString(line)
	}
	return out.String()
}

// HideLines is [Values.HideIn] for lines that follow each other, and have no line feed.
func (v *Values) HideLines(file string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	text := strings.Join(lines, "\n")
	if !v.opensWithCredential(lines[0]) {
		return strings.Split(v.HideIn(file, text), "\n")
	}
	return strings.Split(v.HideIn(file, "name: password\n"+text), "\n")[1:]
}

// opensWithCredential is for the first line of an excerpt, which may be a variable's value without the line that names it.
func (v *Values) opensWithCredential(line string) bool {
	m := valueLine.FindStringSubmatch(line)
	return v != nil && m != nil && slices.ContainsFunc(v.entries, func(e Entry) bool { return e.Plain && e.Value == strings.Trim(m[1], `"'`) })
}
