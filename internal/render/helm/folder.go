package helm

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// entry tells Helm's ignore rules all that they ask of a file.
type entry struct {
	fs.FileInfo
	folder bool
}

func (e entry) IsDir() bool { return e.folder }

// filesOf lists the files of a chart's folder, by their names within it, less what its .helmignore names.
func filesOf(files *filetree.Listing, folder string) (names []string, err error) {
	rules := ignore.Empty()
	if file := path.Join(folder, ignore.HelmIgnore); files.IsFile(file) {
		src, err := files.Content(file)
		if err != nil {
			return nil, err
		}
		if rules, err = ignore.Parse(bytes.NewReader(src)); err != nil {
			return nil, &model.Problem{File: file, Message: err.Error()}
		}
	}
	rules.AddDefaults()
	for _, file := range files.Below(folder) {
		name := strings.TrimPrefix(file, folder+"/")
		ignored := rules.Ignore(name, entry{})
		for above := path.Dir(name); above != "." && !ignored; above = path.Dir(above) {
			ignored = rules.Ignore(above, entry{folder: true})
		}
		if !ignored {
			names = append(names, name)
		}
	}
	return names, nil
}

// isUnused reports whether Helm passes over an entry of charts.
func isUnused(subchart string) bool { return strings.IndexAny(subchart, "_.") == 0 }

// inSubchart splits the name of a file below charts into the subchart's folder or archive, and the rest.
func inSubchart(name string) (subchart, rest string, ok bool) {
	below, ok := strings.CutPrefix(name, "charts/")
	subchart, rest, _ = strings.Cut(below, "/")
	return subchart, rest, ok && path.Ext(name) != ".prov"
}
