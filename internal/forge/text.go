package forge

import (
	"strings"
	"unicode"

	"github.com/intact/intact/internal/shorten"
)

// maxTitle is in characters. GitHub takes one more than the others.
const maxTitle = 255

const cutNote = "\n\n… cut to fit this host's limit. The whole report is in Intact."

// within gives the draft a title of one line and a body of at most maxBody bytes. Bytes are never fewer than
// characters, however a host counts those.
func (d Draft) within(maxBody int) Draft {
	d.Title = shorten.Runes(oneLine(d.Title), maxTitle-1) // one for the ellipsis
	d.Body = strings.ToValidUTF8(strings.ReplaceAll(d.Body, "\x00", ""), "\uFFFD")
	if len(d.Body) > maxBody {
		d.Body = strings.ToValidUTF8(d.Body[:maxBody-len(cutNote)], "") + cutNote
	}
	return d
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
