package secret

import (
	"strconv"
	"strings"
)

// HidePatch is [Values.HideIn] for each file of a unified diff in git's format.
func (v *Values) HidePatch(patch []byte) []byte {
	if len(patch) == 0 {
		return patch
	}
	lines := strings.Split(string(patch), "\n")
	file := ""
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
			if name := strings.TrimSuffix(line[4:], "\t"); name != "/dev/null" {
				file = pathOf(name)
			}
		case strings.HasPrefix(line, "@@ "):
			end := i + 1
			for end < len(lines) && lines[end] != "" && strings.ContainsRune(` +-\`, rune(lines[end][0])) {
				end++
			}
			v.hideSide(file, lines[i+1:end], '-')
			v.hideSide(file, lines[i+1:end], '+')
			i = end - 1
		}
	}
	return []byte(strings.Join(lines, "\n"))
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
