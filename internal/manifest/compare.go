package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// CheckLocks judges changes that no operation describes, such as an edit of a
// whole file or a revert. It returns an [*Error] with [ReasonLocked] when a
// workload that is locked in index would have an image changed, added or
// removed, or would vanish, even if the same change lifts the lock.
func CheckLocks(index *Index, files []FileChange) error {
	for _, change := range files {
		before := index.byPath[change.Path]
		if before == nil {
			if err := checkTakeover(index, change); err != nil {
				return err
			}
			continue
		}
		var old, updated map[string][]*resource
		var after *summary
		for _, r := range before.resources {
			set := stateOf(r, index.settings).set()
			if !set.locked() || !r.isWorkload() {
				continue
			}
			if after == nil {
				after = summarize(change.Path, change.After)
				old, updated = byID(before), byID(after)
			}
			if _, unchecked := old[r.id]; !unchecked {
				continue
			}
			var effect string
			switch {
			case after.unreadable != nil:
				effect = "leaves its file unreadable"
			case len(updated[r.id]) == 0:
				effect = "removes or renames it"
			case !slices.Equal(imageList(old[r.id]), imageList(updated[r.id])):
				effect = "alters its images"
			default:
				delete(old, r.id)
				continue
			}
			return &Error{Reason: ReasonLocked, File: r.file, Line: r.line, Message: fmt.Sprintf(
				"%s, and this change %s; unlock it first",
				lockSentence(r.id, set.first(settingLockedUser).Value, set.first(settingLockedMsg).Value), effect)}
		}
	}
	return nil
}

func byID(s *summary) map[string][]*resource {
	found := make(map[string][]*resource, len(s.resources))
	for _, r := range s.resources {
		found[r.id] = append(found[r.id], r)
	}
	return found
}

// imageList is a form of the resources' images that their order does not alter.
func imageList(resources []*resource) []string {
	var images []string
	for _, r := range resources {
		for _, s := range r.sites {
			images = append(images, fmt.Sprintf("%s %t %s", s.declaredName, s.init, s.image(asWritten)))
		}
	}
	slices.Sort(images)
	return images
}

// Affected lists the resources that the changes add, remove or alter, ordered
// by file and ID. A "file:" workload also counts when its state in the settings
// file differs. A resource whose ID changes is listed under both IDs.
func Affected(index *Index, files []FileChange) []Target {
	affected := map[Target]bool{}
	for _, change := range files {
		if !index.charts.reads(change.Path) {
			continue
		}
		before, after := summarize(change.Path, change.Before), summarize(change.Path, change.After)
		for _, file := range changedStates(before, after) {
			affected[Target{Workload: filePrefix + file, File: file}] = true
		}
		old, updated := byID(before), byID(after)
		same := func(a, b *resource) bool {
			// Images are compared too, since an alias brings in bytes from elsewhere.
			return bytes.Equal(change.Before[a.start:a.end], change.After[b.start:b.end]) &&
				slices.Equal(imageList([]*resource{a}), imageList([]*resource{b}))
		}
		for _, side := range []map[string][]*resource{old, updated} {
			for id := range side {
				if !slices.EqualFunc(old[id], updated[id], same) {
					affected[Target{Workload: id, File: change.Path}] = true
				}
			}
		}
	}
	return sortedTargets(affected)
}

// ChangedImages lists the workloads that the changes give other images, add or
// remove, ordered by file and ID. One that only moves to another namespace does
// not count.
func ChangedImages(index *Index, files []FileChange) []Target {
	changed := map[Target]bool{}
	for _, change := range files {
		if change.Path == SettingsFile || !index.charts.reads(change.Path) {
			continue
		}
		before := index.byPath[change.Path]
		if before == nil || before.checksum != checksum(change.Before) {
			before = summarize(change.Path, change.Before)
		}
		old, updated := byID(before), byID(summarize(change.Path, change.After))
		// An ID on one side only may be the same workload in another namespace.
		lone := [2]map[string][]string{{}, {}}
		for i, side := range []map[string][]*resource{old, updated} {
			for id, resources := range side {
				images := imageList(resources)
				if len(old[id]) > 0 && len(updated[id]) > 0 {
					if i == 0 && !slices.Equal(images, imageList(updated[id])) {
						changed[Target{Workload: id, File: change.Path}] = true
					}
				} else if len(images) > 0 {
					content := fmt.Sprintf("%s/%s %q", resources[0].kind, resources[0].name, images)
					lone[i][content] = append(lone[i][content], id)
				}
			}
		}
		for i, side := range lone {
			for content, ids := range side {
				if len(ids) == len(lone[1-i][content]) {
					continue
				}
				for _, id := range ids {
					changed[Target{Workload: id, File: change.Path}] = true
				}
			}
		}
	}
	return sortedTargets(changed)
}

func sortedTargets(targets map[Target]bool) []Target {
	return slices.SortedFunc(maps.Keys(targets), func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Workload, b.Workload))
	})
}

func changedStates(before, after *summary) []string {
	var files []string
	same := func(a, b annotation) bool { return a.Value == b.Value && a.bare == b.bare }
	for _, side := range []*summary{before, after} {
		for file := range side.fileStates {
			if !maps.EqualFunc(before.fileStates[file].set(), after.fileStates[file].set(), same) {
				files = append(files, file)
			}
		}
	}
	return files
}

// AnnotationOperations returns the operations that give each resource of a
// file, as it is in from, the annotations that it has in to. A resource that is
// not in both exactly once is left out.
func AnnotationOperations(path string, from, to []byte) []Operation {
	var operations []Operation
	add := func(id, file string, have, want annotations) {
		had, wanted := have.set(), want.set()
		// Removals go first, or a filter would be written to the spelling that is leaving.
		for _, a := range have {
			if _, kept := wanted[a.Key]; !kept {
				operations = append(operations, Operation{Action: ActionAnnotate, Workload: id, File: file, Key: a.Key, Remove: true})
			}
		}
		for _, a := range want {
			if old, present := had[a.Key]; !present || old.Value != a.Value {
				operations = append(operations, Operation{Action: ActionAnnotate, Workload: id, File: file, Key: a.Key, Value: a.Value})
			}
		}
	}
	before, after := summarize(path, from), summarize(path, to)
	if before.unreadable != nil || after.unreadable != nil {
		return nil
	}
	old, updated := byID(before), byID(after)
	for _, r := range before.resources {
		if len(old[r.id]) == 1 && len(updated[r.id]) == 1 {
			add(r.id, path, r.annotations, updated[r.id][0].annotations)
		}
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(changedStates(before, after)))) {
		add(filePrefix+file, file, before.fileStates[file], after.fileStates[file])
	}
	return operations
}
