package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// PolicySpec is the part of a Flux ImagePolicy that picks a tag.
type PolicySpec struct {
	// Kind is "semver", "alphabetical" or "numerical", or empty with no "policy".
	Kind string
	// Range is for semver, and Order for the other two.
	Range, Order     string
	Pattern, Extract string
	// Reflection is digestReflectionPolicy: "Never", "IfNotPresent" or "Always".
	Reflection string
	Suspended  bool
	// repositoryNamespace is empty when it is the policy's own.
	repositoryNamespace, repositoryName string
}

// repositorySpec is the part of a Flux ImageRepository that bears on tags.
type repositorySpec struct {
	image string
	// exclusions are joined by NUL, so that two specs can be compared.
	exclusions string
	suspended  bool
}

// automation is a Flux ImageUpdateAutomation.
type automation struct {
	folder    string
	suspended bool
	selector  []requirement
}

// requirement is one term of a label selector.
type requirement struct {
	key, operator string
	values        []string
}

func (a *automation) selects(labels map[string]string) bool {
	return !slices.ContainsFunc(a.selector, func(r requirement) bool { return !r.metBy(labels) })
}

func (r requirement) metBy(labels map[string]string) bool {
	value, present := labels[r.key]
	among := present && slices.Contains(r.values, value)
	switch r.operator {
	case "In":
		return among
	case "NotIn":
		return !among
	case "Exists":
		return present
	default:
		return r.operator == "DoesNotExist" && !present
	}
}

// scanImageAutomation reads Flux v2's image objects, whatever their API version.
func scanImageAutomation(c *cursor, r *resource) {
	spec := c.at("spec")
	suspended := spec.at("suspend").flag().isTrue()
	switch {
	case r.is(groupFluxImage, "ImageUpdateAutomation"):
		r.automation = &automation{
			folder: cleanPath(spec.text("update", "path")), suspended: suspended, selector: scanSelector(spec.at("policySelector")),
		}
	case r.is(groupFluxImage, "ImageRepository"):
		r.repository = &repositorySpec{
			image: spec.text("image"), exclusions: strings.Join(spec.at("exclusionList").texts(), "\x00"), suspended: suspended,
		}
	case r.is(groupFluxImage, "ImagePolicy"):
		r.policy = scanPolicy(spec)
		r.policy.Suspended = suspended
		r.labels = map[string]string{}
		for label := range c.at("metadata", "labels").children() {
			r.labels[label.step.key] = label.text()
		}
	}
}

func scanPolicy(spec *cursor) *PolicySpec {
	p := &PolicySpec{
		Pattern: spec.text("filterTags", "pattern"), Extract: spec.text("filterTags", "extract"),
		Reflection:          cmp.Or(spec.text("digestReflectionPolicy"), "Never"),
		repositoryNamespace: spec.text("imageRepositoryRef", "namespace"), repositoryName: spec.text("imageRepositoryRef", "name"),
	}
	// Of several, Flux takes the first in this order.
	for _, kind := range []string{"semver", "alphabetical", "numerical"} {
		if choice := spec.at("policy", kind); choice.isMapping() {
			p.Kind, p.Range, p.Order = kind, choice.text("range"), cmp.Or(choice.text("order"), "asc")
			break
		}
	}
	return p
}

func scanSelector(selector *cursor) []requirement {
	var terms []requirement
	for label := range selector.at("matchLabels").children() {
		terms = append(terms, requirement{label.step.key, "In", []string{label.text()}})
	}
	for term := range selector.at("matchExpressions").children() {
		terms = append(terms, requirement{term.text("key"), term.text("operator"), term.at("values").texts()})
	}
	return terms
}

// flag reads a value that should be a boolean.
func (c *cursor) flag() annotation {
	return annotation{Annotation: Annotation{Value: c.text()}, bare: c.isScalar() && c.isBare()}
}

// texts lists the scalars of a list.
func (c *cursor) texts() []string {
	var list []string
	for item := range c.children() {
		list = append(list, item.text())
	}
	return list
}
