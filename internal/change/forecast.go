package change

import (
	"context"
	"fmt"
	"slices"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
)

const (
	cautionUnfiltered diff.CautionKind = "unfiltered"
	cautionUndone     diff.CautionKind = "undone"
)

// Forecast is what automation would do to a container once a change is committed.
type Forecast struct {
	Workload  string `json:"workload"`
	File      string `json:"file"`
	Container string `json:"container"`
	// Tag would win, and is empty if none would or that is not known.
	Tag  string `json:"tag,omitempty"`
	Text string `json:"text"`
	// SuggestedFilter is shaped like the present tag, and given when there is no filter.
	SuggestedFilter string `json:"suggested_filter,omitempty"`
}

// Prospect is a container with the rule that it would have.
type Prospect struct {
	Workload  manifest.Workload
	Container manifest.Container
	Rule      policy.Rule
}

// Forecaster knows the registries. It returns the tag and text of a forecast for each prospect.
type Forecaster func(ctx context.Context, prospects []Prospect) []Forecast

// SetForecaster must be called before the service is used.
func (s *Service) SetForecaster(forecaster Forecaster) { s.forecaster = forecaster }

// addOutlook tells a preview what automation will make of the change. It is
// advice as of now, so it is no part of what a confirmation checks.
func (s *Service) addOutlook(ctx context.Context, index *manifest.Index, request Request, plan *manifest.Result, preview *Preview) {
	prospects := prospectsOf(index, request.Operations)
	if s.forecaster != nil && len(prospects) > 0 {
		preview.Forecasts = s.forecaster(ctx, prospects)
	}
	for i := range preview.Forecasts {
		p, forecast := prospects[i], &preview.Forecasts[i]
		forecast.Workload, forecast.File, forecast.Container = p.Workload.ID, p.Workload.File, p.Container.Name
		if p.Rule.Filtered || !p.Rule.Editable || !p.Rule.Automated || p.Rule.Repository == "" {
			continue
		}
		if image, err := manifest.ParseImage(p.Container.Image); err == nil {
			forecast.SuggestedFilter = policy.SuggestFilter(image.Tag)
		}
		preview.Cautions = append(preview.Cautions, diff.Caution{Kind: cautionUnfiltered, File: p.Workload.File, Text: fmt.Sprintf(
			"%s has no tag filter, so any new build could be released to it, even one of a branch or an older major version.", p.Container.Name)})
	}

	goesBack := request.Revert != "" || slices.ContainsFunc(plan.Cautions, func(c manifest.Caution) bool { return c.Kind == manifest.CautionDowngrade })
	if !goesBack || request.action() == ActionRollback {
		return
	}
	for _, target := range manifest.ChangedImages(index, plan.Files) {
		if w, err := index.Find(target.Workload, target.File); err == nil && w.Automated && !w.Locked {
			preview.Cautions = append(preview.Cautions, diff.Caution{Kind: cautionUndone, File: w.File, Text: fmt.Sprintf(
				"%s is automated, so automation may release the newer image again. A rollback locks it as well.", w.ID)})
		}
	}
}

// prospectsOf lists the containers of the workloads that operations automate.
func prospectsOf(index *manifest.Index, operations []manifest.Operation) []Prospect {
	type annotation struct{ workload, file, key string }
	values := map[annotation]string{}
	for _, op := range operations {
		if op.Action == manifest.ActionAnnotate {
			values[annotation{op.Workload, op.File, op.Key}] = op.Value
		}
	}
	var prospects []Prospect
	for _, op := range operations {
		if op.Action != manifest.ActionAutomate {
			continue
		}
		w, err := index.Find(op.Workload, op.File)
		if err != nil {
			continue
		}
		for _, c := range w.Containers {
			rule := policy.For(index, w, c).AsAutomated()
			if filter, set := values[annotation{op.Workload, op.File, manifest.FilterKey(c.Name)}]; set {
				rule = rule.WithFilter(filter)
			}
			prospects = append(prospects, Prospect{Workload: w, Container: c, Rule: rule})
		}
	}
	return prospects
}

// withSuggestedFilters also sets each filter that the request's preview suggested.
func (r Request) withSuggestedFilters(forecasts []Forecast) Request {
	r.Operations = slices.Clone(r.Operations)
	for _, f := range forecasts {
		if f.SuggestedFilter != "" {
			r.Operations = append(r.Operations, manifest.Operation{
				Action: manifest.ActionAnnotate, Workload: f.Workload, File: f.File, Key: manifest.FilterKey(f.Container), Value: f.SuggestedFilter,
			})
		}
	}
	return r
}
