package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// HidePatch is [Values.HideIn] for each file of a unified diff in git's format.
func (v *Values) HidePatch(patch []byte) []byte {
	if len(patch) == 0 {
		return patch
	}
	lines := strings.Split(string(patch), "\n")
	var out []string
	file := ""
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if !strings.HasPrefix(line, "@@ ") {
			if name := strings.TrimSuffix(line[min(4, len(line)):], "\t"); (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) && name != "/dev/null" {
				file = pathOf(name)
			}
			out = append(out, line)
			continue
		}
		end := i + 1
		for end < len(lines) && lines[end] != "" && strings.ContainsRune(` +-\`, rune(lines[end][0])) {
			end++
		}
		hunk := lines[i+1 : end]
		v.hideSide(file, hunk, '-')
		v.hideSide(file, hunk, '+')
		out, i = append(out, withoutHiddenContext(line, guarded(hunk))...), end-1
	}
	return []byte(strings.Join(out, "\n"))
}

// guarded keeps a hunk that adds a hidden value from applying, which would write the placeholder into the file.
func guarded(hunk []string) []string {
	hides := func(sign byte) func(string) bool {
		return func(line string) bool { return line[0] == sign && strings.Contains(line, Placeholder) }
	}
	if first := slices.IndexFunc(hunk, hides('+')); first >= 0 && !slices.ContainsFunc(hunk, hides('-')) {
		return slices.Insert(slices.Clone(hunk), first, guardLine)
	}
	return hunk
}

const guardLine = "-# The next line has a " + Placeholder + " value, so this patch must not apply."

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@$`)

// withoutHiddenContext splits a hunk at its masked context lines, so that it still applies.
func withoutHiddenContext(header string, hunk []string) (out []string) {
	isHidden := func(line string) bool { return line[0] == ' ' && strings.Contains(line, Placeholder) }
	starts := hunkHeader.FindStringSubmatch(header)
	if starts == nil || !slices.ContainsFunc(hunk, isHidden) && !slices.Contains(hunk, guardLine) {
		return append([]string{header}, hunk...)
	}
	oldLine, _ := strconv.Atoi(starts[1]) // the pattern has only digits
	newLine, _ := strconv.Atoi(starts[2])
	var run []string
	flush := func() {
		count := func(signs string) (n int) {
			for _, line := range run {
				if strings.Contains(signs, line[:1]) {
					n++
				}
			}
			return n
		}
		if count("+-") > 0 {
			out = append(append(out, fmt.Sprintf("@@ -%d,%d +%d,%d @@", oldLine, count(" -"), newLine, count(" +"))), run...)
		}
		oldLine, newLine, run = oldLine+count(" -"), newLine+count(" +"), nil
	}
	lastOld := len(hunk) - 1
	for lastOld > 0 && hunk[lastOld][0] != ' ' && hunk[lastOld][0] != '-' {
		lastOld--
	}
	for i, line := range hunk {
		// Git takes a hunk with no context after it for the end of the file, and needs a line to place one by.
		needed := i > 0 && hunk[i-1][0] != ' ' || i == lastOld && i+1 < len(hunk) && hunk[i+1][0] == '+'
		if !isHidden(line) || needed {
			run = append(run, line)
			continue
		}
		flush()
		oldLine, newLine = oldLine+1, newLine+1
	}
	flush()
	return out
}

// pathOf reads a name such as b/web.yaml, which git quotes if it has unusual bytes.
func pathOf(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	_, name, _ = strings.Cut(name, "/")
	return name
}

// hideSide masks the lines of one version in a hunk together, since a name may be on the line before its value.
func (v *Values) hideSide(file string, hunk []string, sign byte) {
	var places []int
	var side []string
	for i, line := range hunk {
		if line[0] == ' ' || line[0] == sign {
			places, side = append(places, i), append(side, line[1:])
		}
	}
	for i, line := range v.HideLines(file, side) {
		hunk[places[i]] = hunk[places[i]][:1] + line
	}
}
