package op

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// ActionRevert is the action of a [Revert].
const ActionRevert model.Action = "revert"

// maxRevertSize bounds all the versions of files that one revert reads.
const maxRevertSize = 128 << 20

func init() { register[Revert](Kind{Key: "revert"}, ActionRevert) }

// Revert is what to undo: the ID of a committed change, or the hash of any commit of the branch. All that came after it is kept.
type Revert string

// Describe implements [Operation].
func (r Revert) Describe(forced bool) Info {
	info := Info{Action: ActionRevert, Title: "Revert a change to", Force: model.ForceAll(forced), Verbatim: true}
	if fullHash.MatchString(string(r)) {
		info.Base = string(r)
	} else {
		info.Follows = string(r)
	}
	return info
}

// Edits implements [Operation].
func (r Revert) Edits(ctx context.Context, in Input) (*Result, error) {
	past, err := in.History.Change(ctx, string(r))
	if err != nil {
		return nil, err
	}
	var paths []string
	var skipped []model.Skip
	for _, name := range past.Files {
		switch {
		case name == flux.IgnoreFile && slices.Contains(past.Files, model.SettingsFile):
			// Its entry for the settings file comes and goes with that.
		case name == flux.IgnoreFile || in.Reads(name):
			paths = append(paths, name)
		default:
			// Intact shows and stores no other file, since it could not tell what is secret in one.
			skipped = append(skipped, model.Skip{File: name, Resource: model.FilePrefix + name, Reason: "this is no manifest; revert it in git"})
		}
	}
	files, err := (&reverter{Input: in, past: past}).revert(paths)
	if err != nil {
		return nil, err
	}
	result := verbatim(`Revert "`+past.Summary+`"`, files...)
	result.Details, result.KnownImages, result.Skipped = []string{"This reverts commit " + past.Commit + "."}, true, skipped
	if len(skipped) > 0 {
		result.Details = append(result.Details, "Its files that are no manifests stay as they are.")
	}
	// Every file was checked to undo just what was done, so these removals were asked for.
	result.Expected = func(loss diff.Loss) bool {
		return loss.Kind == diff.LossAnnotation || loss.Kind == diff.LossDocument && loss.File == model.SettingsFile || isRestoration(loss)
	}
	return result, nil
}

type reverter struct {
	Input
	past Committed
	size int
}

// count keeps what is held in memory within its limit.
func (r *reverter) count(name string, size int) error {
	if r.size += size; r.size > maxRevertSize {
		return refused(name, 0, "this is too much to revert here; revert it in git")
	}
	return nil
}

func (r *reverter) revert(paths []string) (files []model.FileChange, err error) {
	var done []model.FileChange
	now, untouched := map[string][]byte{}, map[string]bool{}
	for _, name := range paths {
		before, beforeErr := r.History.Read(r.past.Parent, name)
		after, afterErr := r.History.Read(r.past.Commit, name)
		now[name], err = filetree.ReadIfExists(r.Tree, name)
		if err := cmp.Or(beforeErr, afterErr, err, r.count(name, len(before)+len(after)+len(now[name]))); err != nil {
			return nil, err
		}
		done, files = append(done, model.FileChange{Path: name, Before: before, After: after}), append(files, model.FileChange{Path: name, Before: after, After: before})
		if model.SameContent(now[name], after) {
			untouched[name] = true
		}
	}
	reversal := newReversal(done, now)
	since, err := r.changedSince(paths, reversal.mayConcern())
	if err != nil {
		return nil, err
	}
	reversal.widen(since)
	if err := cmp.Or(reversal.checkRenamed(), r.checkDuplicates(reversal)); err != nil {
		return nil, err
	}
	if len(untouched) < len(paths) {
		if files, err = reversal.files(); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if file.After == nil || file.Path == flux.IgnoreFile || !file.Changes() {
			continue
		}
		// A whole earlier version of an encrypted file still has its own checksum.
		err := checkRewrite(file.Path, file.Before, file.After)
		if refusal, ok := model.AsRefusal(err); ok && (!untouched[file.Path] || !errors.Is(refusal.Err, editor.ErrSops)) {
			refusal.Message = "the revert would bring back a fault: " + refusal.Message
			return nil, refusal
		}
	}
	return files, nil
}

// changedSince returns the other files that have changed since the commit, and that concern its revert.
func (r *reverter) changedSince(own []string, concerns func(name string, then, now []byte) bool) (files []model.FileChange, err error) {
	if concerns == nil {
		return nil, nil
	}
	paths, err := r.History.ChangedSince(r.past.Commit)
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		if name == model.SettingsFile || slices.Contains(own, name) {
			continue
		}
		then, now, err := r.thenAndNow(r.past.Commit, name)
		if err != nil {
			return nil, err
		}
		if concerns(name, then, now) {
			files = append(files, model.FileChange{Path: name, Before: then, After: now})
			if err := r.count(name, len(then)+len(now)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// thenAndNow reads a manifest as a commit has it and as it is. Any other file, or one past the size limit, is as if it were in neither.
func (in Input) thenAndNow(commit, name string) (then, now []byte, err error) {
	if !in.Reads(name) {
		return nil, nil, nil
	}
	then, thenErr := in.History.Read(commit, name)
	now, nowErr := filetree.ReadIfExists(in.Tree, name)
	if _, tooLarge := model.AsRefusal(cmp.Or(thenErr, nowErr)); tooLarge {
		return nil, nil, nil
	}
	return then, now, cmp.Or(thenErr, nowErr)
}
