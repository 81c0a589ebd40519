// Package repair undoes what another tool did to a file's bytes, and keeps what
// it did to the file's meaning.
//
// It starts from the version before the damage and edits that until it means what
// the file means now, so comments, order, quotes, indentation, block scalars,
// anchors, blank lines, line ends and document markers come back as they were.
// Values, documents and comments that came later stay, and a line that was
// uncommented is not commented again. Removed annotations, labels and local-config
// documents change meaning, so they are only offered.
//
// Each result is parsed again, and must mean the current file plus the chosen
// offers and keep the current file's comments. A document that cannot be rebuilt
// keeps its layout and gets only its comments back; a file that cannot is left
// alone. Both are reported as gaps, as are sops files and invalid YAML.
//
// A file has one layout, so repairing a commit also repairs the later damage to its files.
package repair

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
)

// File is one file before the damage, just after it, and as it is now.
// A nil version means that the file does not exist.
type File struct {
	Path                     string
	Before, Damaged, Current []byte
	// Earlier and Later are what other damaging commits did to it, newest first.
	Earlier, Later []model.FileChange
	// Moved has the present files of the objects that have left it since, by [ObjectName].
	Moved map[string]Home
	// KeepDeliberate leaves alone what [diff.Damage] finds to be the point of the edit.
	KeepDeliberate bool
}

// Home is the file that an object is in now.
type Home struct {
	Path    string
	Content []byte
}

// Offer is something lost whose return would change meaning.
type Offer struct {
	// ID is the same for the same loss in every plan, and contains only letters and digits.
	ID string `json:"id"`
	// Kind is KindAnnotation, KindLabel or KindLocalConfig.
	Kind     string `json:"kind"`
	File     string `json:"file"`
	Resource string `json:"resource"`
	// Text names the thing, without any secret value.
	Text   string `json:"text"`
	Chosen bool   `json:"chosen"`
}

// The kinds of offer.
const (
	KindAnnotation  = "annotation"
	KindLabel       = "label"
	KindLocalConfig = "local-config" // a deleted file or document
)

// Gap is something that could not be restored, and why.
type Gap struct {
	File string `json:"file"`
	// Line is in the version before the damage, unless Text names another.
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Result is a planned repair.
type Result struct {
	// Files contains the files that change. Their Before is the current version.
	Files  []model.FileChange
	Offers []Offer
	Gaps   []Gap
	// Kept are the losses of comments and layout that stay because they look deliberate.
	Kept []diff.Loss
}

// ErrUnknownOffer is wrapped by Plan's error for an ID that no offer has.
var ErrUnknownOffer = errors.New("no such offer")

// Plan works out the repair of files. restore contains the IDs of the chosen offers.
func Plan(files []File, restore []string) (*Result, error) {
	p := &plan{files: make([]File, len(files)), chosen: map[string]bool{}, offered: map[string]bool{}, deliberate: map[diff.Loss]bool{}}
	for _, id := range restore {
		p.chosen[id] = true
	}
	versions, current := make([]model.FileChange, len(files)), map[string][]byte{}
	for i, f := range files {
		if f.isRepair() {
			f.Before = f.Damaged
		}
		p.files[i] = File{Path: f.Path, Before: f.baseline(), Damaged: f.Damaged, Current: f.withoutLaterDamage(), Moved: f.Moved, KeepDeliberate: f.KeepDeliberate}
		versions[i], current[f.Path] = model.FileChange{Path: f.Path, Before: p.files[i].Before, After: f.Damaged}, f.Current
	}
	report, deliberate := diff.Damage(versions)
	p.losses = byFile(slices.Concat(report.Losses, deliberate))
	p.keepDeliberate(byFile(report.Losses), byFile(deliberate))
	jobs := p.jobs()
	for _, j := range jobs {
		after := j.run()
		j.reportMoved()
		if after == nil {
			after = j.Current
		}
		if !bytes.Equal(after, current[j.Path]) {
			p.result.Files = append(p.result.Files, model.FileChange{Path: j.Path, Before: current[j.Path], After: after})
		}
		j.work = work{} // parsed files are many times their size
	}
	p.reportRemainingLosses(jobs)
	for _, j := range jobs {
		slices.SortFunc(j.gaps, func(a, b Gap) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Text, b.Text)) })
		p.result.Gaps = append(p.result.Gaps, slices.Compact(j.gaps)...)
	}
	for _, id := range restore {
		if !p.offered[id] {
			return nil, fmt.Errorf("%w: %q; it may be restored already, so list the offers again", ErrUnknownOffer, id)
		}
	}
	return &p.result, nil
}

func byFile(all []diff.Loss) map[string][]diff.Loss {
	losses := map[string][]diff.Loss{}
	for _, loss := range all {
		losses[loss.File] = append(losses[loss.File], loss)
	}
	return losses
}

// IsExpected reports whether a loss between a file and its repair comes only
// from the return of the old formatting, and so needs no acknowledgement.
func IsExpected(loss diff.Loss) bool {
	wordless := loss.Kind == diff.LossComment && loss.Text == "#"
	return wordless || loss.Kind == diff.LossFormat || loss.Kind == diff.LossBlockScalar || loss.Kind == diff.LossAnchor
}

// plan is the state of one call.
type plan struct {
	files           []File
	chosen, offered map[string]bool
	losses          map[string][]diff.Loss // from Before to Damaged, by file
	deliberate      map[diff.Loss]bool     // those of them that were the point of the edit, by lossKey
	arrivals        map[identity]bool      // see arrived
	result          Result
}
