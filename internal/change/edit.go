package change

import (
	"bytes"
	"errors"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
)

// ReadForEditing returns a manifest as text for a [FileEdit], with the values
// of Secrets hidden. It refuses a file that would not come back whole.
func (s *Service) ReadForEditing(view View, path string) (text string, masked bool, err error) {
	source, masked, err := s.ReadMasked(view, path)
	if err != nil {
		return "", false, err
	}
	// Bad YAML is no reason: fixing it is one of the things that the editor is for.
	if _, err := editor.Rewrite(source, ""); err != nil {
		return "", false, editorRefusal(path, err)
	}
	return strings.TrimPrefix(string(source), "\uFEFF"), masked, nil
}

// planEdit carries a person's edit of a whole file over to the view's tip.
func (s *Service) planEdit(view View, edit FileEdit) (*manifest.Result, error) {
	if err := requireManifest(view, edit.Path); err != nil {
		return nil, err
	}
	original, err := s.readAt(edit.Base, edit.Path)
	if err != nil {
		return nil, err
	}
	edited, err := applyTyping(edit.Path, original, edit.Content)
	if err != nil {
		return nil, err
	}
	current, err := s.readAt(view.Tip, edit.Path)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(current, original) {
		edited, err = diff.Merge(original, current, edited)
		if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
			return nil, refusal(edit.Path, conflict.Line, "someone else changed this line while you were editing; open the file again and repeat your edit")
		}
		if err != nil {
			return nil, err
		}
		if err := checkRewrite(edit.Path, current, edited); err != nil {
			return nil, err
		}
	}
	plan := &manifest.Result{Summary: "Edit " + edit.Path}
	if !bytes.Equal(current, edited) {
		// An emptied file stays: nil would delete it.
		plan.Files = []manifest.FileChange{{Path: edit.Path, Before: current, After: append([]byte{}, edited...)}}
	}
	return plan, nil
}

// applyTyping turns what came back from the editor into the file's new bytes.
// The person saw the file with its Secrets hidden, so their values are put back.
func applyTyping(path string, original []byte, typed string) ([]byte, error) {
	shown, masked := diff.Mask(original)
	rewritten, err := editor.Rewrite(shown, typed)
	if err != nil {
		return nil, editorRefusal(path, err)
	}
	if !masked {
		return rewritten.Bytes, nil
	}
	restored, err := diff.Merge(shown, original, rewritten.Bytes)
	if conflict, ok := errors.AsType[*diff.Conflict](err); ok {
		return nil, refusal(path, conflict.Line, "this line holds a Secret's hidden value, so it can be changed, moved or deleted only in git")
	}
	if err != nil {
		return nil, err
	}
	if line := firstCopiedPlaceholder(original, restored); line > 0 {
		return nil, refusal(path, line, diff.Placeholder+" only stands for a Secret's value, and would be committed as that word; type the value, or copy it in git")
	}
	if line := firstRevealedLine(rewritten.Bytes, restored); line > 0 {
		return nil, refusal(path, line, "this edit would take a hidden value out of its Secret; make it in git")
	}
	return restored, checkRewrite(path, original, restored)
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

// firstRevealedLine finds a line that was hidden in typed and that masking
// restored would no longer hide. It returns 0 if there is none.
func firstRevealedLine(typed, restored []byte) int {
	remasked, _ := diff.Mask(restored)
	lines := func(text []byte) [][]byte { return bytes.Split(text, []byte("\n")) }
	hidden, shownNext := lines(typed), lines(remasked)
	for i, line := range lines(restored) {
		if i >= len(hidden) || i >= len(shownNext) || !bytes.Equal(line, hidden[i]) && bytes.Equal(line, shownNext[i]) {
			return i + 1
		}
	}
	return 0
}

// checkRewrite holds merged bytes to the editor's rules for a whole file.
func checkRewrite(path string, before, after []byte) error {
	_, err := editor.Rewrite(before, string(after))
	return editorRefusal(path, err)
}

func editorRefusal(path string, err error) error {
	if refused, ok := errors.AsType[*editor.Error](err); ok {
		return &manifest.Error{Reason: manifest.ReasonRefused, File: path, Line: refused.Line, Message: refused.Message, Err: err}
	}
	return err
}
