package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// container is a site together with its resource.
type container struct {
	resource *resource
	site     *site
}

// imageCatalog finds containers across the tree. A container stays listed under
// a repository that it has left, so readers check again.
type imageCatalog struct {
	byRepository, byPolicy map[string][]container
	// missed has, by policy, the problems that put a marker out of reach.
	missed map[string][]Problem
}

func (p *planner) imageCatalog() *imageCatalog {
	if p.images != nil {
		return p.images
	}
	p.images = &imageCatalog{byRepository: map[string][]container{}, byPolicy: map[string][]container{}, missed: map[string][]Problem{}}
	for _, s := range p.summaries() {
		for policy, problems := range s.missed {
			p.images.missed[policy] = append(p.images.missed[policy], problems...)
		}
		for _, r := range s.resources {
			for _, x := range r.sites {
				p.list(container{r, x})
				for _, m := range x.markers {
					p.images.byPolicy[m.policy] = append(p.images.byPolicy[m.policy], container{r, x})
				}
			}
		}
	}
	return p.images
}

func (p *planner) list(c container) {
	if name := repository(p.imageOf(c).Name); p.images != nil && name != "" {
		p.images.byRepository[name] = append(p.images.byRepository[name], c)
	}
}

func (p *planner) imageOf(c container) Image {
	return p.index.imageAt(c.resource.file, c.site, p.draft(c.resource.file).read)
}

// refreshSites applies pending annotations that change where images are.
func (p *planner) refreshSites() error {
	for _, d := range p.outdated {
		if err := p.flush(d); err != nil {
			return err
		}
	}
	if len(p.outdated) > 0 {
		p.names, p.outdated = newCatalog(p.summaries(), p.index.Problems), nil
	}
	return nil
}

func (p *planner) setImage(op Operation) error {
	r, err := p.find(op.Workload, op.File, onlyWorkloads)
	if err != nil {
		return err
	}
	d := p.draft(r.file)
	x, err := d.container(r, op.Container)
	if err != nil {
		return err
	}
	c := container{r, x}
	name := p.imageOf(c).Name
	want, err := parseSuccessor(op.Image, name)
	if err != nil {
		return err
	}
	if x.repository == nil && name != "" && !SameRepository(name, want.Name) {
		return c.refusal(fmt.Sprintf("only a tag or digest of %s is written here, so it cannot become %s", name, want.Name))
	}
	writes, err := x.spread(d.read, want)
	if err != nil {
		return c.refusal(err.Error())
	}
	return p.release(c, writes, want, op.Force, false)
}

func (p *planner) setImageEverywhere(op Operation) error {
	want, err := ParseImage(op.Image)
	if err != nil {
		return err
	}
	if want.version() == "" {
		return invalid("%s has no tag or digest: add the one to release everywhere", want)
	}
	chosen, err := p.selection(op)
	if err != nil {
		return err
	}
	name, byRepository := repository(want.Name), p.imageCatalog().byRepository
	users := slices.DeleteFunc(distinct(slices.Clone(byRepository[name])), func(c container) bool {
		return !chosen.has(c.resource) || op.Container != "" && c.site.name != op.Container || repository(p.imageOf(c).Name) != name
	})
	if len(users) == 0 {
		near := slices.DeleteFunc(nearest(name, slices.Collect(maps.Keys(byRepository))), func(other string) bool { return other == name })
		return &Error{Reason: ReasonNotFound, Candidates: near, Problems: p.index.Problems,
			Message: fmt.Sprintf("no chosen workload uses %s%s", want.Name, suggestion(near, "; `intact list` shows the images"))}
	}
	for _, c := range anchorsFirst(users) {
		spelled := want
		spelled.Name = p.imageOf(c).Name
		writes, err := c.site.spread(p.draft(c.resource.file).read, spelled)
		if err == nil {
			err = p.release(c, writes, want, op.Force, true)
		}
		if refusal, ok := errors.AsType[*Error](err); ok {
			p.skip(c.resource, c.site.line, refusal.Message)
		} else if err != nil {
			p.skip(c.resource, c.site.line, err.Error())
		}
	}
	return nil
}

func (p *planner) setPolicyImage(op Operation) error {
	namespace, name, _ := strings.Cut(op.Policy, ":")
	if namespace == "" || name == "" || strings.Contains(name, ":") {
		return invalid("%q is not a policy: write it as NAMESPACE:NAME, such as flux-system:web", op.Policy)
	}
	want, err := ParseImage(op.Image)
	if err != nil {
		return err
	}
	chosen, err := p.selection(op)
	if err != nil {
		return err
	}
	byPolicy := p.imageCatalog().byPolicy
	users := slices.DeleteFunc(distinct(slices.Clone(byPolicy[op.Policy])), func(c container) bool { return !chosen.has(c.resource) })
	if len(users) == 0 {
		near := slices.DeleteFunc(nearest(op.Policy, slices.Collect(maps.Keys(byPolicy))), func(other string) bool { return other == op.Policy })
		return &Error{Reason: ReasonNotFound, Candidates: near, Problems: p.index.Problems,
			Message: fmt.Sprintf("no marker of policy %s was found%s", op.Policy, suggestion(near, ""))}
	}
	for _, problem := range p.imageCatalog().missed[op.Policy] {
		if chosen.hasFile(problem.File) {
			p.skipped = append(p.skipped, Skip{File: problem.File, Line: problem.Line, Resource: filePrefix + problem.File, Reason: problem.Message})
		}
	}
	for _, c := range anchorsFirst(users) {
		writes, err := c.site.spreadPolicy(p.draft(c.resource.file).read, op.Policy, want)
		if err != nil {
			return c.refusal(err.Error())
		}
		// An alias follows its anchor, which has the marker and a site of its own.
		writes = slices.DeleteFunc(writes, func(w write) bool {
			return w.field.borrowed && slices.ContainsFunc(c.site.markers, func(m marker) bool { return m.field == w.field })
		})
		if err := p.release(c, writes, want, op.Force, false); err != nil {
			return err
		}
	}
	return nil
}

// anchorsFirst orders containers so that each alias is reached after its anchor
// has changed, and then has nothing left to do.
func anchorsFirst(users []container) []container {
	var own, borrowed []container
	for _, c := range users {
		if c.site.borrows() {
			borrowed = append(borrowed, c)
		} else {
			own = append(own, c)
		}
	}
	return append(own, borrowed...)
}

func (c container) refusal(message string) *Error {
	return &Error{Reason: ReasonRefused, File: c.resource.file, Line: c.site.line, Message: message}
}

// release makes the writes, all or none, if no lock forbids them.
func (p *planner) release(c container, writes []write, want Image, force, optional bool) error {
	r, d := c.resource, p.draft(c.resource.file)
	if c.site.fault != nil {
		return c.site.fault.refusal()
	}
	locked := p.state(r).current.locked()
	writes = slices.DeleteFunc(writes, func(w write) bool {
		_, misread := misreadNumber(w.field)
		needsQuotes := misread && !locked && !w.field.borrowed && d.pendingAt(w.field) == nil
		return d.read(w.field) == w.value && !needsQuotes
	})
	if len(writes) == 0 {
		return nil
	}
	e := &effect{action: ActionSetImage, target: r.target(), line: c.site.line, file: r.file, object: want.String(), optional: optional}
	reached := append([]container{c}, d.followers(c, writes)...)
	if err := p.checkReach(reached, force, e); err != nil {
		return err
	}
	if d.summary.encrypted {
		return c.refusal("the file is encrypted with sops, and an edit would break its checksum; change it with sops")
	}
	for _, w := range writes {
		if w.field.borrowed {
			return &Error{Reason: ReasonRefused, File: r.file, Line: w.field.line, Message: fmt.Sprintf(
				"the image of %s comes through an alias or merge key; change it at its anchor, on line %d", c.site.name, w.field.originLine)}
		}
	}

	before := p.imageOf(c)
	for _, w := range writes {
		d.put(w, w.value == "" && c.site.removesKey(w.field), e)
	}
	after := p.imageOf(c)
	e.replaced = before
	e.detail = fmt.Sprintf("%s %s (%s): %s -> %s", r.id, c.site.name, r.file, before, after)
	e.cautions = append(e.cautions, c.cautions(before, after, want, p.state(r).current.filter(c.site))...)
	if c.site.layout == layoutScalar && !c.site.onlyMarked && !r.isFile {
		e.released = after
	}
	p.effects = append(p.effects, e)
	for _, other := range reached {
		if before.Name != after.Name {
			p.list(other)
		}
		if other.resource != r {
			p.effects = append(p.effects, &effect{
				action: ActionSetImage, target: other.resource.target(), file: r.file, object: e.object,
				detail: fmt.Sprintf("%s %s (%s): follows through an alias", other.resource.id, other.site.name, r.file),
			})
		}
	}
	return nil
}

// checkReach judges the locks of a container and of those that follow it.
func (p *planner) checkReach(reached []container, force bool, e *effect) error {
	for _, c := range reached {
		r := c.resource
		state := p.state(r).current
		if !state.locked() {
			continue
		}
		text := lockSentence(r.id, state.first(settingLockedUser).Value, state.first(settingLockedMsg).Value)
		if r != reached[0].resource {
			text += ", and follows this image through an alias"
		}
		if !force {
			return &Error{Reason: ReasonLocked, File: r.file, Line: c.site.line, Message: text + "; unlock it, or use --force"}
		}
		e.cautions = append(e.cautions, Caution{Kind: CautionForced, File: r.file, Line: r.line, Text: text + "; the lock is overridden, and stays."})
	}
	return nil
}

func (c container) cautions(before, after, want Image, filter string) []Caution {
	var found []Caution
	add := func(kind, format string, args ...any) {
		found = append(found, Caution{Kind: kind, File: c.resource.file, Line: c.site.line, Text: c.site.name + fmt.Sprintf(format, args...)})
	}
	switch {
	case repository(before.Name) != repository(after.Name):
		add(CautionRepository, " changes to another repository, from %s to %s.", before.Name, after.Name)
	case after.Name != "" && !SameRepository(after.Name, want.Name):
		add(CautionRepository, " stays on %s, not %s, because its name has no marker.", after.Name, want.Name)
	case isDowngrade(before.Tag, after.Tag):
		add(CautionDowngrade, " goes down from %s to %s.", before.Tag, after.Tag)
	}
	if parsed, err := ParseFilter(filter); after.Tag != before.Tag && (err != nil || !parsed.Matches(after.Tag)) {
		add(CautionFilter, " gets the tag %q, which is outside its filter %s.", after.Tag, filter)
	}
	return found
}
