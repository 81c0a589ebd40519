package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// kubernetesWord matches one such as ClusterIP or IfNotPresent.
var kubernetesWord = regexp.MustCompile(`^[A-Z][A-Za-z]{1,15}$`)

// givenToCharts lists the spellings of the values in a Secret that a release reads, which its chart may put in any field.
// A switch, a small number and a word such as the "postgres" of a user are left, since every chart has those anyway.
func (v *Values) givenToCharts() (texts []string) {
	add := func(key, value string) {
		for _, part := range (Copy{}).partsOf(value) {
			// Of a long text, an ordinary word tells nothing.
			common := (commonWord.MatchString(part) || kubernetesWord.MatchString(part)) && (isDescriptive(key) || strings.HasSuffix(key, "Policy") || part != strings.TrimSpace(value)) ||
				v.isName != nil && v.isName(part)
			if (len(part) >= shortestDistinctive && !common || len(part) >= shortestInsideName && Name(key)) && !standIn.MatchString(part) {
				texts = append(texts, spellings(part)...)
			}
		}
	}
	for _, entry := range v.entries {
		if entry.Plain || !slices.Contains(v.chartKeys, entry.Key) {
			continue
		}
		text := readings(entry.Value)[0]
		var document yaml.Node
		if yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
			eachScalar(entry.Key, document.Content[0], add)
		} else {
			add(entry.Key, text)
		}
	}
	return texts
}

// eachScalar gives each value with the key that is nearest above it. It does not follow aliases.
func eachScalar(key string, n *yaml.Node, visit func(key, value string)) {
	if n.Kind == yaml.ScalarNode {
		visit(key, n.Value)
	}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode {
			eachScalar(key, child, visit)
		} else if i%2 == 1 {
			eachScalar(n.Content[i-1].Value, child, visit)
		}
	}
}

var encodedRun = regexp.MustCompile(`[A-Za-z0-9+/]{10,}={0,2}`)

// hideEncoded hides base64 that has a secret value somewhere inside, as a template makes of "user:password".
func (f *finder) hideEncoded(text string) string {
	if len(f.sizes) == 0 || len(text) < shortestInsideWord {
		return text
	}
	return encodedRun.ReplaceAllStringFunc(text, func(run string) string {
		if decoded, err := base64.StdEncoding.DecodeString(run); err == nil && f.hide(string(decoded)) != string(decoded) {
			return Placeholder
		}
		return run
	})
}
