package deployed

import (
	"bytes"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/secret"
	"github.com/intact/intact/internal/snapshot"
)

// hider has the repository's secret values, and those of Secrets that only a build shows, such as another repository's.
// They stay apart because each set spares its own names.
type hider struct{ written, built *secret.Values }

func hiderOf(known *secret.Values, builds []*snapshot.Build) (hider, error) {
	var sources []secret.Sources
	var names strings.Builder
	for _, b := range builds {
		for _, o := range b.Objects {
			if names.WriteString(o.Namespace + "/" + o.Name + "\n"); o.Kind == "Secret" || o.Kind == "HelmRelease" {
				found := diff.SecretSources("", o.Text)
				sources = append(sources, secret.Sources{Entries: found.Entries, ChartKeys: found.ChartKeys})
			}
		}
	}
	built, err := secret.New(func(value string) bool { return strings.Contains(names.String(), value) }).With(secret.Tree{}, sources...)
	return hider{known.Rendered(), built.Rendered()}, err
}

func (h hider) text(text string) string { return h.built.Hide(h.written.Hide(text)) }

// object hides in each scalar and not in the text, where a value may be folded or escaped, and hiding could break the YAML.
func (h hider) object(o render.Object, owner render.Root) (string, error) {
	masked, _ := diff.Mask(o.Text)
	var document yaml.Node
	if err := yaml.Unmarshal(masked, &document); err != nil || len(document.Content) != 1 {
		return "", fmt.Errorf("the rendered %s %s is not valid YAML", o.Kind, o.Name)
	}
	root := document.Content[0]
	h.node(root)
	labelOwner(root, owner)
	var out bytes.Buffer
	err := yaml.NewEncoder(&out).Encode(root)
	return out.String(), err
}

func (h hider) node(n *yaml.Node) {
	// The cluster never gets a comment, and a template may have put a value in one.
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	if n.Kind == yaml.ScalarNode {
		if shown := h.text(n.Value); shown != n.Value {
			n.Value, n.Tag = shown, yaml.NodeTagString
		}
	}
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode && i > 0 && isCredentialAfter(n.Content[i-1].Value, child.Value) {
			child.Value, child.Tag = secret.Placeholder, yaml.NodeTagString
		}
		h.node(child)
	}
}

func isCredentialAfter(flag, value string) bool {
	return strings.HasPrefix(flag, "--") && !strings.Contains(flag, "=") && !strings.HasPrefix(value, "-") && secret.Credential(flag, value)
}
