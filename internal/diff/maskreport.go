package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
)

// Masked returns the report without the known secret values, wherever they stand, and without what
// an older release left in the clear. It leaves r as it is.
func (r Report) Masked(known *secret.Values) Report {
	return Report{
		Changes: mappedOrNil(r.Changes, func(c Change) Change {
			c.Old, c.New = hideValue(known, c.File, nameAt(c.Path), c.Old), hideValue(known, c.File, nameAt(c.Path), c.New)
			c.Path = known.HideIn(c.File, c.Path)
			return c
		}),
		Losses:   MaskedLosses(r.Losses, known),
		Cautions: MaskedCautions(r.Cautions, known),
		Files:    mappedOrNil(r.Files, func(f FileDiff) FileDiff { return f.masked(known) }),
	}
}

// MaskedLosses is [Report.Masked] for losses.
func MaskedLosses(losses []Loss, known *secret.Values) []Loss {
	return mappedOrNil(losses, func(l Loss) Loss { return l.Masked(known) })
}

// Masked is [Report.Masked] for one loss.
func (l Loss) Masked(known *secret.Values) Loss {
	// The text of these kinds is Intact's own.
	if l.Kind != LossFile && l.Kind != LossFormat {
		l.Text, l.Path = hideValue(known, l.File, l.Key, l.Text), known.HideIn(l.File, l.Path)
	}
	return l
}

// MaskedCautions is [Report.Masked] for cautions.
func MaskedCautions(cautions []model.Caution, known *secret.Values) []model.Caution {
	return mappedOrNil(cautions, func(c model.Caution) model.Caution {
		if known.IsFile(c.File) && (c.Kind == CautionComment || c.Kind == CautionBanner || c.Kind == CautionAlias) {
			c.Text = Placeholder // these quote the file
		}
		c.Text = known.Hide(c.Text)
		return c
	})
}

func mappedOrNil[T any](items []T, to func(T) T) []T {
	if len(items) == 0 {
		return nil
	}
	return mapped(items, to)
}

var pathEnd = regexp.MustCompile(`\[name=([^\]]+)\]\.value$|\["([^"]+)"\]$|([\w-]+)$`)

// nameAt is the key or the variable that a path leads to.
func nameAt(path string) string {
	if m := pathEnd.FindStringSubmatch(path); m != nil {
		return m[1] + m[2] + m[3]
	}
	return ""
}

func hideValue(known *secret.Values, file, name, value string) string {
	if !strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "[") && secret.Credential(name, value) {
		return Placeholder
	}
	return known.HideIn(file, value)
}

func (f FileDiff) masked(known *secret.Values) FileDiff {
	f.Sections = mappedOrNil(f.Sections, func(s Section) Section {
		older := hiddenLines(f.Path, s.Rows, known, func(r Row) *Line { return r.Old })
		newer := hiddenLines(f.Path, s.Rows, known, func(r Row) *Line { return r.New })
		if len(older)+len(newer) == 0 {
			return s
		}
		s.Rows, f.Masked = slices.Clone(s.Rows), true
		for i, row := range s.Rows {
			if older[i] != nil || newer[i] != nil {
				s.Rows[i] = Row{Changed: row.Changed, Old: cmp.Or(older[i], row.Old), New: cmp.Or(newer[i], row.New)}.remarked()
			}
		}
		return s
	})
	return f
}

// hiddenLines has, by row, the masked form of each line on one side that has a secret value.
func hiddenLines(file string, rows []Row, known *secret.Values, side func(Row) *Line) map[int]*Line {
	var texts []string
	for _, row := range rows {
		if line := side(row); line != nil {
			texts = append(texts, line.Text)
		}
	}
	texts = known.HideLines(file, texts)
	hidden := map[int]*Line{}
	for i, row := range rows {
		if line := side(row); line != nil {
			if texts[0] != line.Text {
				hidden[i] = &Line{Number: line.Number, Text: texts[0], End: line.End}
			}
			texts = texts[1:]
		}
	}
	return hidden
}

// remarked works out the marks again, since the old ones would tell how much of a hidden value changed.
func (r Row) remarked() Row {
	if r.Old == nil || r.New == nil {
		return r
	}
	older, newer := *r.Old, *r.New
	switch {
	case !r.Changed && strings.Count(older.Text, Placeholder) < strings.Count(newer.Text, Placeholder):
		older.Text = newer.Text
	case !r.Changed:
		newer.Text = older.Text
	case older.Text == newer.Text && older.End == newer.End:
		older.Marks, newer.Marks = placeholderMarks(older.Text), placeholderMarks(newer.Text)
	default:
		older.Marks, newer.Marks = marks(older.Text, newer.Text)
	}
	return Row{Changed: r.Changed, Old: &older, New: &newer}
}
