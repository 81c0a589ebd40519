package overlay

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// Place is a line of a file in the repository.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// address leads to a node of a file, or of a patch that is written inside one.
type address struct {
	document int
	path     editor.Path
	// host is the string that holds the patch.
	host *address
}

func (a address) join(steps ...editor.Step) address {
	a.path = a.path.Join(steps...)
	return a
}

func (a address) parent() address {
	a.path = a.path[:len(a.path)-1]
	return a
}

func (a address) String() string {
	text := fmt.Sprintf("%d %s", a.document, a.path)
	if a.host != nil {
		text += " in " + a.host.String()
	}
	return text
}

type originKind int

const (
	fromScalar    originKind = iota
	fromEntry                // an entry of "images"
	fromOperation            // the value of a JSON patch's operation
	fromDocument             // an object, or a strategic merge patch
	fromNamespace            // a kustomization's namespace
	fromData                 // a line of a generator's env file
)

// origin is something in a file that was given a token.
type origin struct {
	Place
	address
	kind originKind
	// value is a scalar's text, or else the namespace that it sets.
	value string
	// A document has the rest.
	objectKind, name string
	namespaceLine    int
}

// key is the same in the trace of every root.
func (o *origin) key() string { return o.File + "\x00" + o.address.String() }

// resource is the ID that a document has in its own file.
func (o *origin) resource() string {
	return cmp.Or(o.value, "default") + ":" + strings.ToLower(o.objectKind) + "/" + o.name
}

// A token is valid in a tag, a digest and a key.
const tokenStart, tokenEnd = "_intact", "_"

// tracer adds tokens to the files of one root.
type tracer struct {
	origins []*origin
	// versions are those in the real output. A replacement can fetch one from under any key.
	versions map[string]bool

	file string
	// hostLine turns a line of an inline patch into one of its file.
	hostLine func(int) int
	anchors  map[*yaml.Node]address
	done     map[*yaml.Node]bool
}

func (t *tracer) token(o origin, line int) string {
	o.Place = Place{t.file, t.hostLine(line)}
	t.origins = append(t.origins, &o)
	return tokenStart + strconv.Itoa(len(t.origins)-1) + tokenEnd
}

func (t *tracer) traceFile(file string, src []byte) []byte {
	t.file, t.hostLine = file, func(line int) int { return line }
	t.anchors, t.done = map[*yaml.Node]address{}, map[*yaml.Node]bool{}
	return t.rewrite(src, nil)
}

// traceData marks the KEY=VALUE lines from which a replacement may take a version.
func (t *tracer) traceData(file string, src []byte) []byte {
	t.file, t.hostLine = file, func(line int) int { return line }
	lines := strings.SplitAfter(string(src), "\n")
	for i, line := range lines {
		text := strings.TrimRight(line, "\r\n")
		if _, value, _ := strings.Cut(text, "="); t.versions[value] {
			lines[i] = text + t.token(origin{address: address{document: i}, kind: fromData, value: value}, i+1) + line[len(text):]
		}
	}
	return []byte(strings.Join(lines, ""))
}

// rewrite gives back what it cannot read: the real build has accepted it.
func (t *tracer) rewrite(src []byte, host *address) []byte {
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
		at := address{document: i, host: host}
		if host == nil && isKustomization(t.file) {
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

func (t *tracer) traceKustomization(node *yaml.Node, at address) {
	t.walk(node, at, "", true)
	namespace := textAt(node, "namespace")
	if namespace == "" {
		return
	}
	// A namespace cannot carry a token, since patches match on it. An annotation reaches the same objects.
	token := t.token(origin{address: at.join(editor.Key("namespace")), kind: fromNamespace, value: namespace}, lineAt(node, "namespace"))
	annotations := yamlsrc.Lookup(node, "commonAnnotations")
	if annotations == nil {
		annotations = &yaml.Node{}
		node.Content = append(node.Content, stringNode("commonAnnotations"), annotations)
	}
	annotations.Kind, annotations.Tag, annotations.Value = yaml.MappingNode, yaml.NodeTagMap, ""
	annotations.Content = append(annotations.Content, stringNode(token), stringNode("x"))
}

func (t *tracer) traceDocument(node *yaml.Node, at address) {
	if node.Kind == yaml.SequenceNode {
		t.traceOperations(node, at)
		return
	}
	apiVersion, kind := textAt(node, "apiVersion"), textAt(node, "kind")
	if items := yamlsrc.Lookup(node, "items"); items != nil && strings.HasSuffix(kind, "List") {
		for i, item := range items.Content {
			t.traceDocument(item, at.join(editor.Key("items"), editor.Index(i)))
		}
		return
	}
	configures := apiVersion == "builtin" || declarationKind(apiVersion, kind) != ""
	if kind != "CustomResourceDefinition" {
		t.walk(node, at, "", configures)
	}
	if kind != "" && !configures && node.Kind == yaml.MappingNode {
		token := t.token(origin{
			address: at, kind: fromDocument, objectKind: kind, name: textAt(node, "metadata", "name"),
			value: textAt(node, "metadata", "namespace"), namespaceLine: t.hostLine(lineAt(node, "metadata", "namespace")),
		}, node.Line)
		node.Content = append(node.Content, stringNode(token), stringNode("x"))
	}
}

func (t *tracer) traceOperations(list *yaml.Node, at address) {
	list.Style = 0 // kustomize takes a list in brackets for JSON
	for i, operation := range list.Content {
		if textAt(operation, "op") == "test" {
			// It would see the tokens. The real build has passed it.
			list.Content[i] = yaml.MustParse(`{op: add, path: /_tested, value: x}`).YNode()
		} else if value := yamlsrc.Lookup(operation, "value"); value != nil {
			key := strings.NewReplacer("~1", "/", "~0", "~").Replace(path.Base(textAt(operation, "path")))
			t.walk(value, at.join(editor.Index(i), editor.Key("value")), key, false)
			if t.done[value] {
				t.origins[len(t.origins)-1].kind = fromOperation
			}
		}
	}
}

// walk visits the value of a key. configures is set in what tells kustomize what to do.
func (t *tracer) walk(node *yaml.Node, at address, key string, configures bool) {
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
			t.walk(item, at.join(editor.Index(i)), key, configures)
		}
	case yaml.MappingNode:
		if configures && (key == "images" || key == "imageTags" || key == "imageTag") {
			t.traceEntry(node, at)
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			name := node.Content[i]
			name.HeadComment, name.LineComment, name.FootComment = "", "", ""
			t.walk(node.Content[i+1], at.join(editor.Key(name.Value)), name.Value, configures)
		}
	}
}

func (t *tracer) traceEntry(entry *yaml.Node, at address) {
	for i := 0; i+1 < len(entry.Content); i += 2 {
		value := yamlsrc.Resolve(entry.Content[i+1])
		switch key := entry.Content[i].Value; {
		case value.Value == "" || value.Tag == yaml.NodeTagNull || t.done[value]:
		case key == "name" && manifest.SplitImage(value.Value).Name != value.Value:
			// The name is a pattern, and this one must still match a tag that has a token.
			setText(value, value.Value+"(?:"+tokenStart+"[0-9]+"+tokenEnd+")*")
		case key == "newName" && manifest.SplitImage(value.Value).Name != value.Value:
			t.done[value] = true
			setText(value, value.Value+t.token(origin{address: at.join(editor.Key(key)), value: value.Value}, value.Line))
		case key == "newTag" || key == "digest" || key == "tagSuffix":
			o := origin{address: at, kind: fromEntry, value: value.Value}
			t.done[value] = true
			if anchor, aliased := t.anchors[value]; aliased {
				o.address, o.kind = anchor, fromScalar
			} else if value.Anchor != "" {
				o.address, o.kind = at.join(editor.Key(key)), fromScalar
			}
			setText(value, value.Value+t.token(o, value.Line))
		}
	}
}

var (
	nameKeys     = []string{"image", "repository"}
	versionKeys  = []string{"tag", "imageTag", "digest", "sha", "registry"}
	patchKeys    = []string{"patch", "patchesStrategicMerge", "paths", "patches", "jsonOp", "transformers"}
	identityKeys = []string{"apiVersion", "kind", "name", "namespace", "version", "group"}
)

func (t *tracer) traceScalar(node *yaml.Node, at address, key string, configures bool) {
	if t.done[node] || node.Tag == yaml.NodeTagNull {
		return
	}
	text, separator := node.Value, ""
	_, literal, _ := strings.Cut(text, "=")
	switch {
	case configures && slices.Contains(patchKeys, key) && isInline(text) && at.host == nil:
		t.traceInline(node, at)
		return
	case manifest.IsStateKey(key):
	case configures && key == "images": // Argo CD's "name=image:tag"
		if image := manifest.SplitImage(cmp.Or(literal, text)); image.Tag+image.Digest == "" {
			return
		}
	case configures && (key == "literals" && t.versions[literal] || key == "sourceValue" && t.versions[text]):
	case configures:
		return
	case slices.Contains(nameKeys, key):
		if manifest.SplitImage(text).Name == text {
			separator = ":"
		}
	case slices.Contains(versionKeys, key):
	case !t.versions[text] || node.Tag != yaml.NodeTagString || strings.Contains(key, "/"):
		return
	case slices.Contains(identityKeys, key) && (key != "version" || len(at.path) < 2):
		return
	}
	t.done[node] = true
	setText(node, text+separator+t.token(origin{address: at, value: text}, node.Line))
}

func (t *tracer) traceInline(node *yaml.Node, at address) {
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
