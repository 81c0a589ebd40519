package op

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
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
	images := p.Images()
	users := anchorsFirst(images.ByPolicy[step.Policy], func(c draft.Container) bool { return chosen.has(c.Resource) })
	if len(users) == 0 {
		return unused(p, "no marker of policy "+step.Policy+" was found", step.Policy, images.ByPolicy, "")
	}
	for _, problem := range images.Missed[step.Policy] {
		if chosen.hasFile(problem.File) {
			p.Skip(model.Skip{File: problem.File, Line: problem.Line, Resource: model.FilePrefix + problem.File, Reason: problem.Message})
		}
	}
	for _, c := range users {
		writes, err := c.Site.SpreadPolicy(p.Reader(c), step.Policy, want)
		if err != nil {
			return c.Refusal("%v", err)
		}
		// An alias follows its anchor, which has the marker and a site of its own.
		writes = slices.DeleteFunc(writes, func(w manifest.Write) bool {
			return w.Field.Borrowed && slices.ContainsFunc(c.Site.Markers, func(m manifest.Marker) bool { return m.Field == w.Field })
		})
		if err := p.Release(c, writes, want, step.Force); err != nil {
			return err
		}
	}
	return nil
}
