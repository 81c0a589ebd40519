package diff

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/internal/yamlsrc"
)

// A comment that was moved or reworded is not lost, and gets a caution instead.

func (c *comment) words() string { return strings.Trim(c.shown(), "# \t") }

func (v *version) findCodeAbove() {
	start := v.yaml.LineStart(0)
	for i, x := range v.comments {
		at := x.Span.Start
		for at > start && isSpace(v.src[at-1]) {
			at--
		}
		switch {
		case at <= start:
			x.above = absent
		case i > 0 && at > v.comments[i-1].Span.Start && at <= v.comments[i-1].Span.End:
			x.above = v.comments[i-1].above
		default:
			x.above = at - 1
		}
	}
}

// rowAt returns the row that shows offset, or absent beyond either end of the file.
func (v *version) rowAt(offset int) int {
	if offset == absent || offset >= len(v.src) {
		return absent
	}
	return v.rowOf[v.lineAt(offset)-1]
}

// moved reports whether an old comment has left the code around it. One that travels with
// its code, or whose neighbour was removed, has not.
func (c *comment) moved() bool {
	now := c.partner
	switch {
	case now == nil || c.loose || now.loose:
		return false
	case !comparedTogether(c.in, now.in, c.document, now.document):
		return c.in.file.status() == StatusModified && c.document.stays()
	case c.in.file != now.in.file:
		return false
	case c.Trailing != now.Trailing:
		return true
	case squash(c.beside) == squash(now.beside) || covers(c.in.cuts, c.subject):
		return false
	case c.Trailing && c.changedKey() != "" && c.changedKey() == now.changedKey():
		return false
	default:
		return c.in.rowAt(c.subject) != now.in.rowAt(now.subject) && c.in.rowAt(c.above) != now.in.rowAt(now.above)
	}
}

// changedKey is the text that opens the changed value which a comment trails, or "".
// It tells the entry even when the value has gained or lost lines.
func (c *comment) changedKey() string {
	cuts := c.in.cuts
	i := sort.Search(len(cuts), func(i int) bool { return cuts[i].end > c.above })
	if i == len(cuts) || cuts[i].start > c.above {
		return ""
	}
	return trim(string(c.in.src[c.in.yaml.LineStart(cuts[i].start):cuts[i].start]))
}

// matchReworded looks, among the comments without an equal, for new ones in the place of old ones.
func (c *comparison) matchReworded(olds, news []*comment) {
	type place struct {
		file     *filePair
		row      int
		trailing bool
		// A document that moved shares no rows with itself, so there the key tells the place.
		moved *document
		key   string
	}
	placeOf := func(x *comment) place {
		d := x.document
		if d == nil || !d.moved() {
			return place{file: x.in.file, row: x.in.rowAt(x.subject), trailing: x.Trailing}
		}
		if x.in == x.in.file.newer {
			d = d.partner
		}
		key, _, _ := strings.Cut(x.beside, ": ")
		return place{moved: d, key: key, trailing: x.Trailing}
	}
	gone, come := map[place][]*comment{}, map[place][]*comment{}
	for _, x := range olds {
		// Lines that end in a lone CR share a row, which then tells no place.
		if !x.loose && x.steers == nil && !x.endsInCR() {
			gone[placeOf(x)] = append(gone[placeOf(x)], x)
		}
	}
	for _, x := range news {
		if !x.loose && x.steers == nil {
			come[placeOf(x)] = append(come[placeOf(x)], x)
		}
	}
	for _, x := range olds {
		was, now := gone[placeOf(x)], come[placeOf(x)]
		if len(was) == 0 || was[0] != x || len(now) == 0 || !rewords(was, now) {
			continue
		}
		for _, each := range was {
			each.reworded = true
		}
		c.cautionComment(x, now[0], "The comment “%s” now says “%s”.", shorten.Bytes(sentence(was), maxQuoted), shorten.Bytes(sentence(now), maxQuoted))
	}
}

func (c *comment) endsInCR() bool {
	return yamlsrc.BreakLen(c.in.src, c.Span.End) == 1 && c.in.src[c.Span.End] == '\r'
}

func sentence(block []*comment) string { return strings.Join(mapped(block, (*comment).words), " ") }

// rewords tells new wording from a comment that was cut short or overwritten. The new text must
// keep half of the length and half of the words, and must neither bring nor drop a warning, nor drop a
// directive. If it has fewer lines, it must keep half of the words of each.
func rewords(olds, news []*comment) bool {
	was, now := sentence(olds), sentence(news)
	if 2*len(now) < len(was) || warning.MatchString(was) != warning.MatchString(now) || !strings.Contains(now, directiveIn(was)) {
		return false
	}
	kept := wordsOf(now)
	if len(news) >= len(olds) {
		return kept.hasHalfOf(was)
	}
	return !slices.ContainsFunc(olds, func(x *comment) bool { return !kept.hasHalfOf(x.words()) })
}

// wordSet contains stems.
type wordSet map[string]bool

func wordsOf(text string) wordSet {
	set := wordSet{}
	for _, stem := range stems(text) {
		set[stem] = true
	}
	return set
}

func (set wordSet) hasHalfOf(text string) bool {
	words := stems(text)
	all := len(words)
	return 2*len(slices.DeleteFunc(words, func(stem string) bool { return set[stem] })) <= all
}

var wordPattern = regexp.MustCompile(`\p{Han}|[\pL\pN]+`)

// stems returns the start of each word, so that another ending or a corrected slip is the same
// word. All numbers are one word, since a comment that quotes a value changes with it.
func stems(text string) []string {
	return mapped(wordPattern.FindAllString(strings.ToLower(text), -1), func(word string) string {
		if strings.ContainsFunc(word, unicode.IsDigit) {
			return "0"
		}
		return fmt.Sprintf("%.4s", word)
	})
}

func (c *comparison) cautionComment(older, newer *comment, format string, args ...any) {
	older.in.file.commentsEdited, newer.in.file.commentsEdited = true, true
	c.caution(model.Caution{Kind: CautionComment, File: newer.in.file.path, Line: newer.line(), Text: fmt.Sprintf(format, args...)})
}
