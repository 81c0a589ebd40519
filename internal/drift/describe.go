package drift

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/render"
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
	// Adoption is nil for a Secret, a sops file, and a value that its build sets other than through "images:".
	Adoption *Adoption `json:"adoption,omitempty"`
	// Ignore hides this path of this object.
	Ignore settings.IgnoreRule `json:"ignore"`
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
