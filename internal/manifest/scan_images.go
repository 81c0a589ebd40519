package manifest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

const chartImage = "chart-image"

// newSite makes a site of the values that make up its image, any of which may be
// nil, and reports what would stop an edit.
func (s *scanner) newSite(name string, shape layout, values ...*yamlnav.Cursor) *Site {
	x := &Site{DeclaredName: name, layout: shape}
	for _, c := range values {
		if c == nil {
			continue
		}
		if x.Line == 0 {
			x.Line = s.source.LineOf(c)
		}
		if c.IsTemplate() {
			x.Template = true
			x.Fault = new(s.report(s.source.LineOf(c), "the image is an unquoted template; change the values that fill it in"))
		} else if c.ContainsTemplate() && x.Fault == nil {
			x.Fault = &model.Problem{File: s.Path, Line: s.source.LineOf(c), Message: "the image contains an unquoted template; change the values that fill it in, or put it in quotes"}
		} else if duplicate := s.source.Duplicate(c); duplicate != nil && x.Fault == nil {
			x.Fault = new(s.report(duplicate.Line, duplicate.Message))
		}
	}
	return x
}

func isContainerList(c *yamlnav.Cursor) bool {
	return c.IsList() && (c.Key == "containers" || c.Key == "initContainers")
}

func containerName(item *yamlnav.Cursor) string {
	return cmp.Or(item.Text("name"), yamlnav.Dotted(editor.Path{item.Parent.Step, item.Step}))
}

// containerSites appends the images of every container list below c, but for
// those below except, which may be nil.
func (s *scanner) containerSites(c *yamlnav.Cursor, sites []*Site, except *yamlnav.Cursor) []*Site {
	if except != nil && c.Written == except.Written {
		return sites
	}
	if c.Parent != nil && isContainerList(c.Parent) {
		if image := c.At("image"); image.Text() != "" || image.IsTemplate() {
			x := s.newSite(containerName(c), layoutScalar, image)
			x.Repository, x.Init = s.field(image), c.Parent.Key == "initContainers"
			sites = append(sites, x)
		}
	}
	for child := range c.Children() {
		// A saved object's status describes the cluster, not what is asked of it.
		if !child.IsScalar() && (c.Parent != nil || child.Key != "status") {
			sites = s.containerSites(child, sites, except)
		}
	}
	return sites
}

func (s *scanner) kustomizeSites(images *yamlnav.Cursor) []*Site {
	if !images.IsList() {
		return nil
	}
	var sites []*Site
	for entry := range images.Children() {
		name := entry.Text("name")
		if name == "" {
			continue
		}
		x := s.newSite(name, layoutKustomize, entry.At("newTag"), entry.At("digest"), entry.At("newName"), entry.At("name"))
		x.Repository, x.Tag, x.Digest = s.fieldAt(entry, "newName"), s.fieldAt(entry, "newTag"), s.fieldAt(entry, "digest")
		sites = append(sites, x)
	}
	return sites
}

// hasChartImage looks for "image.repository", which marks a chart's values
// whatever the file is called. Compose and CI files have no such key.
func hasChartImage(c *yamlnav.Cursor) bool {
	if c.Text("image", "repository") != "" {
		return true
	}
	for child := range c.Children() {
		if !child.IsScalar() && hasChartImage(child) {
			return true
		}
	}
	return false
}

// valuesSites appends the images at or below c in a chart's values.
func (s *scanner) valuesSites(values, c *yamlnav.Cursor, sites []*Site) []*Site {
	if x := s.valuesSite(c); x != nil {
		switch {
		case c == values:
			x.DeclaredName = chartImage
		case isContainerList(c.Parent) && c.Text("name") != "":
			x.DeclaredName, x.Init = c.Text("name"), c.Parent.Key == "initContainers"
		default:
			x.DeclaredName = yamlnav.Dotted(c.Path()[len(values.Path()):])
		}
		sites = append(sites, x)
	}
	for child := range c.Children() {
		if !child.IsScalar() {
			sites = s.valuesSites(values, child, sites)
		}
	}
	return sites
}

// valuesSite reads the "image" key of one mapping, in any of Flux's shapes.
func (s *scanner) valuesSite(mapping *yamlnav.Cursor) *Site {
	repository := mapping.At("image")
	nested := repository.IsMapping()
	if nested {
		mapping, repository = repository, repository.At("repository")
	}
	if !repository.IsTemplate() && !mayBeImage(repository) {
		return nil
	}
	part := func(key string) *yamlnav.Cursor {
		if c := mapping.At(key); c.IsScalar() || c.IsTemplate() {
			return c
		}
		return nil
	}
	registry, tag, digest := part("registry"), part("tag"), part("digest")
	if tag == nil && !nested {
		tag = part("imageTag") // a tag written into "image" would come out twice
	}
	hexDigest := false
	if sha := part("sha"); digest == nil && sha != nil && shaPattern.MatchString(sha.Text()) {
		digest, hexDigest = sha, !strings.HasPrefix(sha.Text(), digestPrefix)
	}
	x := s.newSite("", layoutValues, tag, repository, registry, digest)
	x.Registry, x.Repository, x.Tag, x.Digest = s.field(registry), s.field(repository), s.field(tag), s.field(digest)
	x.hexDigest = hexDigest
	// A chart that reads image.repository reads image.tag too. Beside a plain
	// "image", nothing says that it would read a "tag".
	if nested && mapping.At("tag") == nil {
		x.Tag = s.fieldAt(mapping, "tag")
	}
	return x
}

// Some charts call the digest "sha", mostly without its prefix.
var shaPattern = regexp.MustCompile(`^((sha256:)?[0-9a-f]{64})?$`)

var picturePattern = regexp.MustCompile(`(?i)://|^/|^data:|^[^:]*\.(png|jpe?g|gif|svg|webp|ico)$`)

// mayBeImage rules out the switches and pictures that charts also call "image".
func mayBeImage(c *yamlnav.Cursor) bool {
	return c.Text() != "" && !c.IsBare() && !picturePattern.MatchString(c.Text())
}

// The annotations that map a HelmRelease's images. Each has a dotted path.
const (
	mapRepository = "repository.fluxcd.io/"
	mapRegistry   = "registry.fluxcd.io/"
	mapTag        = "tag.fluxcd.io/"
)

// IsMappingKey reports whether an annotation says where a HelmRelease's images are.
func IsMappingKey(key string) bool {
	return strings.HasPrefix(key, mapRepository) || strings.HasPrefix(key, mapRegistry) || strings.HasPrefix(key, mapTag)
}

func (s *scanner) helmReleaseSites(c *yamlnav.Cursor, r *Resource) []*Site {
	values := c.At("spec", "values")
	if !values.IsMapping() {
		return nil
	}
	sites := s.valuesSites(values, values, nil)
	var mapped []*Site
	names, origins := map[string]bool{}, map[int]bool{}
	set := r.Annotations.Set()
	for _, a := range r.Annotations {
		if name, ok := strings.CutPrefix(a.Key, mapRepository); ok && !names[name] {
			if x := s.mappedSite(values, name, set); x != nil {
				mapped = append(mapped, x)
				names[name], origins[x.Repository.Origin] = true, true
			}
		}
	}
	// A mapping replaces what was found by itself under its name or at its place.
	sites = slices.DeleteFunc(sites, func(x *Site) bool {
		return names[x.DeclaredName] || origins[x.Repository.Origin] && !x.Repository.Borrowed
	})
	return append(sites, mapped...)
}

func (s *scanner) mappedSite(values *yamlnav.Cursor, name string, set model.AnnotationSet) *Site {
	var parts [3]*yamlnav.Cursor
	for i, prefix := range []string{mapRepository, mapTag, mapRegistry} {
		a, given := set[prefix+name]
		if !given {
			continue
		}
		if parts[i] = values.At(strings.Split(a.Value, ".")...); !parts[i].IsScalar() && !parts[i].IsTemplate() {
			s.report(a.Line, fmt.Sprintf("%s points at %q, which is no single value under spec.values, so Flux ignores the mapping; correct the path", a.Key, a.Value))
			return nil
		}
	}
	repository, tag, registry := parts[0], parts[1], parts[2]
	digest := cmp.Or(tag, repository).Parent.At("digest")
	if !digest.IsScalar() {
		digest = nil
	}
	x := s.newSite(name, layoutValues, tag, repository, registry, digest)
	x.Registry, x.Repository, x.Tag, x.Digest = s.field(registry), s.field(repository), s.field(tag), s.field(digest)
	return x
}

// isValuesFile goes by name, since values often live far from their chart:
// values.yaml, values-prod.yaml, web.values.yaml, values/web.yaml.
func isValuesFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !strings.HasSuffix(name, ".schema.json") && (strings.Contains(name, "values") || path.Base(path.Dir(file)) == "values")
}
