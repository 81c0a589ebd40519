package folder

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/intact/intact/internal/model"
)

// relative accepts an absolute path to something in the folder.
func (f *Folder) relative(name string) string {
	if filepath.IsAbs(name) {
		if parent, err := resolve(filepath.Dir(name)); err == nil {
			if inside, err := filepath.Rel(f.dir(), filepath.Join(parent, filepath.Base(name))); err == nil {
				name = inside
			}
		}
	}
	return filepath.ToSlash(name)
}

func (f *Folder) rooted(name string) string { return path.Join(f.prefix, name) }

// FromRoot restates a path that was typed in the folder as one from the checkout's root.
func (f *Folder) FromRoot(name string) string { return f.rooted(f.relative(name)) }

// covers reports whether a path from the root is the folder's business.
func (f *Folder) covers(name string) bool {
	return name == model.SettingsFile || model.Within(name, f.prefix)
}

// FromHere restates a path from the checkout's root as one from the folder.
func (f *Folder) FromHere(name string) string {
	// Both paths are relative and clean, so there is always a way.
	name, _ = filepath.Rel(f.prefix, name)
	return filepath.ToSlash(name)
}

// fromHere returns a copy of a list with each item's path restated from the folder.
func fromHere[Item any](f *Folder, items []Item, pathOf func(*Item) *string) []Item {
	items = slices.Clone(items)
	for i := range items {
		if name := pathOf(&items[i]); *name != "" {
			*name = f.FromHere(*name)
		}
	}
	return items
}

// Problems restates problems from the folder.
func (f *Folder) Problems(problems []model.Problem) []model.Problem {
	return fromHere(f, problems, func(p *model.Problem) *string { return &p.File })
}

// Workload restates a workload of the files from the folder.
func (f *Folder) Workload(w model.Workload) model.Workload {
	here := model.Target{Workload: w.ID, File: w.File}.Moved(f.FromHere)
	if w.ID, w.File = here.Workload, here.File; w.IsFile() {
		w.Name = w.File
	}
	return w.WithCharts(func(chart *model.Chart) { chart.File = f.FromHere(chart.File) })
}

// Localize restates a refusal from the folder, so that the choices it names can be typed there.
func (f *Folder) Localize(err error) error {
	refusal, ok := model.AsRefusal(err)
	if !ok || f.prefix == "." {
		return err
	}
	here, inside := *refusal, regexp.MustCompile(`(^|[\s(]|`+model.FilePrefix+`)`+regexp.QuoteMeta(f.prefix+"/"))
	here.Message, here.Problems, here.Candidates = inside.ReplaceAllString(here.Message, "$1"), f.Problems(here.Problems), nil
	for _, candidate := range refusal.Candidates {
		here.Candidates = append(here.Candidates, inside.ReplaceAllString(candidate, "$1"))
	}
	if here.File != "" {
		here.File = f.FromHere(here.File)
	}
	return &here
}
