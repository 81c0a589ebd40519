package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/automation"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/registry"
)

// survey asks where some containers stand, in a folder or on a server.
type survey struct {
	// named are the workloads. With none it is all of them, or those in namespace.
	named     []manifest.Target
	namespace string
	// excluded are IDs, each of which stands for every workload that has it.
	excluded []string
	limit    uint
	// scan asks the registries. Without it, a folder knows no tags.
	scan bool
	// dated reads the build times by which a filter orders tags, also for a container that is not automated.
	dated    bool
	registry registry.Config
}

// standing is where one container stands.
type standing struct {
	api.ContainerImages
	// target names the workload in an operation.
	target               manifest.Target
	line                 int
	ignored              bool
	lockedBy, lockReason string
	// takes says whether the container's policy lets a tag through, if that is known.
	takes func(tag string) (taken, known bool)
	// With --env, rendered is its workload, and written has the line that decides it.
	rendered *overlay.Workload
	written  writtenContainer
}

type writtenContainer struct {
	manifest.Target
	name string
}

func (s *source) standings(ctx context.Context, ask survey) ([]standing, error) {
	if s.server == "" {
		return s.standingsInFolder(ctx, ask)
	}
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	return standingsOnServer(ctx, client, ask)
}

func isFileWorkload(id string) bool { return strings.HasPrefix(id, "file:") }

func atLine(file string, line int) string { return fmt.Sprintf("%s:%d", file, line) }

// roster tells of all workloads which are excluded, and how an operation names each.
type roster struct {
	excluded map[string]bool
	copies   map[manifest.Target]int
}

// newRoster refuses an exclusion that fits nothing: a typing error would release what it meant to spare.
func newRoster(workloads []api.Workload, excluded []string) (roster, error) {
	r, ids := roster{excluded: map[string]bool{}, copies: map[manifest.Target]int{}}, map[string][]string{}
	for _, w := range workloads {
		r.copies[manifest.Target{Workload: w.ID, File: w.File}]++
		for _, name := range []string{w.ID, w.Kind + "/" + w.Name} {
			name = strings.ToLower(name)
			ids[name] = append(ids[name], w.ID)
		}
	}
	for _, name := range excluded {
		found := ids[strings.ToLower(name)]
		if len(found) == 0 {
			return r, &manifest.Error{Reason: manifest.ReasonNotFound, Message: fmt.Sprintf("--exclude %q names no workload; `intact list` shows the IDs", name)}
		}
		for _, id := range found {
			r.excluded[id] = true
		}
	}
	return r, nil
}

// target has a line only where one file holds the ID twice, as lines move.
func (r roster) target(id, file string, line int) manifest.Target {
	target := manifest.Target{Workload: id, File: file}
	if r.copies[target] > 1 {
		target.File = atLine(file, line)
	}
	return target
}

func (ask survey) choose(index *manifest.Index) ([]manifest.Workload, error) {
	if len(ask.named) == 0 {
		return slices.DeleteFunc(slices.Clone(index.Workloads), func(w manifest.Workload) bool {
			return ask.namespace != "" && w.Namespace != ask.namespace
		}), nil
	}
	chosen := make([]manifest.Workload, len(ask.named))
	for i, target := range ask.named {
		var err error
		if chosen[i], err = index.Find(target.Workload, target.File); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

func (s *source) standingsInFolder(ctx context.Context, ask survey) ([]standing, error) {
	local, err := s.localIndex(ctx)
	if err != nil {
		return nil, err
	}
	all, err := newRoster(api.NewWorkloadList("", local.here.Workloads, nil).Workloads, ask.excluded)
	if err != nil {
		return nil, err
	}
	chosen, err := ask.choose(local.here)
	if err != nil {
		return nil, err
	}
	var found []standing
	// Each of these has one container, and goes with the standing at its index.
	var subjects []manifest.Workload
	for _, w := range slices.DeleteFunc(chosen, func(w manifest.Workload) bool { return all.excluded[w.ID] }) {
		rooted := local.rooted(w)
		for i, c := range rooted.Containers {
			subject := rooted
			if ask.dated && c.Filter != "" {
				subject.Automated, subject.AutomatedByMarker, subject.AutomatedByKeel, c.Manual = true, false, false, false
			}
			subject.Containers = []manifest.Container{c}
			subjects = append(subjects, subject)
			found = append(found, standing{
				ContainerImages: api.ContainerImages{Workload: w.ID, File: w.File, Container: w.Containers[i].Name},
				target:          all.target(w.ID, w.File, w.Line), line: cmp.Or(c.Line, w.Line), ignored: w.Ignored,
				lockedBy: w.LockedBy, lockReason: w.LockReason,
			})
		}
	}

	var client *registry.Client
	var scanned []manifest.Workload
	if ask.scan {
		if client, err = registry.New(ask.registry); err != nil {
			return nil, usageError{err}
		}
		scanned = subjects
	}
	known := automation.SurveyDirectly(ctx, client, local.rules, scanned)
	for i, subject := range subjects {
		status := known.Statuses(subject)[0]
		images := api.NewContainerImages(status, int(ask.limit))
		images.Workload, images.File, images.Container = found[i].Workload, found[i].File, found[i].Container
		found[i].ContainerImages = images
		found[i].takes = func(tag string) (bool, bool) { return images.Policy == anyTag || status.Rule.Takes(tag), true }
	}
	return found, ctx.Err()
}

// anyTag describes the policy of a container that has none.
const anyTag = "any tag"

func standingsOnServer(ctx context.Context, client *api.Client, ask survey) ([]standing, error) {
	// This fetches, so the answers below are of the branch as it is now.
	list, err := client.Workloads(ctx, "")
	if err != nil {
		return nil, err
	}
	all, err := newRoster(list.Workloads, ask.excluded)
	if err != nil {
		return nil, err
	}
	type key struct{ id, file, container, image string }
	type place struct {
		workload  *api.Workload
		container api.Container
	}
	places := map[key][]place{}
	for i, w := range list.Workloads {
		for _, c := range w.Containers {
			at := key{w.ID, w.File, c.Name, c.Image}
			places[at] = append(places[at], place{&list.Workloads[i], c})
		}
	}

	var found []standing
	for _, query := range ask.queries() {
		answer, err := client.Images(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, images := range slices.DeleteFunc(answer.Containers, func(c api.ContainerImages) bool { return all.excluded[c.Workload] }) {
			at := key{images.Workload, images.File, images.Container, images.Image}
			if len(places[at]) == 0 {
				return nil, fmt.Errorf("%s changed while it was being read; try again", images.File)
			}
			w, c := places[at][0].workload, places[at][0].container
			// Twins in one file come in the same order in both answers.
			if len(places[at]) > 1 {
				places[at] = places[at][1:]
			}
			target := all.target(w.ID, w.File, w.Line)
			target.File = cmp.Or(query.File, target.File)
			found = append(found, standing{
				ContainerImages: images, target: target, line: cmp.Or(c.Line, w.Line), lockedBy: w.LockedBy, lockReason: w.LockReason,
				ignored: w.Ignored || images.Hold == policy.HoldIgnored, takes: takesOnServer(images, c.Filter),
			})
		}
	}
	return found, nil
}

// queries asks for neighbours with the same --file together.
func (ask survey) queries() []api.ImageQuery {
	const idsInOneURL = 50
	base := api.ImageQuery{Limit: ask.limit, Scan: ask.scan}
	if len(ask.named) == 0 {
		base.Namespace = ask.namespace
		return []api.ImageQuery{base}
	}
	var queries []api.ImageQuery
	for _, target := range ask.named {
		if last := len(queries) - 1; last < 0 || queries[last].File != target.File || len(queries[last].Workloads) == idsInOneURL {
			base.File = target.File
			queries = append(queries, base)
		}
		query := &queries[len(queries)-1]
		query.Workloads = append(query.Workloads, target.Workload)
	}
	return queries
}

// takesOnServer goes by the server's word on a tag that it listed. Of any other, only a filter can tell.
func takesOnServer(images api.ContainerImages, filter string) func(string) (bool, bool) {
	return func(tag string) (taken, known bool) {
		if images.Policy == anyTag {
			return true, true
		}
		if i := slices.IndexFunc(images.Tags, func(t api.Tag) bool { return t.Name == tag }); i >= 0 {
			return images.Tags[i].Matches, true
		}
		if images.Policy != filter {
			return false, false
		}
		parsed, err := manifest.ParseFilter(filter)
		return err == nil && parsed.Matches(tag), true
	}
}
