package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/store"
)

// An event keeps the rows and the patch of a commit up to this size, and its losses beyond it.
const maxEventSize = 4 << 20

// Analysis is a commit with its loss report.
type Analysis struct {
	gitrepo.CommitInfo
	// Preview's Losses are the damage. What the commit's trailers declare is in Intended.
	Preview plan.Preview
	files   []model.FileChange
	// unread says why the files were not compared, if they were not.
	unread string
}

// Subject is the first line of the commit's message.
func (j Analysis) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(j.Message), "\n")
	return strings.TrimSpace(subject)
}

// Analyze compares a commit with its first parent.
func (w *Watcher) Analyze(hash string) (Analysis, error) {
	history, err := w.changes.History()
	if err != nil {
		return Analysis{}, err
	}
	defer history.Close()
	j, err := w.read(history, hash)
	j.compare()
	return j, err
}

func (w *Watcher) read(history *gitrepo.History, hash string) (j Analysis, err error) {
	j.CommitInfo, j.files, err = branch.ReadCommit(history, w.changes.View().Index, hash)
	if refused, ok := errors.AsType[*model.Refusal](err); ok && refused.Reason == model.ReasonRefused {
		j.unread, err = "Not compared: "+refused.Message+".", nil
	}
	if err != nil || len(j.Parents) < 2 {
		return j, err
	}
	// Whoever pressed Merge did not write what came in.
	merged, err := history.Commit(j.Parents[1])
	j.Author = merged.Author
	return j, err
}

func (j *Analysis) compare() {
	j.Preview = plan.Preview{Report: diff.Compare(j.files)}
	previewed, accepted := len(j.trailers("Intact-Change")) > 0, j.trailers("Intact-Accept")
	j.Preview.Losses = slices.DeleteFunc(j.Preview.Losses, func(loss diff.Loss) bool {
		excused := previewed || slices.Contains(accepted, string(loss.Kind))
		if excused {
			j.Preview.Intended = append(j.Preview.Intended, loss)
		}
		return excused
	})
}

// trailers returns the words of every trailer with a key, from the message's last paragraph.
func (j Analysis) trailers(key string) []string {
	paragraphs := strings.Split(strings.TrimSpace(j.Message), "\n\n")
	var words []string
	for line := range strings.Lines(paragraphs[len(paragraphs)-1]) {
		if name, value, _ := strings.Cut(line, ":"); len(paragraphs) > 1 && strings.EqualFold(name, key) {
			words = append(words, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		}
	}
	return words
}

func (w *Watcher) index(ctx context.Context, pending []store.PendingCommit) error {
	history, err := w.changes.History()
	if err != nil {
		return err
	}
	defer history.Close()
	indexed := make([]store.IndexedCommit, len(pending))
	for i, commit := range pending {
		j, err := w.read(history, commit.Hash)
		if err == nil && commit.Arrived && w.changes.OpensPullRequests() {
			err = w.changes.AwaitMerge(ctx, j.files)
		}
		if err == nil {
			indexed[i], err = w.entryOf(ctx, commit, j)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return w.store.SaveCommits(ctx, w.changes.Repository().ID, indexed)
}

func (w *Watcher) entryOf(ctx context.Context, pending store.PendingCommit, j Analysis) (entry store.IndexedCommit, err error) {
	entry.Commit = store.Commit{Position: pending.Position, Hash: j.Hash, Time: j.Time, Author: j.Author.Name, Subject: j.Subject()}
	for _, image := range catalog.Releases(j.files) {
		entry.Images = append(entry.Images, store.ImageChange(image))
	}
	if ids := j.trailers("Intact-Change"); len(ids) > 0 {
		if own, err := w.store.IsOwnCommit(ctx, ids[0], j.Hash); own || err != nil {
			return entry, err
		}
	}
	if pending.Arrived && w.changes.OpensPullRequests() {
		if own, err := w.store.IsOwnMerge(ctx, j.Hash); own || err != nil {
			return entry, err
		}
	}
	// A commit that only adds files loses nothing.
	if pending.Arrived || slices.ContainsFunc(j.files, func(file model.FileChange) bool { return file.Before != nil }) {
		j.compare()
	}
	entry.Losses = len(j.Preview.Losses)
	for _, kind := range j.Preview.LossKinds() {
		entry.LossKinds = append(entry.LossKinds, string(kind))
	}
	if pending.Arrived {
		entry.Event, err = w.eventOf(j)
	}
	return entry, err
}

func (w *Watcher) eventOf(j Analysis) (*store.Event, error) {
	event := &store.Event{
		RepositoryID: w.changes.Repository().ID, Actor: j.Author.Name, Action: change.ActionOutside, State: model.StateObserved,
		CommitHash: j.Hash, Summary: j.Subject(), Message: strings.TrimSpace(j.Message[:min(len(j.Message), change.MaxMessageSize)]),
		Detail: j.unread, Losses: len(j.Preview.Losses),
	}
	for _, file := range j.files {
		event.Files = append(event.Files, file.Path)
	}
	for _, target := range catalog.Affected(w.changes.View().Index, j.files) {
		event.Workloads = append(event.Workloads, target.Workload)
	}
	event.Workloads = slices.Compact(slices.Sorted(slices.Values(event.Workloads)))
	if len(j.files) == 0 {
		return event, nil
	}
	preview := j.Preview
	preview.Report = preview.WithoutFoldedRows()
	if event.Patch = diff.Patch(j.files); len(event.Patch) > maxEventSize {
		event.Patch, preview.Files, preview.Changes = nil, nil, nil
		event.Detail = "The diff is too large to keep, so only its losses are here."
	}
	var err error
	event.PreviewJSON, err = json.Marshal(preview)
	return event, err
}
