package overlay

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/trace"
)

// piece is a part of a value that changes, as an image's tag does.
type piece struct{ old, text string }

func (w *desiredValue) parts() []*trace.Origin {
	parts := slices.Clone(w.workload.Provenance().Parts[w.Path.String()])
	if w.from != nil {
		parts = slices.Insert(parts, 0, w.from)
	}
	return sets.Distinct(parts)
}

// piecesOf divides the change of an image so that each piece can be on a line of its own. Any other value is one piece.
func piecesOf(w *desiredValue) (pieces []piece) {
	old, want := model.SplitImage(w.old), model.SplitImage(w.Text)
	inOneLine := func(text string) bool {
		return slices.ContainsFunc(w.parts(), func(from *trace.Origin) bool { return strings.Contains(from.Value, text) })
	}
	if !w.isImage() || old.Version() == "" || inOneLine(w.old) {
		return []piece{{w.old, w.Text}}
	}
	version := func(image model.ImageRef) string { return strings.TrimLeft(image.Version(), ":@") }
	if old.Tag == "" || old.Digest == "" || want.Tag == "" || inOneLine(version(old)) {
		pieces = append(pieces, piece{version(old), version(want)})
	} else {
		pieces = append(pieces, piece{old.Digest, want.Digest}, piece{old.Tag, want.Tag})
	}
	oldHost, oldRest, _ := strings.Cut(old.Name, "/")
	if host, rest, _ := strings.Cut(want.Name, "/"); inOneLine(old.Name) || oldRest == "" || rest == "" {
		pieces = append(pieces, piece{old.Name, want.Name})
	} else {
		pieces = append(pieces, piece{oldHost, host}, piece{oldRest, rest})
	}
	return slices.DeleteFunc(pieces, func(each piece) bool { return each.old == each.text })
}

// applyTo returns a text with the piece changed in it. A digest that goes takes its "@" along.
func (c piece) applyTo(text string) string {
	at := strings.LastIndex(text, c.old)
	if at < 0 {
		return text
	}
	return strings.TrimSuffix(text[:at]+c.text+text[at+len(c.old):], "@")
}

// respell returns what a line must have for the piece to change. The line may have more than the piece, or only its middle.
func (c piece) respell(line string) (string, bool) {
	if line == c.old {
		return c.text, true
	}
	if line == "" || c.old == "" {
		return "", false
	}
	if at := strings.LastIndex(line, c.old); at >= 0 && standsAlone(line, at, len(c.old)) {
		return c.applyTo(line), true
	}
	before, after, found := strings.Cut(c.old, line)
	rest, starts := strings.CutPrefix(c.text, before)
	rest, ends := strings.CutSuffix(rest, after)
	return rest, found && starts && ends && standsAlone(c.old, len(before), len(line))
}

// standsAlone reports whether a part of a text is no piece of a longer word or number.
func standsAlone(text string, at, length int) bool {
	joined := func(i int) bool {
		class := func(c byte) int {
			return slices.Index([]bool{unicode.IsLetter(rune(c)), unicode.IsDigit(rune(c))}, true)
		}
		return i > 0 && i < len(text) && class(text[i]) >= 0 && class(text[i-1]) == class(text[i])
	}
	return !joined(at) && !joined(at+length)
}

// decidingPart finds the traced line that has a piece, and what it must become. edited has the lines that other pieces have changed.
func decidingPart(w *desiredValue, c piece, edited map[*trace.Origin]string) (*trace.Origin, string) {
	for _, from := range w.parts() {
		if text, fits := c.respell(cmp.Or(edited[from], from.Value)); fits {
			return from, text
		}
	}
	return nil, ""
}
