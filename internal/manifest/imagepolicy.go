package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// ImagePolicy is what Flux v2's objects in the tree say about one marker.
type ImagePolicy struct {
	PolicySpec
	// Image, Exclusions and RepositorySuspended are those of its ImageRepository,
	// whose "namespace:name" is Repository.
	Repository, Image   string
	Exclusions          []string
	RepositorySuspended bool
	// SuspendedAutomation names an ImageUpdateAutomation that covers the marker,
	// when all that do are suspended.
	SuspendedAutomation string
	// Uncovered is set when the marker's namespace has ImageUpdateAutomations,
	// and their paths or selectors all leave the marker out.
	Uncovered bool
	// Problem says, as a clause, why the policy cannot be used.
	Problem string
}

// fluxObjects holds the tree's image automation objects.
type fluxObjects struct {
	policies     directory[PolicySpec]
	repositories directory[repositorySpec]
	// automations are by namespace ("" for any), then by the folder that they update.
	automations map[string]map[string][]*resource
}

func newFluxObjects(summaries []*summary) fluxObjects {
	overrides := sync.OnceValue(func() *overrides { return newOverrides(summaries) })
	namespaces := func(r *resource) []string {
		known := []string{r.namespace.value}
		for _, k := range overrides().building(r.file) {
			known = append(known, k.build.namespace.value)
		}
		return slices.DeleteFunc(distinct(known), func(namespace string) bool { return namespace == "" })
	}
	objects := fluxObjects{automations: map[string]map[string][]*resource{}}
	var policies, repositories []*resource
	for _, s := range summaries {
		for _, r := range s.resources {
			switch {
			case r.policy != nil:
				policies = append(policies, r)
			case r.repository != nil:
				repositories = append(repositories, r)
			case r.automation != nil:
				objects.addAutomation(r, namespaces(r))
			}
		}
	}
	objects.policies = newDirectory(policies, func(r *resource) PolicySpec { return *r.policy }, namespaces)
	objects.repositories = newDirectory(repositories, func(r *resource) repositorySpec { return *r.repository }, namespaces)
	return objects
}

func (f fluxObjects) addAutomation(r *resource, namespaces []string) {
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		if f.automations[namespace] == nil {
			f.automations[namespace] = map[string][]*resource{}
		}
		f.automations[namespace][r.automation.folder] = append(f.automations[namespace][r.automation.folder], r)
	}
}

// ImagePolicy resolves the "namespace:name" of a marker in a file. Where
// overlays define an object differently, the one near the file counts, if that
// leaves no doubt.
func (x *Index) ImagePolicy(marker, file string) ImagePolicy {
	if policy, ok := x.renderedPolicy(marker, file); ok {
		return policy
	}
	namespace, name, _ := strings.Cut(marker, ":")
	policies := x.flux.policies.find(namespace, name)
	if policies == nil {
		return ImagePolicy{Problem: fmt.Sprintf("ImagePolicy %s is not defined in this repository", marker)}
	}
	chosen := policies.near(file)
	if chosen == nil {
		return ImagePolicy{Problem: fmt.Sprintf("ImagePolicy %s is defined in different ways (%s)", marker, policies.places())}
	}
	policy := ImagePolicy{PolicySpec: chosen.spec}
	policy.Problem = policy.readRepository(x.flux, marker, file, policies)
	if policy.Kind == "" {
		policy.Problem = fmt.Sprintf("ImagePolicy %s (%s) has no semver, alphabetical or numerical policy", marker, chosen.first.file)
	}
	policy.readAutomations(x.flux, namespace, file, chosen.first.labels)
	return policy
}

func (p *ImagePolicy) readRepository(flux fluxObjects, marker, file string, policies *namesakes[PolicySpec]) (problem string) {
	if p.repositoryName == "" {
		return fmt.Sprintf("ImagePolicy %s has no imageRepositoryRef", marker)
	}
	namespace, _, _ := strings.Cut(marker, ":")
	namespace = cmp.Or(p.repositoryNamespace, namespace)
	p.Repository = namespace + ":" + p.repositoryName
	repositories := flux.repositories.find(namespace, p.repositoryName)
	if repositories == nil {
		return fmt.Sprintf("ImageRepository %s is not defined in this repository", p.Repository)
	}
	chosen := repositories.near(file)
	if chosen == nil && len(policies.list) == 1 {
		chosen = repositories.near(policies.list[0].file)
	}
	switch {
	case chosen == nil:
		return fmt.Sprintf("ImageRepository %s is defined in different ways (%s)", p.Repository, repositories.places())
	case chosen.spec.image == "":
		return fmt.Sprintf("ImageRepository %s (%s) has no image", p.Repository, chosen.first.file)
	}
	p.Image, p.RepositorySuspended = chosen.spec.image, chosen.spec.suspended
	if chosen.spec.exclusions != "" {
		p.Exclusions = strings.Split(chosen.spec.exclusions, "\x00")
	}
	return ""
}

func (p *ImagePolicy) readAutomations(flux fluxObjects, namespace, file string, labels map[string]string) {
	var suspended string
	for _, byFolder := range []map[string][]*resource{flux.automations[namespace], flux.automations[""]} {
		if len(byFolder) == 0 {
			continue
		}
		for folder := range ancestors(file) {
			for _, r := range byFolder[folder] {
				if !r.automation.selects(labels) {
					continue
				}
				if !r.automation.suspended {
					return
				}
				suspended = namespace + ":" + r.name
			}
		}
	}
	p.SuspendedAutomation = suspended
	p.Uncovered = suspended == "" && len(flux.automations[namespace])+len(flux.automations[""]) > 0
}

// marks tells which policy picks the site's version, and what is marked for it.
func (s *site) marks() Marks {
	var marks Marks
	for _, deciding := range []part{partName, partDigest, partTag, partWhole} {
		for _, m := range s.markers {
			if m.part == deciding {
				marks.Policy = m.policy
			}
		}
	}
	for _, m := range s.markers {
		if m.policy == marks.Policy {
			marks.Name = marks.Name || m.part == partWhole || m.part == partName
			marks.Tag = marks.Tag || m.part == partWhole || m.part == partTag
			marks.Digest = marks.Digest || m.part == partWhole || m.part == partDigest
		}
	}
	return marks
}
