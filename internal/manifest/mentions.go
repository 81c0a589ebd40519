package manifest

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// Mention is a value that names something where Intact does not edit it. It never has the value, which may be secret.
type Mention struct {
	// Resource is nil in a document that is none.
	Resource *Resource
	Line     int
}

// Skip reports the mention, which is in file.
func (m Mention) Skip(file, reason string) model.Skip {
	if m.Resource == nil {
		return model.Skip{File: file, Line: m.Line, Resource: model.FilePrefix + file, Reason: reason}
	}
	return m.Resource.Skip(m.Line, reason)
}

// eachValue parses src, which f describes, and visits each value with its resource. An alias is visited, and its content is not.
func (f *File) eachValue(src []byte, start func(*scanner) (visit func(*Resource, *yamlnav.Cursor))) {
	// The scan has reported a file that does not parse.
	_ = yamlnav.Stream(f.Path, src, func(source *yamlnav.File) func(*yamlnav.Cursor) {
		visit := start(&scanner{File: &File{Path: f.Path}, source: source})
		var walk func(*Resource, *yamlnav.Cursor)
		walk = func(r *Resource, c *yamlnav.Cursor) {
			if c.Parent == nil || c.IsItem() && c.Parent.Key == "items" {
				r = f.resourceAt(source.Span(c.Written).Start)
			}
			// A saved object's status describes the cluster, not what is asked of it.
			if c.Key == "status" && c.Parent.Parent == nil && r != nil && !r.IsFile {
				return
			}
			if visit(r, c); !c.Borrowed {
				for child := range c.Children() {
					walk(r, child)
				}
			}
		}
		return func(root *yamlnav.Cursor) { walk(nil, root) }
	})
}

func (f *File) resourceAt(offset int) *Resource {
	objects, whole := f.Resources, (*Resource)(nil)
	if last := len(objects) - 1; last >= 0 && objects[last].IsFile {
		objects, whole = objects[:last], objects[last]
	}
	if i, _ := slices.BinarySearchFunc(objects, offset, func(r *Resource, offset int) int { return r.End - 1 - offset }); i < len(objects) && objects[i].Start <= offset {
		return objects[i]
	}
	return whole
}

// eachLine visits the lines of a scalar. Only those of a literal block have numbers of their own.
func (s *scanner) eachLine(c *yamlnav.Cursor, visit func(line int, text string)) {
	line := s.source.LineOf(c)
	for text := range strings.Lines(c.Text()) {
		if c.Node.Style&yaml.LiteralStyle != 0 {
			line++
		}
		if !strings.HasPrefix(strings.TrimSpace(text), "#") {
			visit(line, text)
		}
	}
}

// imageWord takes in the start of a variable, since that may be the tag.
var imageWord = regexp.MustCompile(`[\w./:@-]+[${]?`)

// versionsNamed returns the tag and digest of each reference in text to the repository of want. They are empty for a name alone.
func versionsNamed(text string, want model.ImageRef) (versions []string) {
	last := path.Base(want.Name)
	if !strings.Contains(text, last) {
		return nil
	}
	for _, word := range imageWord.FindAllString(text, -1) {
		image := model.SplitImage(strings.TrimPrefix(strings.TrimPrefix(strings.TrimRight(word, ".:"), "docker://"), "oci://"))
		// One word may be anything, and "redis:6379" is an address.
		port, _ := strconv.Atoi(image.Tag)
		vague := !strings.Contains(image.Name, "/") && (image.Version() == "" || port >= 80)
		if !vague && strings.HasSuffix(image.Name, last) && image.Repository() == want.Repository() {
			versions = append(versions, image.Version())
		}
	}
	return versions
}

// hasVersionBeside reports whether a repository's name may get its tag from a key nearby, or from another operation of a patch.
func hasVersionBeside(c *yamlnav.Cursor) bool {
	near := c.Parent
	return near != nil && (near.Parent.Text("version") != "" ||
		slices.ContainsFunc([]string{"tag", "imageTag", "version", "digest", "op"}, func(key string) bool { return near.Text(key) != "" }))
}

// ImageMentions finds the values of src, which f describes, that name another version of an image and belong to no site.
func (f *File) ImageMentions(src []byte, want model.ImageRef) (found []Mention) {
	if !bytes.Contains(src, []byte(path.Base(want.Name))) {
		return nil
	}
	// A site accounts for as many references on its line as it has.
	var unexplained int
	onLine := func() map[int]int {
		counts, seen := map[int]int{}, map[int]bool{}
		for _, r := range f.Resources {
			for _, x := range r.Sites {
				if field := x.Repository; field != nil && !seen[field.Origin] {
					seen[field.Origin] = true
					counts[field.OriginLine] += len(versionsNamed(field.Value, want))
				}
			}
		}
		return counts
	}
	for line := range bytes.Lines(src) {
		unexplained += len(versionsNamed(strings.ReplaceAll(string(line), `\n`, " "), want))
	}
	for _, count := range onLine() {
		unexplained -= count
	}
	if unexplained <= 0 {
		return nil
	}
	if f.Unreadable != nil {
		return []Mention{{Line: f.Unreadable.Line}}
	}
	f.eachValue(src, func(s *scanner) func(*Resource, *yamlnav.Cursor) {
		found = nil
		explained := onLine()
		return func(r *Resource, c *yamlnav.Cursor) {
			// An image that is given twice is a fault of its site.
			if !c.IsScalar() || c.Borrowed || c.Key == "image" && s.source.Duplicate(c) != nil {
				return
			}
			s.eachLine(c, func(line int, text string) {
				for _, version := range versionsNamed(text, want) {
					explained[line]--
					if explained[line] < 0 && version != want.Version() && (version != "" || c.Key != "name" && hasVersionBeside(c)) {
						found = append(found, Mention{r, line})
					}
				}
			})
		}
	})
	return slices.Compact(found)
}
