package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is the way in which a site spreads an image over its fields.
type layout int

const (
	// layoutScalar is the whole reference in repository.
	layoutScalar layout = iota
	// layoutValues is a chart's "[registry/]repository[:tag][@digest]".
	layoutValues
	// layoutKustomize is an entry of "images:", with newName as repository.
	layoutKustomize
	// layoutMarkers is scalars that only their markers tie together.
	layoutMarkers
)

// site is the place of one container's image.
type site struct {
	// name is unique in the resource; declaredName is as the file has it.
	name, declaredName string
	init               bool
	// onlyMarked is set when nothing but a marker says that this is an image.
	onlyMarked bool
	layout     layout
	line       int
	// A nil field has no place in this site. One that does not exist yet may be
	// added.
	registry, repository, tag, digest *field
	// hexDigest is set when the chart adds "sha256:" itself.
	hexDigest bool
	markers   []marker
	// fault is why the site cannot be edited, and template says that it has no
	// image to show either.
	fault    *Problem
	template bool
}

const digestPrefix = "sha256:"

func (s *site) fields() []*field {
	fields := make([]*field, 0, 4)
	for _, f := range [...]*field{s.registry, s.repository, s.tag, s.digest} {
		if f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

func (s *site) borrows() bool {
	return slices.ContainsFunc(s.fields(), func(f *field) bool { return f.borrowed })
}

func (s *site) policy() string {
	if len(s.markers) == 0 {
		return ""
	}
	return s.markers[0].policy
}

// policyName is the policy without its namespace.
func (s *site) policyName() string {
	_, name, _ := strings.Cut(s.policy(), ":")
	return name
}

// reader gives a field's value, and "" for a nil field.
type reader func(*field) string

func asWritten(f *field) string {
	if f == nil {
		return ""
	}
	return f.value
}

// image puts the fields together.
func (s *site) image(read reader) Image {
	name, tag := read(s.repository), read(s.tag)
	if name == "" && s.layout == layoutKustomize {
		name = splitImage(s.declaredName).Name
	}
	if registry := strings.TrimSuffix(read(s.registry), "/"); registry != "" && !strings.HasPrefix(name, registry+"/") {
		name = registry + "/" + name
	}
	image := splitImage(name)
	if s.tagHoldsDigest(read) {
		image.Digest = digestPrefix + tag
	} else if tag != "" {
		image.Tag, image.Digest, _ = strings.Cut(tag, "@")
	}
	if digest := read(s.digest); digest != "" && s.hexDigest {
		image.Digest = digestPrefix + digest
	} else if digest != "" {
		image.Digest = digest
	}
	return image
}

// tagHoldsDigest detects the way of pinning a chart that has no digest key:
// the repository ends in "@sha256", and the tag is the hash.
func (s *site) tagHoldsDigest(read reader) bool {
	return strings.HasSuffix(read(s.repository), "@sha256") && read(s.tag) != ""
}

// write is a new value for a field. An empty one clears it.
type write struct {
	field *field
	value string
}

// spread returns what each field must hold for the site to read as want.
func (s *site) spread(read reader, want Image) ([]write, error) {
	switch s.layout {
	case layoutValues:
		return s.spreadValues(read, want)
	case layoutKustomize:
		return s.spreadKustomize(read, want), nil
	case layoutMarkers:
		return s.spreadMarkers(want)
	default:
		return []write{{s.repository, want.String()}}, nil
	}
}

func (s *site) spreadValues(read reader, want Image) ([]write, error) {
	var writes []write
	inline := splitImage(read(s.repository))
	name := want.Name
	if registry := read(s.registry); registry != "" {
		registry, name = s.splitRegistry(read, want.Name)
		writes = append(writes, write{s.registry, registry})
	}
	if s.tagHoldsDigest(read) {
		if want.Tag == "" && strings.HasPrefix(want.Digest, digestPrefix) {
			return append(writes, write{s.repository, name + "@sha256"}, write{s.tag, strings.TrimPrefix(want.Digest, digestPrefix)}), nil
		}
		inline = Image{}
	}

	// The digest goes where one is now, else to its own key, else after the tag.
	rest := want
	if s.digest != nil && (read(s.digest) != "" || inline.Digest == "" && !strings.Contains(read(s.tag), "@")) {
		digest := want.Digest
		if s.hexDigest {
			digest = strings.TrimPrefix(digest, digestPrefix)
		}
		writes, rest.Digest = append(writes, write{s.digest, digest}), ""
	}
	if s.tag == nil || inline.version() != "" {
		writes = append(writes, write{s.repository, name + rest.version()})
		if read(s.tag) == "" {
			return writes, nil
		}
	} else {
		writes = append(writes, write{s.repository, name})
	}
	if rest.Tag == "" && rest.Digest != "" {
		return nil, errors.New("these values have no digest key, so the digest must follow a tag: give the image as name:tag@digest")
	}
	return append(writes, write{s.tag, strings.TrimPrefix(rest.version(), ":")}), nil
}

// splitRegistry divides a name over the registry and repository keys, changing
// as little as it can.
func (s *site) splitRegistry(read reader, name string) (registry, rest string) {
	registry, rest = read(s.registry), splitImage(read(s.repository)).Name
	if SameRepository(name, s.image(read).Name) {
		return registry, rest
	}
	if after, ok := strings.CutPrefix(name, strings.TrimSuffix(registry, "/")+"/"); ok {
		return registry, after
	}
	if !hasHost(name) {
		return "docker.io", name
	}
	if before, ok := strings.CutSuffix(name, "/"+rest); ok && strings.Contains(registry, "/") {
		return before, rest
	}
	registry, rest, _ = strings.Cut(name, "/")
	return registry, rest
}

func hasHost(name string) bool {
	first, _, found := strings.Cut(name, "/")
	return found && (strings.ContainsAny(first, ".:") || first == "localhost")
}

func (s *site) spreadKustomize(read reader, want Image) []write {
	name := want.Name
	// A newName that only repeats the name is dropped, unless it is there now.
	if name == splitImage(s.declaredName).Name && read(s.repository) != name && !s.repository.commented {
		name = ""
	}
	inline := splitImage(read(s.repository)).version() != "" && read(s.tag) == "" && read(s.digest) == ""
	if inline {
		return []write{{s.repository, want.String()}}
	}
	if strings.Contains(read(s.tag), "@") && read(s.digest) == "" && want.Tag != "" {
		return []write{{s.repository, name}, {s.tag, strings.TrimPrefix(want.version(), ":")}}
	}
	return []write{{s.repository, name}, {s.tag, want.Tag}, {s.digest, want.Digest}}
}

func (s *site) spreadMarkers(want Image) ([]write, error) {
	tag := want.Tag
	switch {
	case s.tag == nil && tag != "" && (s.digest == nil || want.Digest == ""):
		return nil, errors.New("no value here is marked as the tag; use set-policy-image to change the marked parts")
	case s.tag != nil && tag == "":
		return nil, errors.New("a value here is marked as the tag, so the image needs one")
	case s.digest == nil && want.Digest != "" && s.tag == nil:
		return nil, errors.New("no value here is marked as the digest; use set-policy-image to change the marked parts")
	case s.digest == nil && want.Digest != "":
		tag += "@" + want.Digest
	}
	var writes []write
	for _, w := range []write{{s.repository, want.Name}, {s.tag, tag}, {s.digest, want.Digest}} {
		if w.field != nil {
			writes = append(writes, w)
		}
	}
	return writes, nil
}

// spreadPolicy returns what Flux would write to the site's markers of a
// policy, and brings along a digest that would otherwise go stale.
func (s *site) spreadPolicy(read reader, policy string, want Image) ([]write, error) {
	var writes []write
	setsTag, setsDigestKey := false, false
	for _, m := range s.markers {
		if m.policy != policy {
			continue
		}
		value := want.String()
		switch m.part {
		case partName:
			value = want.Name
		case partDigest:
			value = want.Digest
		case partTag:
			if value = want.Tag; value == "" {
				return nil, errors.New("a value here is marked as the tag, so the image needs one")
			}
			if strings.Contains(read(m.field), "@") && want.Digest != "" {
				value += "@" + want.Digest
			}
		}
		setsTag = setsTag || m.part == partTag || m.part == partWhole
		setsDigestKey = setsDigestKey || m.field == s.digest
		writes = append(writes, write{m.field, value})
	}
	if setsTag && !setsDigestKey && read(s.digest) != "" && (want.Digest != "" || want.Tag != s.image(read).Tag) {
		digest := want.Digest
		if s.hexDigest {
			digest = strings.TrimPrefix(digest, digestPrefix)
		}
		writes = append(writes, write{s.digest, digest})
	}
	return writes, nil
}

// removesKey tells how a field is cleared: by removing its key, or by leaving
// it empty. Keys with a comment stay. So does a chart's digest, since without
// the key the chart's own default would show through.
func (s *site) removesKey(f *field) bool {
	switch {
	case f.commented:
		return false
	case s.layout == layoutKustomize:
		return true
	default:
		return s.layout == layoutValues && f == s.tag && !f.quoted
	}
}

// misreadNumber returns what a chart gets for an unquoted tag such as 1.10,
// when that is not what the file says.
func misreadNumber(f *field) (string, bool) {
	if f == nil || !f.bare {
		return "", false
	}
	number, err := strconv.ParseFloat(f.value, 64)
	read := fmt.Sprint(number)
	return read, err == nil && read != f.value
}
