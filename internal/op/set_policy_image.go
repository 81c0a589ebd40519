package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/sets"
)

func init() { registerStep(model.ActionSetPolicyImage, "Release to", setPolicyImage) }

func setPolicyImage(p *draft.Draft, step Step) error {
	namespace, name, _ := strings.Cut(step.Policy, ":")
	if namespace == "" || name == "" || strings.Contains(name, ":") {
		return model.Invalid("%q is not a policy: write it as NAMESPACE:NAME, such as flux-system:web", step.Policy)
	}
	want, err := model.ParseImage(step.Image)
	if err != nil {
		return err
	}
	chosen, err := selectionOf(p, step)
	if err != nil {
		return err
	}
	byPolicy := p.ImageCatalog().ByPolicy
	users := slices.DeleteFunc(sets.Distinct(slices.Clone(byPolicy[step.Policy])), func(c draft.Container) bool { return !chosen.has(c.Resource) })
	if len(users) == 0 {
		near := slices.DeleteFunc(phrase.Nearest(step.Policy, slices.Collect(maps.Keys(byPolicy))), func(other string) bool { return other == step.Policy })
		return &model.Refusal{Reason: model.ReasonNotFound, Candidates: near, Problems: p.Index.Problems,
			Message: fmt.Sprintf("no marker of policy %s was found%s", step.Policy, phrase.Suggest(near, ""))}
	}
	for _, problem := range p.ImageCatalog().Missed[step.Policy] {
		if chosen.hasFile(problem.File) {
			p.Skipped = append(p.Skipped, model.Skip{File: problem.File, Line: problem.Line, Resource: model.FilePrefix + problem.File, Reason: problem.Message})
		}
	}
	for _, c := range anchorsFirst(users) {
		writes, err := c.Site.SpreadPolicy(p.File(c.Resource.File).Read, step.Policy, want)
		if err != nil {
			return c.Refusal(err.Error())
		}
		// An alias follows its anchor, which has the marker and a site of its own.
		writes = slices.DeleteFunc(writes, func(w manifest.Write) bool {
			return w.Field.Borrowed && slices.ContainsFunc(c.Site.Markers, func(m manifest.Marker) bool { return m.Field == w.Field })
		})
		if err := p.Release(c, writes, want, step.Force, false); err != nil {
			return err
		}
	}
	return nil
}
