package yamlsrc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The parser's words for the problems that get an explanation of their own.
const (
	unknownAnchor    = "unknown anchor"
	controlCharacter = "control characters are not allowed"
	missingColon     = "could not find expected ':'"
	misplacedColon   = "mapping values are not allowed in this context"
	missingKey       = "did not find expected key"
	missingDash      = "did not find expected '-' indicator"
	missingBracket   = "did not find expected ',' or ']'"
	missingBrace     = "did not find expected ',' or '}'"
	badStart         = "found character that cannot start any token"
	unclosedQuote    = "found unexpected end of stream"
)

// certainFaults are the problems that mean invalid YAML. The parser reports
// the others for some valid YAML 1.2 too.
var certainFaults = []string{unknownAnchor, controlCharacter, missingColon, unclosedQuote}

const colonInValue = "a value contains a colon and a space; put the value in quotes"

var (
	conflictMarker = regexp.MustCompile(`(?m)^<{7}( |\r?$)`)
	crampedColon   = regexp.MustCompile(`^[ \t]*(- +)*[\pL\pN_./-]+:[^\s/]`)
	// A template that starts a line, item or value, or that contains ": ".
	bareTemplate = regexp.MustCompile(`^[ \t]*(- +)*([^\s#"']+:[ \t]+)?\{[{%]|^[^"'#]*\{\{[^}]*: `)
	openQuote    = regexp.MustCompile(`(^[ \t]*(- +)*|:[ \t]+)("([^"\\]|\\.)*|'([^']|'')*)$`)
)

// explain turns the parser's failure into the line to fix and what to do there.
func (f *File) explain(found fault) *Error {
	if strings.HasPrefix(found.problem, "exceeded max depth") {
		return f.errorAt(found.at, ReasonLimit, fmt.Sprintf("nesting is deeper than the limit of %d levels; flatten it", MaxDepth))
	}
	if marker := conflictMarker.FindIndex(f.Source); marker != nil {
		return f.errorAt(marker[0], ReasonSyntax, "invalid YAML: a merge conflict starts here; resolve it and remove its markers")
	}
	at, advice := f.diagnose(found)
	// A template on a line of its own parses, and trips up the line after it.
	for _, suspect := range []int{at, f.previousLine(at)} {
		line := f.lineAt(suspect)
		if suspect == at && bareTemplate.Match(line) || hasPrefix(bytes.TrimSpace(line), "{{") {
			return f.errorAt(f.LineStart(suspect)+bytes.IndexByte(line, '{'), ReasonTemplate,
				"invalid YAML: an unquoted template; put it in quotes, or render the file first")
		}
	}
	before := f.Source[min(f.LineStart(at), at):at]
	if bytes.LastIndex(before, []byte("{{")) > bytes.LastIndex(before, []byte("}}")) {
		return f.errorAt(at, ReasonTemplate, "invalid YAML: the quotes in a template end the string around it; render the file first")
	}
	if slices.Contains(certainFaults, found.problem) || advice == colonInValue {
		return f.errorAt(at, ReasonSyntax, "invalid YAML: "+advice)
	}
	return f.errorAt(at, ReasonSyntax, "invalid YAML, or a rare form that the kyaml parser cannot read: "+advice)
}

func (f *File) diagnose(found fault) (at int, advice string) {
	at = min(found.at, len(bytes.TrimRight(f.Source, " \t\r\n")))
	switch found.problem {
	case unknownAnchor:
		return at, "this alias has no anchor before it; define one, or quote a value that starts with *"
	case controlCharacter:
		return found.at, "a control character; remove it, or write it as an escape in double quotes"
	case unclosedQuote, "found unexpected document indicator":
		return found.context, "the quote that opens here is never closed; add the closing quote"
	case "found unknown escape character", "did not find expected hexdecimal number", "found invalid Unicode character escape code":
		return at, `an unknown escape in double quotes; write \\ for a backslash, or use single quotes`
	case missingColon:
		if crampedColon.Match(f.lineAt(found.context)) {
			return found.context, "a space is missing after the colon; write key: value"
		}
		return found.context, "this line is not a key and its value; add the colon, or indent it under the value that it continues"
	case missingBracket, missingBrace:
		bracket := found.problem[len(found.problem)-2]
		if at < found.at || f.startsEntry(at, found.context) {
			return found.context, fmt.Sprintf("the bracket that opens here is never closed; add the %c", bracket)
		}
		return at, fmt.Sprintf("a comma or %c is missing before this point (the bracket opens on line %d)", bracket, f.Line(found.context))
	}
	if line := f.LineStart(found.at); SkipSpaces(f.Source, line) < SkipBlanks(f.Source, line) {
		return SkipSpaces(f.Source, line), "this line is indented with a tab; use spaces"
	}
	return f.diagnoseBlock(found, at)
}

// diagnoseBlock explains the faults whose cause is often on the line before.
func (f *File) diagnoseBlock(found fault, at int) (int, string) {
	previous := f.previousLine(at)
	if previous != at && openQuote.Match(f.lineAt(previous)) {
		return previous, "the quote on this line is not closed; add the closing quote"
	}
	before := f.Source[f.LineStart(at):max(at, f.LineStart(at))]
	switch found.problem {
	case misplacedColon:
		switch {
		case bytes.Contains(before, []byte(": ")):
			return at, colonInValue
		case previous != at && crampedColon.Match(f.lineAt(previous)):
			return at, fmt.Sprintf("this key cannot be read because line %d has no space after its colon; write key: value there", f.Line(previous))
		}
		return at, fmt.Sprintf("this key continues the value on line %d; check its indentation, and that line's colon", f.Line(previous))
	case missingKey, missingDash:
		if len(bytes.TrimSpace(before)) > 0 {
			return at, "text follows a finished value; put the whole value in quotes"
		}
		return at, fmt.Sprintf("this line does not fit the block that starts on line %d; check its indentation", f.Line(found.context))
	case badStart:
		return at, "a value cannot start with this character; put the value in quotes"
	}
	return at, found.problem + "; check this line's punctuation and indentation"
}

// startsEntry reports whether the line at offset looks like block YAML that
// lies outside the flow collection opened at bracket.
func (f *File) startsEntry(offset, bracket int) bool {
	line, opening := f.LineStart(offset), f.LineStart(bracket)
	text := SkipSpaces(f.Source, line)
	return line > opening && text-line <= SkipSpaces(f.Source, opening)-opening &&
		text < len(f.Source) && !strings.ContainsRune("\t\"{}[]", rune(f.Source[text]))
}

func (f *File) lineAt(offset int) []byte {
	start := f.LineStart(offset)
	return f.Source[start:LineEnd(f.Source, start)]
}

// previousLine returns where the text starts on the nearest line above offset
// that is neither empty nor a comment, or offset when there is none.
func (f *File) previousLine(offset int) int {
	for line := f.Line(offset) - 1; line > 0; line-- {
		text := SkipBlanks(f.Source, f.LineStart(int(f.lines[line])-1))
		if !separates(f.Source, text) && f.Source[text] != '#' {
			return text
		}
	}
	return offset
}
