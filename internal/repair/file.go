package repair

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/yamlsrc"
)

// job is the repair of one file.
type job struct {
	*plan
	File
	work
	origin string // the path before the damage
	gaps   []Gap
	// hasGap is set by a gap that tells why a whole document, or the file, keeps its damage.
	hasGap bool
}

// work is what a job reads from its file.
type work struct {
	sums
	before, damaged, current *version
	// toDamaged and toCurrent give each document of before its counterparts in the later versions.
	toDamaged, toCurrent map[*document]*document
	secret               bool // before contains a Secret's values
	restores             bool // an offer is chosen
}

// part is one document of the result.
type part struct {
	before, current *document  // either may be nil
	want            *yaml.Node // what it must mean; nil for an empty document
}

func (j *job) gap(line int, format string, args ...any) {
	j.gaps = append(j.gaps, Gap{File: j.Path, Line: line, Text: fmt.Sprintf(format, args...)})
}

func (j *job) addGap(line int, format string, args ...any) {
	j.hasGap = true
	j.gap(line, format, args...)
}

// run returns the repaired file, or nil to leave it as it is.
func (j *job) run() []byte {
	if j.Before != nil && j.Damaged != nil && j.Current == nil && len(j.losses[j.origin]) > 0 {
		j.addGap(1, "This file has been renamed or deleted since, so it is not repaired. In a checkout, 'intact repair --base' follows a rename.")
		return nil
	}
	// Whoever deleted the file later, or wrote it anew, has left nothing to repair.
	settled := (j.Damaged == nil) != (j.Current == nil)
	if j.Before == nil || settled || bytes.Equal(j.Before, j.Damaged) || j.Current != nil && bytes.Equal(j.Before, j.Current) {
		return nil
	}
	if len(j.losses[j.origin]) == 0 || !j.read() {
		return nil
	}
	if j.Current == nil && j.isLocalConfigFile() {
		if j.offer(KindLocalConfig, "file:"+j.Path, "", "the local-config file "+j.Path) {
			return j.Before
		}
		return nil
	}
	parts := j.arrange()
	if j.Current == nil && !slices.ContainsFunc(parts, func(p part) bool { return p.want != nil }) {
		return nil
	}
	j.reportTypes()
	j.reportRespelled()
	j.reportJoinedComments()
	// Whoever only removed things by hand keeps the layout of what else they wrote.
	unwrapped := slices.ContainsFunc(j.current.documents, func(d *document) bool { return d.items != nil })
	if !j.restores && !unwrapped && !slices.ContainsFunc(j.losses[j.origin], j.isLayoutDamage) {
		return nil
	}

	known := len(j.gaps)
	repaired, err := j.finish(j.assemble(parts), parts)
	if err == nil {
		return repaired
	}
	j.gaps = j.gaps[:known]
	if j.Current != nil {
		if repaired, retry := j.finish(j.Current, j.currentParts()); retry == nil {
			j.addGap(1, "Only comments could be restored in this file, and no offer: %v.", err)
			return repaired
		}
	}
	j.gaps = j.gaps[:known]
	j.addGap(1, "The file is left as it is: %v.", err)
	return nil
}

// isLayoutLoss tells the losses that a repair undoes unasked from those that change meaning.
func isLayoutLoss(loss diff.Loss) bool {
	return IsExpected(loss) || loss.Kind == diff.LossComment || loss.Kind == diff.LossMarker
}

func (p *plan) isLayoutDamage(loss diff.Loss) bool {
	return isLayoutLoss(loss) && !p.deliberate[lossKey(loss)]
}

// read parses the three versions and pairs their documents.
func (j *job) read() bool {
	parse := func(src []byte, name string) *version {
		file, err := yamlsrc.Parse(src)
		if fault, ok := errors.AsType[*yamlsrc.Error](err); ok {
			j.addGap(fault.Line, "The file is left as it is, because %s cannot be read: %s.", name, fault.Message)
			return nil
		}
		if line := file.SopsLine(); line > 0 {
			j.addGap(line, "The file is left as it is, because %s is encrypted by sops and an edit would break its checksum.", name)
			return nil
		}
		return newVersion(file)
	}
	if j.current = parse(j.Current, "the current version"); j.current == nil {
		return false
	}
	if j.before = parse(j.Before, "the version before the damage"); j.before == nil {
		return false
	}
	// A damaged version that cannot be read tells nothing of what came later.
	j.damaged = j.current
	if !bytes.Equal(j.Damaged, j.Current) {
		if file, err := yamlsrc.Parse(j.Damaged); err == nil {
			j.damaged = newVersion(file)
		}
	}
	j.sums = newSums()
	_, j.secret = diff.Mask(j.Before)
	j.current.rewrap(j.before)
	j.damaged.rewrap(j.before)
	j.toDamaged, j.toCurrent = j.pairDocuments(j.before, j.damaged), j.pairDocuments(j.before, j.current)
	return true
}

// currentParts returns the parts of the current file, with no offer taken.
func (j *job) currentParts() []part {
	origin := inverse(j.toCurrent)
	var parts []part
	for _, d := range j.current.written {
		parts = append(parts, part{before: origin[d], current: d, want: d.root})
	}
	return parts
}

// finish reconciles the comments of a draft that contains the parts, and checks the result.
func (j *job) finish(draft []byte, parts []part) ([]byte, error) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.want == nil || isEmptyRoot(p.want) })
	file, err := j.parseAs(draft, parts)
	if err != nil {
		return nil, err
	}
	splices, needed := j.reconcileComments(file, parts)
	if len(splices) > 0 {
		if file, err = j.parseAs(spliced(draft, splices), parts); err != nil {
			return nil, err
		}
	}
	for _, c := range file.Comments() {
		needed[commentText(c)]--
	}
	for _, missing := range needed {
		if missing > 0 {
			return nil, errors.New("restoring its layout would drop a comment that it has now")
		}
	}
	switch {
	case j.before.json && j.current.json && !isJSON(file.Source):
		return nil, errors.New("restoring its layout would leave invalid JSON")
	case file.Lenient() && !j.before.Lenient() && !j.current.Lenient():
		return nil, errors.New("restoring its layout would leave a tab that kyaml rejects")
	}
	return file.Source, nil
}

// parseAs parses src, which must mean the parts.
func (j *job) parseAs(src []byte, parts []part) (*yamlsrc.File, error) {
	file, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, errors.New("restoring its layout would leave YAML that cannot be read")
	}
	if !slices.EqualFunc(rootsOf(file), parts, func(root *yaml.Node, p part) bool { return j.same(root, p.want) }) {
		return nil, errors.New("restoring its layout would change a value")
	}
	return file, nil
}

func inverse[T comparable](m map[T]T) map[T]T {
	back := make(map[T]T, len(m))
	for from, to := range m {
		back[to] = from
	}
	return back
}
