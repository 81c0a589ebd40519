package repair

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/internal/yamlsrc"
)

// offer records an offer and reports whether it is chosen. place tells it from
// the file's other offers.
func (j *job) offer(kind, resource, place, text string) bool {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", j.Path, kind, resource, place))
	id := hex.EncodeToString(sum[:6])
	j.offered[id] = true
	j.restores = j.restores || j.chosen[id]
	j.result.Offers = append(j.result.Offers, Offer{ID: id, Kind: kind, File: j.Path, Resource: resource, Text: text, Chosen: j.chosen[id]})
	return j.chosen[id]
}

// resource names an object of the version before the damage.
func (j *job) resource(root *yaml.Node) string {
	id := identify(root)
	if id == (identity{}) {
		return "file:" + j.Path
	}
	// Through an alias, a name can be a Secret's value too.
	for key, text := range map[string]*string{"name": &id.name, "namespace": &id.namespace} {
		if n := yamlsrc.Lookup(root, "metadata", key); j.secret && n != nil && n.Anchor != "" {
			*text = diff.Placeholder
		}
	}
	return id.String()
}

func isLocalConfig(root *yaml.Node) bool {
	value := yamlsrc.Lookup(root, "metadata", "annotations", "config.kubernetes.io/local-config")
	return value != nil && value.Value != "false"
}

// isOffered reports whether d is local configuration that the damage deleted, and that is still gone.
func (j *job) isOffered(d *document) bool {
	return isLocalConfig(d.root) && j.toDamaged[d] == nil && !j.arrived(identify(d.root))
}

func (j *job) isLocalConfigFile() bool {
	objects := j.before.objects()
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(d *document) bool { return !j.isOffered(d) })
}

func (j *job) offerDocument(d *document) bool {
	resource := j.resource(d.root)
	return j.isOffered(d) && j.offer(KindLocalConfig, resource, strconv.Itoa(d.line), "the local-config document "+resource)
}

// arrived reports whether an object is now in a file that did not contain it before.
func (p *plan) arrived(id identity) bool {
	if p.arrivals == nil {
		p.arrivals = map[identity]bool{}
		for _, f := range p.files {
			old := identitiesIn(f.Before)
			for id := range identitiesIn(f.Current) {
				p.arrivals[id] = p.arrivals[id] || !old[id]
			}
		}
	}
	return id != identity{} && p.arrivals[id]
}

func identitiesIn(src []byte) map[identity]bool {
	ids := map[identity]bool{}
	if file, err := yamlsrc.Parse(src); err == nil {
		for _, root := range file.Documents {
			ids[identify(root)] = true
		}
	}
	return ids
}

// site is a place in a document of the version before the damage.
type site struct {
	parent   *site
	key      string // or the number of a list item
	resource string
}

func (s *site) String() string {
	if s.parent == nil || s.parent.parent == nil {
		return s.key
	}
	return s.parent.String() + "." + s.key
}

func (s *site) isRoot() bool { return s != nil && s.parent == nil }

// kind is that of the offers for the entries at this place, or "".
func (s *site) kind() string {
	if s.parent == nil {
		return ""
	}
	return string(diff.MetadataKind(s.parent.key, s.key))
}

// withOffers offers what the damage removed from a document's annotations and
// labels, and returns its current meaning with the chosen ones, and any filler, put back.
func (j *job) withOffers(d *document) *yaml.Node {
	now, damaged := j.toCurrent[d].root, j.toDamaged[d]
	if damaged == nil {
		return now
	}
	return j.restore(d.root, damaged.root, now, &site{resource: j.resource(d.root)})
}

// restore returns now, or a copy of it with the chosen entries of before.
// damaged and now are nil where they lack the place.
func (j *job) restore(before, damaged, now *yaml.Node, at *site) *yaml.Node {
	if damaged != nil && j.same(before, damaged) || now != nil && j.same(before, now) {
		return now
	}
	before, damaged, present := yamlsrc.Resolve(before), yamlsrc.Resolve(damaged), yamlsrc.Resolve(now)
	vacant := present == nil || present.ShortTag() == yaml.NodeTagNull
	var content []*yaml.Node
	switch {
	case before.Kind == yaml.MappingNode && (vacant || present.Kind == yaml.MappingNode):
		content = j.restoreFields(before, damaged, present, at)
	case before.Kind == yaml.SequenceNode && !vacant && damaged != nil && present.Kind == yaml.SequenceNode && damaged.Kind == yaml.SequenceNode:
		content = j.restoreItems(before, damaged, present, at)
	}
	if content == nil {
		return now
	}
	if vacant {
		return &yaml.Node{Kind: yaml.MappingNode, Content: content}
	}
	return &yaml.Node{Kind: present.Kind, Tag: present.Tag, Content: content}
}

// restoreFields returns the new content of a mapping, or nil when nothing is chosen in it.
func (j *job) restoreFields(before, damaged, now *yaml.Node, at *site) []*yaml.Node {
	var content []*yaml.Node
	valueAt, changed := map[fieldName]int{}, false
	for _, f := range j.fields(now) {
		content = append(content, f.Key, f.Value)
		valueAt[f.name] = len(content) - 1
	}
	left := byName(j.fields(damaged))
	for _, f := range j.fields(before) {
		inner := &site{at, f.name.key, at.resource}
		i, present := valueAt[f.name]
		was, survived := left[f.name]
		var value *yaml.Node
		switch {
		case present:
			if value = j.restore(f.Value, was.Value, content[i], inner); value != content[i] {
				content[i], changed = value, true
			}
			continue
		case !survived && damaged != nil && (at.isRoot() || at.key == "metadata" && at.parent.isRoot()) && diff.IsFiller(before, f.name.key, at.isRoot()):
			value = f.Value
		case at.kind() != "" && yamlsrc.Resolve(f.Value).Kind == yaml.ScalarNode:
			if !survived && j.offerEntry(f, at) {
				value = f.Value
			}
		case inner.kind() != "" || inner.key == "metadata":
			value = j.restore(f.Value, was.Value, nil, inner)
		}
		if value != nil {
			content, changed = append(content, f.Key, value), true
		}
	}
	if !changed {
		return nil
	}
	return content
}

func (j *job) restoreItems(before, damaged, now *yaml.Node, at *site) []*yaml.Node {
	var content []*yaml.Node
	toDamaged := j.pairItems(before.Content, damaged.Content).newOf
	for i, k := range j.pairItems(before.Content, now.Content).newOf {
		if k == none || toDamaged[i] == none {
			continue
		}
		item, inner := before.Content[i], &site{at, strconv.Itoa(i), at.resource}
		if at.key == "items" && identify(item) != (identity{}) {
			inner = &site{resource: j.resource(item)}
		}
		if restored := j.restore(item, damaged.Content[toDamaged[i]], now.Content[k], inner); restored != now.Content[k] {
			if content == nil {
				content = slices.Clone(now.Content)
			}
			content[k] = restored
		}
	}
	return content
}

// maxShown is how many characters of a value or comment are quoted.
const maxShown = 120

func (j *job) offerEntry(f field, at *site) bool {
	text := f.name.key
	if !j.secret {
		text += fmt.Sprintf(": %q", shorten.Runes(yamlsrc.Resolve(f.Value).Value, maxShown))
	}
	place := at.String()
	return j.offer(at.kind(), at.resource, fmt.Sprint(place, f.name, f.Key.Line), text+" in "+place)
}
