package settings

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// Environment is an entry of "environments".
type Environment struct {
	Name  string
	Paths []string
}

func (r *reader) environments(section *yamlnav.Cursor) (list []Environment) {
	r.items(section, func(c *yamlnav.Cursor) {
		var e Environment
		addPath := func(c *yamlnav.Cursor) {
			folder := strings.TrimSuffix(model.CleanPath(c.Text()), "/**")
			if e.Paths = append(e.Paths, folder); c.Text() == "" || !fs.ValidPath(folder) {
				r.fail(c, "the path %q is outside the repository", c.Text())
			}
		}
		good := r.fields(c, "an environment", readers{
			"name":  func(c *yamlnav.Cursor) { e.Name = c.Text() },
			"path":  addPath,
			"paths": func(c *yamlnav.Cursor) { r.words(c, addPath) },
		})
		switch {
		case !good:
		case e.Name == "" || len(e.Paths) == 0:
			r.fail(c, `an environment has a "name", and a "path" or a list of "paths"`)
		case slices.ContainsFunc(list, func(other Environment) bool { return other.Name == e.Name }):
			r.fail(c, "there is already an environment called %s", e.Name)
		}
		list = append(list, e)
	})
	return list
}
