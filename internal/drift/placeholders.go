package drift

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/render"
)

// placeholder is a kind of text that something replaces between git and the cluster.
type placeholder struct {
	pattern *regexp.Regexp
	// cause says why a field that has one is not compared. It is empty where nothing is known
	// to replace it: a live value that looks filled in is then drift, but hidden.
	cause string
	// certain is set where it is known to be replaced, so that the live value need not look like it.
	certain bool
	// public is set when git has whatever replaces it.
	public bool
}

const (
	// escapedDollar is how a manifest keeps a "$" from Flux. "$VAR" needs none.
	escapedDollar = "$$"
	fluxOwner     = "kustomize.toolkit.fluxcd.io/name"
	fluxSwitch    = "kustomize.toolkit.fluxcd.io/substitute"
)

var (
	variable = regexp.MustCompile(`\$\$|\$\{[^}]*\}+`)

	sopsValue        = &placeholder{pattern: regexp.MustCompile(`(?s)^ENC\[.*`), cause: "SOPS encrypts it", certain: true}
	vaultPath        = &placeholder{pattern: regexp.MustCompile(`<path:[^#>]+#[^>]+>`), cause: "argocd-vault-plugin fills it in", certain: true}
	vaultKey         = &placeholder{pattern: regexp.MustCompile(`<[^>\n]+>`), cause: vaultPath.cause, certain: true}
	secretReference  = &placeholder{pattern: regexp.MustCompile(`(?:\bref\+\w+|\bop)://\S+|^(?:>>)?vault:\S+#\S+|\$\{vault:[^}]+\}`), cause: "it refers to a secret store"}
	fluxVariable     = &placeholder{pattern: variable, cause: "Flux fills in a postBuild variable", certain: true}
	inlineVariable   = &placeholder{pattern: variable, cause: fluxVariable.cause, certain: true, public: true}
	literalVariable  = &placeholder{pattern: variable}
	templateVariable = &placeholder{
		pattern: regexp.MustCompile(variable.String() + `|\$[A-Z_][A-Z0-9_]*|\{\{.*?\}\}`), cause: "a variable is filled in before it is applied",
	}
)

// placeholders are those that apply to one object. The first that a text has counts.
type placeholders []*placeholder

func (p *placeholder) findIn(text string) []string {
	return slices.DeleteFunc(p.pattern.FindAllString(text, -1), func(found string) bool { return found == escapedDollar })
}

// keptIn reports whether a live text still has every placeholder of git's.
func (p *placeholder) keptIn(git, live string) bool {
	found := p.findIn(git)
	return len(found) > 0 && !slices.ContainsFunc(found, func(each string) bool { return strings.Count(live, each) < strings.Count(git, each) })
}

// template has the text with [hidden] for each placeholder. p may be nil.
func (p *placeholder) template(text string) string {
	if p == nil {
		return text
	}
	return p.pattern.ReplaceAllLiteralString(text, hidden)
}

// fit reports whether a text is a template with something in place of each [hidden], and returns those parts.
func fit(template, text string) (parts []string, fits bool) {
	literals := strings.Split(template, hidden)
	if len(literals) == 1 {
		return nil, template == text
	}
	text, starts := strings.CutPrefix(text, literals[0])
	text, ends := strings.CutSuffix(text, literals[len(literals)-1])
	if !starts || !ends {
		return nil, false
	}
	for _, literal := range literals[1 : len(literals)-1] {
		part, rest, found := strings.Cut(text, literal)
		if !found {
			return nil, false
		}
		parts, text = append(parts, part), rest
	}
	return append(parts, text), true
}

func fits(template, text string) bool {
	_, ok := fit(template, text)
	return ok
}

func (all placeholders) in(text string) *placeholder {
	for _, p := range all {
		if len(p.findIn(text)) > 0 {
			return p
		}
	}
	return nil
}

// substitutes reports whether Flux reads the object's dollar signs.
func (all placeholders) substitutes() bool {
	return slices.Contains(all, fluxVariable) || slices.Contains(all, inlineVariable)
}

// mark notes the placeholders in an object of git. It must come before [normalize] hides a Secret's values.
func (all placeholders) mark(object *value) {
	object.any(func(v *value) bool {
		if v.is(kindString) {
			if v.filled = all.in(v.text); all.substitutes() {
				v.text = strings.ReplaceAll(v.text, escapedDollar, "$")
			}
		}
		return false
	})
	if object.str("kind") == "Secret" {
		for _, v := range object.at("data").entries() {
			if decoded, err := base64.StdEncoding.DecodeString(v.str()); err == nil && secretPlaceholders(object).in(string(decoded)) != nil {
				v.filled = vaultPath
			}
		}
	}
}

func secretPlaceholders(git *value) placeholders {
	if git.at("metadata", "annotations", "avp.kubernetes.io/path") != nil {
		return placeholders{sopsValue, vaultPath, vaultKey}
	}
	return placeholders{sopsValue, vaultPath}
}

// placeholdersOf takes an object as git has it, and the live one. Either may be nil.
func (r *repository) placeholdersOf(d *desired, git, live *value) placeholders {
	all := secretPlaceholders(git)
	var root render.Root
	if d.build != nil {
		root = d.build.In.Root
	}
	switch {
	case git.str("metadata", "labels", fluxSwitch) == "disabled", git.str("metadata", "annotations", fluxSwitch) == "disabled":
	case root.Kind == render.RootFlux:
		all = append(all, r.variablesOf(d.build.In))
	case live.at("metadata", "labels", fluxOwner) != nil: // of a Kustomization that is declared elsewhere
		all = append(all, fluxVariable)
	case root.Kind == render.RootArgo && !r.declaration(root).any(func(v *value) bool { return v.at("plugin") != nil }):
		all = append(all, literalVariable)
	default:
		all = append(all, templateVariable)
	}
	return append(all, secretReference)
}

// declaration is the document that declares a root, or nil.
func (r *repository) declaration(root render.Root) *value {
	if root.Declared == nil {
		return nil
	}
	documents, _ := r.documents(root.File) // the root was found in it
	if root.Declared.Document >= len(documents) {
		return nil
	}
	return documents[root.Declared.Document]
}

// variablesOf finds out whether Flux substitutes in a root. The roots that apply its declaration
// count too: their patches often add postBuild, and their own variables reach it through its patches.
func (r *repository) variablesOf(in *render.Inputs) *placeholder {
	if r.variables[in] != nil {
		return r.variables[in]
	}
	var settings []byte
	for chain, i := []*render.Inputs{in}, 0; i < len(chain); i++ {
		if declaration := r.declaration(chain[i].Root); declaration != nil {
			settings = append(settings, declaration.json()...)
		}
		for _, parent := range r.roots {
			if parent.Roles[chain[i].Root.File]&render.AsResource == 0 || slices.Contains(chain, parent) {
				continue
			}
			chain = append(chain, parent)
			for file, role := range parent.Roles {
				if role&(render.AsPatch|render.AsKustomization) != 0 {
					src, _ := r.Listing().Read(file) // one that is missing sets nothing
					settings = append(settings, src...)
				}
			}
		}
	}
	switch {
	case bytes.Contains(settings, []byte("substituteFrom")):
		r.variables[in] = fluxVariable
	case bytes.Contains(settings, []byte("postBuild")):
		r.variables[in] = inlineVariable
	default:
		r.variables[in] = literalVariable
	}
	return r.variables[in]
}
