package diff

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
)

// A tool sets values and writes the file again, in one style throughout. A person adds and
// removes things, and tidies what is around them. So a loss is deliberate if it is the point
// of the edit or a part of it, and damage if it is beside a new value or all over the file.

// Damage compares as [Compare] does, and takes out of the report the losses that were the point of the edit.
func Damage(files []model.FileChange) (report Report, deliberate []Loss) {
	type verdict struct{ damage, deliberate Report }
	verdicts := inBatches(files, compare, func(c *comparison) (v verdict) {
		v.damage, v.deliberate.Losses = c.damage()
		return v
	})
	return joined(files, mapped(verdicts, func(v verdict) Report { return v.damage })),
		joined(files, mapped(verdicts, func(v verdict) Report { return v.deliberate })).Losses
}

func (c *comparison) damage() (report Report, deliberate []Loss) {
	report, all := c.report, c.report.Losses
	if len(all) == 0 {
		return report, nil
	}
	edits := c.describeEdits()
	isDamage := mapped(all, func(loss Loss) bool { return !c.meantInside[loss] && !edits[loss.File].intends(loss) })
	reserialised := map[string]bool{}
	for i, loss := range all {
		stripped := loss.Kind == LossComment && !edits[loss.File].style.keepsComments
		reserialised[loss.File] = reserialised[loss.File] || isDamage[i] && (loss.Kind == LossFormat || stripped)
	}
	anyDamage := slices.Contains(isDamage, true)
	report.Losses = nil
	for i, loss := range all {
		e := edits[loss.File]
		// kpt and kustomize functions drop local configuration from the folders that they write.
		if isDamage[i] || reserialised[loss.File] && loss.Kind != LossFile || (anyDamage || e.onlyReleases()) && e.dropsLocalConfig(loss) {
			report.Losses = append(report.Losses, loss)
		} else {
			deliberate = append(deliberate, loss)
		}
	}
	return report, deliberate
}

const (
	// tidyingReach is how many untouched lines may part a change of meaning from what is tidied with it.
	tidyingReach = 1
	// maxTidied is the most other places that are tidied by hand. More are all over the file.
	maxTidied = 3
	// minReworked is the number of separate changes from which all of a file counts as being worked on.
	minReworked = 3
)

func (e *fileEdit) intends(loss Loss) bool {
	switch {
	case loss.Kind == LossFile:
		return true
	case !e.parsed(), e.emptied:
		return false
	case loss.Kind == LossComment:
		return e.intendsComment(loss.Line)
	case loss.Text == string(finalNewlineAdded):
		return e.savedByTextEditor()
	case e.onlyReleases():
		return false
	case loss.Kind == LossDocument:
		return e.intendsDocument()
	case loss.Kind == LossAnnotation, loss.Kind == LossLabel:
		return e.intendsMetadata(loss)
	case loss.Kind == LossAnchor:
		// An encoder that expands aliases has gone through plain data, and keeps none of these.
		return e.style.keepsAliases || e.style.keepsComments || e.style.keepsLayout || e.reworked || len(e.changes) > 0 && !e.expandsAliases
	case loss.Kind == LossBlockScalar:
		return slices.ContainsFunc(e.changes, func(change Change) bool {
			return change.Path == loss.Path && (e.restructures || !strings.Contains(change.New, "\n"))
		})
	case loss.Kind == LossFormat:
		return e.intendsFormat(formatFault(loss.Subject()))
	default:
		// A dead marker, a duplicate key and a changed type break something, whoever made them.
		return false
	}
}

// savedByTextEditor judges a new final newline. Alone or beside a release it is also all that
// an encoder does to a tidy file, so there it takes another sign that a person wrote the file.
func (e *fileEdit) savedByTextEditor() bool {
	if e.style.keepsLayout || e.style.handWritten {
		return true
	}
	return !e.onlyReleases() && (e.commitChanges || e.commentPlaces > 0)
}

// intendsDocument tells a removal from a filter that prints only the document which it edits.
func (e *fileEdit) intendsDocument() bool {
	has := func(is func(Change) bool) bool { return slices.ContainsFunc(e.changes, is) }
	switch {
	case e.onlySetsValues():
		return false
	case e.scope == scope{} || e.reworked || e.status() != StatusModified:
		return true
	case has(func(c Change) bool {
		return c.Kind == Added && c.Path == "" || c.Path == "metadata.name" || c.Path == "kind"
	}):
		return true
	default:
		return !e.releases && (e.style.handWritten || has(func(c Change) bool { return c.Kind == Removed && c.Path != "" }))
	}
}

// isEmptied reports whether a file is left with no content, not even commented out or moved to another.
func (e *fileEdit) isEmptied() bool {
	return e.status() == StatusModified && len(e.older.documents) > 0 && !slices.ContainsFunc(e.older.documents, (*document).moved) &&
		!slices.ContainsFunc(e.newer.documents, func(d *document) bool { return len(d.root.Content) > 0 }) &&
		!slices.ContainsFunc(e.newer.comments, func(x *comment) bool { return x.partner == nil && strings.HasPrefix(x.words(), "kind:") })
}

func (e *fileEdit) intendsComment(line int) bool {
	lost := e.comments[line]
	switch {
	case lost.comment == nil || warning.MatchString(lost.Text) && !yamlLine.MatchString(lost.words()), e.dropsDirective(lost):
		return false
	case lost.rewritten, lost.overwritten && e.writesDirectiveLike(lost):
		return true
	case e.onlyReleases():
		return false
	case lost.isYAML:
		return e.style.keepsComments || !e.onlySetsValues() || e.isNearChange(line, 0)
	case e.reworked && e.style.keepsComments && e.commentPlaces <= maxTidied && e.lines[line-1] != lineReleased:
		return true
	case e.restructures && !e.releases && (e.style.explains || e.style.keepsComments && lost.overwritten):
		return true
	case lost.Trailing:
		// A tool that replaces a value, or its line, drops the comment after it.
		return !e.onlySetsValues() && (lost.loose || e.lines[line-1] == lineChanged)
	case len(e.changes) == 0:
		return e.style.keepsComments && max(e.commentPlaces, e.strippedFiles) <= maxTidied && !e.style.handWritten && !e.style.writesComments
	case e.onlySetsValues():
		return e.style.keepsComments && e.isNearChange(line, 0)
	default:
		return e.isNearChange(line, 0) || e.style.keepsComments && lost.aboutChange && !e.releases
	}
}

func (e *fileEdit) intendsFormat(fault formatFault) bool {
	far := slices.DeleteFunc(slices.Clone(e.faults[fault]), func(place skeletonLine) bool {
		return e.isNearChange(place.line, tidyingReach)
	})
	places := len(runsOf(slices.Clone(far)))
	switch fault {
	case finalNewlineRemoved:
		return true
	case orderChanged:
		if e.style.sortsKeys {
			// A small document can end up sorted by chance.
			return e.restructures && e.style.keepsComments && places <= 1
		}
		return places <= maxTidied || e.restructures
	case indentationChanged, spacingChanged, quotesChanged, blanksRemoved, blanksAdded, rewritten, markerAdded, markerRemoved, fillerRemoved:
		switch {
		case e.onlySetsValues():
			// Only the quotes of a value that was typed anew have no place of their own.
			return fault == quotesChanged && len(e.faults) == 0
		case len(far) == 0 && len(e.changes) > 0:
			return true
		case fault == spacingChanged && len(e.changes) == 0 && len(e.faults) == 1:
			return e.style.keepsLayout
		default:
			return (e.style.keepsLayout || e.style.handWritten || e.reworked) && places <= maxTidied && len(far) <= max(maxTidied, len(e.older.lines)/4)
		}
	default:
		return false
	}
}

func (e *fileEdit) dropsLocalConfig(loss Loss) bool {
	return slices.ContainsFunc(e.localConfig, func(d *document) bool {
		return loss.Kind == LossFile || loss.Kind == LossDocument && loss.Resource == d.resource()
	})
}
