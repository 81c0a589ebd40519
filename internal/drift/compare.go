package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

// Difference is one value on which git and a live object disagree.
type Difference struct {
	// ID and File name the object in git. Line is the value's, or else that of
	// the nearest thing above it that the file has.
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
	// LiveID is set when the live object has another namespace or name, as an overlay's does.
	LiveID string `json:"liveId,omitempty"`
	// Path is spelled as a rule's is.
	Path string `json:"path"`
	// Git and Live are text to show, YAML for a collection. They are nil where the value is absent.
	Git  *string `json:"git"`
	Live *string `json:"live"`
	// Rule is the rule or preset that hid an ignored difference.
	Rule string `json:"rule,omitempty"`
	// Suggestion is a sentence or two that help to decide.
	Suggestion string `json:"suggestion,omitempty"`
	// Adoption is nil for a Secret, a sops file, and a value that a kustomization sets other than through "images:".
	Adoption *Adoption `json:"adoption,omitempty"`
	// Ignore hides this path of this object.
	Ignore settings.IgnoreRule `json:"ignore"`
}

// Report is the result of [Compare]. None of its lists is nil.
type Report struct {
	Differences []Difference `json:"differences"`
	Ignored     []Difference `json:"ignored"`
	Unmatched   []Unmatched  `json:"unmatched"`
	// Problems are malformed rules, which hide nothing, and builds that cannot be followed.
	Problems []model.Problem `json:"problems"`
	// Compared counts the live objects that git has too.
	Compared int `json:"compared"`
	// Missing are in git but not live, though their kind and namespace were looked through.
	Missing []model.Target `json:"missing"`
}

// Compare finds how the live objects differ from the tree, of which index must
// be the index. extraRules are paths to ignore in every object, besides the
// settings file's; a malformed one is an error.
//
// When several files or builds give one live object, the closest one counts.
func Compare(tree filetree.Tree, index *catalog.Index, live Live, extraRules []string) (*Report, error) {
	rules, faults := compileAll(index.Settings.Ignore), slices.Clone(index.Settings.Problems)
	var err error
	if err != nil {
		return nil, err
	}
	for _, path := range extraRules {
		extra, err := compile(settings.IgnoreRule{Path: path})
		if err != nil {
			return nil, err
		}
		rules = append(rules, extra)
	}
	repo, err := readRepository(tree, index)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Differences: []Difference{}, Ignored: []Difference{}, Unmatched: []Unmatched{},
		Problems: append(append([]model.Problem{}, faults...), repo.problems...),
	}
	claims, missing, err := repo.match(live)
	if err != nil {
		return nil, err
	}
	report.Compared, report.Missing = len(claims), missing
	for _, id := range sortedIdentities(claims) {
		best, err := closest(repo, claims[id], id, live.objects[id], rules)
		if err != nil {
			return nil, err
		}
		report.Differences, report.Ignored = append(report.Differences, best.differences...), append(report.Ignored, best.ignored...)
		for _, r := range best.rules {
			r.scope = append(r.scope, best.differ)
		}
	}
	for _, r := range rules {
		// A rule for objects that this export leaves out cannot be judged.
		elsewhere := len(r.scope) == 0 && r.IgnoreRule != settings.IgnoreRule{Path: r.Path} && slices.ContainsFunc(repo.desired, func(d *desired) bool { return r.appliesTo(d.id) })
		if !elsewhere && !r.matchesAnything() {
			report.Unmatched = append(report.Unmatched, Unmatched{Rule: r.String(), Suggestion: r.nearestPath()})
		}
	}
	return report, nil
}

// comparison is a finished [differ].
type comparison struct {
	*differ
	differences, ignored []Difference
}

func closest(repo *repository, candidates []*desired, id identity, live *value, rules []*rule) (*comparison, error) {
	if built := slices.DeleteFunc(slices.Clone(candidates), func(d *desired) bool { return d.unbuilt }); len(built) > 0 {
		candidates = built
	}
	var best *comparison
	for _, candidate := range candidates {
		git, err := repo.render(candidate)
		if err != nil {
			return nil, err
		}
		d := &differ{desired: candidate, id: id, git: git, live: live, sameVersion: git.str("apiVersion") == live.str("apiVersion")}
		for _, r := range rules {
			if r.appliesTo(id) || r.appliesTo(candidate.id) {
				d.rules = append(d.rules, r)
			}
		}
		d.run()
		c := &comparison{differ: d}
		for _, f := range d.found {
			if difference := d.describe(f, len(candidates)); difference.Rule != "" {
				c.ignored = append(c.ignored, difference)
			} else {
				c.differences = append(c.differences, difference)
			}
		}
		if best == nil || len(c.differences) < len(best.differences) {
			best = c
		}
	}
	return best, nil
}

func (d *differ) describe(f finding, candidates int) Difference {
	t, object := f.trail, d.desired
	difference := Difference{
		ID: object.ID, File: object.File, Line: object.Line, Path: t.path().String(),
		Git: t.last().git.shown(), Live: f.live.shown(), Rule: presetFor(d.id, t),
	}
	difference.Ignore = settings.IgnoreRule{Path: difference.Path, Kind: d.id.kind, Name: d.id.name}
	if d.id.namespace != "" {
		difference.Ignore.Namespace = cmp.Or(object.id.namespace, "default")
	}
	if d.id.String() != object.ID && !d.id.isCloudRun() {
		difference.LiveID = d.id.String()
	}
	if i := slices.IndexFunc(d.rules, func(r *rule) bool { return r.hides(t) }); i >= 0 {
		difference.Rule = d.rules[i].String()
	}
	var setIn string
	for _, s := range t {
		if s.git != nil {
			if setIn = s.git.setIn; setIn == "" {
				difference.Line = cmp.Or(s.git.line, difference.Line)
			}
		}
	}
	adopted, adoptedAt := f.live, t
	if f.list != nil {
		adopted, adoptedAt = f.list, t[:len(t)-1]
	}
	adoptedAt.last().git.any(func(v *value) bool {
		setIn = cmp.Or(setIn, v.setIn)
		return setIn != ""
	})

	notes := []string{advice(t)}
	isSecret := func(v *value) bool { return v.kind == kindSecret }
	switch {
	case object.Encrypted:
		// What only the live object has may belong with what sops hides.
		if f.live != nil && t.key(1) != "labels" {
			difference.Live = new(hidden)
		}
	case d.id.isSecret() || adopted.any(isSecret) || t.last().git.any(isSecret):
	case t.last().git != nil && t.last().git.release != nil && adopted.is(kindString):
		difference.Adoption = new(*t.last().git.release)
		difference.Adoption.Value = adopted.json()
	case setIn != "":
		notes = append(notes, fmt.Sprintf("To adopt this, edit %s, which sets it.", setIn))
	default:
		target := object.Target()
		difference.Adoption = &Adoption{Workload: target.Workload, File: target.File, Path: adoptedAt.forEditor().String(), Remove: adopted == nil}
		if adopted != nil {
			difference.Adoption.Value = adopted.json()
		}
	}
	if candidates > 1 {
		notes = append(notes, fmt.Sprintf("Git has %d versions of this object; that of %s is the closest.", candidates, object.source()))
	}
	difference.Suggestion = strings.Join(slices.DeleteFunc(append(notes, object.caveat()), func(note string) bool { return note == "" }), " ")
	return difference
}
