package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const chartImage = "chart-image"

// newSite makes a site of the values that hold its image, any of which may be
// nil, and reports what would stop an edit.
func (s *scanner) newSite(name string, shape layout, values ...*cursor) *site {
	x := &site{declaredName: name, layout: shape}
	for _, c := range values {
		if c == nil {
			continue
		}
		if x.line == 0 {
			x.line = s.line(c)
		}
		if c.isTemplate() {
			x.template = true
			x.fault = s.report(s.line(c), "the image is an unquoted template; change the values that fill it in")
		} else if c.holdsTemplate() && x.fault == nil {
			x.fault = &Problem{File: s.path, Line: s.line(c), Message: "the image holds an unquoted template; change the values that fill it in, or put it in quotes"}
		} else if duplicate := s.duplicateOnWay(c); duplicate != nil && x.fault == nil {
			x.fault = s.report(duplicate.Line, duplicate.Message)
		}
	}
	return x
}

func isContainerList(c *cursor) bool {
	return c.isList() && (c.step.key == "containers" || c.step.key == "initContainers")
}

func containerName(item *cursor) string {
	return cmp.Or(item.text("name"), location{item.parent.step, item.step}.dotted())
}

// containerSites appends the images of every container list below c, but for
// those below except, which may be nil.
func (s *scanner) containerSites(c *cursor, sites []*site, except *cursor) []*site {
	if except != nil && c.written == except.written {
		return sites
	}
	if c.parent != nil && isContainerList(c.parent) {
		if image := c.at("image"); image.text() != "" || image.isTemplate() {
			x := s.newSite(containerName(c), layoutScalar, image)
			x.repository, x.init = s.field(image), c.parent.step.key == "initContainers"
			sites = append(sites, x)
		}
	}
	for child := range c.children() {
		// A saved object's status describes the cluster, not what is asked of it.
		if !child.isScalar() && (c.parent != nil || child.step.key != "status") {
			sites = s.containerSites(child, sites, except)
		}
	}
	return sites
}

func (s *scanner) kustomizeSites(images *cursor) []*site {
	if !images.isList() {
		return nil
	}
	var sites []*site
	for entry := range images.children() {
		name := entry.text("name")
		if name == "" {
			continue
		}
		x := s.newSite(name, layoutKustomize, entry.at("newTag"), entry.at("digest"), entry.at("newName"), entry.at("name"))
		x.repository, x.tag, x.digest = s.fieldAt(entry, "newName"), s.fieldAt(entry, "newTag"), s.fieldAt(entry, "digest")
		sites = append(sites, x)
	}
	return sites
}

// hasChartImage looks for "image.repository", which marks a chart's values
// whatever the file is called. Compose and CI files have no such key.
func hasChartImage(c *cursor) bool {
	if c.text("image", "repository") != "" {
		return true
	}
	for child := range c.children() {
		if !child.isScalar() && hasChartImage(child) {
			return true
		}
	}
	return false
}

// valuesSites appends the images at or below c in a chart's values.
func (s *scanner) valuesSites(values, c *cursor, sites []*site) []*site {
	if x := s.valuesSite(c); x != nil {
		switch {
		case c == values:
			x.declaredName = chartImage
		case isContainerList(c.parent) && c.text("name") != "":
			x.declaredName, x.init = c.text("name"), c.parent.step.key == "initContainers"
		default:
			x.declaredName = c.path()[len(values.path()):].dotted()
		}
		sites = append(sites, x)
	}
	for child := range c.children() {
		if !child.isScalar() {
			sites = s.valuesSites(values, child, sites)
		}
	}
	return sites
}

// valuesSite reads the "image" key of one mapping, in any of Flux's shapes.
func (s *scanner) valuesSite(holder *cursor) *site {
	repository := holder.at("image")
	nested := repository.isMapping()
	if nested {
		holder, repository = repository, repository.at("repository")
	}
	if !repository.isTemplate() && !mayBeImage(repository) {
		return nil
	}
	part := func(key string) *cursor {
		if c := holder.at(key); c.isScalar() || c.isTemplate() {
			return c
		}
		return nil
	}
	registry, tag, digest := part("registry"), part("tag"), part("digest")
	if tag == nil && !nested {
		tag = part("imageTag") // a tag written into "image" would come out twice
	}
	hexDigest := false
	if sha := part("sha"); digest == nil && sha != nil && shaPattern.MatchString(sha.text()) {
		digest, hexDigest = sha, !strings.HasPrefix(sha.text(), digestPrefix)
	}
	x := s.newSite("", layoutValues, tag, repository, registry, digest)
	x.registry, x.repository, x.tag, x.digest = s.optional(registry), s.field(repository), s.optional(tag), s.optional(digest)
	x.hexDigest = hexDigest
	// A chart that reads image.repository reads image.tag too. Beside a plain
	// "image", nothing says that it would read a "tag".
	if nested && holder.at("tag") == nil {
		x.tag = s.fieldAt(holder, "tag")
	}
	return x
}

// Some charts call the digest "sha", mostly without its prefix.
var shaPattern = regexp.MustCompile(`^((sha256:)?[0-9a-f]{64})?$`)

func (s *scanner) optional(c *cursor) *field {
	if c == nil {
		return nil
	}
	return s.field(c)
}

var picturePattern = regexp.MustCompile(`(?i)://|^/|^data:|^[^:]*\.(png|jpe?g|gif|svg|webp|ico)$`)

// mayBeImage rules out the switches and pictures that charts also call "image".
func mayBeImage(c *cursor) bool {
	return c.text() != "" && !c.isBare() && !picturePattern.MatchString(c.text())
}

// The annotations that map a HelmRelease's images. Each holds a dotted path.
const (
	mapRepository = "repository.fluxcd.io/"
	mapRegistry   = "registry.fluxcd.io/"
	mapTag        = "tag.fluxcd.io/"
)

func isMappingKey(key string) bool {
	return strings.HasPrefix(key, mapRepository) || strings.HasPrefix(key, mapRegistry) || strings.HasPrefix(key, mapTag)
}

func (s *scanner) helmReleaseSites(c *cursor, r *resource) []*site {
	values := c.at("spec", "values")
	if !values.isMapping() {
		return nil
	}
	sites := s.valuesSites(values, values, nil)
	var mapped []*site
	names, origins := map[string]bool{}, map[int]bool{}
	set := r.annotations.set()
	for _, a := range r.annotations {
		if name, ok := strings.CutPrefix(a.Key, mapRepository); ok && !names[name] {
			if x := s.mappedSite(values, name, set); x != nil {
				mapped = append(mapped, x)
				names[name], origins[x.repository.origin] = true, true
			}
		}
	}
	// A mapping replaces what was found by itself under its name or at its place.
	sites = slices.DeleteFunc(sites, func(x *site) bool {
		return names[x.declaredName] || origins[x.repository.origin] && !x.repository.borrowed
	})
	return append(sites, mapped...)
}

func (s *scanner) mappedSite(values *cursor, name string, set annotationSet) *site {
	var parts [3]*cursor
	for i, prefix := range []string{mapRepository, mapTag, mapRegistry} {
		a, given := set[prefix+name]
		if !given {
			continue
		}
		if parts[i] = values.at(strings.Split(a.Value, ".")...); !parts[i].isScalar() && !parts[i].isTemplate() {
			s.report(a.Line, fmt.Sprintf("%s points at %q, which is no single value under spec.values, so Flux ignores the mapping; correct the path", a.Key, a.Value))
			return nil
		}
	}
	repository, tag, registry := parts[0], parts[1], parts[2]
	digest := cmp.Or(tag, repository).parent.at("digest")
	if !digest.isScalar() {
		digest = nil
	}
	x := s.newSite(name, layoutValues, tag, repository, registry, digest)
	x.registry, x.repository, x.tag, x.digest = s.optional(registry), s.field(repository), s.optional(tag), s.optional(digest)
	return x
}
