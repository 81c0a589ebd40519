package editor_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/intact/intact/editor"
)

// model is a generated value: what a document should mean.
type model struct {
	kind     editor.Kind
	text     string
	keys     []string // of a mapping, one for each child
	children []*model
	// comments are on this entry's own lines, so they may go with it; inner
	// ones are between its children, and go only with the whole of it.
	comments, inner []string
}

var (
	sampleKeys = []string{"a", "name", "image", "x.y/z", "名前", "ключ", "two words", "on", "12", "k😀"}
	// Those before the empty string are the ones that may be written plain.
	sampleTexts = []string{
		"v", "https://x.y/z", "two words", "日本語", "é😀", "a#b", "it's", "500m",
		"", "1.10", "0123", "7041e52", "on", "null", "a: b", "a #b", "*x", "[x], {y}", `say "hi"`, `back\slash`, " lead",
		"one\n", "one\ntwo\n", "one\n\n# two", "one\n  two\n", "one\n\n",
	}
)

func isCollection(kind editor.Kind) bool {
	return kind == editor.KindMapping || kind == editor.KindList
}

func drawModel(t *rapid.T, depth int) *model {
	kinds := []editor.Kind{editor.KindMapping, editor.KindList, editor.KindString, editor.KindString, editor.KindInt, editor.KindBool, editor.KindNull}
	if depth == 0 {
		kinds = kinds[2:]
	}
	return drawKind(t, rapid.SampledFrom(kinds).Draw(t, "kind"), depth)
}

func drawKind(t *rapid.T, kind editor.Kind, depth int) *model {
	m := &model{kind: kind}
	switch kind {
	case editor.KindString:
		m.text = rapid.SampledFrom(sampleTexts).Draw(t, "text")
	case editor.KindInt:
		m.text = strconv.Itoa(rapid.IntRange(-2, 99).Draw(t, "number"))
	case editor.KindBool:
		m.text = strconv.FormatBool(rapid.Bool().Draw(t, "bool"))
	case editor.KindMapping, editor.KindList:
		keys := rapid.SliceOfNDistinct(rapid.SampledFrom(sampleKeys), 0, 4, rapid.ID).Draw(t, "keys")
		for range keys {
			m.children = append(m.children, drawModel(t, depth-1))
		}
		if kind == editor.KindMapping {
			m.keys = keys
		}
	}
	return m
}

func (m *model) value() editor.Value {
	var items []editor.Value
	var fields []editor.Field
	for i, child := range m.children {
		if items = append(items, child.value()); m.kind == editor.KindMapping {
			fields = append(fields, pair(m.keys[i], items[i]))
		}
	}
	switch m.kind {
	case editor.KindMapping:
		return editor.Mapping(fields...)
	case editor.KindList:
		return editor.List(items...)
	case editor.KindString:
		return str(m.text)
	case editor.KindInt:
		i, _ := strconv.ParseInt(m.text, 10, 64)
		return editor.Int(i)
	case editor.KindBool:
		return editor.Bool(m.text == "true")
	}
	return editor.Null()
}

// meaning spells m as spell does a decoded value.
func (m *model) meaning() string {
	var parts []string
	for i, child := range m.children {
		if parts = append(parts, child.meaning()); m.kind == editor.KindMapping {
			parts[i] = strconv.Quote(m.keys[i]) + ":" + parts[i]
		}
	}
	switch m.kind {
	case editor.KindMapping:
		slices.Sort(parts)
		return fmt.Sprint("map", parts)
	case editor.KindList:
		return fmt.Sprint(parts)
	case editor.KindString:
		return strconv.Quote(m.text)
	case editor.KindNull:
		return "<nil>"
	}
	return m.text
}

func spell(decoded any) string {
	var parts []string
	switch decoded := decoded.(type) {
	case map[string]any:
		for key, child := range decoded {
			parts = append(parts, strconv.Quote(key)+":"+spell(child))
		}
		slices.Sort(parts)
		return fmt.Sprint("map", parts)
	case []any:
		for _, child := range decoded {
			parts = append(parts, spell(child))
		}
		return fmt.Sprint(parts)
	case string:
		return strconv.Quote(decoded)
	}
	return fmt.Sprint(decoded)
}

// allComments returns the comments at and below m.
func (m *model) allComments() []string {
	all := slices.Concat(m.comments, m.inner)
	for _, child := range m.children {
		all = append(all, child.allComments()...)
	}
	return all
}

// writer writes models as a person might, with a drawn style for each part.
type writer struct {
	strings.Builder
	t        *rapid.T
	step     int
	comments int
}

func (w *writer) chance(label string) bool { return rapid.IntRange(0, 3).Draw(w.t, label) == 3 }

func (w *writer) choose(label string, options ...string) string {
	return rapid.SampledFrom(options).Draw(w.t, label)
}

func (w *writer) comment(owner *[]string) string {
	w.comments++
	text := fmt.Sprintf("# c%d%s;", w.comments, w.choose("comment", "", ": [注", " 'x"))
	*owner = append(*owner, text)
	return text
}

func (w *writer) endLine(owner *[]string) {
	if w.chance("trailing comment") {
		w.WriteString(w.choose("gap", " ", "   ") + w.comment(owner))
	}
	w.WriteByte('\n')
}

// gap may write a blank line and a comment above an entry of parent.
func (w *writer) gap(parent *model, indent int, blank bool) {
	if blank && w.chance("blank line") {
		w.WriteByte('\n')
	}
	if w.chance("comment line") {
		w.WriteString(strings.Repeat(" ", indent) + w.comment(&parent.inner) + "\n")
	}
}

func (w *writer) key(name string) string {
	if name == "on" || name == "12" || w.chance("quoted key") {
		return `"` + name + `"`
	}
	return name
}

func (w *writer) scalar(m *model) string {
	switch {
	case m.kind == editor.KindNull:
		return w.choose("null", "null", "~")
	case m.kind != editor.KindString:
		return m.text
	}
	styles := []string{strconv.Quote(m.text)}
	if !strings.Contains(m.text, "\n") {
		styles = append(styles, "'"+strings.ReplaceAll(m.text, "'", "''")+"'")
	}
	if slices.Index(sampleTexts, m.text) < slices.Index(sampleTexts, "") {
		styles = append([]string{m.text}, styles...)
	}
	return w.choose("quotes", styles...)
}

// block writes the entries of m. The first goes on the current line if onDash.
func (w *writer) block(m *model, indent int, onDash bool) {
	for i, child := range m.children {
		if i > 0 || !onDash {
			w.gap(m, indent, true)
			w.WriteString(strings.Repeat(" ", indent))
		}
		if m.kind == editor.KindList {
			w.WriteByte('-')
		} else {
			w.WriteString(w.key(m.keys[i]) + ":")
		}
		w.blockValue(child, indent, m.kind == editor.KindList)
	}
}

func (w *writer) blockValue(m *model, indent int, item bool) {
	body := strings.TrimSuffix(m.text, "\n")
	switch {
	case len(m.children) > 0 && !w.chance("flow"):
		if item && !w.chance("below the dash") {
			w.WriteByte(' ')
			w.block(m, indent+2, true)
			return
		}
		w.endLine(&m.comments)
		if item || m.kind == editor.KindMapping || rapid.Bool().Draw(w.t, "indented list") {
			indent += w.step
		}
		w.block(m, indent, false)
	case m.kind == editor.KindNull && !item && w.chance("bare"):
		w.endLine(&m.comments)
	case m.kind == editor.KindString && body != "" && body == strings.TrimSpace(body) && w.chance("block scalar"):
		header := "|"
		if !strings.Contains(body, "\n") {
			header = w.choose("header", "|", ">")
		}
		if body == m.text {
			header += "-"
		}
		w.WriteString(" " + header)
		w.endLine(&m.comments)
		for line := range strings.SplitSeq(body, "\n") {
			w.WriteString(strings.TrimRight(strings.Repeat(" ", indent+w.step)+line, " ") + "\n")
		}
	default:
		w.WriteString(w.choose("space", " ", "  "))
		w.flow(m, indent+w.step, true)
		w.endLine(&m.comments)
	}
}

func (w *writer) flow(m *model, indent int, maySpread bool) {
	if !isCollection(m.kind) {
		w.WriteString(w.scalar(m))
		return
	}
	brackets := "[]"
	if m.kind == editor.KindMapping {
		brackets = "{}"
	}
	spread, pad := maySpread && w.chance("spread"), w.choose("pad", "", " ")
	w.WriteByte(brackets[0])
	if spread {
		w.endLine(&m.inner)
	}
	for i, child := range m.children {
		if spread {
			w.gap(m, indent+w.step, true)
			w.WriteString(strings.Repeat(" ", indent+w.step))
		} else if i > 0 || pad != "" {
			w.WriteByte(' ')
		}
		if m.kind == editor.KindMapping {
			w.WriteString(w.key(m.keys[i]) + ": ")
		}
		w.flow(child, indent+w.step, spread)
		if i < len(m.children)-1 || w.chance("last comma") {
			w.WriteByte(',')
		}
		if spread {
			w.endLine(&child.comments)
		}
	}
	if spread {
		pad = strings.Repeat(" ", indent)
	}
	w.WriteString(pad + brackets[1:])
}

// drawFile returns the text of one or two documents, and what they mean.
func drawFile(t *rapid.T) (string, []*model) {
	w := writer{t: t, step: rapid.IntRange(1, 4).Draw(t, "step")}
	var roots []*model
	for i := range rapid.IntRange(1, 2).Draw(t, "documents") {
		root := drawKind(t, rapid.SampledFrom([]editor.Kind{editor.KindMapping, editor.KindMapping, editor.KindList}).Draw(t, "root"), 3)
		if i > 0 || w.chance("marker") {
			w.WriteString("---\n")
		}
		if len(root.children) == 0 || w.chance("flow root") {
			w.flow(root, 0, true)
			w.WriteByte('\n')
		} else {
			w.block(root, 0, false)
		}
		roots = append(roots, root)
	}
	return w.String(), roots
}
