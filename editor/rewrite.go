package editor

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/yamlsrc"
)

// Rewrite replaces a whole file with text that came back from an editor which
// does not keep line ends, such as a browser's textarea. Lines that were in the
// original keep the line end they had, new lines get the file's usual one, and
// the byte order mark stays as it was. Untouched text gives back the original.
//
// The original may be invalid YAML, but not a sops file or text that is not
// UTF-8. Changed text must be valid, and an error's position is in that text.
// Unlike [Apply], Rewrite drops whatever the text leaves out, comments included.
func Rewrite(original []byte, text string) (Result, error) {
	if err := yamlsrc.CheckText(original); err != nil {
		return Result{}, unreadable(err)
	}
	before, err := yamlsrc.Parse(original)
	if err != nil {
		before = &yamlsrc.File{}
	}
	if line := sopsLine(original, before); line > 0 {
		return Result{}, sopsError(line)
	}
	// Line ends may have doubled the text. Anything longer cannot fit the limit.
	if len(text) > 2*yamlsrc.MaxFileSize {
		return Result{}, unreadable(yamlsrc.CheckText([]byte(text[:yamlsrc.MaxFileSize+1])))
	}
	result := spliced(original, lineSplices(original, text))
	if len(result.Spans) == 0 {
		return result, nil
	}
	after, err := yamlsrc.Parse(result.Bytes)
	if err != nil {
		return Result{}, unreadable(err)
	}
	if after.HasAliases() {
		result.Aliases = aliasesThatFollow(before.Documents, after.Documents)
	}
	return result, nil
}

var sopsChecksum = regexp.MustCompile(`(?m)^\s*"?mac"?: *"?ENC\[`)

// sopsLine also knows a sops file that no longer parses, by its checksum.
func sopsLine(src []byte, parsed *yamlsrc.File) int {
	if len(parsed.Documents) > 0 {
		return parsed.SopsLine()
	}
	if found := sopsChecksum.FindIndex(src); found != nil {
		return bytes.Count(src[:found[1]], []byte("\n")) + 1
	}
	return 0
}

// splitLines returns lines with their ends, which are LF, CRLF or CR. The last
// has no end, and is empty when text ends with one.
func splitLines(text string) []string {
	var lines []string
	for {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			return append(lines, text)
		}
		if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		lines, text = append(lines, text[:end+1]), text[end+1:]
	}
}

func withoutEnds(lines []string) []string {
	bare := slices.Clone(lines)
	for i, line := range bare {
		bare[i] = strings.TrimRight(line, "\r\n")
	}
	return bare
}

// lineSplices returns the splices that give the original the lines of text.
func lineSplices(original []byte, text string) []splice {
	body := strings.TrimPrefix(string(original), yamlsrc.BOM)
	if !strings.HasPrefix(body, yamlsrc.BOM) || strings.HasPrefix(text, yamlsrc.BOM+yamlsrc.BOM) {
		text = strings.TrimPrefix(text, yamlsrc.BOM)
	}
	old, eol := splitLines(body), usualLineEnd(original)
	was, now := withoutEnds(old), withoutEnds(splitLines(text))

	var splices []splice
	at, next, previous := len(original)-len(body), 0, ""
	skipTo := func(line int) {
		for ; next < line; next++ {
			at += len(old[next])
		}
	}
	for i, origin := range align(was, now) {
		start, end := at, eol
		if origin >= 0 {
			if skipTo(origin); start < at {
				splices, start = append(splices, splice{start, at, ""}), at
			}
			if skipTo(origin + 1); origin < len(old)-1 {
				end = old[origin][len(was[origin]):]
			}
		}
		if i == len(now)-1 {
			end = ""
		} else if previous == "\r" && now[i]+end == "\n" {
			end = "\r\n" // or the two line ends would read as one
		}
		if line := now[i] + end; line != string(original[start:at]) {
			splices = append(splices, splice{start, at, line})
		}
		previous = end
	}
	return merged(append(splices, splice{at, len(original), ""}))
}
