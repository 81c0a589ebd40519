package drift

import (
	"context"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/snapshot"
)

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
