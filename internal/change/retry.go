package change

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
)

// requestForRetry is what a failed change keeps of its request. That is never a
// whole file, and is nothing if the request may contain a Secret's value.
func requestForRetry(request op.Request, preview plan.Preview) ([]byte, error) {
	switch operation := request.Operation.(type) {
	case op.Revert, op.Repair:
		return json.Marshal(request)
	case op.Edit:
		request.Operation = op.Edit{Path: operation.Path}
	}
	if _, isUpload := request.Operation.(op.Upload); isUpload || writesHiddenValue(preview) {
		return nil, nil
	}
	return json.Marshal(request)
}

// editOf recovers a failed edit from its preview, which has every line that it changed.
func (s *Service) editOf(failed Change) (op.Operation, error) {
	file := failed.Preview.Files[0]
	original, err := s.ReadAt(failed.BaseCommit, file.Path)
	if err != nil {
		return nil, err
	}
	shown, _ := diff.MaskFile(file.Path, original, s.Secrets())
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
	return op.Edit{Path: file.Path, Content: strings.Join(typed, ""), Base: failed.BaseCommit}, nil
}
