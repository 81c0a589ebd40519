package diff

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// batchSize is how many bytes of files are compared at once, but for a single file that has more.
const batchSize = 8 << 20

// comparing makes large comparisons wait for one another.
var comparing = semaphore.NewWeighted(batchSize)

func sizeOf(files ...model.FileChange) (size int) {
	for _, file := range files {
		size += len(file.Before) + len(file.After)
	}
	return size
}

// inBatches calls work on a few files at a time, and returns what result takes from each comparison.
// Files between which a document or a comment may have moved end up in one batch.
func inBatches[T any](files []model.FileChange, work func([]model.FileChange) *comparison, result func(*comparison) T) []T {
	batches := splitBatches(files)
	results := make([]T, len(batches))
	var left, arrived []unpaired
	run := func(i int, note bool) {
		if size := int64(min(sizeOf(batches[i]...), batchSize)); size >= yamlsrc.StreamedSize {
			_ = comparing.Acquire(context.Background(), size) // fails only with its context
			defer comparing.Release(size)
		}
		c := work(batches[i])
		for _, f := range c.files {
			if note {
				left, arrived = append(left, f.older.unpaired(i)...), append(arrived, f.newer.unpaired(i)...)
			}
		}
		results[i] = result(c)
	}
	for i := range batches {
		run(i, len(batches) > 1)
	}
	linked := linkedFiles(left, arrived)
	if len(linked) == 0 {
		return results
	}
	isLinked := func(file model.FileChange) bool { return linked[file.Path] }
	var together []model.FileChange
	for i, batch := range batches {
		if slices.ContainsFunc(batch, isLinked) {
			together = append(together, slices.DeleteFunc(slices.Clone(batch), func(file model.FileChange) bool { return !isLinked(file) })...)
			batches[i] = slices.DeleteFunc(slices.Clone(batch), isLinked)
			run(i, false)
		}
	}
	batches, results = append(batches, together), append(results, *new(T))
	run(len(batches)-1, false)
	return results
}

func splitBatches(files []model.FileChange) (batches [][]model.FileChange) {
	start, size := 0, 0
	for i, file := range files {
		if size += sizeOf(file); size > batchSize && i > start {
			batches, start, size = append(batches, files[start:i]), i, sizeOf(file)
		}
	}
	return append(batches, files[start:])
}

// unpaired is something in a version that its own file does not have on the other side.
type unpaired struct {
	batch int
	path  string
	what  movable
}

// movable is a comment, by its identity. The zero value stands for any document, since one may be renamed as it moves.
type movable struct {
	isComment bool
	identity  string
}

func (v *version) unpaired(batch int) (found []unpaired) {
	seen := map[movable]bool{}
	add := func(what movable) {
		if !seen[what] {
			seen[what], found = true, append(found, unpaired{batch, v.file.path, what})
		}
	}
	wholeFile := v.src != nil && v.file.status() != StatusModified
	if wholeFile || v.file.parsed() && slices.ContainsFunc(v.documents, func(d *document) bool { return !d.stays() }) {
		add(movable{})
	}
	for _, x := range v.comments {
		if x.partner == nil || x.partner.in.file != v.file {
			add(movable{true, x.identity})
		}
	}
	return found
}

// linkedFiles returns the files that lose or gain something of a kind that leaves in one batch and arrives in another.
func linkedFiles(left, arrived []unpaired) map[string]bool {
	const several = -1
	batchOf := func(list []unpaired) map[movable]int {
		batches := map[movable]int{}
		for _, x := range list {
			if known, ok := batches[x.what]; ok && known != x.batch {
				x.batch = several
			}
			batches[x.what] = x.batch
		}
		return batches
	}
	from, to := batchOf(left), batchOf(arrived)
	linked := map[string]bool{}
	for _, x := range slices.Concat(left, arrived) {
		source, leaves := from[x.what]
		if target, arrives := to[x.what]; leaves && arrives && (source != target || source == several) {
			linked[x.path] = true
		}
	}
	return linked
}

// joined puts the reports of batches together, in the order of the files.
func joined(files []model.FileChange, reports []Report) Report {
	if len(reports) == 1 {
		return reports[0]
	}
	var all Report
	for _, r := range reports {
		all.Changes, all.Losses = append(all.Changes, r.Changes...), append(all.Losses, r.Losses...)
		all.Cautions, all.Files = append(all.Cautions, r.Cautions...), append(all.Files, r.Files...)
	}
	sortByFile(all.Changes, files, func(x Change) string { return x.File })
	sortByFile(all.Losses, files, func(x Loss) string { return x.File })
	sortByFile(all.Cautions, files, func(x model.Caution) string { return x.File })
	sortByFile(all.Files, files, func(x FileDiff) string { return x.Path })
	return all
}

func sortByFile[T any](items []T, files []model.FileChange, pathOf func(T) string) {
	order := make(map[string]int, len(files))
	for i, file := range files {
		order[file.Path] = i
	}
	slices.SortStableFunc(items, func(a, b T) int { return order[pathOf(a)] - order[pathOf(b)] })
}
