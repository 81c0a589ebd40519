package helm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/intact/intact/internal/shorten"
)

const longestCause = 300

var (
	yamlLine = regexp.MustCompile(`yaml: (line \d+): `)
	// location is a template's name with its line, and lead what stands between the last of those and the cause.
	location = regexp.MustCompile(`([^\s(":]+):(\d+)`)
	lead     = regexp.MustCompile(`(?s)^.*(executing "[^"]*" at <.*?>:|error at \(.*?\):)\s*`)
	word     = regexp.MustCompile(`[\pL\pN]+`)
)

// withoutYAML keeps of a parser's message only the line, since the rest may quote the text.
func withoutYAML(err error) string {
	before, _, parsing := strings.Cut(err.Error(), "error ")
	if !parsing {
		return shorten.Bytes(before, longestCause)
	}
	before = strings.TrimSuffix(before, "cannot unmarshal yaml document: ")
	if line := yamlLine.FindStringSubmatch(err.Error()); line != nil {
		return before + "invalid YAML at " + line[1]
	}
	return before + "the YAML is invalid, or not of the right shape"
}

// templateFailure names the template, its line and the last of the engine's chain of causes.
func (b *build) templateFailure(err error, templates map[string]source, top *chart.Chart, given map[string]any) error {
	message, at := err.Error(), source{file: b.Path}.String()
	for _, found := range location.FindAllStringSubmatch(message[:min(len(message), 4<<10)], -1) {
		if template, ok := templates[found[1]]; ok {
			at = template.String() + ":" + found[2]
			break
		}
	}
	cause := message[max(0, len(message)-8<<10):]
	known := []error{errTooMany, errTooLong}
	if i := slices.IndexFunc(known, func(limit error) bool { return strings.Contains(cause, limit.Error()) }); i >= 0 {
		cause = known[i].Error()
	} else if strings.Contains(cause, "has a nested reference name") {
		cause = "a template includes itself without end"
	} else {
		cause = redact(lead.ReplaceAllString(cause, ""), top, given)
	}
	if len(b.Release.Unknown) > 0 {
		return fmt.Errorf("%s: %s (some of the release's values are not known)", at, cause)
	}
	return errors.New(at + ": " + cause)
}

// engineWords are those of the messages of Go's templates and of Helm.
const engineWords = `a allowed an and args argument arguments associated at bad bool but call calling can cannot character chart command comparison
	convert conversion defined dereference divide during empty end entry EOF error evaluate evaluating execution expected field float64 for function
	give got gotpl has in incompatible index int int64 integer interface invalid is iterate key len map method mismatch missing nil no non not number of on
	operand out over parse pointer quoted range reflect runtime slice string t template to tpl type types unclosed action undefined unexpected untyped
	unterminated value values variable want with wrong zero by Values common`

// redact keeps of a message only words that the chart's templates, the keys of its values or the engine have.
// Any other may come from a value, in whatever encoding.
func redact(message string, top *chart.Chart, given map[string]any) string {
	var public strings.Builder
	public.WriteString(engineWords)
	addKey := func(key string) { public.WriteString(" " + key) }
	for _, c := range withSubcharts(top) {
		addKey(c.Name())
		walk(c.Values, addKey, func(string) {})
		for _, file := range c.Templates {
			addKey(string(file.Data))
		}
	}
	var texts []string
	walk(given, addKey, func(text string) { texts = append(texts, text) })
	known := map[string]bool{}
	for _, w := range word.FindAllString(public.String(), -1) {
		known[w] = true
	}
	fields := strings.Fields(message)
	for i, field := range fields {
		isValue := slices.Contains(texts, strings.Trim(field, `"'.,:;()[]`))
		if isValue || slices.ContainsFunc(word.FindAllString(field, -1), func(w string) bool { return !known[w] }) {
			fields[i] = "…"
		}
	}
	return shorten.Bytes(strings.Join(slices.Compact(fields), " "), longestCause)
}

// walk visits the keys and the strings of values.
func walk(value any, key, text func(string)) {
	switch value := value.(type) {
	case string:
		text(value)
	case []any:
		for _, item := range value {
			walk(item, key, text)
		}
	case map[string]any:
		for name, item := range value {
			key(name)
			walk(item, key, text)
		}
	}
}
