package draft

import (
	"fmt"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// Container is a site together with its resource.
type Container struct {
	Resource *manifest.Resource
	Site     *manifest.Site
}

// imageCatalog finds containers across the tree. A container stays listed under
// a repository that it has left, so readers check again.
type imageCatalog struct {
	ByRepository, ByPolicy map[string][]Container
	// Missed has, by policy, the problems that put a marker out of reach.
	Missed map[string][]model.Problem
}

func (p *Draft) ImageCatalog() *imageCatalog {
	if p.images != nil {
		return p.images
	}
	p.images = &imageCatalog{ByRepository: map[string][]Container{}, ByPolicy: map[string][]Container{}, Missed: map[string][]model.Problem{}}
	for _, s := range p.Scanned() {
		for policy, problems := range s.Missed {
			p.images.Missed[policy] = append(p.images.Missed[policy], problems...)
		}
		for _, r := range s.Resources {
			for _, x := range r.Sites {
				p.list(Container{r, x})
				for _, m := range x.Markers {
					p.images.ByPolicy[m.Policy] = append(p.images.ByPolicy[m.Policy], Container{r, x})
				}
			}
		}
	}
	return p.images
}

func (p *Draft) list(c Container) {
	if name := model.RepositoryOf(p.ImageOf(c).Name); p.images != nil && name != "" {
		p.images.ByRepository[name] = append(p.images.ByRepository[name], c)
	}
}

func (p *Draft) ImageOf(c Container) model.ImageRef {
	return p.Index.ImageAt(c.Resource.File, c.Site, p.File(c.Resource.File).Read)
}

// RefreshSites applies pending annotations that change where images are.
func (p *Draft) RefreshSites() error {
	for _, d := range p.Outdated {
		if err := p.flush(d); err != nil {
			return err
		}
	}
	if len(p.Outdated) > 0 {
		p.Names, p.Outdated = catalog.NewNames(p.Scanned(), p.Index.Problems), nil
	}
	return nil
}

func (c Container) Refusal(message string) *model.Refusal {
	return &model.Refusal{Reason: model.ReasonRefused, File: c.Resource.File, Line: c.Site.Line, Message: message}
}

// Release makes the writes, all or none. An optional release is skipped if the editor refuses it.
func (p *Draft) Release(c Container, writes []manifest.Write, want model.ImageRef, force, optional bool) error {
	r, d := c.Resource, p.File(c.Resource.File)
	if c.Site.Fault != nil {
		return c.Site.Fault.Refusal()
	}
	locked := p.State(r).Current.Locked()
	writes = slices.DeleteFunc(writes, func(w manifest.Write) bool {
		_, misread := manifest.MisreadNumber(w.Field)
		needsQuotes := misread && !locked && !w.Field.Borrowed && d.pendingAt(w.Field) == nil
		return d.Read(w.Field) == w.Value && !needsQuotes
	})
	if len(writes) == 0 {
		return nil
	}
	e := &Outcome{Action: model.ActionSetImage, Target: r.Target(), Line: c.Site.Line, File: r.File, Object: want.String(), optional: optional, forced: force}
	reached := append([]Container{c}, d.followers(c, writes)...)
	if d.Scanned.Encrypted {
		return c.Refusal("the file is encrypted with sops, and an edit would break its checksum; change it with sops")
	}
	for _, w := range writes {
		if w.Field.Borrowed {
			return &model.Refusal{Reason: model.ReasonRefused, File: r.File, Line: w.Field.Line, Message: fmt.Sprintf(
				"the image of %s comes through an alias or merge key; change it at its anchor, on line %d", c.Site.Name, w.Field.OriginLine)}
		}
	}

	before := p.ImageOf(c)
	for _, w := range writes {
		d.Put(w, w.Value == "" && c.Site.RemovesKey(w.Field), e)
	}
	after := p.ImageOf(c)
	e.replaced = before
	e.Detail = fmt.Sprintf("%s %s (%s): %s -> %s", r.ID, c.Site.Name, r.File, before, after)
	e.Cautions = append(e.Cautions, c.cautions(before, after, want, manifest.Filter(p.State(r).Current, c.Site))...)
	p.Outcomes = append(p.Outcomes, e)
	for _, other := range reached {
		if before.Name != after.Name {
			p.list(other)
		}
		if other.Resource != r {
			p.Outcomes = append(p.Outcomes, &Outcome{
				Action: model.ActionSetImage, Target: other.Resource.Target(), File: r.File, Object: e.Object, forced: force,
				Detail: fmt.Sprintf("%s %s (%s): follows through an alias", other.Resource.ID, other.Site.Name, r.File),
			})
		}
	}
	return nil
}

func (c Container) cautions(before, after, want model.ImageRef, filter string) []model.Caution {
	var found []model.Caution
	add := func(kind model.CautionKind, format string, args ...any) {
		found = append(found, model.Caution{Kind: kind, File: c.Resource.File, Line: c.Site.Line, Text: c.Site.Name + fmt.Sprintf(format, args...)})
	}
	switch {
	case model.RepositoryOf(before.Name) != model.RepositoryOf(after.Name):
		add(model.CautionRepository, " changes to another repository, from %s to %s.", before.Name, after.Name)
	case after.Name != "" && !model.SameRepository(after.Name, want.Name):
		add(model.CautionRepository, " stays on %s, not %s, because its name has no marker.", after.Name, want.Name)
	case model.IsLowerVersion(before.Tag, after.Tag):
		add(model.CautionDowngrade, " goes down from %s to %s.", before.Tag, after.Tag)
	}
	if parsed, err := model.ParseFilter(filter); after.Tag != before.Tag && (err != nil || !parsed.Matches(after.Tag)) {
		add(model.CautionFilter, " gets the tag %q, which is outside its filter %s.", after.Tag, filter)
	}
	return found
}

// LockOn returns a lock that the writes would meet: the container's own, or that of one that follows it through an alias.
func (p *Draft) LockOn(c Container, writes []manifest.Write) (model.Lock, bool) {
	d := p.File(c.Resource.File)
	writes = slices.DeleteFunc(slices.Clone(writes), func(w manifest.Write) bool { return d.Read(w.Field) == w.Value })
	for _, reached := range append([]Container{c}, d.followers(c, writes)...) {
		if state := p.State(reached.Resource).Current; state.Locked() && len(writes) > 0 {
			return state.Lock(reached.Resource.ID), true
		}
	}
	return model.Lock{}, false
}
