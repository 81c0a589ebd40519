package op

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/secret"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// ActionEdit is the action of an [Edit].
const ActionEdit model.Action = "edit-file"

func init() { register[Edit](Kind{Key: "edit"}, ActionEdit) }

// Edit is a whole file as a person typed it.
type Edit struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// Base is the commit that the text was read from. Later commits to the
	// file are merged with the edit, and never overwritten.
	Base string `json:"base"`
}

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// CheckBase refuses anything but the full hash of a commit.
func CheckBase(commit string) error {
	if !fullHash.MatchString(commit) {
		return model.Invalid(`"base" is needed, as the full hash of the commit that the text was read from`)
	}
	return nil
}

func (e Edit) validate() error { return CheckBase(e.Base) }

// Describe implements [Operation].
func (e Edit) Describe(forced bool) Info {
	return Info{Action: ActionEdit, Title: "Edit", Force: model.ForceAll(forced), Verbatim: true, Base: e.Base, Files: []string{e.Path}}
}

// Edits implements [Operation]. It carries the person's edit over to the snapshot.
func (e Edit) Edits(_ context.Context, in Input) (*Result, error) {
	if err := in.RequireManifest(e.Path); err != nil {
		return nil, err
	}
	original, err := in.History.Read(e.Base, e.Path)
	if err == nil && original == nil {
		err = &model.Refusal{Reason: model.ReasonNotFound, File: e.Path, Message: fmt.Sprintf("there is no such file in commit %.7s", e.Base)}
	}
	if err != nil {
		return nil, err
	}
	edited, err := applyTyping(e.Path, original, e.Content, in.Secrets)
	if err != nil {
		return nil, err
	}
	current, err := filetree.ReadIfExists(in.Tree, e.Path)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(current, original) {
		if edited, err = merge(e.Path, original, current, edited, "someone else changed this line while you were editing; open the file again and repeat your edit"); err != nil {
			return nil, err
		}
	}
	// An emptied file stays: nil would delete it.
	return verbatim("Edit "+e.Path, model.FileChange{Path: e.Path, Before: current, After: append([]byte{}, edited...)}), nil
}

// verbatim is the result of whole files, less those that stay as they are.
func verbatim(summary string, files ...model.FileChange) *Result {
	return &Result{Result: draft.Result{Summary: summary, Files: slices.DeleteFunc(files, func(file model.FileChange) bool { return !file.Changes() })}}
}

// merge makes to current the change from base to wanted.
func merge(path string, base, current, wanted []byte, onConflict string) ([]byte, error) {
	merged, err := diff.Merge(base, current, wanted)
	if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
		return nil, refused(path, conflict.Line, onConflict)
	}
	if err != nil {
		return nil, err
	}
	return merged, checkRewrite(path, current, merged)
}

func refused(file string, line int, message string) error {
	return model.Refused(model.Location{File: file, Line: line}, "%s", message)
}

// applyTyping turns what came back from the editor into the file's new bytes.
// The person saw the file with its Secrets hidden, so their values are put back.
func applyTyping(path string, original []byte, typed string, known *secret.Values) ([]byte, error) {
	shown, masked := diff.MaskFile(path, original, known)
	rewritten, err := editor.Rewrite(shown, typed)
	if err != nil {
		return nil, model.RefusalIn(path, err)
	}
	if !masked {
		return rewritten.Bytes, nil
	}
	hidden := original
	// A Secret is changed in git. A stray password may be replaced here, as with a reference to one.
	if !diff.ContainsSecret(string(original)) && !known.IsFile(path) {
		hidden = withoutRetypedLines(original, shown, rewritten.Spans)
	}
	restored, err := diff.Merge(shown, hidden, rewritten.Bytes)
	if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
		return nil, refused(path, conflict.Line, "this line contains a hidden value, so it can be changed, moved or deleted only in git")
	}
	if err != nil {
		return nil, err
	}
	if line := firstCopiedPlaceholder(original, restored); line > 0 {
		return nil, refused(path, line, diff.Placeholder+" only stands for a secret value, and would be committed as that word; type the value, or copy it in git")
	}
	if line := firstRevealedLine(original, rewritten.Bytes, restored); line > 0 {
		return nil, refused(path, line, "this edit would take a hidden value out of its Secret, or from under its name; make it in git")
	}
	return restored, checkRewrite(path, original, restored)
}

// withoutRetypedLines gives up the hidden values on the lines of shown that the spans replace.
func withoutRetypedLines(original, shown []byte, spans []editor.Span) (kept []byte) {
	lines, at := slices.Collect(bytes.Lines(original)), 0
	for line := range bytes.Lines(shown) {
		start := at
		if at += len(line); !bytes.Equal(line, lines[0]) && slices.ContainsFunc(spans, func(s editor.Span) bool { return s.Old.Start < at && s.Old.End > start }) {
			lines[0] = line
		}
		kept, lines = append(kept, lines[0]...), lines[1:]
	}
	return kept
}

// firstCopiedPlaceholder finds a line of restored that the edit left with a
// placeholder in it. It returns 0 if there is none.
func firstCopiedPlaceholder(original, restored []byte) int {
	literal := map[string]bool{}
	for line := range strings.Lines(string(original)) {
		if strings.Contains(line, diff.Placeholder) {
			literal[strings.TrimSpace(line)] = true
		}
	}
	for i, line := range strings.Split(string(restored), "\n") {
		if strings.Contains(line, diff.Placeholder) && !literal[strings.TrimSpace(line)] {
			return i + 1
		}
	}
	return 0
}

// firstRevealedLine finds a line that was put back into typed, and that is no longer hidden for the
// reason that it was in the original. It returns 0 if there is none.
func firstRevealedLine(original, typed, restored []byte) int {
	lines := func(text []byte) []string { return strings.Split(string(text), "\n") }
	typedLines, restoredLines := lines(typed), lines(restored)
	if len(typedLines) != len(restoredLines) {
		return 1
	}
	for _, mask := range []func([]byte) ([]byte, bool){diff.MaskSecrets, diff.Mask} {
		before, _ := mask(original)
		after, _ := mask(restored)
		shownBefore, shownAfter, wasHidden := lines(before), lines(after), map[string]bool{}
		for i, line := range lines(original) {
			wasHidden[line] = wasHidden[line] || line != shownBefore[i]
		}
		for i, line := range restoredLines {
			if line != typedLines[i] && wasHidden[line] && line == shownAfter[i] {
				return i + 1
			}
		}
	}
	return 0
}

// checkRewrite checks merged bytes against the editor's rules for a whole file.
func checkRewrite(path string, before, after []byte) error {
	_, err := editor.Rewrite(before, string(after))
	return model.RefusalIn(path, err)
}
