package drift

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/snapshot"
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
	// Adoption is nil for a Secret, a sops file, and a value that its build sets other than through "images:".
	Adoption *Adoption `json:"adoption,omitempty"`
	// Ignore hides this path of this object.
	Ignore settings.IgnoreRule `json:"ignore"`
}

// Report is the result of [Compare]. None of its lists is nil.
type Report struct {
	Differences []Difference `json:"differences"`
	Ignored     []Difference `json:"ignored"`
	Unmatched   []Unmatched  `json:"unmatched"`
	// Problems are malformed rules, which hide nothing, and roots that do not build.
	Problems []model.Problem `json:"problems"`
	// Compared counts the live objects that git has too.
	Compared int `json:"compared"`
	// Missing are in git but not live, though their kind and namespace were looked through.
	Missing []model.Target `json:"missing"`
	// Skipped are live objects that were not compared, since a root that does not build may give them.
	Skipped []model.Target `json:"skipped"`
}

// Compare finds how the live objects differ from what a snapshot renders, and from
// its files that no root reads. extraRules are paths to ignore in every object,
// besides the settings file's; a malformed one is an error.
//
// When several files or roots give one live object, the closest one counts.
func Compare(ctx context.Context, s *snapshot.Snapshot, live Live, extraRules []string) (*Report, error) {
	rules := compileAll(s.Settings.Ignore)
	for _, path := range extraRules {
		extra, err := compile(settings.IgnoreRule{Path: path})
		if err != nil {
			return nil, err
		}
		rules = append(rules, extra)
	}
	repo, err := readRepository(ctx, s)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Differences: []Difference{}, Ignored: []Difference{}, Unmatched: []Unmatched{}, Missing: []model.Target{}, Skipped: []model.Target{},
		Problems: append(repo.ruleProblems(), repo.problems...),
	}
	claims, missing, err := repo.match(live)
	if err != nil {
		return nil, err
	}
	var compared []*comparison
	shown := slices.Clone(missing)
	for _, id := range sortedIdentities(live.objects) {
		best, err := repo.closest(claims[id], id, live.objects[id], rules)
		if err != nil {
			return nil, err
		}
		if unbuilt := repo.unbuiltVersion(id, best); unbuilt != nil {
			report.Skipped = append(report.Skipped, model.Target{Workload: id.String(), File: unbuilt.source.File})
		} else if best != nil {
			if compared = append(compared, best); len(best.found) > 0 {
				shown = append(shown, best.desired)
			}
		}
	}
	if err := repo.locate(ctx, shown); err != nil {
		return nil, err
	}
	for _, d := range missing {
		report.Missing = append(report.Missing, model.Target{Workload: d.id.String(), File: d.source.File})
	}
	report.Compared, report.Missing = len(compared), sets.Distinct(report.Missing)
	for _, c := range compared {
		if err := repo.describeAll(ctx, c, report); err != nil {
			return nil, err
		}
		for _, r := range c.rules {
			r.scope = append(r.scope, c.differ)
		}
	}
	known := slices.Concat(repo.desired, repo.unbuilt)
	for _, r := range rules {
		// A rule for objects that were not compared cannot be judged.
		elsewhere := len(r.scope) == 0 && r.IgnoreRule != settings.IgnoreRule{Path: r.Path} && slices.ContainsFunc(known, func(d *desired) bool { return r.appliesTo(d.id) })
		if !elsewhere && !r.matchesAnything() {
			report.Unmatched = append(report.Unmatched, Unmatched{Rule: r.String(), Suggestion: r.nearestPath()})
		}
	}
	return report, nil
}

// comparison is a finished [differ].
type comparison struct {
	*differ
	desired *desired
	// open counts the findings that no rule hides, and versions the objects of git that stand for the live one.
	open, versions      int
	encrypted, exported bool
}

// closest returns nil for no candidates.
func (r *repository) closest(candidates []*desired, id identity, live *value, rules []*rule) (best *comparison, _ error) {
	for _, candidate := range candidates {
		c, err := r.compare(candidate, id, live, rules)
		if err != nil {
			return nil, err
		}
		if c.versions = len(candidates); best == nil || c.open < best.open {
			best = c
		}
	}
	return best, nil
}

func (r *repository) compare(d *desired, id identity, live *value, rules []*rule) (*comparison, error) {
	git, err := r.read(d)
	if err != nil {
		return nil, err
	}
	c := &comparison{desired: d, encrypted: d.source.Encrypted || git.at("sops", "mac") != nil, exported: isExport(git), differ: &differ{
		id: id, git: git, live: live, sameVersion: git.str("apiVersion") == live.str("apiVersion"), sealed: r.sealed,
		rules: slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return !r.appliesTo(id) && !r.appliesTo(d.id) }),
	}}
	if c.encrypted {
		concealEncrypted(git)
	}
	normalize(git)
	c.run()
	for _, f := range c.found {
		if f.rule == "" {
			c.open++
		}
	}
	return c, nil
}

func (r *repository) describeAll(ctx context.Context, c *comparison, report *Report) (err error) {
	var written *value
	if len(c.found) > 0 && c.desired.source.Kind != "" {
		if written, err = r.readSource(c.desired.source); err != nil {
			return err
		}
		normalize(written)
	}
	for _, f := range c.found {
		difference, err := r.describe(ctx, c, f, written)
		if err != nil {
			return err
		}
		if f.rule == "" {
			report.Differences = append(report.Differences, difference)
		} else {
			report.Ignored = append(report.Ignored, difference)
		}
	}
	return nil
}

// describe takes the object as it is written, or nil for a generated one.
func (r *repository) describe(ctx context.Context, c *comparison, f finding, written *value) (_ Difference, err error) {
	t, d := f.trail, c.desired
	_, line, _ := follow(written, t)
	difference := Difference{
		ID: d.source.ID, File: d.source.File, Line: cmp.Or(line, d.source.Line), Path: t.path().String(),
		Git: t.last().git.shown(), Live: f.live.shown(), Rule: f.rule,
	}
	difference.Ignore = settings.IgnoreRule{Path: difference.Path, Kind: c.id.kind, Name: c.id.name}
	if c.id.namespace != "" {
		difference.Ignore.Namespace = cmp.Or(d.id.namespace, "default")
	}
	if c.id.String() != d.source.ID && !c.id.isCloudRun() {
		difference.LiveID = c.id.String()
	}
	hide := func(sides ...*string) {
		for _, side := range sides {
			if side != nil {
				*side = hidden
			}
		}
	}
	var note string
	isSecret := func(v *value) bool { return v.kind == kindSecret }
	switch {
	case c.encrypted || d.source.Encrypted:
		// What only the live object has may belong with what sops hides.
		if t.key(1) != "labels" {
			hide(difference.Live)
		}
	case c.id.isSecret() || cmp.Or(f.list, f.live).any(isSecret) || t.last().git.any(isSecret):
	case d.copiesSecret(t.last().git):
		hide(difference.Git, difference.Live)
	case d.isFlux() && hasSubstitution(t):
		hide(difference.Live) // the variable's value may come from a Secret
		note = fmt.Sprintf("This may come from postBuild in %s, whose variables Intact does not substitute.", d.build.In.Root.File)
	default:
		difference.Adoption, note, err = r.offer(ctx, c, f, written)
	}
	notes := []string{advice(t), note}
	if c.versions > 1 {
		notes = append(notes, fmt.Sprintf("Git has %d versions of this object; that of %s is the closest.", c.versions, d.outermost()))
	}
	difference.Suggestion = strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
	return difference, err
}

// outermost is the last file that has a say in the object.
func (d *desired) outermost() string {
	if d.build == nil {
		return d.source.File
	}
	return cmp.Or(d.build.In.Root.File, d.build.In.Where())
}

func (d *desired) isFlux() bool { return d.build != nil && d.build.In.Root.Kind == render.RootFlux }

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

// hasSubstitution reports whether git has a variable at the end of t that the live object has not.
func hasSubstitution(t trail) bool {
	s := t.last()
	if s.git == nil || s.live == nil {
		// The variable may be in what tells this entry or item from its siblings.
		for _, sibling := range children(t.parent().key, t.parent().git, t.parent().live) {
			if sibling.live == nil && (s.git == nil || sibling.git == s.git) && variable.MatchString(sibling.key+sibling.git.str(sibling.by)) {
				return true
			}
		}
		return false
	}
	live := *s.live.shown()
	return slices.ContainsFunc(variable.FindAllString(*s.git.shown(), -1), func(name string) bool { return !strings.Contains(live, name) })
}
