package op

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
	"github.com/intact/intact/internal/sets"
)

func init() { registerStep(model.ActionSetImage, "Release to", setImage) }

func setImage(p *draft.Draft, step Step) error {
	if step.Workload == "" {
		return setImageEverywhere(p, step)
	}
	r, err := p.Find(step.Workload, step.File, catalog.OnlyWorkloads)
	if err != nil {
		return err
	}
	d := p.File(r.File)
	x, err := d.Container(r, step.Container)
	if err != nil {
		return err
	}
	c := draft.Container{Resource: r, Site: x}
	name := p.ImageOf(c).Name
	want, err := model.ParseSuccessor(step.Image, name)
	if err != nil {
		return err
	}
	if x.Repository == nil && name != "" && !model.SameRepository(name, want.Name) {
		return c.Refusal(fmt.Sprintf("only a tag or digest of %s is written here, so it cannot become %s", name, want.Name))
	}
	writes, err := x.Spread(d.Read, want)
	if err != nil {
		return c.Refusal(err.Error())
	}
	return p.Release(c, writes, want, step.Force, false)
}

func setImageEverywhere(p *draft.Draft, step Step) error {
	want, err := versionedImage(step.Image)
	if err != nil {
		return err
	}
	chosen, err := selectionOf(p, step)
	if err != nil {
		return err
	}
	name, byRepository := model.RepositoryOf(want.Name), p.ImageCatalog().ByRepository
	users := slices.DeleteFunc(sets.Distinct(slices.Clone(byRepository[name])), func(c draft.Container) bool {
		return !chosen.has(c.Resource) || step.Container != "" && c.Site.Name != step.Container || model.RepositoryOf(p.ImageOf(c).Name) != name
	})
	if len(users) == 0 {
		near := slices.DeleteFunc(phrase.Nearest(name, slices.Collect(maps.Keys(byRepository))), func(other string) bool { return other == name })
		return &model.Refusal{Reason: model.ReasonNotFound, Candidates: near, Problems: p.Index.Problems,
			Message: fmt.Sprintf("no chosen workload uses %s%s", want.Name, phrase.Suggest(near, "")), Remedy: model.RemedyListWorkloads}
	}
	for _, c := range anchorsFirst(users) {
		spelled := want
		spelled.Name = p.ImageOf(c).Name
		writes, err := c.Site.Spread(p.File(c.Resource.File).Read, spelled)
		if lock, locked := p.LockOn(c, writes); locked && !step.Force {
			p.Skipped = append(p.Skipped, model.Skip{File: c.Resource.File, Line: c.Site.Line, Resource: c.Resource.ID, Reason: lock.String(), Remedy: model.RemedyForce})
			continue
		}
		if err == nil {
			err = p.Release(c, writes, want, step.Force, true)
		}
		if refusal, ok := errors.AsType[*model.Refusal](err); ok {
			p.Skip(c.Resource, c.Site.Line, refusal.Message)
		} else if err != nil {
			p.Skip(c.Resource, c.Site.Line, err.Error())
		}
	}
	return nil
}

// anchorsFirst orders containers so that each alias is reached after its anchor
// has changed, and then has nothing left to do.
func anchorsFirst(users []draft.Container) []draft.Container {
	var own, borrowed []draft.Container
	for _, c := range users {
		if c.Site.Borrows() {
			borrowed = append(borrowed, c)
		} else {
			own = append(own, c)
		}
	}
	return append(own, borrowed...)
}

func versionedImage(ref string) (model.ImageRef, error) {
	image, err := model.ParseImage(ref)
	if err == nil && image.Version() == "" {
		err = model.Invalid("%s has no tag or digest: add the one to release everywhere", image)
	}
	return image, err
}
