package change

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
)

// requestForRetry is what a failed change keeps of its request. That is never a
// whole file, and is nothing if the request may hold a Secret's value.
func requestForRetry(request Request, preview Preview) ([]byte, error) {
	if request.Upload != nil || request.Revert == "" && request.Repair == nil && preview.writesHiddenValue() {
		return nil, nil
	}
	if request.Edit != nil {
		request.Edit = &FileEdit{Path: request.Edit.Path}
	}
	return json.Marshal(request)
}

// editOf recovers a failed edit from its preview, which has every line that it changed.
func (s *Service) editOf(failed Change) (*FileEdit, error) {
	file := failed.Preview.Files[0]
	original, err := s.readAt(failed.BaseCommit, file.Path)
	if err != nil {
		return nil, err
	}
	shown, _ := diff.Mask(original)
	rest := slices.Collect(strings.Lines(string(shown)))
	var typed []string
	for _, section := range file.Sections {
		if section.Folded {
			typed, rest = append(typed, rest[:section.Count]...), rest[section.Count:]
			continue
		}
		for _, row := range section.Rows {
			switch {
			case !row.Changed:
				typed = append(typed, rest[0])
			case row.New != nil && row.New.End == diff.EndNone:
				typed = append(typed, row.New.Text)
			case row.New != nil:
				// As from a form: the editor gives each line the file's own end.
				typed = append(typed, row.New.Text+"\r\n")
			}
			if row.Old != nil {
				rest = rest[1:]
			}
		}
	}
	return &FileEdit{Path: file.Path, Content: strings.Join(typed, ""), Base: failed.BaseCommit}, nil
}
