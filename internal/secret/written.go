package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Here credentials are found by their names in plain text, which need not be a whole or valid
// file: a message, a block of configuration, or the few lines around a change.

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`

// Each has the name as its first group, and the value as its second.
var assignments = []*regexp.Regexp{
	// key: value, or key = value, on a line of its own
	regexp.MustCompile(`^[-#\s\x{FEFF}]*["']?([\w./-]+)["']?(?::[ \t]+|[ \t]+=[ \t]*)(?:&\S+[ \t]+)?(` + quoted + `|[^\s&*|>{\[!#].*?)(?:,?[ \t]+#.*|,)?\s*$`),
	// {key: value}
	regexp.MustCompile(`[{,][ \t]*["']?([\w./-]+)["']?:[ \t]*(` + quoted + `|[^\s&*{\[!,}][^,}]*)`),
	// {name: NAME, value: value}
	regexp.MustCompile(`\bname"?:[ \t]*["']?([\w.-]+)["']?,[ \t]*"?value"?:[ \t]*(` + quoted + `|[^\s&*,}][^,}]*)`),
	// ?key=value&, and key=value; in a connection string
	regexp.MustCompile(`[?&;]([\w.-]+)=([^\s"'&;]+)`),
	// --flag value, and "--flag", "value"
	regexp.MustCompile(`(--[\w.-]+)(?:["']?,[ \t]*|[ \t]+)(` + quoted + `|[^\s"'#-][^\s"',\]]*)`),
	// NAME=value
	regexp.MustCompile(`(?:^|[\s"'\[,#])([\w./-]+)=(` + quoted + `|[^\s"']*[^\s"',;\]}])`),
}

var (
	addressPassword = regexp.MustCompile(`://[^/\s:@]*:([^\s@/]+)@|\w:([^\s@/:]+)@tcp\(`)
	// A variable's name, or a flag, whose value is on the next line.
	nameLine  = regexp.MustCompile(`^[-#\s]*(?:"?name"?:[ \t]+["']?([\w.-]+)|-[ \t]+["']?(--[\w.-]+))["']?,?(?:[ \t]+#.*)?\s*$`)
	valueLine = regexp.MustCompile(`^[#\s]*"?value"?:[ \t]+(?:&\S+[ \t]+)?(` + quoted + `|[^\s&*|>{\[!#].*?)(?:,?[ \t]+#.*|,)?\s*$`)
	itemLine  = regexp.MustCompile(`^[#\s]*-[ \t]+(` + quoted + `|[^\s&*|>{\[!#-]\S*)(?:[ \t]+#.*)?\s*$`)
	keyBody   = regexp.MustCompile(`^[#\s]*([A-Za-z0-9+/=]{4,})\s*$`)
)

// found is a range of a text that has a credential.
type found struct {
	name       string
	start, end int
}

// findWritten returns the credentials in a text, in order. They may overlap.
func findWritten(text string) (all []found) {
	var pending string // the name on the line before
	inKey, offset := false, 0
	for line := range strings.Lines(text) {
		add := func(name string, start, end int) {
			if end-start >= 2 && strings.ContainsRune(`"'`, rune(line[start])) && line[end-1] == line[start] {
				start, end = start+1, end-1
			}
			if value := line[start:end]; Credential(name, value) && !strings.HasPrefix(strings.TrimLeft(value, "-"), Placeholder) {
				all = append(all, found{name, offset + start, offset + end})
			}
		}
		follows := func(pattern *regexp.Regexp, name string) {
			if m := pattern.FindStringSubmatchIndex(line); m != nil {
				add(name, m[2], m[3])
			}
		}
		switch {
		case inKey:
			follows(keyBody, "privateKey")
		case strings.HasPrefix(pending, "--"):
			follows(itemLine, pending)
		case pending != "":
			follows(valueLine, pending)
		}
		if pending = ""; mayName(line) {
			for _, pattern := range assignments {
				for _, m := range pattern.FindAllStringSubmatchIndex(line, -1) {
					// Where a quote opens before the name and is not closed after it, the value ends with it.
					if quote := line[max(0, m[2]-1)]; (quote == '"' || quote == '\'') && line[m[3]] != quote {
						if length := strings.IndexByte(line[m[4]:m[5]], quote); length > 0 {
							m[5] = m[4] + length
						}
					}
					add(line[m[2]:m[3]], m[4], m[5])
				}
			}
			if m := nameLine.FindStringSubmatch(line); m != nil {
				pending = m[1] + m[2]
			}
		}
		if strings.Contains(line, "PRIVATE KEY-----") {
			inKey = !strings.Contains(line, "-----END")
		}
		if strings.Contains(line, "@") && (strings.Contains(line, "://") || strings.Contains(line, "@tcp(")) {
			for _, m := range addressPassword.FindAllStringSubmatchIndex(line, -1) {
				add("password", max(m[2], m[4]), max(m[3], m[5]))
			}
		}
		offset += len(line)
	}
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.start, b.start) })
	return all
}

// Written lists the credentials that stand in a text under their names.
func Written(text string) (entries []Entry) {
	for _, f := range findWritten(text) {
		// With a space it is more often a description of one.
		if value := text[f.start:f.end]; !strings.Contains(value, " ") {
			entries = append(entries, Entry{Key: strings.Clone(f.name), Value: strings.Clone(value), Plain: true})
		}
	}
	return entries
}

func hideWritten(text string) string {
	var out strings.Builder
	done := 0
	for _, f := range findWritten(text) {
		if f.start >= done {
			out.WriteString(text[done:f.start] + Placeholder)
		}
		done = max(done, f.end)
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
