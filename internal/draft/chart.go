package draft

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
)

// Chart is one of a release's charts, where its version stands.
type Chart struct {
	catalog.ChartSite
	Release *manifest.Resource
}

// Refusal turns down a change to the chart's version.
func (c Chart) Refusal(format string, args ...any) *model.Refusal {
	return model.Refused(model.Location{File: c.Owner.File, Line: c.Line}, format, args...)
}

// Chart finds one of a release's by its alias or name. With no name, it must be the only one.
func (p *Draft) Chart(r *manifest.Resource, name string) (Chart, error) {
	if len(r.Charts) == 0 {
		return Chart{}, model.Refused(model.Location{File: r.File, Line: r.Line}, "%s installs no chart", r.ID)
	}
	if p.charts == nil {
		p.charts = catalog.NewCharts(p.current(p.Index.Whole().Files), p.Index.Settings)
	}
	var names []string
	var exact, named []Chart
	for _, written := range r.Charts {
		c := Chart{p.charts.Site(r, written), r}
		key := cmp.Or(written.Alias, c.Name)
		if names = append(names, key); name == "" || name == key {
			exact = append(exact, c)
		} else if name == c.Name {
			named = append(named, c)
		}
	}
	if exact == nil {
		exact = named
	}
	refusal := &model.Refusal{Reason: model.ReasonAmbiguous, File: r.File, Line: r.Line, Candidates: names}
	switch len(exact) {
	case 1:
		return exact[0], nil
	case 0:
		refusal.Reason, refusal.Message = model.ReasonNotFound, fmt.Sprintf("chart %s not found in %s, which has %s", name, r.ID, phrase.List(names))
	default:
		refusal.Remedy, refusal.Message = model.RemedyPickChart, fmt.Sprintf("%s has several charts: %s", r.ID, phrase.List(names))
	}
	return Chart{}, refusal
}

// ChartReader gives the values of a chart's fields, with the pending changes.
func (p *Draft) ChartReader(c Chart) manifest.Reader { return p.file(c.Owner.File).read }

// SetChart makes the writes that give a chart a version. With force, it may pass a lock.
func (p *Draft) SetChart(c Chart, writes []manifest.Write, force bool) error {
	d := p.file(c.Owner.File)
	writes = slices.DeleteFunc(writes, func(w manifest.Write) bool {
		_, misread := manifest.MisreadNumber(w.Field)
		return d.read(w.Field) == w.Value && (!misread || w.Field.Borrowed)
	})
	if len(writes) == 0 {
		return nil
	}
	if d.scanned.Encrypted {
		return c.Refusal(encrypted)
	}
	before := d.read(c.Deciding(d.read))
	e := &Outcome{Action: model.ActionSetChart, forced: force, line: c.Line}
	for _, w := range writes {
		if w.Field.Borrowed {
			return borrowed(c.Owner, w.Field, "the chart's version")
		}
		d.put(w, false, e)
	}
	after, chart := d.read(c.Deciding(d.read)), strings.TrimSpace("chart "+c.Name)
	e.Object = chart + " " + after
	e.Detail = fmt.Sprintf("%s %s (%s): %s -> %s", c.Release.ID, chart, c.Owner.File, cmp.Or(before, "latest"), after)
	caution := func(kind model.CautionKind, format string, args ...any) {
		e.Cautions = append(e.Cautions, model.Caution{Kind: kind, File: c.Owner.File, Line: c.Line, Text: fmt.Sprintf(format, args...)})
	}
	if model.IsLowerVersion(before, after) {
		caution(model.CautionDowngrade, "The %s goes down from %s to %s.", chart, before, after)
	}
	if lock := path.Join(path.Dir(c.Owner.File), "Chart.lock"); c.Release.IsFile && p.Index.Has(lock) {
		caution(model.CautionStaleLock, "%s no longer fits; run helm dependency update, and commit it too.", lock)
	}
	p.record(e, c.Release, d)
	if others := p.follow(c, e); others != nil {
		caution(model.CautionReach, "The version in %s is also that of %s.", c.Owner.ID, phrase.List(others))
	}
	return nil
}

// follow records an outcome for each other release that takes its version from the same document, and names them.
func (p *Draft) follow(c Chart, e *Outcome) (names []string) {
	if c.Owner == c.Release {
		return nil
	}
	unseen := 0
	for _, other := range p.charts.ReleasesOf(c.Owner) {
		switch {
		case other == c.Release:
		case !p.Index.IsManifest(other.File):
			unseen++
		default:
			names = append(names, other.ID)
			detail := fmt.Sprintf("%s (%s): follows %s", other.ID, other.File, c.Owner.ID)
			p.record(&Outcome{Action: e.Action, Object: e.Object, Detail: detail, forced: e.forced}, other, p.file(c.Owner.File))
		}
	}
	if unseen > 0 {
		names = append(names, fmt.Sprintf("%d that you may not see", unseen))
	}
	return names
}
