package op

import (
	"bytes"
	"context"
	"strings"

	"github.com/intact/intact/internal/dialect/flux"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
)

func init() { register[HideSettings](Kind{Key: "hide_settings"}, model.ActionHideSettings) }

// HideSettings lists the settings file in .sourceignore, where a Flux Kustomization would otherwise apply it and fail.
type HideSettings struct{}

// Describe implements [Operation].
func (HideSettings) Describe(bool) Info {
	return Info{Action: model.ActionHideSettings, Title: "Hide the settings from Flux", Global: true}
}

// Edits implements [Operation].
func (HideSettings) Edits(_ context.Context, in Input) (*Result, error) {
	result := &Result{Result: draft.Result{Summary: "Hide " + model.SettingsFile + " from Flux"}}
	return result, hideSettings(in.Snapshot, result)
}

// FollowSettings makes a result that creates the settings file hide it from Flux, and one that deletes it take that back.
func FollowSettings(s *snapshot.Snapshot, result *Result) error {

	switch at := model.IndexOfFile(result.Files, model.SettingsFile); {
	case at < 0 || model.IndexOfFile(result.Files, flux.IgnoreFile) >= 0:
	case result.Files[at].Before == nil:
		return hideSettings(s, result)
	case result.Files[at].After == nil:
		return editIgnoreFile(s, result, func(text, entry, lineEnd string) string {
			if strings.Contains(text, entry+lineEnd) {
				return strings.Replace(text, entry+lineEnd, "", 1)
			}
			return strings.TrimSuffix(text, lineEnd+entry)
		})
	}
	return nil
}

func hideSettings(s *snapshot.Snapshot, result *Result) error {
	if _, applied := s.AppliesSettings(); !applied {
		return nil
	}
	return editIgnoreFile(s, result, func(text, entry, lineEnd string) string {
		if text != "" && !strings.HasSuffix(text, "\n") {
			return text + lineEnd + entry
		}
		return text + entry + lineEnd
	})
}

// editIgnoreFile gives edit the file's text, Intact's entry and the file's line end. A file that is left empty goes.
func editIgnoreFile(s *snapshot.Snapshot, result *Result, edit func(text, entry, lineEnd string) string) error {
	before, err := filetree.ReadIfExists(s.Tree, flux.IgnoreFile)
	if err != nil {
		return err
	}
	lineEnd := "\n"
	if bytes.Contains(before, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	change := model.FileChange{Path: flux.IgnoreFile, Before: before}
	after := edit(string(before), "# Intact's settings are no Kubernetes object."+lineEnd+"/"+model.SettingsFile, lineEnd)
	if after != "" {
		change.After = []byte(after)
	}
	if after != string(before) {
		result.Append(&draft.Result{Files: []model.FileChange{change}})
	}
	return nil
}
