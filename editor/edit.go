package editor

import (
	"bytes"
	"slices"

	"github.com/intact/intact/internal/yamlsrc"
)

// Edit is one change, to be passed to [Apply].
type Edit struct {
	op       operation
	path     Path
	value    Value
	next     Step // for Place
	document int
	prune    bool
}

type operation uint8

const (
	opSet operation = iota + 1
	opInsert
	opAppend
	opDelete
	opPlace
)

// Set makes the value at path equal v, and changes nothing when it already is.
// A missing key is added, with any missing mappings above it; a null, a bare
// "key:" and an empty file count as empty mappings. List items are not created.
//
// Setting a string over a bare boolean or number with the same text quotes it.
// A number or boolean with another spelling (0x10, True) gets the usual one.
//
// A mapping over a mapping changes only the entries that differ, and keeps the
// order of existing keys. A list over a list keeps at least the equal items at
// its start and end. Those between may be written anew, without the comments on
// their lines: to keep these, set the values inside each item instead.
func Set(path Path, v Value) Edit { return Edit{op: opSet, path: slices.Clone(path), value: v} }

// Insert adds a key, and is refused with [ErrExists] when the key is there.
// When path ends in an [Index] or a [Match], it adds a list item before the one
// selected; an index equal to the list's length appends. Missing parents are
// created as by [Set].
func Insert(path Path, v Value) Edit { return Edit{op: opInsert, path: slices.Clone(path), value: v} }

// Append adds an item to the end of the list at path, which is created when it
// is missing or null.
func Append(path Path, v Value) Edit { return Edit{op: opAppend, path: slices.Clone(path), value: v} }

// Delete removes a key or list item with its own lines, and so with the
// comments on those lines. Comments and blank lines around it stay. A target
// that is absent is no error, and a collection left empty becomes {} or [].
func Delete(path Path) Edit { return Edit{op: opDelete, path: slices.Clone(path)} }

// InDocument returns the edit aimed at document i of the file, counting from 0
// and counting empty documents. Without it an edit is for the first.
func (e Edit) InDocument(i int) Edit {
	e.document = i
	return e
}

// Prune returns a [Delete] that also removes the target's parent key when it is
// left empty, which undoes a [Set] that created that key. A parent that contains
// a comment stays as a bare "key:". One with an anchor stays as {}, and so does
// a flow mapping, unless it is laid out as Set would have created it inside
// another. Prune has no effect on other edits.
func (e Edit) Prune() Edit {
	e.prune = true
	return e
}

// Result is an edited file.
type Result struct {
	// Bytes is the whole new file. It shares no memory with the source.
	Bytes []byte
	// Spans lists what changed, in order and without overlap. It is empty when
	// Bytes equals the source.
	Spans []Span
	// Aliases lists, in order, the aliases whose value changed because an
	// anchored value, or something inside one, was edited.
	Aliases []Alias
}

// Span says that the bytes Old of the source became the bytes New of the result.
type Span struct{ Old, New Range }

// Range is the bytes from Start up to, but not including, End.
type Range struct{ Start, End int }

// Alias is a use of an anchor.
type Alias struct {
	Anchor string // the name, without '*'
	Line   int    // in the result, from 1
}

// Apply makes the edits in order, each seeing the effect of those before it.
// If any is refused, the error is an [*Error] and there is no result.
//
// A [Set], and a [Delete] by key, changes nothing when made again on its result.
// The source is parsed once and the result once, however many edits there are.
func Apply(src []byte, edits ...Edit) (Result, error) {
	result, err := apply(src, edits)
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

func apply(src []byte, edits []Edit) (Result, *Error) {
	d, refusal := readDraft(src, edits)
	if refusal != nil {
		return Result{}, refusal
	}
	if err := d.applyAll(edits); err != nil {
		return Result{}, err
	}
	if err := d.checkAnchors(); err != nil {
		return Result{}, err
	}
	splices, refusal := render(d)
	if refusal != nil {
		return Result{}, refusal
	}
	if len(splices) == 0 {
		return Result{Bytes: bytes.Clone(src)}, nil
	}
	for _, attempt := range d.text.fitEnding(splices) {
		result := spliced(src, attempt)
		var after *yamlsrc.File
		if after, refusal = d.verify(result); refusal == nil {
			if after.HasAliases() {
				result.Aliases = aliasesThatFollow(d.whole(d.text.Documents), d.whole(after.Documents))
			}
			result.Aliases = append(result.Aliases, d.embeddedAliases...)
			slices.SortStableFunc(result.Aliases, func(a, b Alias) int { return a.Line - b.Line })
			return result, nil
		}
	}
	return Result{}, refusal
}
