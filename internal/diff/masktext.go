package diff

import (
	"regexp"
	"slices"
	"strings"
)

// Text that does not parse has no reliable structure, so here the rule is turned round:
// in a document that may be a Secret, all is hidden but what is known to be harmless.

var (
	secretMention = regexp.MustCompile(`kind["']?\s*:?\s*(?:[&!]\S*\s+)*["']?Secret(?:List)?\b|[sS]ecretGenerator`)
	dataPointer   = regexp.MustCompile(`path["']?\s*:\s*["']?/(?:data|stringData)(?:[/\s"',}]|$)`)
	patchOp       = regexp.MustCompile(`\bop["']?\s*:`)
	dataKey       = regexp.MustCompile(`(?m)(?:^|[\s{,"'])(?:data|stringData|literals)["']?[ \t]*(?::|\r?$)`)
	topLevelKind  = regexp.MustCompile(`(?m)^kind:[ \t]+["']?(\w+)`)
	leadingKey    = regexp.MustCompile(`^(?:- +)*["']?([\w./-]+)["']?[ \t]*:(?:[ \t]+|$)`)
	harmlessValue = regexp.MustCompile(`^["']?[\w./-]*["']?,?(?:[ \t]+#.*)?$`)
	bareValue     = regexp.MustCompile(`^(?:[|>][-+0-9]*|[][{},]*)$`)

	harmlessKeys = []string{"apiVersion", "kind", "metadata", "name", "namespace", "type", "immutable"}
)

// mentionsSecret ignores NULs so as to see into UTF-16 too.
func mentionsSecret(text string) bool {
	text = strings.ReplaceAll(text, "\x00", "")
	return strings.Contains(text, "ecret") && secretMention.MatchString(text) || patchesData(text)
}

// patchesData reports whether text may contain a JSON patch to the data of a Secret.
func patchesData(text string) bool {
	return (strings.Contains(text, "/data") || strings.Contains(text, "/stringData")) && dataPointer.MatchString(text) && patchOp.MatchString(text)
}

// maskText masks each document that may be a Secret.
func maskText(lines []string) []string {
	masked := make([]string, 0, len(lines))
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && !startsWithMarker(lines[end], "---") {
			end++
		}
		if mayBeSecret(strings.TrimPrefix(strings.Join(lines[start:end], ""), bom)) {
			masked = append(masked, maskLines(lines[start:end])...)
		} else {
			masked = append(masked, lines[start:end]...)
		}
		start = end
	}
	return masked
}

func mayBeSecret(document string) bool {
	kinds := topLevelKind.FindAllStringSubmatch(document, -1)
	return len(kinds) == 0 || dataKey.MatchString(document) || patchesData(document) ||
		slices.ContainsFunc(kinds, func(m []string) bool { return strings.HasPrefix(m[1], "Secret") })
}

func maskLines(lines []string) []string {
	m := lineMasker{dataIndent: absent, valueIndent: absent}
	return mapped(lines, func(line string) string {
		text := trim(line)
		if text == "" {
			return line
		}
		before, after, _ := strings.Cut(line, text)
		return before + m.mask(text, indentOf(line)) + after
	})
}

type lineMasker struct {
	dataIndent  int // of the open data or stringData key
	valueIndent int // of the last key with a hidden value, which deeper lines continue
}

func (m *lineMasker) mask(text string, indent int) string {
	if m.valueIndent != absent && indent > m.valueIndent {
		return Placeholder
	}
	if entry := commentedEntry.FindStringSubmatch(text); entry != nil && m.dataIndent != absent {
		return entry[1] + Placeholder
	}
	if text[0] == '#' && m.dataIndent != absent && indent > m.dataIndent {
		return maskComment(text)
	}
	if text[0] == '#' || text == "---" || text == "..." || bareValue.MatchString(text) {
		return text
	}
	if startsWithMarker(text, "---") {
		return "--- " + Placeholder
	}
	m.valueIndent = absent
	match := leadingKey.FindStringSubmatch(text)
	if match == nil {
		if dataKey.MatchString(text) {
			m.dataIndent = indent
		}
		return Placeholder
	}
	prefix, key, value := match[0], match[1], text[len(match[0]):]
	harmless := slices.Contains(harmlessKeys, key)
	if harmless && indent <= m.dataIndent {
		m.dataIndent = absent
	}
	inData := m.dataIndent != absent
	if dataKey.MatchString(text) && (!inData || indent <= m.dataIndent) {
		m.dataIndent, inData = indent, false
	}
	if !inData && (value == "" || value[0] == '#' || value == "{" || value == "[" || harmless && harmlessValue.MatchString(value)) {
		return text
	}
	m.valueIndent = indent + len(prefix) - len(strings.TrimLeft(prefix, "- "))
	if bareValue.MatchString(value) {
		return text
	}
	return prefix + Placeholder
}
