package repair

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
)

// jobs gives each file a job. A file that the damage renamed has one, under its new name.
func (p *plan) jobs() []*job {
	jobs := make([]*job, len(p.files))
	left, arrived := map[string][]*job{}, map[string][]*job{}
	for i, f := range p.files {
		jobs[i] = &job{plan: p, File: f, origin: f.Path}
		// A deleted file is no loss of its own when all that it contained is now in other files.
		losses := p.losses[f.Path]
		livesOn := !slices.ContainsFunc(losses, func(l diff.Loss) bool { return l.Kind == diff.LossFile })
		if f.Damaged == nil && f.Current == nil && len(losses) > 0 && livesOn {
			key := contentsKey(f.Path, f.Before)
			left[key] = append(left[key], jobs[i])
		}
	}
	if len(left) == 0 {
		return jobs
	}
	for _, j := range jobs {
		if j.Before == nil && j.Damaged != nil && j.Current != nil {
			key := contentsKey(j.Path, j.Damaged)
			arrived[key] = append(arrived[key], j)
		}
	}
	replaced := map[*job]bool{}
	for key, olds := range left {
		if news := arrived[key]; len(olds) == 1 && len(news) == 1 {
			news[0].Before, news[0].origin, replaced[olds[0]] = olds[0].Before, olds[0].Path, true
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return replaced[j] })
}

// contentsKey names a file by its objects or, if it has none, by its name without folder and extension.
func contentsKey(name string, src []byte) string {
	return cmp.Or(objectNames(src), strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

// objectNames lists a file's objects, one to a line.
func objectNames(src []byte) string {
	ids := identitiesIn(src)
	delete(ids, identity{})
	var names []string
	for id := range ids {
		names = append(names, ObjectName(id.kind, id.name))
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}
