package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	syntax "github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/render"
)

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// substitution replaces Flux's variables in the objects of one build.
type substitution struct {
	*render.PostBuild
	// invalid is set if a variable has a name that Flux refuses.
	invalid error
	// kept and emptied have the variables that were met and have no value here.
	kept, emptied map[string]bool
}

func newSubstitution(steps *render.PostBuild) *substitution {
	s := &substitution{PostBuild: steps, kept: map[string]bool{}, emptied: map[string]bool{}}
	for _, name := range append(slices.Sorted(maps.Keys(steps.Variables)), steps.Unknown...) {
		if s.invalid == nil && !variableName.MatchString(name) {
			s.invalid = fmt.Errorf("%q is no name for a variable: it may have letters, digits and _, and no digit first", name)
		}
	}
	return s
}

// apply changes an object whose YAML is text, and reports whether it did.
func (s *substitution) apply(object *resource.Resource, text []byte) (bool, error) {
	if len(s.Variables)+len(s.Unknown) == 0 && !s.Open && !s.Always ||
		object.GetLabels()[substituteKey] == "disabled" || object.GetAnnotations()[substituteKey] == "disabled" {
		return false, nil
	}
	if s.invalid != nil || !bytes.Contains(text, []byte("$")) || isEncrypted(object) {
		return false, s.invalid
	}
	name := object.GetKind() + " " + object.GetName()
	replaced, err := s.replace(string(text))
	if err != nil {
		return false, fmt.Errorf("the variables of %s cannot be substituted: %w; write $${ for a literal ${", name, err)
	}
	if replaced == string(text) {
		return false, nil
	}
	if encoded, err := yaml.YAMLToJSON([]byte(replaced)); err != nil || object.UnmarshalJSON(encoded) != nil {
		// The parser's own words may quote a value.
		return false, errors.New(name + " is no valid YAML once its variables are substituted")
	}
	return true, nil
}

func isEncrypted(object *resource.Resource) bool {
	sops := object.Field("sops")
	return !sops.IsNilOrEmpty() && !sops.Value.Field("mac").IsNilOrEmpty()
}

// replace escapes each expression whose result git cannot know, and has Flux's own code do the rest.
func (s *substitution) replace(text string) (string, error) {
	if _, err := syntax.Parse(text); err != nil {
		return "", err
	}
	var escaped strings.Builder
	for {
		start := strings.IndexByte(text, '$')
		if start < 0 {
			break
		}
		escaped.WriteString(text[:start])
		part, expression := nextExpression(text[start:])
		if text = text[start+len(part):]; s.isUnknown(expression) {
			part = strings.ReplaceAll(part, "$", "$$")
		}
		escaped.WriteString(part)
	}
	return envsubst.Eval(escaped.String()+text, func(name string) (string, bool) { return s.value(name), true })
}

// nextExpression takes what a dollar sign starts. The parser gives no positions, so it is the shortest text that parses.
func nextExpression(text string) (string, syntax.Node) {
	if strings.HasPrefix(text, "$$") {
		return "$$", nil
	}
	for end := 0; strings.HasPrefix(text, "${") && end < len(text); end++ {
		if text[end] != '}' {
			continue
		}
		if tree, err := syntax.Parse(text[:end+1]); err == nil {
			return text[:end+1], tree.Root
		}
	}
	return "$", nil
}

func (s *substitution) value(name string) string {
	return strings.ReplaceAll(s.Variables[name], "\n", "")
}

// isUnknown reports whether an expression needs a variable that git does not know, and notes those without a value.
func (s *substitution) isUnknown(node syntax.Node) (unknown bool) {
	call, ok := node.(*syntax.FuncNode)
	if !ok {
		return false
	}
	_, defined := s.Variables[call.Param]
	hasDefault := slices.Contains([]string{"=", ":=", ":-", ":+", ":?"}, call.Name)
	switch {
	case slices.Contains(s.Unknown, call.Param) || !defined && s.Open:
		s.kept[call.Param] = true
		return true
	case hasDefault && s.value(call.Param) != "":
		return false
	case !defined && !hasDefault:
		s.emptied[call.Param] = true
	}
	for _, argument := range call.Args {
		unknown = s.isUnknown(argument) || unknown
	}
	return unknown
}

func (s *substitution) notes() (notes []string) {
	if len(s.kept) > 0 {
		notes = append(notes, "variables whose values are not in git stay as written: "+strings.Join(slices.Sorted(maps.Keys(s.kept)), ", "))
	}
	if len(s.emptied) > 0 {
		notes = append(notes, "variables that nothing defines become empty, and fail where Flux substitutes strictly: "+strings.Join(slices.Sorted(maps.Keys(s.emptied)), ", "))
	}
	return notes
}
