package op

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
)

// versionHistory orders versions by when they entered the repository.
type versionHistory struct {
	in    Input
	state *snapshot.State
	// commits is read at first use, newest first.
	commits [][]model.FileChange
	read    bool
}

func newVersionHistory(in Input, state *snapshot.State) *versionHistory {
	return &versionHistory{in: in, state: state}
}

// filesOf lists those that go into a workload, or set one of its images.
func filesOf(w *snapshot.Workload) (files []string) {
	for _, source := range w.Sources {
		files = append(files, source.File)
	}
	for _, c := range w.Containers {
		files = append(files, c.At.File)
	}
	for _, file := range w.Build.In.Order {
		if w.Build.In.Roles[file]&(render.AsKustomization|render.AsDeclaration) != 0 {
			files = append(files, file)
		}
	}
	return files
}

// compare is negative if the version of a workload is older than that of its counterpart. That takes more than an
// earlier date: the counterpart must have had it, or it is a fix that the counterpart never got.
func (h *versionHistory) compare(ctx context.Context, w, counterpart *snapshot.Workload, own, theirs model.ImageRef) (order int, known bool, err error) {
	if !h.read && h.in.Log != nil {
		var files []string
		for i := range h.state.Workloads {
			files = append(files, filesOf(&h.state.Workloads[i])...)
		}
		if h.commits, err = h.in.Log(ctx, slices.DeleteFunc(sets.Distinct(files), func(file string) bool { return file == "" })); err != nil {
			return 0, false, err
		}
	}
	h.read = true
	ownAge, theirAge := h.age(own, filesOf(w)), h.age(theirs, filesOf(counterpart))
	if inTheirs := h.age(own, filesOf(counterpart)); inTheirs > theirAge {
		return -1, true, nil
	}
	return 1, ownAge < theirAge, nil
}

// age counts the commits since a version first stood in one of some files. It is 0 for one that is not committed.
func (h *versionHistory) age(image model.ImageRef, files []string) (age int) {
	version := cmp.Or(image.Digest, image.Tag)
	if version == "" {
		return 0
	}
	mention := regexp.MustCompile(`(?m)^[^#\n]*[\s:@="']` + regexp.QuoteMeta(version) + `(?:$|[^\w.-])`)
	for i, commit := range h.commits {
		for _, file := range commit {
			switch {
			case !slices.Contains(files, file.Path):
			case mention.Match(file.Before):
				// It is older than the history that could be read.
				age = len(h.commits) + 1
			case mention.Match(file.After):
				age = i + 1
			}
		}
	}
	return age
}
