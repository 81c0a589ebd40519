package trace

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/dialect"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
	"github.com/intact/intact/internal/yamlsrc"
)

// A token is valid in a tag, a digest and a key.
const tokenStart, tokenEnd = "_intact", "_"

// Tracer adds tokens to the files of one root.
type Tracer struct {
	origins []*Origin
	// versions are those in the real output. A replacement can fetch one from under any key.
	versions map[string]bool

	file string
	// hostLine turns a line of an inline patch into one of its file.
	hostLine func(int) int
	anchors  map[*yaml.Node]Address
	done     map[*yaml.Node]bool
}

// New returns a tracer for a root, given the workloads that it renders to.
func New(workloads []model.Workload) *Tracer {
	t := &Tracer{versions: map[string]bool{}}
	for _, w := range workloads {
		for _, c := range w.Containers {
			image := model.SplitImage(c.Image)
			t.versions[c.Image], t.versions[image.Tag], t.versions[image.Digest] = true, true, true
		}
	}
	delete(t.versions, "")
	return t
}

func (t *Tracer) token(o Origin, line int) string {
	o.Location = model.Location{File: t.file, Line: t.hostLine(line)}
	t.origins = append(t.origins, &o)
	return tokenStart + strconv.Itoa(len(t.origins)-1) + tokenEnd
}

// MarkFile returns a YAML file with tokens in it.
func (t *Tracer) MarkFile(file string, src []byte) []byte {
	t.file, t.hostLine = file, func(line int) int { return line }
	t.anchors, t.done = map[*yaml.Node]Address{}, map[*yaml.Node]bool{}
	return t.rewrite(src, nil)
}

// MarkData marks the KEY=VALUE lines from which a replacement may take a version.
func (t *Tracer) MarkData(file string, src []byte) []byte {
	t.file, t.hostLine = file, func(line int) int { return line }
	lines := strings.SplitAfter(string(src), "\n")
	for i, line := range lines {
		text := strings.TrimRight(line, "\r\n")
		if _, value, _ := strings.Cut(text, "="); t.versions[value] {
			lines[i] = text + t.token(Origin{Address: Address{Document: i}, Kind: FromData, Value: value}, i+1) + line[len(text):]
		}
	}
	return []byte(strings.Join(lines, ""))
}

// rewrite gives back what it cannot read: the real build has accepted it.
func (t *Tracer) rewrite(src []byte, host *Address) []byte {
	source, err := yamlsrc.Parse(src)
	if err != nil {
		return src
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for i, document := range source.Documents {
		if document.Tag == yaml.NodeTagNull {
			continue
		}
		at := Address{Document: i, Host: host}
		if host == nil && model.IsKustomizationFile(t.file) {
			t.traceKustomization(document, at)
		} else {
			t.traceDocument(document, at)
		}
		if encoder.Encode(document) != nil {
			return src
		}
	}
	if out.Len() == 0 || encoder.Close() != nil {
		return src
	}
	return out.Bytes()
}

func stringNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.DoubleQuotedStyle, Value: text}
}

func setText(node *yaml.Node, text string) {
	node.Tag, node.Style, node.Value = yaml.NodeTagString, yaml.DoubleQuotedStyle, text
}

func (t *Tracer) traceKustomization(node *yaml.Node, at Address) {
	t.walk(node, at, "", true)
	namespace := textAt(node, "namespace")
	if namespace == "" {
		return
	}
	// A namespace cannot carry a token, since patches match on it. An annotation reaches the same objects.
	token := t.token(Origin{Address: at.Join(editor.Key("namespace")), Kind: fromNamespace, Value: namespace}, lineAt(node, "namespace"))
	annotations := yamlsrc.Lookup(node, "commonAnnotations")
	if annotations == nil {
		annotations = &yaml.Node{}
		node.Content = append(node.Content, stringNode("commonAnnotations"), annotations)
	}
	annotations.Kind, annotations.Tag, annotations.Value = yaml.MappingNode, yaml.NodeTagMap, ""
	annotations.Content = append(annotations.Content, stringNode(token), stringNode("x"))
}

func (t *Tracer) traceDocument(node *yaml.Node, at Address) {
	if node.Kind == yaml.SequenceNode {
		t.traceOperations(node, at)
		return
	}
	apiVersion, kind := textAt(node, "apiVersion"), textAt(node, "kind")
	if items := yamlsrc.Lookup(node, "items"); items != nil && strings.HasSuffix(kind, "List") {
		for i, item := range items.Content {
			t.traceDocument(item, at.Join(editor.Key("items"), editor.Index(i)))
		}
		return
	}
	configures := apiVersion == "builtin" || dialect.Declares(apiVersion, kind)
	if kind != "CustomResourceDefinition" {
		t.walk(node, at, "", configures)
	}
	if kind != "" && !configures && node.Kind == yaml.MappingNode {
		token := t.token(Origin{
			Address: at, Kind: fromDocument, objectKind: kind, Name: textAt(node, "metadata", "name"),
			Value: textAt(node, "metadata", "namespace"), NamespaceLine: t.hostLine(lineAt(node, "metadata", "namespace")),
		}, node.Line)
		node.Content = append(node.Content, stringNode(token), stringNode("x"))
	}
}

func (t *Tracer) traceOperations(list *yaml.Node, at Address) {
	list.Style = 0 // kustomize takes a list in brackets for JSON
	for i, operation := range list.Content {
		if textAt(operation, "op") == "test" {
			// It would see the tokens. The real build has passed it.
			list.Content[i] = yaml.MustParse(`{op: add, path: /_tested, value: x}`).YNode()
		} else if value := yamlsrc.Lookup(operation, "value"); value != nil {
			key := strings.NewReplacer("~1", "/", "~0", "~").Replace(path.Base(textAt(operation, "path")))
			t.walk(value, at.Join(editor.Index(i), editor.Key("value")), key, false)
			if t.done[value] {
				t.origins[len(t.origins)-1].Kind = FromOperation
			}
		}
	}
}

// walk visits the value of a key. configures is set in what tells kustomize what to do.
func (t *Tracer) walk(node *yaml.Node, at Address, key string, configures bool) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Anchor != "" {
		t.anchors[node] = at
	}
	switch node.Kind {
	case yaml.AliasNode:
		if anchor, known := t.anchors[node.Alias]; known && node.Alias.Kind == yaml.ScalarNode {
			t.traceScalar(node.Alias, anchor, key, configures)
		}
	case yaml.ScalarNode:
		t.traceScalar(node, at, key, configures)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			t.walk(item, at.Join(editor.Index(i)), key, configures)
		}
	case yaml.MappingNode:
		if configures && (key == "images" || key == "imageTags" || key == "imageTag") {
			t.traceEntry(node, at)
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			name := node.Content[i]
			name.HeadComment, name.LineComment, name.FootComment = "", "", ""
			t.walk(node.Content[i+1], at.Join(editor.Key(name.Value)), name.Value, configures)
		}
	}
}

func (t *Tracer) traceEntry(entry *yaml.Node, at Address) {
	for i := 0; i+1 < len(entry.Content); i += 2 {
		value := yamlsrc.Resolve(entry.Content[i+1])
		switch key := entry.Content[i].Value; {
		case value.Value == "" || value.Tag == yaml.NodeTagNull || t.done[value]:
		case key == "name" && model.SplitImage(value.Value).Name != value.Value:
			// The name is a pattern, and this one must still match a tag that has a token.
			setText(value, value.Value+"(?:"+tokenStart+"[0-9]+"+tokenEnd+")*")
		case key == "newName" && model.SplitImage(value.Value).Name != value.Value:
			t.done[value] = true
			setText(value, value.Value+t.token(Origin{Address: at.Join(editor.Key(key)), Value: value.Value}, value.Line))
		case key == "newTag" || key == "digest" || key == "tagSuffix":
			o := Origin{Address: at, Kind: FromEntry, Value: value.Value}
			t.done[value] = true
			if anchor, aliased := t.anchors[value]; aliased {
				o.Address, o.Kind = anchor, fromScalar
			} else if value.Anchor != "" {
				o.Address, o.Kind = at.Join(editor.Key(key)), fromScalar
			}
			setText(value, value.Value+t.token(o, value.Line))
		}
	}
}

var (
	// NameKeys are those whose value is an image, with or without its version.
	NameKeys     = []string{"image", "repository"}
	versionKeys  = []string{"tag", "imageTag", "digest", "sha", "registry"}
	patchKeys    = []string{"patch", "patchesStrategicMerge", "paths", "patches", "jsonOp", "transformers"}
	identityKeys = []string{"apiVersion", "kind", "name", "namespace", "version", "group"}
)

func (t *Tracer) traceScalar(node *yaml.Node, at Address, key string, configures bool) {
	if t.done[node] || node.Tag == yaml.NodeTagNull {
		return
	}
	text, separator := node.Value, ""
	_, literal, _ := strings.Cut(text, "=")
	switch {
	case configures && slices.Contains(patchKeys, key) && render.IsInline(text) && at.Host == nil:
		t.traceInline(node, at)
		return
	case model.IsStateKey(key):
	case configures && key == "images": // Argo CD's "name=image:tag"
		if image := model.SplitImage(cmp.Or(literal, text)); image.Tag+image.Digest == "" {
			return
		}
	case configures && (key == "literals" && t.versions[literal] || key == "sourceValue" && t.versions[text]):
	case configures:
		return
	case slices.Contains(NameKeys, key):
		if model.SplitImage(text).Name == text {
			separator = ":"
		}
	case slices.Contains(versionKeys, key):
	case !t.versions[text] || node.Tag != yaml.NodeTagString || strings.Contains(key, "/"):
		return
	case slices.Contains(identityKeys, key) && (key != "version" || len(at.Path) < 2):
		return
	}
	t.done[node] = true
	setText(node, text+separator+t.token(Origin{Address: at, Value: text}, node.Line))
}

func (t *Tracer) traceInline(node *yaml.Node, at Address) {
	outer, first, isBlock := t.hostLine, node.Line, node.Style&yaml.LiteralStyle != 0
	t.hostLine = func(line int) int {
		if isBlock {
			return first + line
		}
		return first
	}
	t.done[node] = true
	setText(node, string(t.rewrite([]byte(node.Value), &at)))
	t.hostLine = outer
}

func textAt(node *yaml.Node, keys ...string) string { return yamlnav.Root(node, 0).Text(keys...) }
func lineAt(node *yaml.Node, keys ...string) int    { return yamlnav.Root(node, 0).At(keys...).Line() }
