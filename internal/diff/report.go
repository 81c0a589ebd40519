package diff

import (
	"regexp"
	"slices"

	"github.com/intact/intact/internal/model"
)

// The types here are stored in the audit log and served by the API, so a JSON name or
// a kind, once released, never changes.

// Report is all that differs between two versions. Identical files are left out.
type Report struct {
	Changes  []Change        `json:"changes,omitempty"`
	Losses   []Loss          `json:"losses,omitempty"`
	Cautions []model.Caution `json:"cautions,omitempty"`
	Files    []FileDiff      `json:"files,omitempty"`
}

// WithoutFoldedRows returns a report whose folded sections keep only their Count.
// It leaves r as it is.
func (r Report) WithoutFoldedRows() Report {
	r.Files = slices.Clone(r.Files)
	for i := range r.Files {
		sections := slices.Clone(r.Files[i].Sections)
		for j := range sections {
			if sections[j].Folded {
				sections[j].Rows = nil
			}
		}
		r.Files[i].Sections = sections
	}
	return r
}

// ChangeKind says what happened to a field.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
)

// Change is one difference in meaning.
type Change struct {
	File string `json:"file,omitempty"`
	// Resource is "<namespace>:<kind>/<name>", or "file:<path>" for anything without an identity.
	Resource string `json:"resource,omitempty"`
	// Path reads like spec.containers[name=app].image. It is empty for a whole document or file.
	Path string     `json:"path,omitempty"`
	Kind ChangeKind `json:"kind,omitempty"`
	// Old and New are for reading: long values are shortened and secret ones masked.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Line counts from 1, in Before for a removal and in After otherwise.
	Line int `json:"line,omitempty"`
}

// LossKind says what was lost.
type LossKind string

// The kinds of loss.
const (
	LossComment     LossKind = "comment"      // a comment was deleted
	LossAnnotation  LossKind = "annotation"   // an annotation was removed
	LossLabel       LossKind = "label"        // a label was removed
	LossDocument    LossKind = "document"     // a document was removed
	LossFile        LossKind = "file"         // a file was deleted
	LossMarker      LossKind = "marker"       // an $imagepolicy marker was removed or disabled
	LossBlockScalar LossKind = "block-scalar" // a | or > block was flattened
	LossAnchor      LossKind = "anchor"       // an anchor was removed or an alias expanded
	LossType        LossKind = "type"         // a string became a number, a boolean or null
	LossDuplicate   LossKind = "duplicate"    // a key was given again, and hides its first entry
	LossFormat      LossKind = "format"       // other bytes changed without changing meaning
)

// LossKinds lists every kind of loss.
func LossKinds() []LossKind {
	return []LossKind{LossComment, LossAnnotation, LossLabel, LossDocument, LossFile, LossMarker, LossBlockScalar, LossAnchor, LossType, LossDuplicate, LossFormat}
}

// Loss is something in the old version that the new one no longer has.
type Loss struct {
	Kind LossKind `json:"kind,omitempty"`
	File string   `json:"file,omitempty"`
	// Line is in Before, except where only After has one.
	Line int `json:"line,omitempty"`
	// Text is what was lost, such as the comment itself, or else a description of it.
	Text     string `json:"text,omitempty"`
	Resource string `json:"resource,omitempty"`
	// Key is the key of the annotation or label.
	Key  string `json:"key,omitempty"`
	Path string `json:"path,omitempty"`
}

// Subject is what was lost, without what depends on the two versions compared: an annotation's
// value, or how often and where a fault of format was seen.
func (l Loss) Subject() string {
	switch {
	case l.Key != "":
		return l.Key
	case l.Kind == LossType, l.Kind == LossDuplicate:
		return l.Path
	case l.Kind == LossFormat:
		return placeCount.ReplaceAllString(l.Text, "")
	default:
		return l.Text
	}
}

var placeCount = regexp.MustCompile(` \(\d+ places, .*`)

// The kinds of caution that Compare gives.
const (
	CautionBanner   model.CautionKind = "banner"   // a comment warns against editing
	CautionAlias    model.CautionKind = "alias"    // an alias follows a changed value
	CautionComment  model.CautionKind = "comment"  // a comment was moved or reworded
	CautionUnparsed model.CautionKind = "unparsed" // a file was compared by its text only
)

// FileStatus says what happened to a file.
type FileStatus string

// The statuses of a file.
const (
	StatusModified FileStatus = "modified"
	StatusAdded    FileStatus = "added"
	StatusDeleted  FileStatus = "deleted"
)

// FileDiff is one file, side by side.
type FileDiff struct {
	Path   string     `json:"path,omitempty"`
	Status FileStatus `json:"status,omitempty"`
	// Added and Removed count lines.
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
	// Masked is set when secret values are hidden in the rows.
	Masked   bool      `json:"masked,omitempty"`
	Sections []Section `json:"sections,omitempty"`
}

// Section is a run of rows: changes with their context, or the folded rest between them.
type Section struct {
	Folded bool `json:"folded,omitempty"`
	// Count is the number of rows, and stays when a folded section's Rows are dropped.
	Count int   `json:"count,omitempty"`
	Rows  []Row `json:"rows,omitempty"`
}

// Row is a line of Before beside a line of After. A side without a line is nil.
type Row struct {
	Changed bool  `json:"changed,omitempty"`
	Old     *Line `json:"old,omitempty"`
	New     *Line `json:"new,omitempty"`
}

// LineEnd says how a line ends.
type LineEnd string

// The ways in which a line can end.
const (
	EndLF   LineEnd = ""
	EndCRLF LineEnd = "crlf"
	EndNone LineEnd = "none"
)

// Line is one line of one version.
type Line struct {
	Number int `json:"number,omitempty"`
	// Text is valid UTF-8 without NUL and without the line end. A BOM stays as U+FEFF.
	Text  string  `json:"text,omitempty"`
	End   LineEnd `json:"end,omitempty"`
	Marks []Mark  `json:"marks,omitempty"`
}

// Mark is a range of bytes in a Line's Text that changed.
type Mark struct {
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
}
