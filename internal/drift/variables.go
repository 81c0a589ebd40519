package drift

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
)

var (
	// expression takes no more braces than it opens, since it may stand in JSON or in a flow mapping.
	expression   = regexp.MustCompile(`\$\{(?:[^{}]|\{[^{}]*\})*\}`)
	variableName = regexp.MustCompile(`\$\{#?(\w+)`)
)

// variables is what git does not know of those in a root.
type variables struct {
	// inherited names those that a root above left unfilled in its declaration or its values, and unfilled adds its own.
	inherited, unfilled []string
	// secret is set if the root, or one above it, has any that git does not know, whether or not a file still uses one.
	secret bool
}

func namesIn(text string) (names []string) {
	for _, match := range variableName.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func usesAny(text string, names []string) bool {
	return slices.ContainsFunc(namesIn(text), func(name string) bool { return slices.Contains(names, name) })
}

// declared is all that a declaration gives its build.
type declared struct {
	Declared *render.Declaration
	Release  *render.Release
}

func declaredIn(root render.Root) string {
	text, _ := json.Marshal(declared{root.Declared, root.Release}) // it has nothing that JSON cannot express
	return string(text)
}

// variablesOf takes a root that is in r.builds.
func (r *repository) variablesOf(in *render.Inputs) *variables {
	v := r.variables[in]
	if v != nil {
		return v
	}
	v = &variables{secret: in.PostBuild != nil && (in.PostBuild.Open || len(in.PostBuild.Unknown) > 0)}
	r.variables[in] = v // two roots may each provide for the other
	if b := r.builds[in]; b != nil {
		v.unfilled = slices.Clone(b.Unfilled)
	}
	parent, providers := r.Providers(in)
	// Nothing tells what fills in a release that no known Kustomization applies.
	open := in.Root.Kind == render.RootRelease && (parent == nil || parent.Root.Kind != render.RootFlux)
	var above []string
	for _, provider := range providers {
		theirs := r.variablesOf(provider)
		above, v.secret = append(above, theirs.unfilled...), v.secret || theirs.secret
		// The declaration is then as it is written, without that root's patches and variables.
		if b := r.builds[provider]; b != nil && b.Fault != nil {
			open, v.secret = true, true
		}
	}
	if open || len(above) > 0 {
		v.inherited = slices.DeleteFunc(namesIn(declaredIn(in.Root)), func(name string) bool { return !open && !slices.Contains(above, name) })
	}
	v.unfilled, v.secret = append(v.unfilled, v.inherited...), v.secret || len(v.inherited) > 0
	return v
}

// substitutes reports whether Flux reads the dollar signs in a root's objects.
func substitutes(in *render.Inputs) bool {
	p := in.PostBuild
	return p != nil && (len(p.Variables)+len(p.Unknown) > 0 || p.Open || p.Always)
}

// probe builds a root with a text, a number and a switch for the variables that it inherits. Whatever then
// changes depends on them, even where no variable is left to see: in a checksum, in base64, or emptied by the root's own substitution.
func (r *repository) probe(ctx context.Context, b *snapshot.Build) error {
	inherited := r.variablesOf(b.In).inherited
	if len(inherited) == 0 || r.probes[b] != nil {
		return nil
	}
	for _, sample := range []string{render.StandInUnknown, "7", "false"} {
		var filled declared
		err := json.Unmarshal([]byte(expression.ReplaceAllStringFunc(declaredIn(b.In.Root), func(found string) string {
			if usesAny(found, inherited) {
				return sample
			}
			return found
		})), &filled)
		if err != nil {
			continue // a "${" that is never closed
		}
		root := b.In.Root
		if root.Declared, root.Release = filled.Declared, filled.Release; root.Release != nil {
			root.Release.SkipSchema = true
		}
		built, err := r.RenderAs(ctx, root)
		if err != nil {
			return err
		}
		r.probes[b] = append(r.probes[b], built.Tree())
	}
	return nil
}
