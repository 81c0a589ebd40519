package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/shorten"
)

// schemas has the compiled ones by their text, since many releases share a chart. One that refers to another document is nil.
var schemas = lru.New[*jsonschema.Schema](32 << 20)

// offline is a schema loader that loads nothing.
type offline struct{ asked bool }

func (o *offline) Load(string) (any, error) {
	o.asked = true
	return nil, errors.ErrUnsupported
}

func compile(text []byte) (*jsonschema.Schema, error) {
	const address, compiledSize = "file:///values.schema.json", 10
	if schema, ok := schemas.Get(string(text)); ok {
		return schema, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler, loader := jsonschema.NewCompiler(), &offline{}
	compiler.UseLoader(loader)
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if err != nil && !loader.asked {
		return nil, err
	}
	schemas.Put(string(text), schema, len(text)*compiledSize)
	return schema, nil
}

// validate holds the values of a chart, which are at a path of the release's, and those of its subcharts to their schemas.
func (b *build) validate(c *chart.Chart, values map[string]any, at []string) error {
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			if err := b.validate(sub, own, append(slices.Clip(at), sub.Name())); err != nil {
				return err
			}
		}
	}
	if c.Schema == nil {
		return nil
	}
	schema, err := compile(c.Schema)
	if err != nil {
		return fmt.Errorf("the values.schema.json of %s is not a valid schema", c.Name())
	}
	if schema == nil {
		b.note("The schema of %s refers to another document, so the values are not checked against it.", c.Name())
		return nil
	}
	invalid, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !failed {
		return nil
	}
	var breaches []string
	open := len(b.Release.Unknown) > 0
	for _, leaf := range leavesOf(invalid) {
		breaches = append(breaches, breach(leaf, at))
		open = open || hasVariable(values, leaf.InstanceLocation)
	}
	// The validator goes through a mapping in a random order.
	first := shorten.Bytes(slices.Min(breaches), longestCause)
	if open {
		b.note("The values that git knows do not meet the schema of %s: %s.", c.Name(), first)
		return nil
	}
	return fmt.Errorf("the values do not meet the schema of %s: %s", c.Name(), first)
}

func leavesOf(invalid *jsonschema.ValidationError) (leaves []*jsonschema.ValidationError) {
	for _, cause := range invalid.Causes {
		leaves = append(leaves, leavesOf(cause)...)
	}
	if leaves == nil {
		return append(leaves, invalid)
	}
	return leaves
}

// breach names keys and rules, where the validator's own message would quote the value.
func breach(leaf *jsonschema.ValidationError, at []string) string {
	place := "." + strings.Join(slices.Concat(at, leaf.InstanceLocation), ".")
	switch rule := leaf.ErrorKind.(type) {
	case *kind.Required:
		return place + " lacks " + strings.Join(rule.Missing, ", ")
	case *kind.AdditionalProperties:
		return place + " may not have " + slices.Min(rule.Properties)
	case *kind.Type:
		return place + " must be of type " + strings.Join(rule.Want, " or ")
	}
	return strings.TrimSpace(place + " breaks the rule " + strings.Join(leaf.ErrorKind.KeywordPath(), "/"))
}

// hasVariable reports whether the value at a path is one that Flux has yet to substitute.
func hasVariable(value any, at []string) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, "${")
	case map[string]any:
		return len(at) > 0 && hasVariable(value[at[0]], at[1:])
	case []any:
		return len(at) > 0 && slices.ContainsFunc(value, func(item any) bool { return hasVariable(item, at[1:]) })
	}
	return false
}
